/* Shared filters and bitmaps, through several handles in one process. */
#include "shared/live.h"

enum { kKeys = 2000, kBits = 1000, kHeaderChecksumAt = 120 };

static BloomStatus TryFilter(const char *path, const BloomFilterOptions *options) {
  BloomFilter bf;
  const BloomStatus status = BloomFilterOpenShared(&bf, path, options);
  assert_true((bf.impl != NULL) == (status == BLOOM_OK));
  BloomFilterDestroy(&bf);
  return status;
}

static BloomStatus TryMemory(void *memory, size_t size, const BloomFilterOptions *options) {
  BloomFilter bf;
  const BloomStatus status = BloomFilterOpenSharedMemory(&bf, memory, size, options);
  BloomFilterDestroy(&bf);
  return status;
}

static BloomStatus TryBitmap(const char *path, uint64_t capacity) {
  Bitmap bm;
  const BloomStatus status = BitmapOpenShared(&bm, path, capacity);
  BitmapDestroy(&bm);
  return status;
}

static void WriteWhole(const char *path, const void *bytes, size_t size) {
  FILE *file = fopen(path, "wb");
  assert_non_null(file);
  assert_int_equal(fwrite(bytes, 1, size, file), size);
  assert_int_equal(fclose(file), 0);
}

static size_t ReadWhole(const char *path, void *bytes, size_t room) {
  FILE *file = fopen(path, "rb");
  assert_non_null(file);
  const size_t size = fread(bytes, 1, room, file);
  assert_int_equal(fclose(file), 0);
  return size;
}

static void AssertKind(const char *path, const char *kind) {
  BloomFileInfo info = {.struct_size = sizeof info};
  assert_ok(BloomFileGetInfo(path, &info));
  assert_string_equal(info.kind, kind);
}

TEST(HandlesSeeEachOthersKeysAndTheFileKeepsThem) {
  const double rates[] = {1e-2, 1e-6, 1e-18};
  FOR_EACH(double, rate, rates) {
    const char *path = Fresh("keys.live");
    const BloomFilterOptions *options = OPTIONS(.keys = kKeys, .rate = *rate, .seed = 7);
    BloomFilter first = OpenFilter(path, options);
    BloomFilter second = OpenFilter(path, NULL);
    BloomFilter mapped;
    assert_ok(BloomFilterMap(&mapped, path, NULL));
    assert_ok(InsertRange(&first, 0, kKeys / 2));
    for (uint64_t i = kKeys / 2; i < kKeys; ++i)
      assert_ok(BloomFilterInsertU64(&second, KeyNumber(i)));
    assert_holds(&first, 0, kKeys);
    assert_int_equal(StatsOf(&second).flags, BLOOM_FLAG_SHARED | BLOOM_FLAG_CONCURRENT);
    assert_ok(BloomFilterSync(&second));

    BloomFilter plain = MakeFilter(options);
    assert_ok(InsertRange(&plain, 0, kKeys));
    assert_same_filter(&second, &plain);
    assert_same_filter(&mapped, &plain);
    BloomFilterDestroy(&first);
    BloomFilterDestroy(&second);
    BloomFilterDestroy(&mapped);

    AssertKind(path, "live-blocked");
    assert_ok(BloomFilterLoad(&first, path));
    assert_int_equal(StatsOf(&first).flags, 0);
    assert_same_filter(&first, &plain);
    second = OpenFilter(path, options);
    assert_same_filter(&second, &plain);
    BloomFilterDestroy(&first);
    BloomFilterDestroy(&second);
    BloomFilterDestroy(&plain);
  }
}

