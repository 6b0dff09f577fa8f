/* Every kernel gives the same bits and answers. It is brief, so that a full emulator can run it. */
#define XXH_INLINE_ALL
#include <xxhash.h>

#include "core/fixtures/key_forms.h"

/* A hash of all that the library has said or written on this kernel. */
static uint64_t transcript;

static void Record(const void *bytes, size_t size) {
  transcript = XXH3_64bits_withSeed(bytes, size, transcript);
}

static void RecordNumber(uint64_t number) { Record(&number, sizeof number); }

static void AssertKernelsAgree(const char *name, void (*scenario)(const void *),
                               const void *input) {
  uint64_t best = 0;
  for (size_t i = 0; BloomKernelAvailable(i) != NULL; ++i) {
    assert_ok(BloomKernelSelect(BloomKernelAvailable(i)));
    print_message("kernel: %s\n", BloomKernelName()); /* scripts/cross.sh checks which ran */
    transcript = 0;
    scenario(input);
    if (i == 0) best = transcript;
    if (transcript != best)
      fail_msg("%s: %s and %s differ", name, BloomKernelAvailable(0), BloomKernelName());
  }
}

/* The saved bytes end in their checksum. */
static void RecordFilter(const BloomFilter *bf) {
  const BloomFilterStats stats = StatsOf(bf);
  Record(&stats, sizeof stats);
  uint8_t *bytes = SavedBytes(bf);
  Record(bytes, (size_t)BloomFilterSavedSize(bf));
  free(bytes);
}

static void RecordCall(BloomFilter *bf, Operation op, Form form, const Keys *keys, size_t count) {
  Keys first = *keys;
  first.count = count;
  uint8_t *results = NEW_ARRAY(uint8_t, count);
  RecordNumber((uint64_t)Apply(bf, op, form, &first, results));
  Record(results, count);
  free(results);
}

static void UseEveryForm(BloomFilter *bf, KeyShape shape) {
  Keys keys = MakeKeys(bf, shape, 1);
  for (Form form = 0; form < FORM_COUNT; ++form) {
    if (!HasForm(&keys, form)) continue;
    const size_t some = keys.count / 8 + (size_t)form * (keys.count / (3 * FORM_COUNT));
    RecordCall(bf, OP_INSERT, form, &keys, some);
    RecordCall(bf, OP_INSERT_IS_NEW, form, &keys, 2 * some);
    RecordCall(bf, OP_REMOVE, form, &keys, some);
    RecordCall(bf, OP_IS_EXIST, form, &keys, keys.count);
  }
  FreeKeys(&keys);
}

/* What a kind cannot do, it must refuse on every kernel. */
static void UseAFilter(const void *options) {
  BloomFilter bf = MakeFilter(options);
  BloomFilter other = MakeFilter(options);
  UseEveryForm(&bf, (KeyShape){301, 400, 8, 8, false});
  UseEveryForm(&bf, (KeyShape){301, 400, 0, 260, false});
  UseEveryForm(&other, (KeyShape){301, 10, 8, 8, false}); /* so that counters pass 15 */
  RecordNumber((uint64_t)InsertRange(&other, 0, 1000));
  FreezeIfStatic(&bf);
  FreezeIfStatic(&other);
  UseEveryForm(&bf, (KeyShape){301, 400, 8, 8, false}); /* a static filter answers only now */
  RecordFilter(&bf);

  double estimates[2] = {0};
  RecordNumber((uint64_t)BloomFilterEstimateUnion(&bf, &other, &estimates[0]));
  RecordNumber((uint64_t)BloomFilterEstimateIntersection(&bf, &other, &estimates[1]));
  Record(estimates, sizeof estimates);
  RecordNumber((uint64_t)BloomFilterMerge(&other, &bf));
  RecordFilter(&other);
  RecordNumber((uint64_t)BloomFilterIntersect(&bf, &other));
  RecordNumber((uint64_t)BloomFilterShrink(&bf, 0.2));
  RecordFilter(&bf);
  BloomFilterDestroy(&bf);
  BloomFilterDestroy(&other);
}

TEST(EveryKindAndKeyForm) {
  bool seen[BLOOM_KIND_CUCKOO + 2] = {false};
  FOR_EVERY_VARIANT(variant) {
    seen[variant->options.kind] = true;
    const BloomFilterOptions options = OptionsFor(variant, 2000);
    AssertKernelsAgree(variant->name, UseAFilter, &options);
  }
  for (uint32_t kind = 0; kind < COUNT_OF(seen); ++kind)
    assert_int_equal(seen[kind], BloomKindName(kind) != NULL);
}

