/* From a key to its bits: XXH3, a caller's hash, digests and seeds, alike on every kernel. */
#define XXH_INLINE_ALL
#include <xxhash.h>

#include "fixtures/key_forms.h"

static const uint64_t kSeeds[] = {0, 1, 0xfedcba9876543210};

static BloomDigest DigestOf(const BloomFilter *bf, const void *key, size_t size) {
  BloomDigest digest = {1, 1};
  assert_ok(BloomFilterGetDigestBytes(bf, key, size, &digest));
  return digest;
}

TEST_ON_EACH_KERNEL(DigestsAreThoseOfXxHash) {
  uint64_t *bytes = MakeNumbers(300, UINT64_MAX, SPREAD_EVEN, 1);
  BloomFilter parquet = FILTER(.kind = BLOOM_KIND_PARQUET, .keys = 100);
  FOR_EACH(uint64_t, seed, kSeeds) {
    BloomFilter usual = FILTER(.keys = 100, .seed = *seed);
    BloomFilter wide = FILTER(.keys = 100, .rate = BLOOM_MIN_RATE, .seed = *seed);
    for (size_t size = 0; size <= 2100; ++size) {
      const XXH128_hash_t expected = XXH3_128bits_withSeed(bytes, size, *seed);
      assert_int_equal(DigestOf(&usual, bytes, size).low, XXH3_64bits_withSeed(bytes, size, *seed));
      assert_int_equal(DigestOf(&usual, bytes, size).high, 0);
      assert_int_equal(DigestOf(&wide, bytes, size).low, expected.low64);
      assert_int_equal(DigestOf(&wide, bytes, size).high, expected.high64);
      assert_int_equal(DigestOf(&parquet, bytes, size).low, XXH64(bytes, size, 0));
    }
    BloomFilterDestroy(&usual);
    BloomFilterDestroy(&wide);
  }
  BloomFilterDestroy(&parquet);
  free(bytes);
}

/* A batch's own digests are not on show, but it must set the bits that xxHash's do. */
static void CheckBatchDigests(uint64_t seed, KeyShape shape) {
  BloomFilter expected = FILTER(.keys = shape.count, .rate = 1e-3, .seed = seed);
  Keys keys = MakeKeys(&expected, shape, seed);
  for (size_t i = 0; i < keys.count; ++i) {
    const BloomDigest digest = {
        XXH3_64bits_withSeed(keys.slices[i].data, keys.slices[i].size, seed), 0};
    assert_ok(BloomFilterInsertDigest(&expected, &digest));
  }
  for (Form form = ONE_STRING; form < FORM_COUNT; ++form) {
    if (!HasForm(&keys, form)) continue;
    BloomFilter bf = CopyOf(&expected);
    assert_ok(BloomFilterClear(&bf));
    assert_ok(Apply(&bf, OP_INSERT, form, &keys, NULL));
    if (!SaveAlike(&bf, &expected)) {
      fail_msg("form %d, keys of %d to %d bytes", form, (int)shape.shortest, (int)shape.longest);
    }
    BloomFilterDestroy(&bf);
  }
  FreeKeys(&keys);
  BloomFilterDestroy(&expected);
}

TEST_ON_EACH_KERNEL(BatchesOfEachKeyLengthHashAsXxHashDoes) {
  FOR_EACH(uint64_t, seed, kSeeds) {
    for (size_t size = 0; size <= 260; ++size) {
      const size_t count = 32 + size % 41;
      CheckBatchDigests(*seed, (KeyShape){count, 100000, size, size, size % 2 == 1});
      CheckBatchDigests(*seed, (KeyShape){count, 100000, size / 4 * (size % 4), size, true});
    }
  }
}

TEST_ON_EACH_KERNEL(OnlyVeryLowRatesReadADigestsHighHalf) {
  const double rates[] = {1e-2, 1e-6, BLOOM_MIN_RATE};
  const BloomDigest digests[] = {{0x9e3779b97f4a7c15, 0x0123456789abcdef}, {0x9e3779b97f4a7c15, 0}};
  FOR_EACH(double, rate, rates) {
    BloomFilter bf = FILTER(.keys = 1000, .rate = *rate);
    uint8_t results[2];
    assert_ok(BloomFilterInsertDigest(&bf, &digests[0]));
    assert_ok(BloomFilterIsExistManyDigests(&bf, digests, 2, results));
    assert_int_equal(results[0], 1);
    assert_int_equal(results[1], *rate != BLOOM_MIN_RATE);
    assert_int_equal(BloomFilterIsExistDigest(&bf, &digests[1]), results[1]);
    BloomFilterDestroy(&bf);
  }
}