TEST(WhatDisagreesWithTheFileIsRefused) {
  const char *path = Fresh("options.live");
  assert_status(TryFilter(path, NULL), BLOOM_IO_ERROR);
  assert_status(TryBitmap(path, 0), BLOOM_IO_ERROR);
  assert_status(TryFilter(NULL, NULL), BLOOM_NULL_ARGUMENT);
  assert_status(TryFilter("no/such/folder", OPTIONS(.keys = 1)), BLOOM_IO_ERROR);
  assert_status(TryFilter(path, OPTIONS(.kind = BLOOM_KIND_GROWING)), BLOOM_UNSUPPORTED);
  assert_status(TryFilter(path, OPTIONS(.kind = 99)), BLOOM_INVALID_OPTIONS);
  assert_status(TryFilter(path, OPTIONS(.keys = 1, .rate = 2)), BLOOM_INVALID_RATE);
  assert_status(TryBitmap(path, UINT64_MAX), BLOOM_TOO_LARGE);

  assert_ok(TryFilter(path, OPTIONS(.keys = kKeys)));
  assert_ok(TryFilter(path, OPTIONS(.keys = kKeys, .rate = 0.01, .threads = 2)));
  assert_status(TryFilter(path, OPTIONS(.keys = kKeys + 1)), BLOOM_INCOMPATIBLE);
  assert_status(TryFilter(path, OPTIONS(.keys = kKeys, .rate = 0.0101)), BLOOM_INCOMPATIBLE);
  assert_status(TryFilter(path, OPTIONS(.keys = kKeys, .seed = 1)), BLOOM_INCOMPATIBLE);
  assert_status(TryFilter(path, OPTIONS(.hash = OwnHash)), BLOOM_HASH_MISMATCH);
  assert_status(TryBitmap(path, 0), BLOOM_WRONG_KIND);

  assert_ok(TryFilter(Fresh(path), OPTIONS(.keys = kKeys, .hash = OwnHash)));
  assert_ok(TryFilter(path, OPTIONS(.hash = OwnHash)));
  assert_status(TryFilter(path, NULL), BLOOM_HASH_MISMATCH);

  assert_ok(TryBitmap(Fresh(path), kBits));
  assert_status(TryBitmap(path, kBits + 1), BLOOM_INCOMPATIBLE);
  assert_status(TryFilter(path, NULL), BLOOM_WRONG_KIND);
}

TEST(OtherFilesAreLeftAsTheyAre) {
  const char *path = Fresh("other.live");
  uint8_t bytes[1024];
  assert_ok(TryBitmap(path, kBits));
  const size_t size = ReadWhole(path, bytes, sizeof bytes);
  const size_t wrong_sizes[] = {100, 192, size - 1, size + 1};
  bytes[size] = 0;
  FOR_EACH(size_t, wrong, wrong_sizes) {
    WriteWhole(path, bytes, *wrong);
    assert_status(TryBitmap(path, kBits), BLOOM_DAMAGED);
  }
  WriteWhole(path, "", 0);
  assert_status(TryBitmap(path, kBits), BLOOM_NOT_OUR_FILE);
  WriteWhole(path, "notes", 5);
  assert_status(TryBitmap(path, kBits), BLOOM_NOT_OUR_FILE);
  assert_int_equal(ReadWhole(path, bytes, sizeof bytes), 5);

  BloomFilter plain = FILTER(.keys = kKeys);
  assert_ok(BloomFilterSave(&plain, path));
  assert_status(TryFilter(path, OPTIONS(.keys = kKeys)), BLOOM_INCOMPATIBLE);
  AssertKind(path, "blocked");
  BloomFilterDestroy(&plain);
}

