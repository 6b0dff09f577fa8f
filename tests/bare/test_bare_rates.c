/* The sizes of bare filters, and the rates that they give. One kernel will do, since
 * test_bare.c shows that all give the same bytes and answers. */
#include "core/fixtures/basics.h"

typedef struct Trial {
  size_t keys;
  size_t size;
  size_t repeats;     /* of each key, beyond the first */
  uint64_t hash_mask; /* bits that are 0 in every hash, as in one shard of an engine */
} Trial;

/* Small filters vary with their keys, so the probes are shared among many sets of keys. */
static double HitsOf(Trial trial, uint64_t probes) {
  const size_t count = trial.keys * (1 + trial.repeats);
  const uint64_t sets = 1 + probes / (4 * count + 200);
  uint64_t *hashes = NEW_ARRAY(uint64_t, count);
  uint8_t *bytes = NEW_ARRAY(uint8_t, trial.size);
  uint64_t state = (uint64_t)trial.keys << 32 | trial.size;
  uint64_t hits = 0;
  for (uint64_t set = 0; set < sets; ++set) {
    for (size_t i = 0; i < count; ++i) {
      hashes[i] = i < trial.keys ? NextRandom(&state) & ~trial.hash_mask : hashes[i - trial.keys];
    }
    assert_ok(BloomBareBuild(bytes, trial.size, hashes, count));
    for (uint64_t i = 0; i < probes / sets; ++i) {
      hits += (uint64_t)BloomBareIsExist(bytes, trial.size, NextRandom(&state) & ~trial.hash_mask);
    }
  }
  free(hashes);
  free(bytes);
  return (double)hits;
}

static const size_t kCounts[] = {1, 2, 3, 10, 33, 100, 400, 840, 850, 1000, 3000, 20000};

TEST(TheRateHoldsAndIsNotFarBelow) {
  static const double kRates[] = {0.5, 0.2, 0.05, 0.02, 0.01, 1e-3};
  FOR_EACH(double, rate, kRates) {
    FOR_EACH(size_t, keys, kCounts) {
      const uint64_t probes = 20000 + (uint64_t)(200 / *rate);
      const double hits = HitsOf((Trial){*keys, BloomBareSize(*keys, *rate), 0, 0}, probes);
      assert_between(hits, *keys < 100 ? 0 : *rate * (double)probes / 2, MostHits(probes, *rate));
    }
  }
}

/* Too low to measure, so it is worked out from the bits that are set. */
TEST(LowRatesHoldByTheFill) {
  enum { kKeys = 30000, kLanes = 8 };
  uint64_t *hashes = MakeNumbers(kKeys, UINT64_MAX, SPREAD_EVEN, 1);
  for (int digits = 4; digits <= 9; ++digits) {
    const double rate = pow(10, -digits) * 1.000001;
    const size_t size = BloomBareSize(kKeys, rate);
    uint8_t *bytes = NEW_ARRAY(uint8_t, size);
    assert_ok(BloomBareBuild(bytes, size, hashes, kKeys));
    double passes = 0;
    for (size_t block = 0; block < size / 32; ++block) {
      double pass = 1;
      for (size_t lane = kLanes * block; lane < kLanes * (block + 1); ++lane) {
        int set = 0;
        for (size_t bit = 32 * lane; bit < 32 * (lane + 1); ++bit)
          set += bytes[bit / 8] >> bit % 8 & 1;
        pass *= set / 32.0;
      }
      passes += pass;
    }
    const size_t blocks = size / 32;
    const int rounds = (bytes[size - 1] - 0x40) / kLanes;
    assert_between(pow(passes / (double)blocks, rounds), rate / 2, rate * 1.1);
    free(bytes);
  }
  free(hashes);
}

TEST(SparingBytesOrKeysKeepsTheRateAcrossLayouts) {
  enum { kProbes = 100000 };
  for (size_t keys = 830; keys < 960; keys += 40) {
    const size_t size = BloomBareSize(keys, 0.01);
    const size_t rounded_up = size < 1153 ? 1153 : size + 7;
    assert_between(HitsOf((Trial){keys, rounded_up, 0, 0}, kProbes), 0, MostHits(kProbes, 0.01));
  }
  const size_t size = BloomBareSize(5000, 0.02);
  for (size_t keys = 3000; keys < 5000; keys += 400) {
    assert_between(HitsOf((Trial){keys, size, 0, 0}, kProbes), 0, MostHits(kProbes, 0.02));
  }
}

TEST(RepeatsAndShardedHashesKeepTheRate) {
  enum { kProbes = 200000 };
  static const size_t kSome[] = {20, 300, 5000};
  FOR_EACH(size_t, keys, kSome) {
    const size_t size = BloomBareSize(*keys, 1e-3);
    const Trial trials[] = {{*keys, size, 1, 0},
                            {*keys, size, 30, 0},
                            {*keys, size, 0, UINT64_MAX << 48},
                            {*keys, size, 0, 0xffff}};
    FOR_EACH(Trial, trial, trials)
    assert_between(HitsOf(*trial, kProbes), 0, MostHits(kProbes, 1e-3));
  }
}

TEST(AtOnePercentItIsWithinATenthOfLevelDbsSize) {
  for (size_t keys = 10; keys <= 100000; keys += keys < 1500 ? 1 : keys / 7) {
    const size_t leveldb = (10 * keys + 7) / 8 + 1;
    assert_in_range(10 * BloomBareSize(keys, 0.01), 9 * leveldb, 11 * leveldb);
  }
}

TEST(SizesRiseWithTheKeysAndStayNearTheTextbook) {
  static const double kRates[] = {0.5, 0.1, 0.02, 0.01, 1e-3, 1e-4, 1e-6, 1e-9};
  const uint64_t most = SIZE_MAX > UINT32_MAX ? 9000000000 : 200000000;
  FOR_EACH(double, rate, kRates) {
    size_t before = BloomBareSize(0, *rate);
    assert_int_equal(before, 2);
    for (uint64_t keys = 1; keys <= most; keys += 1 + keys / (keys < 10000 ? 8 : 1)) {
      const double textbook = (double)keys * -log(*rate) / log(2) / log(2) / 8;
      const size_t size = BloomBareSize(keys, *rate);
      assert_between(size, fmax(textbook, (double)before), 1.22 * textbook + 40);
      before = size;
    }
  }
}

TEST(NoSuchFilterHasSizeZero) {
  const double rates[] = {0, -1, 1, 2, 9e-10, NAN, INFINITY};
  FOR_EACH(double, rate, rates)
  assert_int_equal(BloomBareSize(100, *rate) + BloomBareSize(0, *rate), 0);
  assert_int_equal(BloomBareSize(100, 0.9), BloomBareSize(100, 0.5));
  assert_int_equal(BloomBareSize(UINT64_MAX, 0.5), 0);
  assert_int_equal(BloomBareSize(UINT64_C(1) << 37, 0.01), 0);
  assert_int_equal(BloomBareSize(10000000000, 1e-9), 0); /* 64-bit hashes would collide */
}
