/* Filters that forget. */
#include "fixtures/filters.h"

/* At this rate no false positive turns up, so presence must follow the clock exactly. */
static void CheckAgainstModel(uint64_t window, uint64_t start, uint32_t flags) {
  enum { kKeys = 60 };
  BloomFilter bf =
      FILTER(.kind = BLOOM_KIND_WINDOW, .window = window, .rate = 1e-12, .flags = flags);
  uint64_t inserted_at[kKeys];
  bool inserted[kKeys] = {false};
  uint64_t seed = window;
  uint64_t now = start;
  for (int step = 0; step < 300; ++step) {
    const uint64_t jump = RandomBelow(&seed, step % 20 == 0 ? window : window / 8 + 2);
    now += jump < UINT64_MAX - now ? jump : UINT64_MAX - now;
    assert_ok(BloomFilterAdvance(&bf, now));
    for (uint64_t key = 0; key < kKeys; ++key) {
      const int present = BloomFilterIsExistU64(&bf, key);
      const uint64_t age = inserted[key] ? now - inserted_at[key] : 0;
      if (inserted[key] && age <= window) assert_true(present);
      if (!inserted[key] || (age > window && age - window > (window - 1) / 4))
        assert_false(present);
      if (RandomBelow(&seed, 16) > 0) continue;
      int is_new = -1;
      assert_ok(BloomFilterInsertIsNewU64(&bf, key, &is_new));
      assert_int_equal(is_new, !present);
      inserted[key] = true;
      inserted_at[key] = now;
    }
    if (step % 50 == 0 && flags == 0 && now > 0) {
      BloomFilter before = bf;
      bf = Reopened(&before);
      BloomFilterDestroy(&before);
    }
  }
  assert_true(StatsOf(&bf).time == now && StatsOf(&bf).window == window);
  BloomFilterDestroy(&bf);
}

TEST_ON_EACH_KERNEL(KeysStayForAWindowAndGoByAQuarterMore) {
  const uint64_t windows[] = {1, 2, 3, 4, 5, 7, 10, 3600, UINT64_MAX / 40, UINT64_MAX};
  FOR_EACH(uint64_t, window, windows) {
    CheckAgainstModel(*window, 0, 0);
    CheckAgainstModel(*window, UINT64_MAX - 200, 0);
  }
  CheckAgainstModel(10, 0, BLOOM_FLAG_CONCURRENT);
}

TEST_ON_EACH_KERNEL(BadTimesAndOtherKindsAreRefused) {
  BloomFilter bf;
  assert_status(BloomFilterInitWindow(&bf, 0, 0.01), BLOOM_INVALID_SIZE);
  assert_status(BloomFilterInitWindow(&bf, 10, 0), BLOOM_INVALID_RATE);
  assert_status(BloomFilterInitWithOptions(&bf, OPTIONS(.keys = 10, .window = 1)),
                BLOOM_INVALID_OPTIONS);
  assert_status(BloomFilterAdvance(&bf, 1), BLOOM_NULL_ARGUMENT);
  assert_ok(BloomFilterInitWindow(&bf, 10, 0.01));
  assert_ok(BloomFilterAdvance(&bf, 100));
  assert_ok(BloomFilterInsert(&bf, "kept"));
  assert_status(BloomFilterAdvance(&bf, 99), BLOOM_TIME_WENT_BACK);
  assert_status(BloomFilterMerge(&bf, &bf), BLOOM_UNSUPPORTED);
  assert_true(BloomFilterIsExist(&bf, "kept"));
  assert_ok(BloomFilterClear(&bf));
  assert_false(BloomFilterIsExist(&bf, "kept"));
  assert_int_equal(StatsOf(&bf).time, 100);
  BloomFilterDestroy(&bf);
  assert_ok(BloomFilterInit(&bf));
  assert_status(BloomFilterAdvance(&bf, 1), BLOOM_UNSUPPORTED);
  BloomFilterDestroy(&bf);
}

TEST_ON_EACH_KERNEL(ItIsSmallOnASteadyStreamAndRecoversFromBursts) {
  enum { kWindow = 20, kEachTick = 2000, kBurst = 150 * kEachTick };
  BloomFilter bf = FILTER(.kind = BLOOM_KIND_WINDOW, .window = kWindow);
  uint64_t next = 0;
  for (uint64_t now = 0; now < 7 * kWindow; ++now) {
    const size_t count = now == 3 * kWindow ? kBurst : kEachTick;
    assert_ok(BloomFilterAdvance(&bf, now));
    assert_ok(InsertRange(&bf, next, count));
    next += count;
    const bool is_steady = (now >= 2 * kWindow && now < 3 * kWindow) || now >= 9 * kWindow / 2;
    if (is_steady) assert_between(8 * BloomFilterByteSize(&bf), 0, 26 * kWindow * kEachTick);
    if (now % 10 == 0) assert_between(StatsOf(&bf).present_rate, 0, 0.01);
    if (now == 4 * kWindow)
      assert_holds(&bf, 3 * kWindow * kEachTick, kBurst + kWindow * kEachTick);
  }
  assert_rate_at_most(&bf, 0.01, 100000);
  assert_ok(BloomFilterAdvance(&bf, UINT64_MAX));
  assert_between(BloomFilterByteSize(&bf), 1, 32 * KIB);
  assert_int_equal(CountPresent(&bf, next - 1000, 1000), 0);
  BloomFilterDestroy(&bf);
}

