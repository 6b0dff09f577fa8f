/* The `threads` option changes no bit and no answer. */
#include "fixtures/key_forms.h"

enum { kCount = (1 << 18) + 77 };

static void CheckThreads(BloomFilterOptions options, uint32_t threads, Form form, Keys keys) {
  BloomFilter filters[2];
  uint8_t *results[2];
  BloomStatus statuses[2];
  Keys most = keys;
  most.count -= keys.count / 5;
  for (size_t i = 0; i < 2; ++i) {
    options.threads = i == 0 ? 1 : threads;
    filters[i] = MakeFilter(&options);
    results[i] = memset(NEW_ARRAY(uint8_t, keys.count), (int)i + 2, keys.count);
    assert_ok(InsertRange(&filters[i], 0, 100));
    statuses[i] = Apply(&filters[i], OP_INSERT, form, &most, NULL);
    assert_ok(Apply(&filters[i], OP_IS_EXIST, form, &keys, results[i]));
  }
  assert_stored(statuses[0]);
  assert_status(statuses[1], statuses[0]);
  assert_same_filter(&filters[0], &filters[1]);
  assert_same_bytes(results[0], results[1], keys.count);
  assert_null(memchr(results[1], 0, most.count));
  for (size_t i = 0; i < 2; ++i) {
    BloomFilterDestroy(&filters[i]);
    free(results[i]);
  }
}

static void CheckSpread(const BloomFilterOptions *options, uint32_t threads, Spread spread) {
  Keys keys = {.count = kCount, .integers = MakeNumbers(kCount, UINT64_MAX, spread, 1)};
  CheckThreads(*options, threads, MANY_U64, keys);
  FreeKeys(&keys);
}

TEST(SmallTablesOfEveryKind) {
  const BloomFilterOptions *all[] = {
      OPTIONS(.keys = kCount),
      OPTIONS(.keys = kCount / 2, .rate = 1e-4), /* overfull */
      OPTIONS(.keys = kCount, .flags = BLOOM_FLAG_CONCURRENT),
      OPTIONS(.kind = BLOOM_KIND_COUNTING, .keys = kCount / 8, .rate = 0.1),
      OPTIONS(.kind = BLOOM_KIND_PARQUET, .keys = kCount / 2),
      OPTIONS(.kind = BLOOM_KIND_GROWING),
      OPTIONS(.max_bytes = 4 * MIB),
  };
  for (size_t i = 0; i < COUNT_OF(all); ++i) {
    CheckSpread(all[i], 2, SPREAD_EVEN);
    CheckSpread(all[i], 4, SPREAD_SKEWED);
  }
}

/* Each thread must get 65,536 keys to be started at all. */
TEST(TheMostThreads) {
  const size_t count = (size_t)BLOOM_MAX_THREADS << 16;
  Keys keys = {.count = count, .integers = MakeNumbers(count, UINT64_MAX, SPREAD_EVEN, 1)};
  uint8_t *found = NEW_ARRAY(uint8_t, count);
  BloomFilter bf = FILTER(.keys = 1000, .threads = BLOOM_MAX_THREADS);
  assert_ok(BloomFilterFill(&bf));
  assert_ok(Apply(&bf, OP_IS_EXIST, MANY_U64, &keys, found));
  assert_null(memchr(found, 0, count));
  BloomFilterDestroy(&bf);
  FreeKeys(&keys);
  free(found);
}

TEST_ON_EACH_KERNEL(LargeTables) {
  CheckSpread(OPTIONS(.max_bytes = 5 * MIB), 2, SPREAD_EVEN);
  CheckSpread(OPTIONS(.max_bytes = 4 * MIB, .rate = 1e-6), 3, SPREAD_SKEWED);
  CheckSpread(OPTIONS(.max_bytes = 5 * MIB, .rate = 1e-18), 2, SPREAD_SORTED);
  CheckSpread(OPTIONS(.max_bytes = 5 * MIB, .kind = BLOOM_KIND_COUNTING), 3, SPREAD_SKEWED);
  CheckSpread(OPTIONS(.max_bytes = 4 * MIB, .kind = BLOOM_KIND_PARQUET), 2, SPREAD_SORTED);
}

/* Sorted digests, unlike sorted keys, meet the table one share after another. There are more of
 * them than the threads hash at once. */
TEST(SortedDigests) {
  const size_t count = 3 * kCount;
  Keys keys = {.count = count, .digests = NEW_ARRAY(BloomDigest, count)};
  for (uint64_t i = 0; i < count; ++i) keys.digests[i].low = i * (UINT64_MAX / count);
  CheckThreads(*OPTIONS(.max_bytes = 5 * MIB), 3, MANY_DIGESTS, keys);
  FreeKeys(&keys);
}

TEST(KeysOfAnyLengthAndACallersHash) {
  const BloomFilterOptions *options = OPTIONS(.max_bytes = 4 * MIB, .hash = OwnHash);
  BloomFilter bf = MakeFilter(options);
  Keys keys = MakeKeys(&bf, (KeyShape){kCount, kCount, 0, 12, true}, 1);
  CheckThreads(*options, 2, MANY_BYTES32, keys);
  CheckThreads(*OPTIONS(.max_bytes = 4 * MIB), 2, MANY_SLICES, keys);
  CheckThreads(*OPTIONS(.max_bytes = 4 * MIB, .rate = 1e-18), 3, MANY_BYTES, keys);
  FreeKeys(&keys);
  BloomFilterDestroy(&bf);
}