TEST(SaveMakesAnOrdinaryFileAndNeverReplacesALiveOne) {
  const char *path = Fresh("save.live");
  BloomFilter bf = OpenFilter(path, OPTIONS(.keys = kKeys));
  assert_ok(InsertRange(&bf, 0, kKeys));
  BloomFilter copy = CopyOf(&bf);
  Bitmap bm;
  assert_ok(BitmapInit(&bm, 1));
  assert_status(BloomFilterSave(&bf, path), BLOOM_UNSUPPORTED);
  assert_status(BloomFilterSave(&copy, path), BLOOM_UNSUPPORTED);
  assert_status(BitmapSave(&bm, path), BLOOM_UNSUPPORTED);
  AssertKind(path, "live-blocked");
  assert_status(BloomFilterSync(&copy), BLOOM_UNSUPPORTED);
  assert_status(BitmapSync(&bm), BLOOM_UNSUPPORTED);
  assert_ok(BloomFilterClear(&copy));
  BloomFilterDestroy(&copy);

  assert_ok(BloomFilterSave(&bf, Fresh("saved.bloom")));
  AssertKind("saved.bloom", "blocked");
  assert_ok(BloomFilterLoad(&copy, "saved.bloom"));
  assert_holds(&copy, 0, kKeys);
  BloomFilterDestroy(&copy);
  BloomFilterDestroy(&bf);
  BitmapDestroy(&bm);
}

TEST(AFilterTakesOnlyWritesThatSetBits) {
  const char *path = Fresh("writes.live");
  BloomFilter bf = OpenFilter(path, OPTIONS(.keys = kKeys));
  BloomFilter watcher = OpenFilter(path, NULL);
  BloomFilter other = FILTER(.keys = kKeys);
  assert_ok(InsertRange(&bf, 0, 100));
  assert_status(BloomFilterIntersect(&bf, &other), BLOOM_UNSUPPORTED);
  assert_status(BloomFilterShrink(&bf, 0.1), BLOOM_UNSUPPORTED);
  assert_status(BloomFilterSetLabel(&bf, "note"), BLOOM_UNSUPPORTED);
  assert_status(BloomFilterClear(&bf), BLOOM_UNSUPPORTED);
  assert_ok(InsertRange(&other, 100, 100));
  assert_ok(BloomFilterMerge(&bf, &other));
  assert_ok(InsertRange(&watcher, 0, 1));
  assert_holds(&watcher, 0, 200);
  assert_ok(BloomFilterFill(&bf));
  assert_holds(&watcher, ABSENT, 100);
  assert_status(InsertRange(&watcher, 0, 1), BLOOM_OVERFULL);
  BloomFilterDestroy(&bf);
  BloomFilterDestroy(&watcher);
  BloomFilterDestroy(&other);
}

/* No handle inserts more than a few percent of the keys. */
TEST(OverfillingIsReportedToEveryHandleOnTime) {
  enum { kHandles = 20 };
  const uint64_t capacities[] = {400, 8000, 60000};
  FOR_EACH(uint64_t, capacity, capacities) {
    BloomFilter handles[kHandles];
    const char *path = Fresh("overfull.live");
    for (size_t i = 0; i < kHandles; ++i) handles[i] = OpenFilter(path, OPTIONS(.keys = *capacity));
    const uint64_t too_many = *capacity + *capacity / 4 + 8;
    for (uint64_t i = 0; i < too_many + kHandles; ++i) {
      const BloomStatus status = BloomFilterInsertU64(&handles[i % kHandles], i);
      if (i < *capacity) assert_ok(status);
      if (i >= too_many) assert_status(status, BLOOM_OVERFULL);
    }
    for (size_t i = 0; i < kHandles; ++i) BloomFilterDestroy(&handles[i]);
  }
}

