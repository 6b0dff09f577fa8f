/* A call on a live object that is refused memory or a thread, at any point, loses nothing. */
#include "fixtures/key_forms.h"
#include "fixtures/refusals.h"

/* What an attempt starts from. */
static struct {
  BloomFilterOptions options;
  BloomFilter filter;
  Bitmap bitmap;
  uint64_t capacity;
  Operation op;
  Form form;
} given;

/* ---- Changing size ---- */

static const uint64_t kCapacities[] = {100, 8 * 300 * KIB, 8 * 5 * MIB, 8 * 9 * MIB};

static Bitmap MakeStriped(uint64_t capacity) {
  Bitmap bm;
  assert_ok(BitmapInit(&bm, capacity));
  assert_ok(BitmapSetRange(&bm, 50, capacity - 60));
  return bm;
}

static void AttemptResize(void) {
  Bitmap bm = MakeStriped(BitmapCapacity(&given.bitmap));
  Refuse();
  const bool resized = Succeeded(BitmapResize(&bm, given.capacity));
  assert_int_equal(BitmapIsEqual(&bm, &given.bitmap), !resized);
  assert_int_equal(BitmapNextSet(&bm, 0), 50);
  BitmapDestroy(&bm);
}

TEST(Resize) {
  FOR_EACH(uint64_t, from, kCapacities) FOR_EACH(uint64_t, to, kCapacities) {
    given.bitmap = MakeStriped(*from);
    given.capacity = *to;
    if (from < to || (from > to && to == kCapacities)) RefuseEachRequest(AttemptResize);
    BitmapDestroy(&given.bitmap);
  }
}

TEST(ResizingAgainAndAgain) {
  static const uint64_t kMebibytes[] = {1, 2, 4, 9, 20, 5, 1, 7, 30};
  Bitmap bm = MakeStriped(8 * 300 * KIB);
  FOR_EACH(uint64_t, mebibytes, kMebibytes) {
    const uint64_t before = BitmapCapacity(&bm);
    const uint64_t after = 8 * MIB * *mebibytes - 1000 * *mebibytes;
    assert_ok(BitmapFill(&bm));
    assert_ok(BitmapResize(&bm, after));
    assert_int_equal(BitmapCount(&bm), before < after ? before : after);
  }
  BitmapDestroy(&bm);
}

static void AttemptShrink(void) {
  BloomFilter bf = CopyOf(&given.filter);
  Refuse();
  const bool shrunk = Succeeded(BloomFilterShrink(&bf, 0.02));
  assert_int_equal(SaveAlike(&bf, &given.filter), !shrunk);
  assert_holds(&bf, 0, 1000);
  BloomFilterDestroy(&bf);
}

TEST(Shrink) {
  for (size_t count = 1000; count <= 300000; count *= 300) {
    given.filter = FILTER(.max_bytes = 2 * MIB);
    assert_ok(InsertRange(&given.filter, 0, count));
    RefuseEachRequest(AttemptShrink);
    BloomFilterDestroy(&given.filter);
  }
}

/* ---- Inserts and look-ups ---- */

static Keys keys;
static uint8_t *results;

/* Its file has either the warning or a rate that still holds. */
static void AssertReopensHonestly(const BloomFilter *bf) {
  BloomFilter again = Reopened(bf);
  const BloomFilterStats stats = StatsOf(&again);
  assert_true((stats.flags & BLOOM_FLAG_OVERFULL) != 0 ||
              stats.present_rate <= stats.promised_rate);
  assert_holds(&again, 0, keys.count);
  BloomFilterDestroy(&again);
}

static void AttemptGrowth(void) {
  BloomFilter bf = MakeFilter(&given.options);
  Refuse();
  const BloomStatus status = Apply(&bf, given.op, given.form, &keys, results);
  const Usage usage = Allow();
  /* Only memory for packing rows can be refused with no effect on the filter. */
  const bool is_harmed =
      usage.refusals > 0 && (status != BLOOM_OK || !SaveAlike(&bf, &given.filter));
  assert_status(status, is_harmed ? BLOOM_OVERFULL : BLOOM_OK);
  assert_int_equal((StatsOf(&bf).flags & BLOOM_FLAG_OVERFULL) != 0, is_harmed);
  assert_holds(&bf, 0, keys.count);
  AssertReopensHonestly(&bf);
  assert_status(InsertRange(&bf, keys.count, 100), status);
  assert_ok(BloomFilterClear(&bf));
  assert_ok(InsertRange(&bf, 0, keys.count));
  BloomFilterDestroy(&bf);
}

TEST(FailedGrowthStoresTheKeyAndSaysOverfull) {
  keys = (Keys){.count = 12000, .integers = MakeRange(0, 12000)};
  results = NEW_ARRAY(uint8_t, keys.count);
  for (int way = 0; way < 8; ++way) {
    given.options = *OPTIONS(.kind = BLOOM_KIND_GROWING, .keys = way < 4 ? 100 : 0,
                             .rate = way % 3 ? 0.01 : 1e-3);
    given.op = way / 2 % 2 ? OP_INSERT_IS_NEW : OP_INSERT;
    given.form = way % 2 ? MANY_U64 : ONE_U64;
    given.filter = MakeFilter(&given.options);
    assert_ok(InsertRange(&given.filter, 0, keys.count));
    RefuseEachRequest(AttemptGrowth);
    BloomFilterDestroy(&given.filter);
  }
  FreeKeys(&keys);
  free(results);
}

