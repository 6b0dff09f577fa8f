/* The memory that the queue of inserts and key types take, and what happens without it. */
#include "core/fixtures/faults.h"
#include "kinds.h"

static size_t RequestsToInsert(const BloomFilterOptions *options, bool tests_first) {
  BloomFilter bf = MakeFilter(options);
  FailRequests(NO_REQUEST, NO_REQUEST);
  for (uint64_t key = 0; key < 5000; ++key) {
    if (!tests_first || !BloomFilterIsExistU64(&bf, key)) BloomFilterInsertU64(&bf, key);
  }
  const size_t requests = StopFailing().requests;
  BloomFilterDestroy(&bf);
  return requests;
}

TEST(OnlyARunOfInsertsIntoALargeTableMakesAQueue) {
  static const uint32_t kKinds[] = {BLOOM_KIND_BLOCKED, BLOOM_KIND_GROWING, BLOOM_KIND_COUNTING,
                                    BLOOM_KIND_CUCKOO, BLOOM_KIND_PARQUET};
  FOR_EACH(uint32_t, kind, kKinds) {
    assert_int_equal(RequestsToInsert(OPTIONS(.kind = *kind, .keys = 1000000), false), 1);
    assert_int_equal(RequestsToInsert(OPTIONS(.kind = *kind, .keys = 1000000), true), 0);
    assert_int_equal(RequestsToInsert(OPTIONS(.kind = *kind, .keys = 6000), false), 0);
  }
  assert_int_equal(
      RequestsToInsert(OPTIONS(.keys = 1000000, .flags = BLOOM_FLAG_CONCURRENT), false), 0);
}

TEST(WithoutMemoryForAQueueInsertsGoStraightIn) {
  const size_t before = Outstanding();
  BloomFilter bf = FILTER(.keys = 1000000);
  FailRequests(0, 1);
  for (uint64_t i = 0; i < 5000; ++i) assert_ok(BloomFilterInsertU64(&bf, KeyNumber(i)));
  assert_int_equal(StopFailing().refusals, 2);
  assert_holds(&bf, 0, 5000);
  BloomFilterDestroy(&bf);
  assert_int_equal(Outstanding(), before);
}

/* For each length of run, so that memory fails at every place in the queue. */
TEST(MemoryThatFailsForQueuedKeysIsReportedByTheNextInsert) {
  enum { kHeld = 70000 };
  BloomFilter start = FILTER(.kind = BLOOM_KIND_GROWING);
  assert_ok(InsertRange(&start, 0, kHeld));
  size_t told_late = 0;
  for (uint64_t run = 1; run < 2000; run += 37) {
    BloomFilter bf = Reopened(&start); /* with no room to spare */
    BloomStatus status = BLOOM_OK;
    for (uint64_t i = 0; i < run; ++i) {
      if (i == 40) FailRequests(0, NO_REQUEST); /* the queue has its memory by now */
      status = BloomFilterInsertU64(&bf, KeyNumber(kHeld + i));
    }
    const bool overfull = (StatsOf(&bf).flags & BLOOM_FLAG_OVERFULL) != 0;
    assert_int_equal(overfull, run > 40 && StopFailing().refusals > 0);
    told_late += overfull && status == BLOOM_OK;
    assert_status(BloomFilterInsertU64(&bf, 0), overfull ? BLOOM_OVERFULL : BLOOM_OK);
    assert_holds(&bf, 0, (size_t)(kHeld + run));
    BloomFilterDestroy(&bf);
  }
  assert_true(told_late > 0);
  BloomFilterDestroy(&start);
}

TEST(WithoutMemoryToConvertNothingChangesAndNothingIsMissed) {
  static char long_key[20000];
  memset(long_key, 'A', sizeof long_key - 1);
  const BloomSlice texts[] = {SliceOf("short"), SliceOf(long_key)};
  BloomFilter bf = FILTER(.keys = 100, .key_type = BLOOM_KEYS_CASEFOLD);
  for (size_t first = 0; first < 2; ++first) {
    uint8_t found[2] = {0};
    FailRequests(first, NO_REQUEST);
    assert_status(BloomFilterInsertManyTexts(&bf, texts, 2), BLOOM_NO_MEMORY);
    assert_status(BloomFilterInsert(&bf, long_key), BLOOM_NO_MEMORY);
    assert_true(BloomFilterIsExist(&bf, long_key));
    assert_status(BloomFilterIsExistManyTexts(&bf, texts, 2, found), BLOOM_NO_MEMORY);
    StopFailing();
    assert_memory_equal(found, "\1\1", 2);
    assert_true(StatsOf(&bf).fill == 0);
  }
  BloomFilterDestroy(&bf);
}

TEST(ALargeBatchConvertsInPartsUnlessOneCouldFail) {
  enum { kMany = 300000 };
  static char long_key[20000];
  memset(long_key, 'A', sizeof long_key - 1);
  BloomSlice *texts = NEW_ARRAY(BloomSlice, kMany);
  uint8_t *is_new = NEW_ARRAY(uint8_t, kMany);
  for (size_t i = 0; i < kMany; ++i) texts[i] = SliceOf(i < 5000 ? "Ann" : "BOB");
  BloomFilter bf = FILTER(.keys = 100, .key_type = BLOOM_KEYS_CASEFOLD);
  texts[kMany - 1] = SliceOf(long_key);
  FailRequests(1, NO_REQUEST);
  assert_status(BloomFilterInsertManyTexts(&bf, texts, kMany), BLOOM_NO_MEMORY);
  assert_true(StatsOf(&bf).fill == 0);

  FailRequests(NO_REQUEST, NO_REQUEST);
  assert_ok(BloomFilterInsertIsNewManyTexts(&bf, texts, kMany - 1, is_new));
  assert_int_equal(StopFailing().peak_mapped, 0);
  for (size_t i = 0; i < kMany; ++i) assert_int_equal(is_new[i], i == 0 || i == 5000);
  BloomFilterDestroy(&bf);
  free(is_new);
  free(texts);
}
