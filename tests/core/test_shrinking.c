/* Building big, then shrinking without the keys. */
#include "fixtures/filters.h"

static bool CanShrink(const Variant *variant) {
  return variant->options.kind != BLOOM_KIND_GROWING && variant->options.kind != BLOOM_KIND_CLASSIC;
}

static void CheckShrink(const Variant *variant, size_t keys) {
  BloomFilterOptions options = OptionsFor(variant, 100000);
  const double rate = options.rate;
  BloomFilter bf = MakeFilter(&options);
  const uint64_t bytes_before = BloomFilterByteSize(&bf);
  assert_ok(InsertRange(&bf, 0, keys));
  assert_ok(BloomFilterShrink(&bf, rate));
  assert_holds(&bf, 0, keys);
  assert_int_equal(bytes_before % BloomFilterByteSize(&bf), 0);

  /* Whole fractions of a size are far apart when it has a large prime factor. */
  options.keys = keys + 1;
  assert_between(BloomFilterByteSize(&bf), 1, 2.1 * (double)PlanOf(&options).byte_size + 16384);

  /* The new promise holds up to the new capacity, and the warning follows it. */
  const BloomFilterStats stats = StatsOf(&bf);
  const size_t capacity = (size_t)stats.capacity;
  assert_true(stats.promised_rate == rate);
  assert_between(capacity, 0.98 * (double)keys, 101000 * 2);
  assert_ok(InsertRange(&bf, 0, capacity));
  assert_between(StatsOf(&bf).present_rate, 0, rate);
  assert_rate_at_most(&bf, rate, 10000);
  assert_status(InsertRange(&bf, capacity, capacity / 4 + 10), BLOOM_OVERFULL);
  BloomFilterDestroy(&bf);
}

TEST_ON_EACH_KERNEL(AShrunkFilterIsSmallAndKeepsItsKeysAndItsRate) {
  const size_t counts[] = {0, 1, 700, 9000};
  FOR_EACH(Variant, variant, kVariants) FOR_EACH(size_t, keys, counts) {
    if (CanShrink(variant)) CheckShrink(variant, *keys);
  }
}

TEST_ON_EACH_KERNEL(ItStopsAtTheSmallestSizeAndIsTheFilterBuiltAtThatSize) {
  const uint32_t kinds[] = {BLOOM_KIND_BLOCKED, BLOOM_KIND_COUNTING, BLOOM_KIND_PARQUET};
  FOR_EACH(uint32_t, kind, kinds) {
    BloomFilter bf = FILTER(.kind = *kind, .max_bytes = 4 * MIB);
    assert_ok(InsertRange(&bf, 0, 20000));
    assert_ok(BloomFilterShrink(&bf, 0.01));
    const uint64_t bytes = BloomFilterByteSize(&bf);
    assert_true(PlanOf(OPTIONS(.kind = *kind, .max_bytes = bytes / 2)).keys < 20000);

    BloomFilter direct = FILTER(.kind = *kind, .max_bytes = bytes);
    assert_ok(InsertRange(&direct, 0, 20000));
    assert_same_filter(&bf, &direct);
    assert_ok(BloomFilterShrink(&bf, 0.01));
    assert_same_filter(&bf, &direct);
    BloomFilterDestroy(&bf);
    BloomFilterDestroy(&direct);
  }
}

TEST_ON_EACH_KERNEL(ALooserRateShrinksAFullFilter) {
  BloomFilter bf = FILTER(.keys = 50000, .rate = 1e-6);
  const uint64_t bytes_before = BloomFilterByteSize(&bf);
  assert_ok(InsertRange(&bf, 0, 50000));
  assert_ok(BloomFilterShrink(&bf, 0.1));
  assert_in_range(BloomFilterByteSize(&bf), 1, bytes_before / 2);
  assert_true(StatsOf(&bf).promised_rate == 0.1);
  assert_holds(&bf, 0, 50000);
  assert_rate_at_most(&bf, 0.1, 100000);
  BloomFilterDestroy(&bf);
}

TEST_ON_EACH_KERNEL(ARefusalChangesNothing) {
  const double invalid[] = {0, 1, -0.1, NAN, 1e-19};
  FOR_EACH(Variant, variant, kVariants) {
    BloomFilter bf = MakeVariant(variant, 1000);
    assert_stored(InsertRange(&bf, 0, 2500));
    BloomFilter before = CopyOf(&bf);
    if (CanShrink(variant)) {
      assert_status(BloomFilterShrink(&bf, variant->options.rate), BLOOM_RATE_UNREACHABLE);
      FOR_EACH(double, rate, invalid)
      assert_status(BloomFilterShrink(&bf, *rate), BLOOM_INVALID_RATE);
    } else {
      assert_status(BloomFilterShrink(&bf, 0.5), BLOOM_UNSUPPORTED);
    }
    assert_same_filter(&bf, &before);
    BloomFilterDestroy(&bf);
    BloomFilterDestroy(&before);
  }
}

/* A few lucky keys meet a rate that the model would not promise for so many. */
TEST_ON_EACH_KERNEL(TheNewCapacityKeepsTheNewRate) {
  for (uint64_t first = 0; first < 300000; first += 1000) {
    const uint32_t kind = first % 2000 == 0 ? BLOOM_KIND_COUNTING : BLOOM_KIND_BLOCKED;
    const size_t held = 3 + (size_t)(first / 2000 % 20);
    BloomFilter bf = FILTER(.kind = kind, .keys = 106, .rate = 0.02);
    assert_ok(InsertRange(&bf, first, held));
    const double rate = 1.5 * StatsOf(&bf).present_rate;
    assert_ok(BloomFilterShrink(&bf, rate));
    assert_stored(InsertRange(&bf, first, (size_t)StatsOf(&bf).capacity));
    assert_between(StatsOf(&bf).present_rate, 0, rate);
    BloomFilterDestroy(&bf);
  }
}
