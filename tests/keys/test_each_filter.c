/* One key against many filters, and prefetching. */
#include <stdio.h>

#include "kinds.h"

enum { kFilters = 200, kKeys = 60 };

static size_t hash_calls;
static uint64_t CountedHash(const void *key, size_t size, void *context) {
  ++hash_calls;
  return OwnHash(key, size, context);
}

/* Of every kind, hash and key type, and many sizes and seeds. Each holds some of the numbers. */
static void MakeMixed(BloomFilter *filters) {
  uint64_t seed = 1;
  for (size_t i = 0; i < kFilters; ++i) {
    BloomFilterOptions kind = kDigestKinds[i % COUNT_OF(kDigestKinds)];
    if (kind.kind != BLOOM_KIND_PARQUET) kind.seed = RandomBelow(&seed, 20);
    filters[i] = i % 50 == 49 ? MakeVariant(&kVariants[COUNT_OF(kVariants) - 1], 100)
                              : MakeKind(&kind, 100 + 10 * i, (uint32_t)RandomBelow(&seed, 6));
    for (int number = 0; number < kKeys; ++number) {
      char text[16];
      (void)sprintf(text, "%d", number);
      if (NextRandom(&seed) % 2 == 0) BloomFilterInsert(&filters[i], text);
      if (NextRandom(&seed) % 4 == 0) BloomFilterInsertU64(&filters[i], (uint64_t)number);
    }
    FreezeIfStatic(&filters[i]);
  }
}

TEST_ON_EACH_KERNEL(EachAnswerIsThatOfTheSingleCall) {
  BloomFilter filters[kFilters];
  MakeMixed(filters);
  size_t present = 0;
  for (uint64_t number = 0; number < kKeys; ++number) {
    char text[16];
    const size_t size = (size_t)sprintf(text, "%d", (int)number);
    const size_t count = number < 40 ? (size_t)number + 1 : kFilters;
    uint8_t *results = NEW_ARRAY(uint8_t, 3 * count);
    assert_ok(BloomFilterIsExistInEach(filters, count, text, results));
    assert_ok(BloomFilterIsExistInEachBytes(filters, count, text, size, results + count));
    assert_ok(BloomFilterIsExistInEachU64(filters, count, number, results + 2 * count));
    for (size_t i = 0; i < count; ++i) {
      BloomFilterPrefetch(&filters[i], text);
      BloomFilterPrefetchBytes(&filters[i], text, size);
      BloomFilterPrefetchU64(&filters[i], number);
      BloomFilterPrefetchDigest(&filters[i], &(BloomDigest){0 - number, number});
      assert_int_equal(results[i], BloomFilterIsExist(&filters[i], text));
      assert_int_equal(results[count + i], BloomFilterIsExistBytes(&filters[i], text, size));
      assert_int_equal(results[2 * count + i], BloomFilterIsExistU64(&filters[i], number));
      present += results[i];
    }
    free(results);
  }
  assert_between(present, 1000, 4000);
  for (size_t i = 0; i < kFilters; ++i) BloomFilterDestroy(&filters[i]);
}

TEST_ON_EACH_KERNEL(FiltersWhoseSizesGiveThemOtherHashesAllFindTheKey) {
  BloomFilter filters[] = {FILTER(.keys = 1000, .rate = 1e-12),
                           FILTER(.keys = 100000, .rate = 1e-12)};
  uint8_t results[2];
  for (size_t i = 0; i < 2; ++i) assert_ok(BloomFilterInsert(&filters[i], "key"));
  assert_ok(BloomFilterIsExistInEach(filters, 2, "key", results));
  assert_memory_equal(results, "\1\1", 2);
  for (size_t i = 0; i < 2; ++i) BloomFilterDestroy(&filters[i]);
}

TEST_ON_EACH_KERNEL(NeighboursThatHashAlikeShareOneDigest) {
  BloomFilter filters[100];
  uint8_t results[100];
  for (size_t i = 0; i < 100; ++i)
    filters[i] = FILTER(.keys = 10 + i, .seed = i / 15, .hash = CountedHash);
  hash_calls = 0;
  assert_ok(BloomFilterIsExistInEach(filters, 100, "key", results));
  assert_int_equal(hash_calls, 7);
  for (size_t i = 0; i < 100; ++i) BloomFilterDestroy(&filters[i]);
}

TEST_ON_EACH_KERNEL(WhatIsMissingIsRefusedOrIgnored) {
  BloomFilter filters[] = {FILTER(.keys = 10), {NULL}};
  uint8_t results[2] = {7, 7};
  assert_status(BloomFilterIsExistInEach(filters, 2, "key", results), BLOOM_NULL_ARGUMENT);
  assert_status(BloomFilterIsExistInEach(filters, 1, NULL, results), BLOOM_NULL_ARGUMENT);
  assert_status(BloomFilterIsExistInEachBytes(filters, 1, NULL, 1, results), BLOOM_NULL_ARGUMENT);
  assert_status(BloomFilterIsExistInEachU64(filters, 1, 5, NULL), BLOOM_NULL_ARGUMENT);
  assert_status(BloomFilterIsExistInEachU64(NULL, 1, 5, results), BLOOM_NULL_ARGUMENT);
  assert_ok(BloomFilterIsExistInEachU64(NULL, 0, 5, NULL));
  assert_memory_equal(results, "\7\7", 2);
  BloomFilterPrefetch(NULL, "key");
  BloomFilterPrefetchU64(&filters[1], 5);
  BloomFilterPrefetch(filters, NULL);
  BloomFilterPrefetchBytes(filters, NULL, 1);
  BloomFilterPrefetchDigest(filters, NULL);
  BloomFilterDestroy(filters);
}
