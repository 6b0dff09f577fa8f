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

static void AttemptGrowth(void) {
  BloomFilter bf = FILTER(.kind = BLOOM_KIND_GROWING, .keys = 100);
  Refuse();
  const BloomStatus status = Apply(&bf, given.op, given.form, &keys, results);
  const Usage usage = Allow();
  assert_status(status, usage.refusals > 0 ? BLOOM_OVERFULL : BLOOM_OK);
  assert_int_equal((StatsOf(&bf).flags & BLOOM_FLAG_OVERFULL) != 0, usage.refusals > 0);
  assert_holds(&bf, 0, keys.count);
  assert_status(InsertRange(&bf, keys.count, 100), status);
  assert_ok(BloomFilterClear(&bf));
  assert_ok(InsertRange(&bf, 0, keys.count));
  BloomFilterDestroy(&bf);
}

TEST(FailedGrowthStoresTheKeyAndSaysOverfull) {
  keys = (Keys){.count = 6000, .integers = MakeRange(0, 6000)};
  results = NEW_ARRAY(uint8_t, keys.count);
  for (int way = 0; way < 4; ++way) {
    given.op = way / 2 ? OP_INSERT_IS_NEW : OP_INSERT;
    given.form = way % 2 ? MANY_U64 : ONE_U64;
    RefuseEachRequest(AttemptGrowth);
  }
  FreeKeys(&keys);
  free(results);
}

static void AttemptThreadedBatches(void) {
  BloomFilter bf = MakeFilter(&given.options);
  memset(results, 0, keys.count);
  Refuse();
  const BloomStatus inserted = Apply(&bf, OP_INSERT, MANY_U64, &keys, NULL);
  const BloomStatus looked_up = Apply(&bf, OP_IS_EXIST, MANY_U64, &keys, results);
  const Usage usage = Allow();
  assert_ok(inserted);
  assert_ok(looked_up);
  assert_null(memchr(results, 0, keys.count));
  assert_near(StatsOf(&bf).fill, StatsOf(&given.filter).fill, 1e-12);
  if (usage.refusals == 0) assert_in_range(usage.threads_started, 2, 20);
  BloomFilterDestroy(&bf);
}

TEST(BatchesDoWithoutScratchOrThreads) {
  const BloomFilterOptions *all[] = {OPTIONS(.keys = 200000),
                                     OPTIONS(.keys = 200000, .flags = BLOOM_FLAG_CONCURRENT),
                                     OPTIONS(.max_bytes = 16 * MIB)};
  keys = (Keys){.count = 200000, .integers = MakeRange(0, 200000)};
  results = NEW_ARRAY(uint8_t, keys.count);
  for (size_t i = 0; i < COUNT_OF(all); ++i) {
    given.options = *all[i];
    given.filter = MakeFilter(&given.options);
    FailRequests(NO_REQUEST, NO_REQUEST);
    assert_ok(Apply(&given.filter, OP_INSERT, MANY_U64, &keys, NULL));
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

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(Resize),
      cmocka_unit_test(ResizingAgainAndAgain),
      cmocka_unit_test(Shrink),
      cmocka_unit_test(FailedGrowthStoresTheKeyAndSaysOverfull),
      cmocka_unit_test(BatchesDoWithoutScratchOrThreads),
      cmocka_unit_test(LongKeysInAClassicFilter),
  };
  return RUN_ONCE(tests);
}