TEST_ON_EACH_KERNEL(KeysBeforeTheFirstAdvanceCountAsInsertedAtIt) {
  const uint64_t start = 1700000000;
  for (int way = 0; way < 8; ++way) {
    BloomFilter made =
        FILTER(.kind = BLOOM_KIND_WINDOW, .window = 100, .rate = 1e-9, .keys = way & 1 ? 4000 : 0,
               .flags = way & 2 ? BLOOM_FLAG_CONCURRENT : 0);
    assert_ok(InsertRange(&made, 0, 500));
    BloomFilter bf = way & 4 ? Reopened(&made) : CopyOf(&made);
    assert_ok(BloomFilterAdvance(&bf, start));
    assert_ok(BloomFilterAdvance(&bf, start + 100));
    assert_holds(&bf, 0, 500);
    assert_ok(BloomFilterAdvance(&bf, start + 125));
    assert_int_equal(CountPresent(&bf, 0, 500), 0);
    BloomFilterDestroy(&made);
    BloomFilterDestroy(&bf);
  }
}

/* Saved at time 1000 with the keys 0 to 499, opened again, and given the keys 500 to 999. */
static BloomFilter OpenAndInsert(int way) {
  BloomFilter made = FILTER(.kind = BLOOM_KIND_WINDOW, .window = 100, .rate = 1e-9);
  assert_ok(BloomFilterAdvance(&made, 1000));
  assert_ok(InsertRange(&made, 0, 500));
  BloomFilter bf = Reopened(&made);
  assert_ok(BloomFilterInsertManyU64(&bf, NULL, 0));
  assert_same_filter(&bf, &made);
  uint64_t *keys = MakeRange(500, 500);
  uint8_t is_new[500];
  if (way == 0) assert_ok(BloomFilterInsertManyU64(&bf, keys, 500));
  if (way == 1) assert_ok(BloomFilterInsertIsNewManyU64(&bf, keys, 500, is_new));
  for (size_t i = 0; way == 2 && i < 500; ++i) assert_ok(BloomFilterInsertU64(&bf, keys[i]));
  for (size_t i = 0; way == 3 && i < 500; ++i)
    assert_ok(BloomFilterInsertIsNewU64(&bf, keys[i], &(int){0}));
  assert_holds(&bf, 0, 1000);
  free(keys);
  BloomFilterDestroy(&made);
  return bf;
}

TEST(KeysInsertedAfterOpeningCountAsInsertedAtTheFirstAdvance) {
  const uint64_t times[] = {1000, 1024, 1025, 1100, 1125, 5000};
  FOR_EACH(uint64_t, now, times) for (int way = 0; way < 4; ++way) {
    BloomFilter opened = OpenAndInsert(way);
    BloomFilter all[] = {opened, CopyOf(&opened), Reopened(&opened)};
    assert_status(BloomFilterAdvance(&opened, 999), BLOOM_TIME_WENT_BACK);
    for (size_t i = 0; i < COUNT_OF(all); ++i) {
      const bool was_saved = i == 2; /* which cannot tell the old keys from the new */
      assert_ok(BloomFilterAdvance(&all[i], *now));
      assert_int_equal(CountPresent(&all[i], 0, 500), was_saved || *now < 1125 ? 500 : 0);
      assert_ok(BloomFilterAdvance(&all[i], *now + 100));
      assert_holds(&all[i], 500, 500);
      assert_ok(BloomFilterAdvance(&all[i], *now + 125));
      assert_int_equal(CountPresent(&all[i], 0, 1000), 0);
      BloomFilterDestroy(&all[i]);
    }
  }
}

TEST(ClearAndFillAfterOpeningOutlastTheFirstAdvance) {
  for (int fills = 0; fills < 2; ++fills) {
    BloomFilter bf = OpenAndInsert(0);
    assert_ok(fills ? BloomFilterFill(&bf) : BloomFilterClear(&bf));
    assert_ok(BloomFilterAdvance(&bf, 5000));
    assert_int_equal(CountPresent(&bf, 0, 2000), fills ? 2000 : 0);
    BloomFilterDestroy(&bf);
  }
}

TEST_ON_EACH_KERNEL(AnAdvanceToZeroIsTheFirst) {
  BloomFilter made = FILTER(.kind = BLOOM_KIND_WINDOW, .window = 100, .rate = 1e-9);
  assert_ok(BloomFilterAdvance(&made, 0));
  assert_ok(InsertRange(&made, 0, 500));
  BloomFilter bf = CopyOf(&made);
  assert_ok(BloomFilterAdvance(&bf, 125));
  assert_int_equal(CountPresent(&bf, 0, 500), 0);
  BloomFilterDestroy(&made);
  BloomFilterDestroy(&bf);
}
