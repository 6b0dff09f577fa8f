/* Sizing: from keys and a rate, or from a memory budget. No kernel has a part in it. */
#include "fixtures/filters.h"

static double TextbookBytes(uint64_t keys, double rate) {
  return (double)keys * -log(rate) / (log(2) * log(2)) / 8;
}

static void CheckSpace(uint32_t kind, uint64_t most_keys, double allowed) {
  uint64_t seed = kind;
  for (int step = 0; step <= 200; ++step) {
    const double rate = 0.03 * pow(1e-12 / 0.03, step / 200.0);
    const double spread = (double)RandomBelow(&seed, 1001) / 1000;
    const uint64_t counts[] = {10000, (uint64_t)(1e4 * pow((double)most_keys / 1e4, spread))};
    FOR_EACH(uint64_t, keys, counts) {
      const BloomFilterPlan plan = PlanOf(OPTIONS(.kind = kind, .keys = *keys, .rate = rate));
      const double ratio = (double)plan.byte_size / TextbookBytes(*keys, rate);
      if (ratio < 1 || ratio > allowed || plan.rate > rate || plan.keys != *keys) {
        fail_msg("%g keys at %g: %g times the textbook size, for a rate of %g", (double)*keys, rate,
                 ratio, plan.rate);
      }
    }
  }
}

TEST(BlockedFiltersTakeLittleOverTheTextbookSize) {
  CheckSpace(BLOOM_KIND_BLOCKED, 10000000000, 1.12);
}

TEST(CountingFiltersTakeAtMostFiveTimesIt) { CheckSpace(BLOOM_KIND_COUNTING, 1000000000, 5); }

/* Returns whether the flag changed the plan. */
static bool CheckPreferringSpeed(BloomFilterOptions *options) {
  const BloomFilterPlan usual = PlanOf(options);
  options->flags = BLOOM_FLAG_PREFER_SPEED;
  const BloomFilterPlan fast = PlanOf(options);
  const double growth =
      ((double)fast.byte_size / (double)fast.keys) / ((double)usual.byte_size / (double)usual.keys);
  assert_true(fast.probes <= usual.probes && growth <= 1.25 + 1e-9);
  assert_true(fast.probes < usual.probes || growth == 1);
  assert_true(options->max_bytes == 0 || fast.byte_size <= options->max_bytes);
  assert_true(options->rate == 0 || fast.rate <= options->rate);
  return fast.probes < usual.probes;
}

TEST(PreferringSpeedSpendsAtMostAQuarterMoreOnFewerLines) {
  for (int exponent = 1; exponent <= 18; ++exponent) {
    const double rate = fmax(pow(10, -exponent), BLOOM_MIN_RATE);
    for (uint64_t keys = 10; keys <= 1000000000; keys *= 100) {
      const bool changed = CheckPreferringSpeed(OPTIONS(.keys = keys, .rate = rate));
      if (keys >= 10000 && exponent <= 4) assert_int_equal(changed, exponent == 4);
    }
    const bool changed = CheckPreferringSpeed(OPTIONS(.max_bytes = MIB, .rate = rate));
    if (exponent <= 4) assert_int_equal(changed, exponent == 4);
  }
  const uint64_t usual = PlanOf(OPTIONS(.keys = 100000, .rate = 1e-4)).byte_size;
  assert_false(CheckPreferringSpeed(OPTIONS(.keys = 100000, .rate = 1e-4, .max_bytes = usual)));
  assert_false(CheckPreferringSpeed(OPTIONS(.keys = 100000, .max_bytes = usual)));
}

TEST(OnlyABlockedFilterPrefersSpeedAndItKeepsItsRate) {
  BloomFilter bf = FILTER(.keys = 100000, .rate = 1e-4, .flags = BLOOM_FLAG_PREFER_SPEED);
  assert_ok(InsertRange(&bf, 0, 100000));
  assert_int_equal(CountPresent(&bf, 0, 100000), 100000);
  assert_rate_at_most(&bf, 1e-4, 1000000);
  BloomFilterDestroy(&bf);
  assert_status(BloomFilterInitWithOptions(
                    &bf, OPTIONS(.kind = BLOOM_KIND_GROWING, .flags = BLOOM_FLAG_PREFER_SPEED)),
                BLOOM_INVALID_OPTIONS);
}

TEST(LargeSizesDoNotOverflow) {
  assert_between(PlanOf(OPTIONS(.keys = 1 << 29, .rate = 0.001)).byte_size, 964e6, 1.12 * 965e6);

  /* Collisions among 64-bit hashes alone would give 27 times this rate. */
  assert_between(PlanOf(OPTIONS(.keys = 500000000, .rate = 1e-12)).rate, 0, 1e-12);
  BloomFilterPlan plan = {.struct_size = sizeof plan};
  assert_status(
      BloomFilterGetPlan(OPTIONS(.keys = 500000000, .rate = 1e-12, .hash = OwnHash), &plan),
      BLOOM_RATE_UNREACHABLE);
}

TEST(ExactlyTwoToTheThirtyTwoBits) {
  BloomFilter bf = FILTER(.max_bytes = 512 * MIB);
  assert_int_equal(BloomFilterByteSize(&bf), 512 * MIB);
  assert_ok(InsertRange(&bf, 0, 1));
  assert_int_equal(CountPresent(&bf, 0, 1000), 1);
  BloomFilterDestroy(&bf);
}

