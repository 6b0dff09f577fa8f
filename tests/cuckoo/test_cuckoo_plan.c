/* The sizes of cuckoo filters. */
#include "cuckoo.h"

static double BitsPerKey(const BloomFilterOptions *options) {
  return 8 * (double)PlanOf(options).byte_size / (double)options->keys;
}

static BloomStatus TryPlan(const BloomFilterOptions *options) {
  BloomFilterPlan plan = {.struct_size = sizeof plan};
  return BloomFilterGetPlan(options, &plan);
}

TEST(SizesAreAsPromised) {
  for (uint64_t keys = 10000; keys < 10000000000; keys += keys / 3) {
    assert_between(BitsPerKey(CUCKOO_OPTIONS(.keys = keys, .rate = 1e-2)), 10, 11.5);
    assert_between(BitsPerKey(CUCKOO_OPTIONS(.keys = keys, .rate = 1e-6)), 23, 25.5);
    assert_between(BitsPerKey(CUCKOO_OPTIONS(.keys = keys, .rate = 1e-12)), 43, 47);
  }
}

TEST(LowRatesTakeLessThanABlockedFilter) {
  for (int step = 0; step <= 46; ++step) {
    const double rate = ldexp(1e-4, -step);
    assert_true(BitsPerKey(CUCKOO_OPTIONS(.keys = 100000, .rate = rate)) <
                BitsPerKey(OPTIONS(.keys = 100000, .rate = rate)));
  }
}

TEST(AnyTwoOfKeysRateAndBytesGiveTheThird) {
  const double rates[] = {0.9, 0.2, 0.03, 0.007, 1e-4, 1e-9, 1e-15, 3e-17, 1e-18};
  FOR_EACH(double, rate, rates) {
    for (uint64_t keys = 1; keys < 3000000000; keys = 11 * keys + 1) {
      const BloomFilterPlan plan = PlanOf(CUCKOO_OPTIONS(.keys = keys, .rate = *rate));
      assert_int_equal(plan.keys, keys);
      assert_true(plan.rate > 0 && plan.rate <= *rate);

      const uint64_t bytes = plan.byte_size;
      const BloomFilterPlan roomiest = PlanOf(CUCKOO_OPTIONS(.max_bytes = bytes, .rate = *rate));
      assert_true(roomiest.keys >= keys && roomiest.byte_size <= bytes && roomiest.rate <= *rate);
      const BloomFilterPlan strictest = PlanOf(CUCKOO_OPTIONS(.max_bytes = bytes, .keys = keys));
      assert_true(strictest.byte_size <= bytes && strictest.rate <= 1.01 * plan.rate);

      assert_ok(TryPlan(CUCKOO_OPTIONS(.keys = keys, .rate = *rate, .max_bytes = bytes)));
      assert_status(TryPlan(CUCKOO_OPTIONS(.keys = keys, .rate = *rate, .max_bytes = bytes - 1)),
                    BLOOM_RATE_UNREACHABLE);
    }
  }
}

TEST(AFilterIsWhatItsPlanSays) {
  const BloomFilterOptions all[] = {*CUCKOO_OPTIONS(.keys = 5000), *CUCKOO_OPTIONS(.max_bytes = 64),
                                    *CUCKOO_OPTIONS(.keys = 5000, .max_bytes = 20000),
                                    *CUCKOO_OPTIONS(.keys = 10, .max_bytes = 20000),
                                    *CUCKOO_OPTIONS(.rate = 1e-7, .max_bytes = 20001)};
  FOR_EACH(BloomFilterOptions, options, all) {
    const BloomFilterPlan plan = PlanOf(options);
    BloomFilter bf = MakeFilter(options);
    assert_int_equal(BloomFilterByteSize(&bf), plan.byte_size);
    assert_ok(InsertRange(&bf, 0, (size_t)plan.keys));
    const BloomFilterStats stats = StatsOf(&bf);
    assert_int_equal(stats.kind, BLOOM_KIND_CUCKOO);
    assert_int_equal(stats.capacity, plan.keys);
    assert_true(stats.present_rate <= plan.rate && plan.rate <= stats.promised_rate);
    BloomFilterDestroy(&bf);
  }
}

TEST(ImpossibleOptionsAreRefused) {
  assert_status(TryPlan(CUCKOO_OPTIONS(.rate = 0.01)), BLOOM_INVALID_SIZE);
  assert_status(TryPlan(CUCKOO_OPTIONS(.max_bytes = 63)), BLOOM_INVALID_SIZE);
  assert_status(TryPlan(CUCKOO_OPTIONS(.keys = 1, .rate = 1e-19)), BLOOM_INVALID_RATE);
  assert_status(TryPlan(CUCKOO_OPTIONS(.keys = UINT64_MAX)), BLOOM_TOO_LARGE);
  assert_status(TryPlan(CUCKOO_OPTIONS(.keys = 16000000000)), BLOOM_TOO_LARGE);
  assert_status(TryPlan(CUCKOO_OPTIONS(.max_bytes = UINT64_MAX)), BLOOM_TOO_LARGE);
  assert_status(TryPlan(CUCKOO_OPTIONS(.keys = 1000, .max_bytes = 640)), BLOOM_RATE_UNREACHABLE);
  assert_status(TryPlan(CUCKOO_OPTIONS(.rate = 1e-18, .max_bytes = 64)), BLOOM_RATE_UNREACHABLE);
  assert_status(TryPlan(CUCKOO_OPTIONS(.keys = 1000, .rate = 1e-18, .hash = OwnHash)),
                BLOOM_RATE_UNREACHABLE);
  assert_status(TryPlan(CUCKOO_OPTIONS(.keys = 1, .bits = 64)), BLOOM_INVALID_OPTIONS);
  assert_status(TryPlan(CUCKOO_OPTIONS(.keys = 1, .flags = BLOOM_FLAG_CONCURRENT)),
                BLOOM_UNSUPPORTED);
}
