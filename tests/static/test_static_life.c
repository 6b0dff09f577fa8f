/* What each call does to a static filter before it is frozen, and after. */
#include "static.h"

TEST(UntilFrozenNothingIsAbsent) {
  BloomFilter bf;
  assert_ok(BloomFilterInitStatic(&bf, 0.01));
  assert_ok(InsertRange(&bf, 0, 100));
  assert_true(BloomFilterIsExist(&bf, "stranger"));

  static const size_t kCounts[] = {1, 3, 500};
  uint64_t *keys = MakeRange(ABSENT, 500);
  FOR_EACH(size_t, count, kCounts) {
    uint8_t results[500] = {0};
    assert_status(BloomFilterIsExistManyU64(&bf, keys, *count, results), BLOOM_NOT_FROZEN);
    assert_null(memchr(results, 0, *count));
    assert_status(BloomFilterInsertIsNewManyU64(&bf, keys, *count, results), BLOOM_NOT_FROZEN);
  }
  int is_new = 0;
  assert_status(BloomFilterInsertIsNew(&bf, "stranger", &is_new), BLOOM_NOT_FROZEN);
  uint8_t buffer[4096];
  assert_status(BloomFilterSaveBuffer(&bf, buffer, sizeof buffer), BLOOM_NOT_FROZEN);

  const BloomFilterStats stats = StatsOf(&bf);
  assert_int_equal(stats.flags, 0);
  assert_int_equal(stats.byte_size, 800);
  assert_between(stats.estimated_keys, 100, 100);
  assert_between(stats.present_rate, 1, 1);
  free(keys);
  BloomFilterDestroy(&bf);
}

TEST(AFrozenFilterIsReadOnly) {
  BloomFilter bf = Frozen(STATIC(.rate = 1e-3, .seed = 9), 5000);
  BloomFilter copy = CopyOf(&bf);
  BloomFilter *const both[] = {&bf, &copy};
  FOR_EACH(BloomFilter *, each, both) {
    assert_status(BloomFilterInsert(*each, "late"), BLOOM_READ_ONLY);
    assert_status(InsertRange(*each, 5000, 100), BLOOM_READ_ONLY);
    assert_status(BloomFilterClear(*each), BLOOM_READ_ONLY);
    assert_ok(BloomFilterFreeze(*each));
    assert_holds(*each, 0, 5000);

    const BloomFilterStats stats = StatsOf(*each);
    assert_int_equal(stats.kind, BLOOM_KIND_STATIC);
    assert_int_equal(stats.flags, BLOOM_FLAG_READ_ONLY);
    assert_int_equal(stats.seed, 9);
    assert_int_equal(stats.capacity, 5000);
    assert_between(stats.fill, 0.45, 0.51);
  }
  assert_same_filter(&copy, &bf);
  BloomFilterDestroy(&bf);
  BloomFilterDestroy(&copy);
}

TEST(AnUnfrozenCopyGoesItsOwnWay) {
  static const double kRates[] = {1e-6, 1e-12};
  FOR_EACH(double, rate, kRates) {
    BloomFilter bf = STATIC(.rate = *rate);
    assert_ok(InsertRange(&bf, 1000, 1000));
    BloomFilter copy = Frozen(CopyOf(&bf), 1000);
    assert_ok(BloomFilterFreeze(&bf));
    assert_holds(&copy, 0, 2000);
    assert_int_equal(CountPresent(&bf, 0, 2000), 1000);
    BloomFilterDestroy(&bf);
    BloomFilterDestroy(&copy);
  }
}

TEST(ClearingAndAGuessLeaveNoTrace) {
  BloomFilter plain = Frozen(STATIC(.rate = 0.01), 3000);
  BloomFilter cleared = STATIC(.keys = 10);
  assert_ok(InsertRange(&cleared, ABSENT, 500));
  assert_ok(BloomFilterClear(&cleared));
  cleared = Frozen(cleared, 3000);
  BloomFilter guessed = Frozen(STATIC(.keys = 100000), 3000);
  assert_same_filter(&cleared, &plain);
  assert_same_filter(&guessed, &plain);
  BloomFilterDestroy(&plain);
  BloomFilterDestroy(&cleared);
  BloomFilterDestroy(&guessed);
}

TEST(CallsOfOtherKindsAreRefused) {
  BloomFilter bf = STATIC(.rate = 0.01);
  BloomFilter other = STATIC(.rate = 0.01);
  double keys = 0;
  assert_status(BloomFilterMerge(&bf, &other), BLOOM_UNSUPPORTED);
  assert_status(BloomFilterIntersect(&bf, &other), BLOOM_UNSUPPORTED);
  assert_status(BloomFilterEstimateUnion(&bf, &other, &keys), BLOOM_UNSUPPORTED);
  assert_status(BloomFilterShrink(&bf, 0.1), BLOOM_UNSUPPORTED);
  assert_status(BloomFilterRemove(&bf, "key"), BLOOM_UNSUPPORTED);
  BloomFilterDestroy(&bf);
  BloomFilterDestroy(&other);

  bf = FILTER(.keys = 10);
  assert_status(BloomFilterFreeze(&bf), BLOOM_UNSUPPORTED);
  BloomFilterDestroy(&bf);
}

#define assert_refused(expected, ...)                                                        \
  assert_status(BloomFilterInitWithOptions(&(BloomFilter){0},                                \
                                           OPTIONS(.kind = BLOOM_KIND_STATIC, __VA_ARGS__)), \
                expected)

TEST(BadOptionsAreRefused) {
  assert_status(BloomFilterInitStatic(&(BloomFilter){0}, 0), BLOOM_INVALID_RATE);
  assert_refused(BLOOM_INVALID_RATE, .rate = 1);
  assert_refused(BLOOM_INVALID_RATE, .rate = 9e-19);
  assert_refused(BLOOM_INVALID_OPTIONS, .max_bytes = MIB);
  assert_refused(BLOOM_UNSUPPORTED, .flags = BLOOM_FLAG_CONCURRENT);
  assert_refused(BLOOM_TOO_LARGE, .keys = UINT64_MAX);
  assert_refused(BLOOM_TOO_LARGE, .keys = 50000000000, .rate = 1e-9);
  assert_refused(BLOOM_RATE_UNREACHABLE, .keys = 1000, .rate = 1e-17, .hash = OwnHash);
}

TEST(BillionsCanBePlanned) {
  const BloomFilterPlan plan = PlanOf(OPTIONS(.kind = BLOOM_KIND_STATIC, .keys = 100000000000));
  assert_int_equal(plan.keys, 100000000000);
  assert_int_equal(plan.probes, 7);
  assert_between(8e-11 * (double)plan.byte_size, 6.8, 6.9);
}

TEST(ACallersHashCanOnlyGoSoLow) {
  BloomFilter bf = Frozen(STATIC(.rate = 1e-15, .hash = OwnHash), 9000);
  assert_between(StatsOf(&bf).present_rate, 0.9e-15, 1e-15);
  BloomFilterDestroy(&bf);

  bf = STATIC(.rate = 1e-15, .hash = OwnHash);
  assert_ok(InsertRange(&bf, 0, 20000));
  assert_status(BloomFilterFreeze(&bf), BLOOM_OVERFULL);
  assert_holds(&bf, 0, 20000);
  assert_true(StatsOf(&bf).flags & BLOOM_FLAG_OVERFULL);
  assert_between(StatsOf(&bf).present_rate, 1.1e-15, 2e-15);
  BloomFilterDestroy(&bf);
}
