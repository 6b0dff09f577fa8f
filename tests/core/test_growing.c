/* Filters that grow. Failed growth is in test_no_memory_to_change.c. */
#include "fixtures/filters.h"

TEST(TheDefaultFilterStartsSmallAndHoldsOnePercent) {
  BloomFilter bf;
  assert_ok(BloomFilterInit(&bf));
  assert_between(BloomFilterByteSize(&bf), 1, 16 * KIB);
  assert_ok(BloomFilterInsert(&bf, "first"));
  size_t held = 0;
  for (size_t keys = 1000; keys < 1000000; held = keys, keys *= 3) {
    assert_ok(InsertRange(&bf, held, keys - held));
    assert_rate_at_most(&bf, 0.01, 50000);
    assert_between(StatsOf(&bf).present_rate, 0, 0.01);
    assert_near(StatsOf(&bf).estimated_keys, keys, 0.05);
  }
  assert_holds(&bf, 0, held);
  assert_true(BloomFilterIsExist(&bf, "first"));
  BloomFilterDestroy(&bf);
}

/* In small steps, since the rate peaks just before each new stage. */
TEST(StagesGrowGeometricallyAndKeepAnyRate) {
  const uint64_t firsts[] = {0, 1, 2, 100};
  const double rates[] = {0.9, 0.5, 0.1, 1e-3, 1e-12};
  FOR_EACH(uint64_t, first, firsts) FOR_EACH(double, rate, rates) {
    BloomFilter bf;
    assert_ok(BloomFilterInitGrowing(&bf, *first, *rate));
    size_t held = 0;
    for (BloomFilterStats stats = StatsOf(&bf); held < 20000;) {
      const BloomFilterStats before = stats;
      assert_ok(InsertRange(&bf, held, (size_t)before.capacity / 16 + 1));
      held += (size_t)before.capacity / 16 + 1;
      stats = StatsOf(&bf);
      assert_between(stats.present_rate, 0, *rate);
      if (stats.stages > before.stages) assert_true(stats.capacity >= 2 * before.capacity);
    }
    assert_in_range(StatsOf(&bf).stages, 2, 16);
    assert_holds(&bf, 0, held);
    assert_rate_at_most(&bf, *rate, 20000);
    BloomFilterDestroy(&bf);
  }
}

TEST(RepeatedKeysCauseNoGrowth) {
  const size_t counts[] = {1, 999, 1000, 1010, 5000, 12000};
  FOR_EACH(size_t, count, counts) {
    BloomFilter bf = FILTER(.kind = BLOOM_KIND_GROWING, .keys = 1000);
    assert_ok(InsertRange(&bf, 0, *count));
    assert_int_equal(StatsOf(&bf).stages > 1, *count > 1000);
    BloomFilter before = CopyOf(&bf);
    for (size_t i = 0; i < 20000; ++i) assert_ok(BloomFilterInsertU64(&bf, KeyNumber(i % *count)));
    for (int round = 0; round < 5; ++round) assert_ok(InsertRange(&bf, 0, *count));
    assert_same_filter(&bf, &before);
    BloomFilterDestroy(&bf);
    BloomFilterDestroy(&before);
  }
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(TheDefaultFilterStartsSmallAndHoldsOnePercent),
      cmocka_unit_test(StagesGrowGeometricallyAndKeepAnyRate),
      cmocka_unit_test(RepeatedKeysCauseNoGrowth),
  };
  return RUN_ON_EACH_KERNEL(tests);
}
