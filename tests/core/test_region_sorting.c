/* A large batch is sorted by region when the library times its first keys and finds memory slow.
 * Here the clock is ours, so that path can be compared with the direct one. */
#include <time.h>

#include "fixtures/faults.h"
#include "fixtures/key_forms.h"

enum { kCount = 600011 };

typedef enum { DIRECT, SORTED, SORTED_WITHOUT_SCRATCH, SORTED_WITH_SLOW_SCRATCH, WAY_COUNT } Way;

static Way way;

static _Thread_local int readings; /* of the clock, in this batch */

/* The library times four direct runs, each followed by the hashing alone, and takes the difference
 * as waiting. So this clock stands still, or else each of its steps is a second shorter than the
 * last. If it goes on after that, fresh memory looks slow. */
int __wrap_clock_gettime(clockid_t clock,  // NOLINT(bugprone-reserved-identifier)
                         struct timespec *now) {
  (void)clock;
  static _Thread_local time_t seconds;
  const bool is_sampling = ++readings <= 12;
  if (way != DIRECT && (is_sampling || way == SORTED_WITH_SLOW_SCRATCH))
    seconds += 30000 - readings;
  *now = (struct timespec){.tv_sec = seconds};
  return 0;
}

static void StartBatch(void) {
  readings = 0;
  FailRequests(way == SORTED_WITHOUT_SCRATCH ? 0 : NO_REQUEST, NO_REQUEST);
}

/* Scratch memory shows which path ran. */
static void EndBatch(void) {
  const Usage usage = StopFailing();
  if (way == DIRECT) assert_int_equal(usage.peak_mapped, 0);
  if (way == SORTED) assert_between(usage.peak_mapped, MIB, 160 * MIB);
  if (way == SORTED_WITHOUT_SCRATCH) assert_true(usage.refusals > 0);
  /* It looks at the clock 16 times while it touches the scratch, unless it gives up. */
  if (way == SORTED) assert_int_equal(readings, 12 + 1 + 16);
  if (way == SORTED_WITH_SLOW_SCRATCH) assert_int_equal(readings, 12 + 1 + 1);
}

/* Inserts most of the keys, and looks up all of them. Frees the keys. */
static void CheckFilter(const BloomFilterOptions *options, Form form, Keys keys) {
  BloomFilter filters[WAY_COUNT];
  uint8_t *results = NEW_ARRAY(uint8_t, WAY_COUNT * keys.count);
  Keys most = keys;
  most.count -= keys.count / 8;
  const bool look_ups_sort = options->rate == 0; /* only those of one round do */
  for (way = DIRECT; way < WAY_COUNT; ++way) {
    filters[way] = MakeFilter(options);
    StartBatch();
    assert_ok(Apply(&filters[way], OP_INSERT, form, &most, NULL));
    if (options->threads <= 1) EndBatch();
    StartBatch();
    assert_ok(Apply(&filters[way], OP_IS_EXIST, form, &keys, results + way * keys.count));
    look_ups_sort ? EndBatch() : (void)StopFailing();
    if (way == DIRECT) continue;
    assert_same_filter(&filters[way], &filters[DIRECT]);
    assert_same_bytes(results + way * keys.count, results, keys.count);
    BloomFilterDestroy(&filters[way]);
  }
  assert_null(memchr(results, 0, most.count));
  assert_non_null(memchr(results, 0, keys.count));
  BloomFilterDestroy(&filters[DIRECT]);
  free(results);
  FreeKeys(&keys);
}

static Keys Integers(size_t count, Spread spread) {
  return (Keys){.count = count, .integers = MakeNumbers(count, UINT64_MAX, spread, 1)};
}

TEST(FiltersOfEachLayout) {
  const uint32_t counting = BLOOM_KIND_COUNTING;
  CheckFilter(OPTIONS(.max_bytes = 17 * MIB), MANY_U64, Integers(kCount, SPREAD_EVEN));
  CheckFilter(OPTIONS(.max_bytes = 16 * MIB, .rate = 1e-6), MANY_U64,
              Integers(kCount, SPREAD_SKEWED));
  CheckFilter(OPTIONS(.max_bytes = 16 * MIB, .rate = 1e-18), MANY_U64,
              Integers(kCount / 2, SPREAD_SORTED));
  CheckFilter(OPTIONS(.max_bytes = 16 * MIB, .kind = counting, .rate = 0.1), MANY_U64,
              Integers(kCount, SPREAD_SKEWED));
  CheckFilter(OPTIONS(.max_bytes = 16 * MIB, .kind = BLOOM_KIND_PARQUET), MANY_U64,
              Integers(kCount, SPREAD_SKEWED));
}

