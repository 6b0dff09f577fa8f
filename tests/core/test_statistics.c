/* Statistics, and the calls on a whole filter: Clear, Fill and Copy. */
#include "fixtures/filters.h"

TEST_ON_EACH_KERNEL(ANewFilterReportsItsOptions) {
  FOR_EACH(Variant, variant, kVariants) {
    const BloomFilterOptions options = OptionsFor(variant, 5000);
    BloomFilter bf = MakeFilter(&options);
    const BloomFilterStats stats = StatsOf(&bf);
    const bool own_hash = options.hash != NULL || options.kind == BLOOM_KIND_CLASSIC;
    assert_int_equal(stats.kind, options.kind);
    assert_int_equal(stats.flags, options.flags | (own_hash ? BLOOM_FLAG_OWN_HASH : 0));
    assert_int_equal(stats.stages, 1);
    assert_int_equal(stats.byte_size, BloomFilterByteSize(&bf));
    assert_int_equal(stats.seed, options.seed);
    assert_int_equal(stats.capacity, options.keys);
    assert_true(stats.promised_rate == options.rate);
    assert_true(stats.fill == 0 && stats.estimated_keys == 0 && stats.present_rate == 0);
    assert_int_equal(stats.stuck_counters, 0);
    assert_int_equal(CountPresent(&bf, 0, 1000), 0);
    BloomFilterDestroy(&bf);
  }
}

TEST_ON_EACH_KERNEL(EstimatesFollowTheDistinctKeys) {
  FOR_EACH(Variant, variant, kVariants) {
    if (variant->options.rate > 0.1) continue; /* a growing filter leaves out its false positives */
    BloomFilter bf = MakeVariant(variant, 10000);
    double fill = 0;
    for (size_t keys = 10; keys <= 10000; keys *= 10) {
      assert_ok(InsertRange(&bf, 0, keys));
      const BloomFilterStats stats = StatsOf(&bf);
      assert_near(stats.estimated_keys, keys, 0.1);
      if (stats.stages == 1) assert_between(stats.fill, 2 * fill + 1e-9, 0.7);
      fill = stats.fill;
    }
    BloomFilterDestroy(&bf);
  }
}

/* Overloaded, so that false positives are common enough to count. */
TEST_ON_EACH_KERNEL(ThePresentRateIsTheMeasuredOne) {
  enum { kProbes = 100000 };
  FOR_EACH(Variant, variant, kVariants) {
    if (variant->options.kind == BLOOM_KIND_CLASSIC) continue; /* its hashes are far from random */
    BloomFilter bf = MakeVariant(variant, 2000);
    assert_stored(InsertRange(&bf, 0, 7000));
    const double expected = StatsOf(&bf).present_rate * kProbes;
    const double margin = MostHits(kProbes, expected / kProbes) - expected;
    assert_between(CountPresent(&bf, ABSENT, kProbes), expected - margin, expected + margin);
    BloomFilterDestroy(&bf);
  }
}

TEST_ON_EACH_KERNEL(FillMakesTheFilterOfEverythingAndClearANewOne) {
  FOR_EACH(Variant, variant, kVariants) {
    BloomFilter bf = MakeVariant(variant, 1000);
    BloomFilter fresh = MakeVariant(variant, 1000);
    assert_stored(InsertRange(&bf, 0, 3000));
    assert_ok(BloomFilterClear(&bf));
    assert_same_filter(&bf, &fresh);

    assert_ok(InsertRange(&bf, 0, 1000));
    assert_ok(BloomFilterFill(&bf));
    assert_holds(&bf, ABSENT, 1000);
    assert_true(BloomFilterIsExist(&bf, "anything"));
    const BloomStatus full = variant->options.kind == BLOOM_KIND_CLASSIC ? 0 : BLOOM_OVERFULL;
    assert_status(BloomFilterInsert(&bf, "anything"), full);
    assert_status(InsertRange(&bf, 0, 10), full);
    const BloomFilterStats stats = StatsOf(&bf);
    assert_true(stats.fill == 1 && stats.present_rate == 1);
    assert_between(stats.estimated_keys, 100, 1e7);
    assert_int_equal((stats.flags & BLOOM_FLAG_OVERFULL) != 0, full != BLOOM_OK);

    assert_ok(BloomFilterClear(&bf));
    assert_ok(InsertRange(&bf, 0, 1000));
    assert_ok(InsertRange(&fresh, 0, 1000));
    assert_same_filter(&bf, &fresh);
    BloomFilterDestroy(&bf);
    BloomFilterDestroy(&fresh);
  }
}

TEST_ON_EACH_KERNEL(ACopyIsEqualAndGoesItsOwnWay) {
  FOR_EACH(Variant, variant, kVariants) {
    BloomFilter bf = MakeVariant(variant, 4000);
    assert_ok(InsertRange(&bf, 0, 1000));
    BloomFilter copy = CopyOf(&bf);
    assert_same_filter(&copy, &bf);
    assert_int_equal(StatsOf(&copy).flags, StatsOf(&bf).flags);
    assert_ok(InsertRange(&copy, 1000, 3000));
    assert_false(SaveAlike(&copy, &bf));
    assert_ok(InsertRange(&bf, 1000, 3000));
    assert_same_filter(&copy, &bf);
    BloomFilterDestroy(&bf);
    assert_holds(&copy, 0, 4000);
    BloomFilterDestroy(&copy);
  }
}