TEST(MemoryMustBeBlankOrOursAndLargeEnough) {
  SkipUnlessSharingWorks();
  const BloomFilterOptions *options = OPTIONS(.keys = kKeys);
  const size_t size = SharedSize(options);
  uint8_t *memory = NEW_ARRAY(uint8_t, size);
  uint64_t unused = 0;
  assert_status(BloomFilterGetSharedSize(NULL, &unused), BLOOM_INVALID_SIZE);
  assert_status(BitmapGetSharedSize(1, NULL), BLOOM_NULL_ARGUMENT);
  assert_status(TryMemory(NULL, size, options), BLOOM_NULL_ARGUMENT);
  assert_status(TryMemory(memory, size, NULL), BLOOM_NOT_OUR_FILE);
  assert_status(TryMemory(memory, size - 1, options), BLOOM_BUFFER_TOO_SMALL);
  assert_status(TryMemory(memory + 4, size - 4, options), BLOOM_INVALID_OPTIONS);
  const size_t dirty_places[] = {0, 40, 500, size - 1};
  FOR_EACH(size_t, place, dirty_places) {
    memory[*place] = 1;
    assert_status(TryMemory(memory, size, options), BLOOM_NOT_OUR_FILE);
    memory[*place] = 0;
  }

  BloomFilter bf;
  BloomFilter view;
  assert_ok(BloomFilterOpenSharedMemory(&bf, memory, size, options));
  assert_status(TryMemory(memory, size - 1, NULL), BLOOM_BUFFER_TOO_SMALL);
  assert_status(TryMemory(memory, size, OPTIONS(.keys = 10)), BLOOM_INCOMPATIBLE);
  assert_status(BloomFilterSync(&bf), BLOOM_UNSUPPORTED);
  assert_ok(BloomFilterView(&view, memory, size, NULL));
  assert_ok(InsertRange(&bf, 0, kKeys));
  assert_holds(&view, 0, kKeys);
  BloomFilterDestroy(&view);
  BloomFilterDestroy(&bf);
  free(memory);
}

/* A maker writes the header's checksum, and then each word from the last to the first. */
TEST(AHalfMadeFilterIsFinishedByTheNextMaker) {
  SkipUnlessSharingWorks();
  const BloomFilterOptions *options = OPTIONS(.keys = kKeys);
  const size_t size = SharedSize(options);
  uint8_t *whole = NEW_ARRAY(uint8_t, size);
  uint8_t *memory = NEW_ARRAY(uint8_t, size);
  assert_ok(TryMemory(whole, size, options));
  for (size_t missing = 8; missing <= 192; missing += 8) {
    memcpy(memory, whole, size);
    memset(memory, 0, missing);
    memcpy(memory + kHeaderChecksumAt, whole + kHeaderChecksumAt, 8);
    assert_status(TryMemory(memory, size, NULL), BLOOM_NOT_OUR_FILE);
    assert_status(TryMemory(memory, size, OPTIONS(.keys = 10)), BLOOM_INCOMPATIBLE);
    assert_ok(TryMemory(memory, size, options));
    assert_same_bytes(memory, whole, size);
  }
  free(whole);
  free(memory);
}

/* Returns the call's status, plus what it answered. */
static uint64_t WriteAtRandom(Bitmap *bm, const Bitmap *operand, uint64_t seed) {
  const uint64_t index = RandomBelow(&seed, kBits + 10);
  const uint64_t length = RandomBelow(&seed, 200);
  const uint64_t word = NextRandom(&seed);
  const uint64_t indexes[] = {length, index, length};
  const uint32_t narrow[] = {(uint32_t)index, (uint32_t)length};
  uint8_t were_set[3] = {0};
  int was_set = 0;
  BloomStatus status = BLOOM_OK;
  switch (RandomBelow(&seed, 16)) {
    case 0: status = BitmapSet(bm, index); break;
    case 1: status = BitmapUnset(bm, index); break;
    case 2: status = BitmapFlip(bm, index); break;
    case 3: status = BitmapTestAndSet(bm, index, &was_set); break;
    case 4: status = BitmapTestAndSetMany(bm, indexes, 3, were_set); break;
    case 5: status = BitmapSetManyU32(bm, narrow, 2); break;
    case 6: status = BitmapSetRange(bm, index, length); break;
    case 7: status = BitmapUnsetRange(bm, index, length); break;
    case 8: status = BitmapNot(bm); break;
    case 9: status = BitmapAnd(bm, length < 50 ? bm : operand); break;
    case 10: status = BitmapOr(bm, operand); break;
    case 11: status = BitmapXor(bm, operand); break;
    case 12: status = BitmapAndNot(bm, operand); break;
    case 13: status = BitmapImportWords(bm, index / 64, &word, 1); break;
    case 14: status = BitmapFill(bm); break;
    default: status = BitmapClear(bm); break;
  }
  return (uint64_t)status << 4 |
         (uint64_t)(was_set + 2 * were_set[0] + 4 * were_set[1] + 8 * were_set[2]);
}