/* Each region's bucket then fills in turn, while the others stay empty. */
TEST(SortedDigests) {
  Keys keys = {.count = kCount, .digests = NEW_ARRAY(BloomDigest, kCount)};
  for (uint64_t i = 0; i < kCount; ++i) keys.digests[i].low = i * (UINT64_MAX / kCount);
  CheckFilter(OPTIONS(.max_bytes = 16 * MIB), MANY_DIGESTS, keys);
}

TEST(LookUpsOnSeveralThreads) {
  CheckFilter(OPTIONS(.max_bytes = 16 * MIB, .threads = 2), MANY_U64,
              Integers(2 * kCount, SPREAD_EVEN));
}

TEST(ScratchIsBoundedHoweverLargeTheBatch) {
  Keys keys = Integers(2 * MIB, SPREAD_EVEN); /* of several probes each */
  BloomFilter bf = FILTER(.max_bytes = 32 * MIB, .rate = 1e-18);
  way = SORTED;
  StartBatch();
  assert_ok(Apply(&bf, OP_INSERT, MANY_U64, &keys, NULL));
  EndBatch();
  assert_near(StatsOf(&bf).estimated_keys, keys.count, 0.002);
  BloomFilterDestroy(&bf);
  FreeKeys(&keys);
}

static void CheckBitmap(uint64_t capacity, Spread spread, bool is_narrow) {
  uint64_t *wide = MakeNumbers(kCount, capacity, spread, 1);
  uint32_t *narrow = NEW_ARRAY(uint32_t, kCount);
  uint8_t *results = NEW_ARRAY(uint8_t, kCount);
  const size_t to_set = kCount - kCount / 8;
  wide[to_set - 1] = capacity - 1;
  for (size_t i = 0; i < 64; ++i) wide[kCount - 1 - i] = capacity - 1 + (UINT64_C(1) << i);
  for (size_t i = 0; i < kCount; ++i) narrow[i] = (uint32_t)wide[i];
  Bitmap expected;
  assert_ok(BitmapInit(&expected, capacity));
  for (size_t i = 0; i < to_set; ++i) BitmapSet(&expected, wide[i]);

  for (way = DIRECT; way < WAY_COUNT; ++way) {
    Bitmap bm;
    assert_ok(BitmapInit(&bm, capacity));
    StartBatch();
    assert_ok(is_narrow ? BitmapSetManyU32(&bm, narrow, to_set) : BitmapSetMany(&bm, wide, to_set));
    EndBatch();
    assert_true(BitmapIsEqual(&bm, &expected));
    memset(results, 7, kCount);
    StartBatch();
    assert_ok(is_narrow ? BitmapTestManyU32(&bm, narrow, kCount, results)
                        : BitmapTestMany(&bm, wide, kCount, results));
    EndBatch();
    size_t wrong = 0;
    for (size_t i = 0; i < kCount; ++i) {
      wrong += results[i] != BitmapTest(&expected, is_narrow ? narrow[i] : wide[i]);
    }
    assert_int_equal(wrong, 0);
    BitmapDestroy(&bm);
  }
  BitmapDestroy(&expected);
  free(wide);
  free(narrow);
  free(results);
}

TEST(Bitmaps) {
  CheckBitmap(8 * 16 * MIB, SPREAD_EVEN, true);
  CheckBitmap(8 * 16 * MIB + 1, SPREAD_SKEWED, false);
  CheckBitmap(8 * 19 * MIB - 3, SPREAD_SORTED, false);
}

int main(void) {
  const struct CMUnitTest once[] = {
      cmocka_unit_test(SortedDigests),
      cmocka_unit_test(LookUpsOnSeveralThreads),
      cmocka_unit_test(ScratchIsBoundedHoweverLargeTheBatch),
      cmocka_unit_test(Bitmaps),
  };
  const struct CMUnitTest tests[] = {cmocka_unit_test(FiltersOfEachLayout)};
  const int failed = RUN_ONCE(once);
  return RUN_ON_EACH_KERNEL(tests) || failed;
}
