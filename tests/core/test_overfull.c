/* A filter of fixed size is never silently overfull, and never warns early. */
#include "fixtures/filters.h"

static const BloomFilterOptions kFixedKinds[] = {{.kind = BLOOM_KIND_BLOCKED},
                                                 {.flags = BLOOM_FLAG_CONCURRENT},
                                                 {.kind = BLOOM_KIND_COUNTING},
                                                 {.kind = BLOOM_KIND_PARQUET}};

static BloomFilter MakeFixed(const BloomFilterOptions *kind, size_t keys, double rate) {
  return FILTER(.kind = kind->kind, .flags = kind->flags, .keys = keys, .rate = rate);
}

static bool IsFlagged(const BloomFilter *bf) { return StatsOf(bf).flags & BLOOM_FLAG_OVERFULL; }

/* Inserts distinct keys, `step` at a time, until well past the warning. */
static void CheckPromise(const BloomFilterOptions *kind, size_t keys, double rate, size_t step) {
  static uint64_t first = 0; /* other keys each time */
  const size_t deadline = (5 * keys + 3) / 4 + (keys < 500 ? 8 : 0);
  BloomFilter bf = MakeFixed(kind, keys, rate);
  size_t held = 0;
  while (held < deadline + keys / 8 + 10) {
    const BloomStatus status = step == 1 ? BloomFilterInsertU64(&bf, KeyNumber(first + held))
                                         : InsertRange(&bf, first + held, step);
    held += step;
    if ((held <= keys && status != BLOOM_OK) || (held >= deadline && status != BLOOM_OVERFULL)) {
      fail_msg("kind %d for %d keys at %g: status %d at key %d", (int)kind->kind, (int)keys, rate,
               (int)status, (int)held);
    }
    if (held == keys) assert_false(IsFlagged(&bf));
  }
  assert_true(IsFlagged(&bf));
  assert_holds(&bf, first, held);
  BloomFilterDestroy(&bf);
  first += held;
}

TEST_ON_EACH_KERNEL(TheWarningComesBetweenTheCapacityAndAQuarterMore) {
  const double rates[] = {0.99, 0.5, 0.1, 1e-2, 1e-4, 1e-9};
  FOR_EACH(BloomFilterOptions, kind, kFixedKinds) FOR_EACH(double, rate, rates) {
    if (kind->kind == BLOOM_KIND_PARQUET && *rate < 1e-4) continue;
    for (size_t keys = 1; keys < 6000; keys += keys / 3 + 1) CheckPromise(kind, keys, *rate, 1);
    CheckPromise(kind, 1000, *rate, 10);
    CheckPromise(kind, 120000, *rate, 3000);
  }
}

TEST_ON_EACH_KERNEL(RepeatsAreNotCounted) {
  FOR_EACH(BloomFilterOptions, kind, kFixedKinds) {
    BloomFilter bf = MakeFixed(kind, 2000, 0.01);
    for (int round = 0; round < 10; ++round) assert_ok(InsertRange(&bf, 0, 2000));
    for (uint64_t i = 0; i < 20000; ++i) assert_ok(BloomFilterInsertU64(&bf, KeyNumber(i % 2000)));
    assert_status(InsertRange(&bf, 2000, 500), BLOOM_OVERFULL);
    BloomFilterDestroy(&bf);
  }
}

TEST_ON_EACH_KERNEL(TwentyTimesTooManyKeysAreAllKept) {
  FOR_EACH(BloomFilterOptions, kind, kFixedKinds) {
    BloomFilter bf = MakeFixed(kind, 5000, 0.01);
    assert_status(InsertRange(&bf, 0, 100000), BLOOM_OVERFULL);
    assert_holds(&bf, 0, 100000);
    assert_between(StatsOf(&bf).estimated_keys, 6250, 1e6);
    assert_between(StatsOf(&bf).present_rate, 0.9, 1);

    BloomFilter copy = CopyOf(&bf);
    int is_new = 1;
    assert_status(BloomFilterInsertIsNewU64(&copy, KeyNumber(0), &is_new), BLOOM_OVERFULL);
    assert_false(is_new);
    BloomFilterDestroy(&copy);
    BloomFilterDestroy(&bf);
  }
}