TEST(EveryRateIsMetOrRefused) {
  for (int exponent = 1; exponent <= 300; ++exponent) {
    const double rate = exponent == 18 ? BLOOM_MIN_RATE : pow(10, -exponent);
    for (uint32_t kind = BLOOM_KIND_BLOCKED; kind <= BLOOM_KIND_COUNTING; ++kind) {
      BloomFilter bf;
      assert_status(
          BloomFilterInitWithOptions(&bf, OPTIONS(.kind = kind, .keys = 500, .rate = rate)),
          exponent <= 18 ? BLOOM_OK : BLOOM_INVALID_RATE);
      if (exponent > 18) continue;
      assert_ok(InsertRange(&bf, 0, 500));
      assert_between(StatsOf(&bf).present_rate, 0, rate);
      BloomFilterDestroy(&bf);
    }
  }
}

TEST(APlanIsWhatInitMakes) {
  FOR_EACH(Variant, variant, kVariants) {
    const BloomFilterOptions options = OptionsFor(variant, 7777);
    if (options.kind == BLOOM_KIND_CLASSIC) {
      BloomFilterPlan none = {.struct_size = sizeof none};
      assert_status(BloomFilterGetPlan(&options, &none), BLOOM_UNSUPPORTED);
      continue;
    }
    const BloomFilterPlan plan = PlanOf(&options);
    BloomFilter bf = MakeFilter(&options);
    assert_int_equal(plan.byte_size, BloomFilterByteSize(&bf));
    assert_int_equal(plan.keys, options.keys);
    assert_between(plan.rate, 1e-30, options.rate);
    assert_ok(BloomFilterInsert(&bf, "one key"));
    const double cells = (double)plan.byte_size * (options.kind == BLOOM_KIND_COUNTING ? 2 : 8);
    assert_near(StatsOf(&bf).fill * cells, plan.probes, 1e-9);
    BloomFilterDestroy(&bf);
  }
}

TEST(ShortConstructorsAreTheOptionsOne) {
  const struct Row {
    uint32_t kind;
    BloomStatus (*init)(BloomFilter *bf, uint64_t keys, double rate);
  } rows[] = {{BLOOM_KIND_BLOCKED, BloomFilterInitSized},
              {BLOOM_KIND_GROWING, BloomFilterInitGrowing},
              {BLOOM_KIND_COUNTING, BloomFilterInitCounting},
              {BLOOM_KIND_PARQUET, BloomFilterInitParquet}};
  FOR_EACH(struct Row, row, rows) {
    BloomFilter bf;
    BloomFilter by_default = FILTER(.kind = row->kind, .keys = 1234);
    assert_ok(row->init(&bf, 1234, 0.01));
    assert_same_filter(&bf, &by_default);
    BloomFilterDestroy(&bf);
    BloomFilterDestroy(&by_default);
  }
}

static void CheckBudget(uint32_t kind, uint64_t bytes, double rate) {
  const BloomFilterPlan by_rate = PlanOf(OPTIONS(.kind = kind, .max_bytes = bytes, .rate = rate));
  assert_between(by_rate.byte_size, 0.98 * (double)bytes, bytes);
  assert_between(by_rate.rate, 0.9 * rate, rate);

  const uint64_t keys = by_rate.keys;
  const BloomFilterPlan by_keys = PlanOf(OPTIONS(.kind = kind, .max_bytes = bytes, .keys = keys));
  assert_int_equal(by_keys.byte_size, by_rate.byte_size);
  assert_between(by_keys.rate, 0, 1.01 * rate);

  /* Given all three, the budget is only a limit. */
  BloomFilterOptions all = *OPTIONS(.kind = kind, .keys = keys, .rate = rate);
  BloomFilterPlan unlimited = PlanOf(&all);
  assert_near(unlimited.byte_size, by_rate.byte_size, 0.05);
  all.max_bytes = 10 * bytes;
  assert_int_equal(PlanOf(&all).byte_size, unlimited.byte_size);
  all.max_bytes = unlimited.byte_size;
  assert_int_equal(PlanOf(&all).byte_size, unlimited.byte_size);
  --all.max_bytes;
  assert_status(BloomFilterGetPlan(&all, &unlimited), BLOOM_RATE_UNREACHABLE);
}

TEST(ABudgetAndOneFigureGiveTheOther) {
  const uint64_t budgets[] = {50000, MIB, 123456789, 10000000000};
  const double rates[] = {0.1, 1e-2, 1e-5, 1e-12};
  FOR_EACH(uint64_t, bytes, budgets) FOR_EACH(double, rate, rates) {
    CheckBudget(BLOOM_KIND_BLOCKED, *bytes, *rate);
    CheckBudget(BLOOM_KIND_COUNTING, *bytes, *rate);
  }
  assert_between(PlanOf(OPTIONS(.max_bytes = MIB)).rate, 0.009, 0.01);
}

TEST(ABudgetedFilterKeepsItsPlan) {
  const BloomFilterOptions *budgets[] = {
      OPTIONS(.max_bytes = 30000, .rate = 0.003), OPTIONS(.max_bytes = 30000, .keys = 25000),
      OPTIONS(.kind = BLOOM_KIND_COUNTING, .max_bytes = 30000, .keys = 5000),
      OPTIONS(.kind = BLOOM_KIND_PARQUET, .max_bytes = 32768)};
  for (size_t i = 0; i < COUNT_OF(budgets); ++i) {
    const BloomFilterPlan plan = PlanOf(budgets[i]);
    BloomFilter bf = MakeFilter(budgets[i]);
    assert_int_equal(BloomFilterByteSize(&bf), plan.byte_size);
    assert_ok(InsertRange(&bf, 0, (size_t)plan.keys));
    assert_rate_at_most(&bf, plan.rate, 500000);
    assert_status(InsertRange(&bf, plan.keys, (size_t)plan.keys / 4 + 1), BLOOM_OVERFULL);
    BloomFilterDestroy(&bf);
  }
}