/* Such a table is prefetched, and shared out among threads. */
static void UseALargeFilter(const void *options) {
  enum { kKeys = (1 << 17) + 5 };
  BloomFilter bf = MakeFilter(options);
  Keys keys = {.count = kKeys, .integers = MakeRange(0, kKeys)};
  RecordCall(&bf, OP_INSERT_IS_NEW, MANY_U64, &keys, 3000);
  RecordCall(&bf, OP_IS_EXIST, MANY_U64, &keys, 6000);
  RecordCall(&bf, OP_INSERT, MANY_U64, &keys, kKeys);
  RecordCall(&bf, OP_REMOVE, MANY_U64, &keys, 3000);
  FreezeIfStatic(&bf);
  RecordCall(&bf, OP_IS_EXIST, MANY_U64, &keys, 6000);
  RecordFilter(&bf);
  FreeKeys(&keys);
  BloomFilterDestroy(&bf);
}

TEST(LargeTables) {
  static const Variant kLarge[] = {{"blocked", {.rate = 1e-2}},
                                   {"two rounds", {.rate = 1e-4}},
                                   {"counting", {.kind = BLOOM_KIND_COUNTING}},
                                   {"parquet", {.kind = BLOOM_KIND_PARQUET}},
                                   {"cuckoo", {.kind = BLOOM_KIND_CUCKOO}}};
  FOR_EACH(Variant, variant, kLarge) {
    BloomFilterOptions options = OptionsFor(variant, 0);
    options.max_bytes = 9 * MIB / 2;
    options.threads = 2;
    AssertKernelsAgree(variant->name, UseALargeFilter, &options);
  }
  AssertKernelsAgree("growing", UseALargeFilter, OPTIONS(.kind = BLOOM_KIND_GROWING, .threads = 2));
  AssertKernelsAgree("static", UseALargeFilter, OPTIONS(.kind = BLOOM_KIND_STATIC, .threads = 2));
}

/* Vectors hash keys of like length together, by a different formula for each range of lengths. */
static void HashKeysOfEachLength(const void *options) {
  BloomFilter bf = MakeFilter(options);
  for (size_t length = 1; length <= 130; ++length) {
    Keys keys = MakeKeys(&bf, (KeyShape){40, 1000, length, length + length % 2 * 9, true}, length);
    RecordCall(&bf, OP_INSERT, length % 3 == 0 ? MANY_BYTES32 : MANY_BYTES, &keys, keys.count);
    FreeKeys(&keys);
  }
  RecordFilter(&bf);
  BloomFilterDestroy(&bf);
}

TEST(Hashing) {
  AssertKernelsAgree("no seed", HashKeysOfEachLength, OPTIONS(.keys = 6000));
  AssertKernelsAgree("seeded", HashKeysOfEachLength, OPTIONS(.keys = 6000, .seed = UINT64_MAX / 7));
}

static Bitmap RandomBitmap(uint64_t capacity, size_t indexes) {
  Bitmap bm;
  uint64_t *numbers = MakeNumbers(indexes, capacity, SPREAD_EVEN, indexes);
  assert_ok(BitmapInit(&bm, capacity));
  assert_ok(BitmapSetMany(&bm, numbers, indexes));
  free(numbers);
  return bm;
}

static void RecordBitmap(const Bitmap *bm) {
  RecordNumber(BitmapCount(bm));
  RecordNumber(BitmapNextSet(bm, 3) ^ BitmapNextClear(bm, 3) << 32);
  uint64_t indexes[500];
  size_t count = 1;
  for (uint64_t cursor = 0; count > 0;) {
    assert_ok(BitmapDecode(bm, &cursor, indexes, COUNT_OF(indexes), &count));
    Record(indexes, count * sizeof *indexes);
  }
  const size_t size = (size_t)BitmapSavedSize(bm);
  uint8_t *bytes = NEW_ARRAY(uint8_t, size);
  assert_ok(BitmapSaveBuffer(bm, bytes, size));
  Record(bytes, size);
  free(bytes);
}

static void UseBitmaps(const void *input) {
  BloomStatus (*const counts[])(const Bitmap *, const Bitmap *, uint64_t *) = {
      BitmapOrCount, BitmapXorCount, BitmapAndNotCount, BitmapAndCount};
  BloomStatus (*const changes[])(Bitmap *, const Bitmap *) = {BitmapOr, BitmapXor, BitmapAndNot,
                                                              BitmapAnd};
  const uint64_t capacity = *(const uint64_t *)input;
  Bitmap bm = RandomBitmap(capacity, (size_t)capacity / 200);
  RecordBitmap(&bm);
  for (size_t i = 0; i < COUNT_OF(changes); ++i) {
    Bitmap other = RandomBitmap(capacity, (size_t)capacity / (4 - i));
    uint64_t count = 0;
    assert_ok(counts[i](&bm, &other, &count));
    RecordNumber(count);
    assert_ok(changes[i](&bm, &other));
    RecordBitmap(&bm);
    BitmapDestroy(&other);
  }
  assert_ok(BitmapNot(&bm));
  RecordBitmap(&bm);
  BitmapDestroy(&bm);
}

TEST(Bitmaps) {
  static const uint64_t kCapacities[] = {1, 511, 512, 513, 4099, 70001};
  FOR_EACH(uint64_t, capacity, kCapacities) AssertKernelsAgree("bitmaps", UseBitmaps, capacity);
}
