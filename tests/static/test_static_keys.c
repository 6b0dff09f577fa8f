/* Whatever its keys are, a frozen filter has them all, keeps its rate and is small. */
#include "core/fixtures/key_forms.h"
#include "static.h"

static double TimesTheBound(const BloomFilter *bf, size_t keys, double rate) {
  return 8 * (double)BloomFilterByteSize(bf) / (double)keys / -log2(rate);
}

/* Around the end of a bucket, the last layer, a segment and a sorting buffer. */
TEST_ON_EACH_KERNEL(EverySmallSize) {
  static const size_t kLarger[] = {319, 320, 321, 1000, 4096, 17039, 17040, 32768, 32769};
  for (size_t i = 0; i < 130 + COUNT_OF(kLarger); ++i) {
    const size_t count = i < 130 ? i : kLarger[i - 130];
    BloomFilter bf = Frozen(STATIC(.seed = i), count);
    assert_holds(&bf, 0, count);
    assert_between(StatsOf(&bf).estimated_keys, count, count);
    assert_between(StatsOf(&bf).present_rate, 0, 0.01);
    assert_rate_at_most(&bf, count == 0 ? 0 : 0.01, 2000);
    BloomFilterDestroy(&bf);
  }
}

TEST_ON_EACH_KERNEL(EveryNumberOfColumns) {
  for (int bits = 0; bits < 60; ++bits) {
    const double rate = ldexp(bits % 3 == 1 ? 1 : 0.9 - 0.1 * (bits % 4), -bits);
    BloomFilter bf = Frozen(STATIC(.rate = rate), 1500);
    assert_holds(&bf, 0, 1500);
    assert_true(BloomFilterIsExistU64(&bf, KeyNumber((uint64_t)bits)));
    assert_between(StatsOf(&bf).present_rate, rate / 2.1, rate);
    assert_rate_at_most(&bf, rate, 4000);
    BloomFilterDestroy(&bf);
  }
}

TEST(NearTheBoundAndAsPlanned) {
  static const double kRates[] = {0.01, 1.0 / 128, 0.0058, 1e-3, 1e-6, 1e-18};
  enum { kKeys = 100000, kProbes = 400000 };
  FOR_EACH(double, rate, kRates) {
    BloomFilter bf = Frozen(STATIC(.rate = *rate), kKeys);
    assert_holds(&bf, 0, kKeys);
    assert_between(TimesTheBound(&bf, kKeys, *rate), 1, 1.04);
    const BloomFilterPlan plan =
        PlanOf(OPTIONS(.kind = BLOOM_KIND_STATIC, .keys = kKeys, .rate = *rate));
    assert_near(BloomFilterByteSize(&bf), plan.byte_size, 0.005);

    const double expected = kProbes * StatsOf(&bf).present_rate;
    assert_between(expected, 0.95 * kProbes * *rate, kProbes * *rate);
    const double spread = 5 * sqrt(expected) + 1;
    assert_between(CountPresent(&bf, ABSENT, kProbes), expected - spread, expected + spread);
    BloomFilterDestroy(&bf);
  }
}

static const BloomFilterOptions *const kHashes[] = {
    OPTIONS(.kind = BLOOM_KIND_STATIC, .rate = 0.1),
    OPTIONS(.kind = BLOOM_KIND_STATIC, .rate = 1e-12, .seed = 7),
    OPTIONS(.kind = BLOOM_KIND_STATIC, .rate = 1e-4, .hash = OwnHash)};

static void AssertFormsAgree(const BloomFilterOptions *options, KeyShape shape) {
  BloomFilter first = MakeFilter(options);
  Keys members = MakeKeys(&first, shape, 1);
  Keys queries = MakeKeys(&first, shape, 2);
  uint8_t *expected = NEW_ARRAY(uint8_t, shape.count);
  uint8_t *results = NEW_ARRAY(uint8_t, shape.count);
  assert_ok(Apply(&first, OP_INSERT, ONE_BYTES, &members, NULL));
  assert_ok(BloomFilterFreeze(&first));
  assert_ok(Apply(&first, OP_IS_EXIST, ONE_BYTES, &queries, expected));

  for (Form form = ONE_STRING; form < FORM_COUNT; ++form) {
    if (!HasForm(&members, form)) continue;
    BloomFilter bf = MakeFilter(options);
    assert_ok(Apply(&bf, OP_INSERT, form, &members, NULL));
    assert_ok(BloomFilterFreeze(&bf));
    assert_same_filter(&bf, &first);
    assert_ok(Apply(&bf, OP_IS_EXIST, form, &members, results));
    assert_null(memchr(results, 0, shape.count));
    assert_ok(Apply(&bf, OP_IS_EXIST, form, &queries, results));
    assert_same_bytes(results, expected, shape.count);
    BloomFilterDestroy(&bf);
  }
  free(expected);
  free(results);
  FreeKeys(&members);
  FreeKeys(&queries);
  BloomFilterDestroy(&first);
}

TEST_ON_EACH_KERNEL(EveryFormOfKey) {
  FOR_EACH(const BloomFilterOptions *, options, kHashes) {
    AssertFormsAgree(*options, (KeyShape){1501, 2000, 0, 40, false});
    AssertFormsAgree(*options, (KeyShape){1501, 2000, 8, 8, true});
  }
}

/* Long enough that the bumped keys are sent on several times, and of every length near a group's.
 */
