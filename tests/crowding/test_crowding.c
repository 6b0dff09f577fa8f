/* No key is lost, and memory stays in proportion, however the keys crowd together. */
#include "core/fixtures/filters.h"

static const uint64_t kGolden = 0x9e3779b97f4a7c15;
static const uint64_t kGoldenInverse = 0xf1de83e19937733d;

static const size_t kCounts[] = {1000, 10000};
static const double kRates[] = {0.01, 1e-12};
/* How many top bits the keys' positions share: a range, a few buckets, and part of one. */
static const int kSharedBits[] = {3, 10, 30};

/* The digest that has this position in a kind's table, by docs/format.md's arithmetic. */
static BloomDigest DigestAt(uint32_t kind, uint64_t position) {
  const uint64_t unmixed = position * kGoldenInverse;
  if (kind == BLOOM_KIND_CUCKOO) return (BloomDigest){unmixed, 0};
  if (kind == BLOOM_KIND_STATIC) return (BloomDigest){(unmixed ^ unmixed >> 32) - kGolden, 0};
  return (BloomDigest){position, 0};
}

static BloomDigest *CrowdedDigests(uint32_t kind, size_t count, int shared_bits) {
  BloomDigest *digests = NEW_ARRAY(BloomDigest, count);
  uint64_t state = count;
  for (size_t i = 0; i < count; ++i) digests[i] = DigestAt(kind, NextRandom(&state) >> shared_bits);
  return digests;
}

static void AssertHoldsDigests(const BloomFilter *bf, const BloomDigest *digests, size_t count) {
  uint8_t *found = NEW_ARRAY(uint8_t, count);
  assert_ok(BloomFilterIsExistManyDigests(bf, digests, count, found));
  assert_null(memchr(found, 0, count));
  free(found);
}

static void CrowdAndEmpty(uint32_t kind, size_t count, double rate, int shared_bits) {
  enum { kRepeats = 3, kBytesOfAnEntry = 48 };
  BloomDigest *digests = CrowdedDigests(kind, count, shared_bits);
  BloomFilter bf = FILTER(.kind = kind, .keys = count, .rate = rate);
  const uint64_t planned = StatsOf(&bf).byte_size;
  for (int i = 0; i < kRepeats; ++i)
    assert_stored(BloomFilterInsertManyDigests(&bf, digests, count));
  BloomFilter merged = Reopened(&bf);
  assert_stored(BloomFilterMerge(&merged, &bf));
  AssertHoldsDigests(&merged, digests, count);
  assert_between(StatsOf(&merged).byte_size, planned, planned + 8 * kBytesOfAnEntry * count);

  /* The side table's order differs from one filter to another, which must not show. */
  BloomFilter again = CopyOf(&bf);
  assert_stored(BloomFilterMerge(&again, &bf));
  assert_same_filter(&again, &merged);

  for (int i = 0; i < kRepeats; ++i) {
    AssertHoldsDigests(&bf, digests, count);
    assert_ok(BloomFilterRemoveManyDigests(&bf, digests, count, NULL));
  }
  assert_true(StatsOf(&bf).fill == 0);
  assert_between(StatsOf(&bf).byte_size, planned, planned + 2 * KIB);
  BloomFilterDestroy(&again);
  BloomFilterDestroy(&merged);
  BloomFilterDestroy(&bf);
  free(digests);
}

static void CrowdAndFreeze(uint32_t kind, size_t count, double rate, int shared_bits) {
  BloomDigest *digests = CrowdedDigests(kind, count, shared_bits);
  BloomFilter bf = FILTER(.kind = kind, .rate = rate);
  assert_ok(BloomFilterInsertManyDigests(&bf, digests, count));
  assert_ok(BloomFilterFreeze(&bf));
  AssertHoldsDigests(&bf, digests, count);
  /* The first layer is wasted, and the next one spreads the keys out. */
  const uint64_t planned = PlanOf(OPTIONS(.kind = kind, .keys = count, .rate = rate)).byte_size;
  assert_between(StatsOf(&bf).byte_size, 1.5 * (double)planned, 2.2 * (double)planned);
  assert_rate_at_most(&bf, rate, 10000);
  BloomFilterDestroy(&bf);
  free(digests);
}

static void TryEach(void (*crowd)(uint32_t, size_t, double, int), uint32_t kind) {
  FOR_EACH(size_t, count, kCounts) {
    FOR_EACH(double, rate, kRates) {
      FOR_EACH(int, bits, kSharedBits) crowd(kind, *count, *rate, *bits);
    }
  }
}

TEST(Counting) { TryEach(CrowdAndEmpty, BLOOM_KIND_COUNTING); }
TEST(Cuckoo) { TryEach(CrowdAndEmpty, BLOOM_KIND_CUCKOO); }
TEST(Static) { TryEach(CrowdAndFreeze, BLOOM_KIND_STATIC); }

static size_t hash_calls;

static uint64_t SameForAll(const char *str) {
  (void)str;
  ++hash_calls;
  return 7;
}

TEST(Classic) {
  const BloomHash hashes[] = {SameForAll, SameForAll};
  FOR_EACH(size_t, count, kCounts) {
    BloomFilter bf;
    assert_ok(BloomFilterInitWithHashes(&bf, 1024, hashes, COUNT_OF(hashes)));
    hash_calls = 0;
    assert_ok(InsertRange(&bf, 0, *count));
    assert_holds(&bf, 0, *count);
    assert_int_equal(hash_calls, 2 * COUNT_OF(hashes) * *count);
    assert_int_equal(StatsOf(&bf).byte_size, 1024 / 8);
    BloomFilterDestroy(&bf);
  }
}
