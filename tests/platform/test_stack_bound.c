/* No call takes more than 24 KiB of stack. What a kind refuses is called all the same. */
#include <bloomkit/bare.h>
#include <stdio.h>

#include "core/fixtures/key_forms.h"
#include "platform/stack_meter.h"

enum { kKeys = 1500, kKeysForThreads = BLOOM_MAX_THREADS << 16 };

static const char kPath[] = "stack.bloom";
static const char kLivePath[] = "stack.live";

static uint8_t results[kKeysForThreads];

static int64_t WriteOn(const void *bytes, size_t size, void *cursor) {
  *(uint8_t **)cursor = (uint8_t *)memcpy(*(uint8_t **)cursor, bytes, size) + size;
  return (int64_t)size;
}

static int64_t ReadOn(void *buffer, size_t size, void *cursor) {
  memcpy(buffer, *(uint8_t **)cursor, size);
  *(uint8_t **)cursor += size;
  return (int64_t)size;
}

/* Makes an object by a constructor that must succeed, and destroys it. */
#define METER_MAKING(Type, Constructor, ...)                   \
  do {                                                         \
    Type handle;                                               \
    assert_ok(METER(Type##Constructor, &handle, __VA_ARGS__)); \
    METER_VOID(Type##Destroy, &handle);                        \
  } while (false)

#define METER_FILES(Type, object, options)                                    \
  do {                                                                        \
    METER(Type##SetLabel, object, "label");                                   \
    METER_VOID(Type##GetLabel, object);                                       \
    const size_t size = (size_t)METER(Type##SavedSize, object);               \
    uint8_t *bytes = NEW_ARRAY(uint8_t, size);                                \
    assert_ok(METER(Type##Save, object, kPath));                              \
    assert_ok(METER(Type##SaveBuffer, object, bytes, size));                  \
    assert_ok(METER(Type##SaveStream, object, WriteOn, &(uint8_t *){bytes})); \
    METER_MAKING(Type, Copy, object);                                         \
    METER_MAKING(Type, LoadWithOptions, kPath, options);                      \
    METER_MAKING(Type, LoadBuffer, bytes, size, options);                     \
    METER_MAKING(Type, LoadStream, ReadOn, &(uint8_t *){bytes}, options);     \
    METER_MAKING(Type, Map, kPath, options);                                  \
    METER_MAKING(Type, View, bytes, size, options);                           \
    free(bytes);                                                              \
  } while (false)

/* `...` is what follows the key or the count: nothing, or a comma and an output. */
#define METER_SINGLES(Verb, ...)                                  \
  METER(BloomFilter##Verb, bf, strs[0] __VA_ARGS__);              \
  METER(BloomFilter##Verb##Bytes, bf, keys->data, 8 __VA_ARGS__); \
  METER(BloomFilter##Verb##Text, bf, strs[0], 5 __VA_ARGS__);     \
  METER(BloomFilter##Verb##I64, bf, -1 __VA_ARGS__);              \
  METER(BloomFilter##Verb##U64, bf, KeyNumber(1) __VA_ARGS__);    \
  METER(BloomFilter##Verb##Digest, bf, keys->digests __VA_ARGS__)

#define METER_BATCHES(Verb, ...)                                                                \
  METER(BloomFilter##Verb##ManyStrings, bf, strs, count __VA_ARGS__);                           \
  METER(BloomFilter##Verb##ManyTexts, bf, keys->slices, count __VA_ARGS__);                     \
  METER(BloomFilter##Verb##ManyBytes, bf, keys->data, keys->offsets, count __VA_ARGS__);        \
  METER(BloomFilter##Verb##ManyBytes32, bf, keys->data, keys->offsets32, count __VA_ARGS__);    \
  METER(BloomFilter##Verb##ManySlices, bf, keys->slices, count __VA_ARGS__);                    \
  METER(BloomFilter##Verb##ManyFixed, bf, keys->data + keys->offsets[0], 5, count __VA_ARGS__); \
  METER(BloomFilter##Verb##ManyU64, bf, integers, count __VA_ARGS__);                           \
  METER(BloomFilter##Verb##ManyI64, bf, (int64_t *)integers, count __VA_ARGS__);                \
  METER(BloomFilter##Verb##ManyDigests, bf, keys->digests, count __VA_ARGS__)

static void MeterKeys(BloomFilter *bf, const Keys *keys, size_t count) {
  const char *const *strs = (const char *const *)keys->strs;
  uint64_t *integers = MakeRange(0, count);
  METER(BloomFilterGetDigestBytes, bf, keys->data, 300, &(BloomDigest){0, 0});
  METER_SINGLES(InsertIsNew, , &(int){0});
  METER_BATCHES(InsertIsNew, , results);
  METER_SINGLES(Insert, );
  METER_BATCHES(Insert, );
  METER_SINGLES(IsExist, );
  METER_BATCHES(IsExist, , results);
  METER_VOID(BloomFilterPrefetch, bf, strs[0]);
  METER_VOID(BloomFilterPrefetchBytes, bf, keys->data, 8);
  METER_VOID(BloomFilterPrefetchText, bf, strs[0], 5);
  METER_VOID(BloomFilterPrefetchI64, bf, -1);
  METER_VOID(BloomFilterPrefetchU64, bf, 1);
  METER_VOID(BloomFilterPrefetchDigest, bf, keys->digests);
  METER(BloomFilterIsExistInEach, bf, 1, strs[0], results);
  METER(BloomFilterIsExistInEachBytes, bf, 1, keys->data, 8, results);
  METER(BloomFilterIsExistInEachText, bf, 1, strs[0], 5, results);
  METER(BloomFilterIsExistInEachI64, bf, 1, -1, results);
  METER(BloomFilterIsExistInEachU64, bf, 1, 1, results);
  METER(BloomFilterGetKeyType, bf);
  METER_SINGLES(Occurrences, , &(uint64_t){0});
  METER_SINGLES(Remove, );
  METER_BATCHES(Remove, , results);
  free(integers);
}

static void MeterWholeFilter(BloomFilter *bf, const BloomFilterOptions *options) {
  const BloomOpenOptions open = {sizeof open, .hash = options->hash,
                                 .string_hashes = options->string_hashes,
                                 .string_hash_count = options->string_hash_count};
  METER_FILES(BloomFilter, bf, &open);
  METER(BloomFilterGetStats, bf, &(BloomFilterStats){.struct_size = sizeof(BloomFilterStats)});
  METER(BloomFilterByteSize, bf);

  BloomFilter other = CopyOf(bf);
  InsertRange(&other, kKeys, kKeys);
  METER(BloomFilterEstimateUnion, bf, &other, &(double){0});
  METER(BloomFilterEstimateIntersection, bf, &other, &(double){0});
  METER(BloomFilterMerge, &other, bf);
  METER(BloomFilterIntersect, &other, bf);
  BloomFilterDestroy(&other);

  METER(BloomFilterSetRate, bf, 0.5);
  METER(BloomFilterShrink, bf, 0.45);
  METER(BloomFilterFill, bf);
  METER(BloomFilterClear, bf);
}

static void MeterFilter(const BloomFilterOptions *options) {
  BloomFilter bf;
  METER(BloomFilterGetPlan, options, &(BloomFilterPlan){.struct_size = sizeof(BloomFilterPlan)});
  assert_ok(METER(BloomFilterInitWithOptions, &bf, options));
  Keys keys = MakeKeys(&bf, (KeyShape){kKeys, kKeys, 5, 300, false}, 1);
  for (int repeats = 0; repeats < 20; ++repeats) METER(BloomFilterInsertU64, &bf, KeyNumber(0));
  MeterKeys(&bf, &keys, 5);
  METER(BloomFilterAdvance, &bf, 50);
  MeterKeys(&bf, &keys, kKeys);
  METER(BloomFilterAdvance, &bf, 110);
  if (METER(BloomFilterFreeze, &bf) == BLOOM_OK) MeterKeys(&bf, &keys, kKeys);
  MeterWholeFilter(&bf, options);
  FreeKeys(&keys);
  METER_VOID(BloomFilterDestroy, &bf);
}

static const BloomFilterOptions kKinds[] = {
    {.kind = BLOOM_KIND_BLOCKED, .keys = 3 * kKeys},
    {.kind = BLOOM_KIND_BLOCKED, .keys = 3 * kKeys, .flags = BLOOM_FLAG_CONCURRENT},
    {.kind = BLOOM_KIND_GROWING},
    {.kind = BLOOM_KIND_GROWING, .keys = kKeys / 2},
    {.kind = BLOOM_KIND_GROWING, .flags = BLOOM_FLAG_CONCURRENT},
    {.kind = BLOOM_KIND_GROWING, .keys = kKeys, .flags = BLOOM_FLAG_CONCURRENT},
    {.kind = BLOOM_KIND_COUNTING, .keys = 3 * kKeys},
    {.kind = BLOOM_KIND_WINDOW, .window = 100},
    {.kind = BLOOM_KIND_WINDOW, .window = 100, .flags = BLOOM_FLAG_CONCURRENT},
    {.kind = BLOOM_KIND_STATIC},
    {.kind = BLOOM_KIND_CUCKOO, .keys = kKeys},
};

TEST_ON_EACH_KERNEL(EveryKindOfFilter) {
  static const double kRates[] = {1e-2, 1e-15};
  FOR_EACH(BloomFilterOptions, kind, kKinds) {
    FOR_EACH(double, rate, kRates) {
      BloomFilterOptions options = *kind;
      options.struct_size = sizeof options;
      options.rate = *rate;
      MeterFilter(&options);
    }
  }
  MeterFilter(OPTIONS(.keys = kKeys, .hash = OwnHash));
  MeterFilter(OPTIONS(.keys = kKeys, .rate = 1e-15, .key_type = BLOOM_KEYS_CASEFOLD));
  MeterFilter(OPTIONS(.kind = BLOOM_KIND_PARQUET, .keys = kKeys));
  MeterFilter(OPTIONS(.kind = BLOOM_KIND_CLASSIC, .bits = 99991, .string_hashes = kClassicHashes,
                      .string_hash_count = 3));
}

/* Another call then inserts the keys that wait, on top of its own work. */
TEST_ON_EACH_KERNEL(CallsAfterARunOfInserts) {
  FOR_EACH(BloomFilterOptions, kind, kKinds) {
    BloomFilterOptions options = *kind;
    options.struct_size = sizeof options;
    options.keys = 200000;
    options.key_type = BLOOM_KEYS_CASEFOLD;
    BloomFilter bf = MakeFilter(&options);
    for (uint64_t key = 0; key < 1200; ++key) {
      METER(BloomFilterInsertU64, &bf, key);
      if (key == 400) METER(BloomFilterIsExistInEach, &bf, 1, "key", results);
      if (key == 800) METER(BloomFilterSave, &bf, kPath);
    }
    METER_VOID(BloomFilterDestroy, &bf);
  }
}

/* The calling thread does a part of the work, on top of starting the others. */
TEST_ON_EACH_KERNEL(LargeBatchesWithThreads) {
  enum { kSome = 1 << 17 };
  uint64_t *keys = MakeRange(0, kKeysForThreads);
  FOR_EACH(BloomFilterOptions, kind, kKinds) {
    BloomFilterOptions options = *kind;
    options.struct_size = sizeof options;
    options.threads = BLOOM_MAX_THREADS;
    options.rate = 1e-4;
    if (options.keys != 0) options.keys = 16 * kSome;
    BloomFilter bf = MakeFilter(&options);
    assert_ok(METER(BloomFilterInsertManyFixed, &bf, keys, 16, kSome));
    assert_ok(METER(BloomFilterInsertManyU64, &bf, keys, kSome));
    METER(BloomFilterFreeze, &bf);
    assert_ok(METER(BloomFilterIsExistManyFixed, &bf, keys, 16, kSome, results));
    assert_ok(METER(BloomFilterIsExistManyU64, &bf, keys, kind == kKinds ? kKeysForThreads : kSome,
                    results));
    BloomFilterDestroy(&bf);
  }
  free(keys);
}

TEST_ON_EACH_KERNEL(Constructors) {
  BloomFilter bf;
  assert_ok(METER(BloomFilterInit, &bf));
  assert_ok(BloomFilterSave(&bf, kPath));
  BloomFilterDestroy(&bf);
  assert_ok(METER(BloomFileGetInfo, kPath, &(BloomFileInfo){.struct_size = sizeof(BloomFileInfo)}));
  METER_MAKING(BloomFilter, Load, kPath);
  METER_MAKING(BloomFilter, InitSized, kKeys, 0.01);
  METER_MAKING(BloomFilter, InitGrowing, kKeys, 0.01);
  METER_MAKING(BloomFilter, InitCounting, kKeys, 0.01);
  METER_MAKING(BloomFilter, InitCuckoo, kKeys, 0.01);
  METER_MAKING(BloomFilter, InitWindow, 100, 0.01);
  METER_MAKING(BloomFilter, InitStatic, 0.01);
  METER_MAKING(BloomFilter, InitWithHashes, 99991, kClassicHashes, 3);

  assert_ok(METER(BloomFilterInitParquet, &bf, kKeys, 0.01));
  const size_t size = (size_t)METER(BloomFilterParquetSize, &bf);
  assert_ok(METER(BloomFilterToParquet, &bf, results, size));
  METER_MAKING(BloomFilter, FromParquet, results, size);
  METER_MAKING(BloomFilter, ViewParquet, results, size);
  BloomFilterDestroy(&bf);
}

static void MeterBits(Bitmap *bm, const uint64_t *indexes) {
  static const uint32_t kNarrow[kKeys];
  METER(BitmapSet, bm, 1), METER(BitmapUnset, bm, 1), METER(BitmapFlip, bm, 1),
      METER(BitmapTest, bm, 1);
  METER(BitmapAtomicSet, bm, 1), METER(BitmapAtomicUnset, bm, 1), METER(BitmapAtomicTest, bm, 1);
  METER(BitmapTestAndSet, bm, 1, &(int){0}), METER(BitmapAtomicTestAndSet, bm, 1, &(int){0});
  METER(BitmapSetMany, bm, indexes, kKeys), METER(BitmapSetManyU32, bm, kNarrow, kKeys);
  METER(BitmapTestMany, bm, indexes, kKeys, results);
  METER(BitmapTestManyU32, bm, kNarrow, kKeys, results);
  METER(BitmapTestAndSetMany, bm, indexes, kKeys, results);
  METER(BitmapTestAndSetManyU32, bm, kNarrow, kKeys, results);
  METER(BitmapSetRange, bm, 3, 9000), METER(BitmapUnsetRange, bm, 5000, 100);
  METER(BitmapCountRange, bm, 3, 9000, &(uint64_t){0}), METER(BitmapCount, bm),
      METER(BitmapCapacity, bm);
  METER(BitmapNextSet, bm, 9), METER(BitmapNextClear, bm, 9);
  METER(BitmapPreviousSet, bm, 9), METER(BitmapPreviousClear, bm, 9);

  static uint64_t words[kKeys];
  METER(BitmapDecode, bm, &(uint64_t){0}, words, kKeys, &(size_t){0});
  METER(BitmapExportWords, bm, 0, words, 100), METER(BitmapImportWords, bm, 0, words, 100);
  METER_MAKING(Bitmap, ViewBits, words, 999);

  BitmapRanks ranks;
  if (METER(BitmapRanksInit, &ranks, bm) != BLOOM_OK) return;
  METER(BitmapRanksByteSize, &ranks), METER(BitmapRank, &ranks, 9), METER(BitmapSelect, &ranks, 9);
  METER(BitmapRankMany, &ranks, indexes, kKeys, words);
  METER(BitmapSelectMany, &ranks, indexes, kKeys, words);
  METER_VOID(BitmapRanksDestroy, &ranks);
}

static void MeterWholeBitmap(Bitmap *bm) {
  const size_t size32 = (size_t)METER(BitmapRoaringSize, bm);
  if (METER(BitmapToRoaring, bm, results, size32) == BLOOM_OK) {
    METER_MAKING(Bitmap, FromRoaring, results, size32, UINT32_MAX);
  }
  const size_t size64 = (size_t)METER(BitmapRoaringSize64, bm);
  if (METER(BitmapToRoaring64, bm, results, size64) == BLOOM_OK) {
    METER_MAKING(Bitmap, FromRoaring64, results, size64, UINT32_MAX);
  }
  METER_FILES(Bitmap, bm, NULL);
  METER_MAKING(Bitmap, Load, kPath);

  Bitmap other;
  uint64_t count = 0;
  assert_ok(BitmapCopy(&other, bm));
  METER(BitmapIsEqual, bm, &other), METER(BitmapIsSubset, bm, &other),
      METER(BitmapIntersects, bm, &other);
  METER(BitmapAndCount, bm, &other, &count), METER(BitmapOrCount, bm, &other, &count);
  METER(BitmapXorCount, bm, &other, &count), METER(BitmapAndNotCount, bm, &other, &count);
  METER(BitmapAnd, bm, &other), METER(BitmapOr, bm, &other);
  METER(BitmapXor, bm, &other), METER(BitmapAndNot, bm, &other);
  METER(BitmapNot, bm), METER(BitmapFill, bm), METER(BitmapClear, bm);
  METER(BitmapResize, bm, 3 * BitmapCapacity(bm));
  BitmapDestroy(&other);
}

static void MeterBitmap(Bitmap *bm) {
  uint64_t *indexes = MakeNumbers(kKeys, BitmapCapacity(bm), SPREAD_SKEWED, 1);
  MeterBits(bm, indexes);
  MeterWholeBitmap(bm);
  free(indexes);
}

TEST_ON_EACH_KERNEL(Bitmaps) {
  static const uint64_t kCapacities[] = {10000, 40000000};
  FOR_EACH(uint64_t, capacity, kCapacities) {
    Bitmap bm;
    assert_ok(METER(BitmapInit, &bm, *capacity));
    MeterBitmap(&bm);
    BitmapDestroy(&bm);
  }
}

/* A CPU without 64-bit atomic instructions cannot share. */
static bool IsShared(uint64_t status) {
  if (status != BLOOM_UNSUPPORTED) assert_ok(status);
  return status == BLOOM_OK;
}

TEST_ON_EACH_KERNEL(SharedFilters) {
  static _Alignas(64) uint8_t memory[64 * KIB];
  const BloomFilterOptions *options = OPTIONS(.keys = kKeys);
  METER(BloomFilterGetSharedSize, options, &(uint64_t){0});
  (void)remove(kLivePath);
  for (int way = 0; way < 3; ++way) { /* make a file, open it, and use memory */
    BloomFilter bf;
    if (IsShared(way < 2
                     ? METER(BloomFilterOpenShared, &bf, kLivePath, options)
                     : METER(BloomFilterOpenSharedMemory, &bf, memory, sizeof memory, options))) {
      Keys keys = MakeKeys(&bf, (KeyShape){kKeys, kKeys, 5, 300, false}, 1);
      MeterKeys(&bf, &keys, kKeys);
      MeterWholeFilter(&bf, options);
      FreeKeys(&keys);
    }
    METER(BloomFilterSync, &bf);
    METER_VOID(BloomFilterDestroy, &bf);
  }
}

TEST_ON_EACH_KERNEL(SharedBitmaps) {
  static _Alignas(64) uint8_t memory[64 * KIB];
  METER(BitmapGetSharedSize, 10000, &(uint64_t){0});
  (void)remove(kLivePath);
  for (int way = 0; way < 3; ++way) {
    Bitmap bm;
    if (IsShared(way < 2 ? METER(BitmapOpenShared, &bm, kLivePath, 10000)
                         : METER(BitmapOpenSharedMemory, &bm, memory, sizeof memory, 10000))) {
      MeterBitmap(&bm);
    }
    METER(BitmapSync, &bm);
    METER_VOID(BitmapDestroy, &bm);
  }
}

TEST_ON_EACH_KERNEL(BareFilters) {
  const uint64_t hash = METER(BloomBareHash, results, 2000);
  const BloomSlice filter = {results, (size_t)METER(BloomBareSize, kKeys, 0.01)};
  METER(BloomBareBuild, results, filter.size, &hash, 1);
  METER(BloomBareIsExist, results, filter.size, hash);
  METER(BloomBareIsExistInEach, &filter, 1, hash, &(uint8_t){0});
}

TEST_ON_EACH_KERNEL(TheLibraryItself) {
  METER(BloomVersionNumber, ), METER_VOID(BloomVersionString, ),
      METER_VOID(BloomStatusMessage, BLOOM_OK);
  METER_VOID(BloomKernelName, ), METER_VOID(BloomKernelAvailable, 0),
      METER(BloomKernelSelect, "none");
  const BloomSlice texts[] = {{"1", 1}, {"2", 1}};
  METER(BloomSetAllocator, NULL);
  METER_VOID(BloomKindName, 0), METER_VOID(BloomKeyTypeName, 0);
  METER(BloomParseKeys, BLOOM_KEYS_U64, texts, 2, NULL, &(size_t){0});
  METER(BloomConvertKey, BLOOM_KEYS_CASEFOLD, "Key", 3, results, 9, &(size_t){0});
  METER(BloomJoinFields, texts, 2, results, 9, &(size_t){0});
  METER(BKDRHash, "key"), METER(SDBMHash, "key"), METER(RSHash, "key");
}

TEST_ON_EACH_KERNEL(NoExportWasLeftOut) {
  FILE *exports = fopen(EXPORT_LIST, "r");
  assert_non_null(exports);
  size_t checked = 0;
  for (char line[200], name[100]; fgets(line, sizeof line, exports) != NULL;) {
    if (line[0] != ' ' || sscanf(line, " %99[A-Za-z0-9];", name) != 1) continue;
    if (!WasMetered(name)) fail_msg("%s is not metered", name);
    ++checked;
  }
  (void)fclose(exports);
  assert_true(checked > 150);
  PrintDeepestCall();
}