TEST_ON_EACH_KERNEL(BatchesAnswerAsSingleCallsDo) {
  enum { kKeys = 20000, kQueries = 70000 };
  uint64_t *queries = MakeRange(kKeys / 2, kQueries);
  uint8_t *expected = NEW_ARRAY(uint8_t, kQueries);
  FOR_EACH(const BloomFilterOptions *, options, kHashes) {
    BloomFilter bf = Frozen(MakeFilter(*options), kKeys);
    for (size_t i = 0; i < kQueries; ++i)
      expected[i] = (uint8_t)BloomFilterIsExistU64(&bf, queries[i]);
    for (size_t length = 0; length <= 200; ++length) {
      const size_t count = length == 200 ? kQueries : length;
      const size_t first = length == 200 ? 0 : kKeys / 2 - length / 2;
      uint8_t *results = NEW_ARRAY(uint8_t, count);
      assert_ok(BloomFilterIsExistManyU64(&bf, queries + first, count, results));
      assert_same_bytes(results, expected + first, count);
      free(results);
    }
    BloomFilterDestroy(&bf);
  }
  free(queries);
  free(expected);
}

TEST(OrderAndRepeatsChangeNoByte) {
  enum { kKeys = 40000, kDraws = 150000 };
  uint64_t state = 1;
  uint64_t *draws = NEW_ARRAY(uint64_t, kDraws);
  for (size_t i = 0; i < kDraws; ++i)
    draws[i] = KeyNumber(i % 3 == 0 ? 7 : RandomBelow(&state, kKeys));
  FOR_EACH(const BloomFilterOptions *, options, kHashes) {
    BloomFilter plain = Frozen(MakeFilter(*options), kKeys);
    BloomFilter messy = MakeFilter(*options);
    assert_ok(BloomFilterInsertManyU64(&messy, draws, kDraws));
    for (size_t i = kKeys; i-- > 0;) assert_ok(BloomFilterInsertU64(&messy, KeyNumber(i)));
    assert_ok(BloomFilterFreeze(&messy));
    assert_same_filter(&messy, &plain);
    BloomFilterDestroy(&plain);
    BloomFilterDestroy(&messy);
  }
  free(draws);
}

/* ---- Digests that do not look random ---- */

typedef BloomDigest (*Pattern)(uint64_t i);

static uint64_t Random(uint64_t i) { return NextRandom(&i); }

static BloomDigest Ascending(uint64_t i) { return (BloomDigest){i << 46 | Random(i) >> 18, 0}; }
static BloomDigest SameTopBits(uint64_t i) { return (BloomDigest){Random(i) >> 24, 0}; }
static BloomDigest SameLowBits(uint64_t i) { return (BloomDigest){Random(i) << 24, 0}; }
static BloomDigest Counter(uint64_t i) { return (BloomDigest){i, i}; }
static BloomDigest SameLowHalf(uint64_t i) { return (BloomDigest){5, Random(i)}; }

/* The digest whose hash in the first layer is `hash`: see docs/format.md. */
static BloomDigest Unmix(uint64_t hash, uint64_t high) {
  const uint64_t stirred = hash * 0xf1de83e19937733d;
  return (BloomDigest){(stirred ^ stirred >> 32) - 0x9e3779b97f4a7c15 - high, high};
}

static BloomDigest OneBucket(uint64_t i) { return Unmix(i, 0); }
static BloomDigest OneHash(uint64_t i) { return Unmix(1, Random(i)); }
static BloomDigest NoCoefficients(uint64_t i) { return Unmix(Unmix(0, Random(i)).low, Random(i)); }

static void AssertTakes(Pattern pattern, double rate, double most_times_the_bound) {
  enum { kKeys = 40000 };
  BloomDigest *digests = NEW_ARRAY(BloomDigest, 2 * kKeys);
  uint8_t *results = NEW_ARRAY(uint8_t, 2 * kKeys);
  for (size_t i = 0; i < kKeys; ++i) {
    digests[i] = pattern(2 * i);
    digests[kKeys + i] = pattern(2 * i + 1);
  }
  BloomFilter bf = STATIC(.rate = rate);
  assert_ok(BloomFilterInsertManyDigests(&bf, digests, kKeys));
  assert_ok(BloomFilterFreeze(&bf));
  assert_ok(BloomFilterIsExistManyDigests(&bf, digests, (size_t)2 * kKeys, results));
  assert_null(memchr(results, 0, kKeys));
  size_t hits = 0;
  for (size_t i = 0; i < kKeys; ++i) hits += results[kKeys + i];
  assert_between(hits, 0, MostHits(kKeys, rate));
  assert_between(TimesTheBound(&bf, kKeys, rate), most_times_the_bound - 0.15,
                 most_times_the_bound);
  BloomFilterDestroy(&bf);
  free(digests);
  free(results);
}

TEST(OrderlyDigestsCostNothing) {
  static const Pattern kPatterns[] = {Ascending, SameTopBits, SameLowBits, Counter};
  FOR_EACH(Pattern, pattern, kPatterns) {
    AssertTakes(*pattern, 0.01, 1.06);
    AssertTakes(*pattern, 1e-9, 1.06);
  }
  AssertTakes(SameLowHalf, 1e-9, 1.06);
}

TEST(DigestsChosenToDefeatALayerCostThatLayer) {
  AssertTakes(OneBucket, 0.01, 2.1);
  AssertTakes(OneHash, 1e-9, 2.1);
  AssertTakes(NoCoefficients, 1e-9, 3.05); /* which is also one hash in the second layer */
}