/* Whichever way it came back under its capacity, and from the very next insert. */
TEST_ON_EACH_KERNEL(TheWarningLiftsWithTheLoad) {
  for (int way = 0; way < 4; ++way) {
    BloomFilter bf = FILTER(.kind = BLOOM_KIND_COUNTING, .keys = 4000);
    BloomFilter few = CopyOf(&bf);
    assert_ok(InsertRange(&few, 0, 3000));
    assert_status(InsertRange(&bf, 0, 6000), BLOOM_OVERFULL);
    if (way == 0) assert_ok(BloomFilterClear(&bf));
    if (way == 1) assert_ok(BloomFilterIntersect(&bf, &few));
    if (way == 2) assert_ok(RemoveRange(&bf, 3999, 2001));
    for (uint64_t i = 3999; way == 3 && i < 6000; ++i) assert_ok(RemoveRange(&bf, i, 1));
    assert_false(IsFlagged(&bf));
    assert_ok(BloomFilterInsert(&bf, "one more"));
    assert_status(InsertRange(&bf, 0, 5000), BLOOM_OVERFULL);
    BloomFilterDestroy(&bf);
    BloomFilterDestroy(&few);
  }
}

/* As when digests are shared out among 16 filters by their first digit. */
TEST_ON_EACH_KERNEL(KeysThatCrowdIntoOnePartAreNoticed) {
  const size_t capacities[] = {2000, 50000, 400000};
  FOR_EACH(BloomFilterOptions, kind, kFixedKinds) FOR_EACH(size_t, capacity, capacities) {
    for (uint64_t digit = 0; digit < 16; digit += 5) {
      BloomFilter bf = MakeFixed(kind, *capacity, 0.01);
      const size_t count = *capacity;
      BloomDigest *digests = NEW_ARRAY(BloomDigest, count);
      uint64_t seed = digit;
      for (size_t i = 0; i < count; ++i) digests[i].low = digit << 60 | NextRandom(&seed) >> 4;
      BloomStatus status = BLOOM_OK;
      if (digit % 2 == 0) status = BloomFilterInsertManyDigests(&bf, digests, count);
      for (size_t i = 0; digit % 2 == 1 && i < count; ++i) {
        status = BloomFilterInsertDigest(&bf, &digests[i]);
      }
      if (status != BLOOM_OVERFULL)
        fail_msg("kind %d for %d keys, digit %d", (int)kind->kind, (int)*capacity, (int)digit);
      BloomFilter loaded = Reopened(&bf);
      assert_true(IsFlagged(&loaded));
      const BloomDigest middle = {(2 * digit + 1) << 59, 0};
      assert_status(BloomFilterInsertDigest(&loaded, &middle), BLOOM_OVERFULL);
      free(digests);
      BloomFilterDestroy(&bf);
      BloomFilterDestroy(&loaded);
    }
  }
}

/* Inserts may say nothing until a quarter past the capacity. These two read the whole table. */
TEST_ON_EACH_KERNEL(StatisticsAndMergesTellAsSoonAsTheRateIsGone) {
  enum { kCapacity = 100000 };
  FOR_EACH(BloomFilterOptions, kind, kFixedKinds) {
    if (kind->kind == BLOOM_KIND_PARQUET) continue; /* a power of two leaves it room to spare */
    BloomFilter bf = MakeFixed(kind, kCapacity, 0.01);
    BloomFilter sum = CopyOf(&bf);
    assert_ok(InsertRange(&bf, 0, kCapacity));
    assert_false(IsFlagged(&bf));
    assert_ok(BloomFilterMerge(&sum, &bf));
    assert_stored(InsertRange(&bf, kCapacity, kCapacity / 16));
    assert_true(StatsOf(&bf).present_rate > 0.01);
    assert_true(IsFlagged(&bf));
    assert_status(BloomFilterMerge(&sum, &bf), BLOOM_OVERFULL);
    BloomFilterDestroy(&bf);
    BloomFilterDestroy(&sum);
  }
}

/* A concurrent filter counts only a sample of single inserts. These digests would all stay out of
 * it, if the sample went by the digest alone. */
TEST_ON_EACH_KERNEL(NoChoiceOfKeysEscapesTheCount) {
  enum { kCapacity = 100000 };
  BloomFilter bf = FILTER(.keys = kCapacity, .flags = BLOOM_FLAG_CONCURRENT);
  BloomStatus status = BLOOM_OK;
  uint64_t seed = 1;
  for (int held = 0; held < kCapacity + kCapacity / 4;) {
    const BloomDigest digest = {NextRandom(&seed), 0};
    if (digest.low * UINT64_C(0xd6e8feb86659fd93) >> 60 != 8) continue;
    status = BloomFilterInsertDigest(&bf, &digest);
    ++held;
  }
  assert_status(status, BLOOM_OVERFULL);
  BloomFilterDestroy(&bf);
}
