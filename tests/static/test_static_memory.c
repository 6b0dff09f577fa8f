/* A static filter takes little memory, and loses nothing when it is refused some. */
#include "core/fixtures/refusals.h"
#include "static.h"

/* What an attempt starts from, and should end as. */
static struct {
  size_t keys;
  BloomFilter waiting;
  BloomFilter frozen;
} given;

static void Give(const BloomFilterOptions *options, size_t keys) {
  given.keys = keys;
  given.waiting = MakeFilter(options);
  assert_ok(InsertRange(&given.waiting, 0, keys));
  given.frozen = Frozen(CopyOf(&given.waiting), 0);
}

static void TakeBack(void) {
  BloomFilterDestroy(&given.waiting);
  BloomFilterDestroy(&given.frozen);
}

static void AssertFreezesAsGiven(BloomFilter *bf) {
  assert_ok(BloomFilterFreeze(bf));
  assert_same_filter(bf, &given.frozen);
  BloomFilterDestroy(bf);
}

static void AttemptFreeze(void) {
  BloomFilter bf = CopyOf(&given.waiting);
  Refuse();
  const bool frozen = Succeeded(BloomFilterFreeze(&bf));
  assert_int_equal(StatsOf(&bf).flags, frozen ? BLOOM_FLAG_READ_ONLY : 0);
  AssertFreezesAsGiven(&bf);
}

/* The copy has no room to spare, and is half repeats, so an insert sorts it and then grows it. */
static void AttemptInsert(void) {
  BloomFilter twice = CopyOf(&given.waiting);
  assert_ok(InsertRange(&twice, 0, given.keys));
  BloomFilter bf = CopyOf(&twice);
  BloomFilterDestroy(&twice);
  uint64_t *keys = MakeRange(given.keys, 2 * given.keys);
  Refuse();
  if (Succeeded(BloomFilterInsertManyU64(&bf, keys, 2 * given.keys))) {
    bf = Frozen(bf, 0);
    assert_holds(&bf, 0, 3 * given.keys);
    BloomFilterDestroy(&bf);
  } else {
    AssertFreezesAsGiven(&bf);
  }
  free(keys);
}

static void AttemptCopy(const BloomFilter *from) {
  BloomFilter copy;
  Refuse();
  if (Succeeded(BloomFilterCopy(&copy, from))) AssertFreezesAsGiven(&copy);
}

static void AttemptWaitingCopy(void) { AttemptCopy(&given.waiting); }
static void AttemptFrozenCopy(void) { AttemptCopy(&given.frozen); }

static void AttemptLoad(void) {
  uint8_t *bytes = SavedBytes(&given.frozen);
  const size_t size = (size_t)BloomFilterSavedSize(&given.frozen);
  BloomFilter bf;
  Refuse();
  if (Succeeded(BloomFilterLoadBuffer(&bf, bytes, size, NULL))) AssertFreezesAsGiven(&bf);
  free(bytes);
}

TEST(EachRequestMayBeRefused) {
  static const double kRates[] = {0.01, 1e-9};
  FOR_EACH(double, rate, kRates) {
    Give(OPTIONS(.kind = BLOOM_KIND_STATIC, .rate = *rate), 12000);
    RefuseEachRequest(AttemptFreeze);
    RefuseEachRequest(AttemptInsert);
    RefuseEachRequest(AttemptWaitingCopy);
    RefuseEachRequest(AttemptFrozenCopy);
    RefuseEachRequest(AttemptLoad);
    TakeBack();
  }
}

TEST(FreezingTakesLittleMoreThanTheKeys) {
  enum { kKeys = 1500000 };
  BloomFilter bf = STATIC(.threads = 2);
  assert_ok(InsertRange(&bf, 0, kKeys));
  assert_int_equal(BloomFilterByteSize(&bf), 8 * kKeys);
  FailRequests(NO_REQUEST, NO_REQUEST);
  assert_ok(BloomFilterFreeze(&bf));
  const Usage usage = StopFailing();
  assert_between(usage.peak_mapped, 0.5 * kKeys, 4 * kKeys);
  assert_true(usage.threads_started > 0);
  BloomFilterDestroy(&bf);
}

TEST(RepeatsTakeNoMemory) {
  static const size_t kDistinct[] = {1, 100, 20000};
  FOR_EACH(size_t, distinct, kDistinct) {
    BloomFilter bf = STATIC(.rate = 0.01);
    uint64_t most = 0;
    for (size_t i = 0; i < 400000; ++i) {
      assert_ok(BloomFilterInsertU64(&bf, i % *distinct));
      if (BloomFilterByteSize(&bf) > most) most = BloomFilterByteSize(&bf);
    }
    assert_between(most, 8 * *distinct, 48 * KIB + 20 * *distinct);
    assert_ok(BloomFilterFreeze(&bf));
    assert_int_equal(StatsOf(&bf).capacity, *distinct);
    BloomFilterDestroy(&bf);
  }
}