TEST(ASharedBitmapDoesWhatAPrivateOneDoes) {
  const char *path = Fresh("bits.live");
  Bitmap shared = OpenBitmap(path, kBits);
  Bitmap second = OpenBitmap(path, 0);
  Bitmap plain;
  Bitmap operand;
  assert_ok(BitmapInit(&plain, kBits));
  assert_ok(BitmapInit(&operand, kBits));
  uint64_t state = 1;
  for (int step = 0; step < 5000; ++step) {
    assert_ok(BitmapFlip(&operand, RandomBelow(&state, kBits)));
    const uint64_t seed = NextRandom(&state);
    assert_int_equal(WriteAtRandom(&shared, &operand, seed), WriteAtRandom(&plain, &operand, seed));
    assert_true(BitmapIsEqual(&second, &plain));
  }
  assert_status(BitmapResize(&shared, 1), BLOOM_UNSUPPORTED);
  assert_status(BitmapSetLabel(&shared, "note"), BLOOM_UNSUPPORTED);
  Bitmap mapped;
  BitmapRanks ranks;
  uint8_t roaring[1024];
  assert_ok(BitmapMap(&mapped, path, NULL));
  assert_status(BitmapRanksInit(&ranks, &mapped), BLOOM_UNSUPPORTED);
  assert_status(BitmapToRoaring(&shared, roaring, sizeof roaring), BLOOM_UNSUPPORTED);
  BitmapDestroy(&mapped);
  assert_ok(BitmapXor(&shared, &operand));
  assert_ok(BitmapSync(&shared));
  assert_ok(BitmapSave(&shared, Fresh("bits.bloom")));
  AssertKind(path, "live-bitmap");
  AssertKind("bits.bloom", "bitmap");
  const char *const paths[] = {path, "bits.bloom"};
  for (size_t i = 0; i < COUNT_OF(paths); ++i) {
    BitmapDestroy(&plain);
    assert_ok(BitmapLoad(&plain, paths[i]));
    assert_true(BitmapIsEqual(&plain, &shared));
    assert_ok(BitmapResize(&plain, 1));
  }
  BitmapDestroy(&shared);
  BitmapDestroy(&second);
  BitmapDestroy(&plain);
  BitmapDestroy(&operand);
}

static void MakeGoldens(const char *filter_path, const char *bitmap_path) {
  BloomFilter bf = OpenFilter(Fresh(filter_path), OPTIONS(.keys = 100));
  Bitmap bm = OpenBitmap(Fresh(bitmap_path), kBits);
  assert_ok(InsertRange(&bf, 0, 100));
  for (uint64_t i = 0; i < kBits; i += 3) assert_ok(BitmapSet(&bm, i));
  BloomFilterDestroy(&bf);
  BitmapDestroy(&bm);
}

static void AssertSameFile(const char *made, const char *golden) {
  uint8_t ours[1024];
  uint8_t theirs[1024];
  const size_t size = ReadWhole(made, ours, sizeof ours);
  assert_int_equal(ReadWhole(golden, theirs, sizeof theirs), size);
  assert_memory_equal(ours, theirs, size);
}

TEST(TheLiveFormatIsFrozen) {
  MakeGoldens("filter.live", "bitmap.live");
  AssertSameFile("filter.live", GOLDEN_FOLDER "/live-blocked.bloom");
  AssertSameFile("bitmap.live", GOLDEN_FOLDER "/live-bitmap.bloom");
}