static void AttemptThreadedBatches(void) {
  BloomFilter bf = MakeFilter(&given.options);
  memset(results, 0, keys.count);
  Refuse();
  const BloomStatus inserted = Apply(&bf, OP_INSERT, MANY_FIXED, &keys, NULL);
  const BloomStatus looked_up = Apply(&bf, OP_IS_EXIST, MANY_FIXED, &keys, results);
  const Usage usage = Allow();
  assert_ok(inserted);
  assert_ok(looked_up);
  assert_null(memchr(results, 0, keys.count));
  assert_near(StatsOf(&bf).fill, StatsOf(&given.filter).fill, 1e-12);
  if (usage.refusals == 0) assert_in_range(usage.threads_started, 2, 20);
  if (usage.refusals == 0 && given.options.rate > 0)
    assert_true(usage.requests > usage.threads_started);
  BloomFilterDestroy(&bf);
}

/* Keys of bytes are hashed into scratch memory for threads, and so are look-ups of many rounds. */
TEST(BatchesDoWithoutScratchOrThreads) {
  const BloomFilterOptions *all[] = {OPTIONS(.keys = 200000),
                                     OPTIONS(.keys = 200000, .flags = BLOOM_FLAG_CONCURRENT),
                                     OPTIONS(.max_bytes = 16 * MIB, .rate = 1e-9)};
  keys = (Keys){.count = 200000, .integers = MakeRange(0, 200000), .width = 8};
  keys.fixed = (const uint8_t *)keys.integers;
  results = NEW_ARRAY(uint8_t, keys.count);
  for (size_t i = 0; i < COUNT_OF(all); ++i) {
    given.options = *all[i];
    given.filter = MakeFilter(&given.options);
    FailRequests(NO_REQUEST, NO_REQUEST);
    assert_ok(Apply(&given.filter, OP_INSERT, MANY_FIXED, &keys, NULL));
    assert_int_equal(StopFailing().threads_started, 0);
    given.options.threads = 3;
    RefuseEachRequest(AttemptThreadedBatches);
    BloomFilterDestroy(&given.filter);
  }
  FreeKeys(&keys);
  free(results);
}

/* A classic filter copies a long key to give it a NUL. */
static void AttemptLongKeys(void) {
  static char text[5000];
  const BloomSlice slices[] = {{memset(text, 'k', sizeof text), 1}, {text, 1000}, {text, 5000}};
  BloomFilter bf = CopyOf(&given.filter);
  Refuse();
  const bool inserted = Succeeded(BloomFilterInsertManySlices(&bf, slices, COUNT_OF(slices)));
  assert_int_equal(SaveAlike(&bf, &given.filter), !inserted);

  assert_ok(BloomFilterInsertBytes(&bf, text, sizeof text));
  FailRequests(0, NO_REQUEST);
  const int found = BloomFilterIsExistBytes(&bf, text, sizeof text);
  StopFailing();
  assert_true(found);
  BloomFilterDestroy(&bf);
}

TEST(LongKeysInAClassicFilter) {
  assert_ok(BloomFilterInitWithHashes(&given.filter, 1000, kClassicHashes, 3));
  RefuseEachRequest(AttemptLongKeys);
  BloomFilterDestroy(&given.filter);
}

static BloomFilter other;

static void AttemptMerge(void) {
  BloomFilter bf = CopyOf(&given.filter);
  Refuse();
  const bool merged = Succeeded(BloomFilterMerge(&bf, &other));
  assert_int_equal(SaveAlike(&bf, &given.filter), !merged);
  assert_holds(&bf, 0, merged ? 20000 : 5000);
  BloomFilterDestroy(&bf);
}

TEST(MergingGrowingFilters) {
  given.filter = FILTER(.kind = BLOOM_KIND_GROWING, .keys = 1000);
  other = FILTER(.kind = BLOOM_KIND_GROWING, .keys = 2000, .rate = 1e-4);
  assert_ok(InsertRange(&given.filter, 0, 5000));
  assert_ok(InsertRange(&other, 5000, 15000));
  RefuseEachRequest(AttemptMerge);
  BloomFilterDestroy(&given.filter);
  BloomFilterDestroy(&other);
}

static void AttemptAdvance(void) {
  BloomFilter bf = CopyOf(&given.filter);
  Refuse();
  const bool advanced = Succeeded(BloomFilterAdvance(&bf, 2));
  assert_int_equal(SaveAlike(&bf, &given.filter), !advanced);
  assert_ok(InsertRange(&bf, 5000, 100));
  assert_holds(&bf, 0, 5100);
  BloomFilterDestroy(&bf);
}

TEST(AdvancingAWindow) {
  given.filter = FILTER(.kind = BLOOM_KIND_WINDOW, .window = 4);
  assert_ok(BloomFilterAdvance(&given.filter, 0));
  assert_ok(InsertRange(&given.filter, 0, 5000));
  RefuseEachRequest(AttemptAdvance);
  BloomFilterDestroy(&given.filter);
}

static void AttemptHighCounts(void) {
  BloomFilter bf = FILTER(.kind = BLOOM_KIND_COUNTING, .keys = 100);
  Refuse();
  for (uint64_t i = 0; i < 200; ++i) assert_ok(BloomFilterInsertU64(&bf, i % 10));
  const Usage usage = Allow();
  assert_int_equal(StatsOf(&bf).stuck_counters > 0, usage.refusals > 0);
  for (uint64_t i = 0; i < 190; ++i) assert_ok(BloomFilterRemoveU64(&bf, i % 10));
  for (uint64_t key = 0; key < 10; ++key) assert_true(BloomFilterIsExistU64(&bf, key));
  BloomFilterDestroy(&bf);
}

TEST(CountersStickWithoutMemory) { RefuseEachRequest(AttemptHighCounts); }