TEST_ON_EACH_KERNEL(SeedsGiveIndependentFalsePositives) {
  enum { kProbes = 20000 };
  BloomFilter a = FILTER(.keys = 2000, .rate = 0.1, .seed = 1);
  BloomFilter b = FILTER(.keys = 2000, .rate = 0.1, .seed = 2);
  assert_ok(InsertRange(&a, 0, 2000));
  assert_ok(InsertRange(&b, 0, 2000));
  int in_both = 0;
  for (uint64_t key = 0; key < kProbes; ++key) {
    in_both += BloomFilterIsExistU64(&a, key) && BloomFilterIsExistU64(&b, key);
  }
  assert_between(in_both, 1, MostHits(kProbes, 0.1 * 0.1));
  BloomFilterDestroy(&a);
  BloomFilterDestroy(&b);
}

static uint64_t HashOfSize(const void *key, size_t size, void *calls) {
  assert_non_null(key);
  ++*(int *)calls;
  return size;
}

TEST_ON_EACH_KERNEL(ACallersHashAloneTellsKeysApart) {
  for (uint32_t kind = BLOOM_KIND_BLOCKED; kind <= BLOOM_KIND_COUNTING; ++kind) {
    int calls = 0;
    BloomFilter bf =
        FILTER(.kind = kind, .keys = 100, .rate = 1e-9, .hash = HashOfSize, .hash_context = &calls);
    assert_ok(BloomFilterInsert(&bf, "one"));
    assert_ok(BloomFilterInsertBytes(&bf, NULL, 0));
    BloomFilter copy = CopyOf(&bf);
    BloomFilterDestroy(&bf);
    calls = 0;
    assert_true(BloomFilterIsExist(&copy, "two") && BloomFilterIsExist(&copy, ""));
    assert_false(BloomFilterIsExist(&copy, "three"));
    assert_int_equal(calls, 3);
    BloomFilterDestroy(&copy);
  }
}

static uint64_t Unmixed(const void *key, size_t size, void *context) {
  (void)context;
  uint64_t value = 0;
  memcpy(&value, key, size < sizeof value ? size : sizeof value);
  return value;
}

TEST_ON_EACH_KERNEL(ACallersHashOnlyHasToCollideRarely) {
  BloomFilter bf = FILTER(.keys = 20000, .rate = 1e-3, .hash = Unmixed);
  assert_ok(InsertRange(&bf, 0, 20000));
  assert_rate_at_most(&bf, 1e-3, 200000);
  BloomFilterDestroy(&bf);
}

static BloomFilter BuildOn(const char *kernel, const Variant *variant) {
  assert_ok(BloomKernelSelect(kernel));
  BloomFilter bf = MakeVariant(variant, 5000);
  Keys keys = MakeKeys(&bf, (KeyShape){1500, 1500, 0, 300, false}, 1);
  assert_ok(Apply(&bf, OP_INSERT, MANY_BYTES, &keys, NULL));
  assert_ok(Apply(&bf, OP_INSERT, ONE_STRING, &keys, NULL));
  assert_ok(InsertRange(&bf, 0, 3000));
  FreeKeys(&keys);
  return bf;
}

TEST_ON_EACH_KERNEL(EveryKernelSetsAndReadsThePortableBits) {
  const char *kernel = BloomKernelName();
  FOR_EACH(Variant, variant, kVariants) {
    BloomFilter portable = BuildOn("portable", variant);
    const size_t present = CountPresent(&portable, 0, 20000);
    const BloomFilterStats expected = StatsOf(&portable);
    BloomFilter ours = BuildOn(kernel, variant);
    const BloomFilterStats stats = StatsOf(&ours);
    assert_same_filter(&ours, &portable);
    assert_int_equal(CountPresent(&ours, 0, 20000), present);
    assert_near(stats.fill, expected.fill, 1e-12);
    assert_near(stats.present_rate, expected.present_rate, 1e-9);
    BloomFilterDestroy(&portable);
    BloomFilterDestroy(&ours);
  }
}
