/* Merging and intersecting filters, and estimating either. */
#include "fixtures/filters.h"

enum { kCapacity = 10000 };

static BloomFilter MakeWith(const Variant *variant, uint64_t first, size_t count) {
  BloomFilter bf = MakeVariant(variant, kCapacity);
  assert_ok(InsertRange(&bf, first, count));
  return bf;
}

TEST_ON_EACH_KERNEL(AMergeIsExactlyTheFilterOfAllTheKeys) {
  FOR_EACH(Variant, variant, kVariants) {
    if (variant->options.kind == BLOOM_KIND_GROWING) continue;
    BloomFilter into = MakeWith(variant, 0, 6000);
    BloomFilter from = MakeWith(variant, 4000, 6000);
    BloomFilter all = MakeWith(variant, 0, 6000);
    /* Over and over, until counters have added up past 15. */
    for (int round = 0; round < 17; ++round) {
      assert_ok(BloomFilterMerge(&into, &from));
      assert_ok(InsertRange(&all, 4000, 6000));
      if (round % 4 != 0) continue;
      /* Once the side table is at its bound, which counters stick depends on the order. */
      assert_int_equal(StatsOf(&into).stuck_counters, StatsOf(&all).stuck_counters);
      if (StatsOf(&all).stuck_counters == 0) assert_same_filter(&into, &all);
    }
    BloomFilterDestroy(&into);
    BloomFilterDestroy(&from);
    BloomFilterDestroy(&all);
  }
}

TEST_ON_EACH_KERNEL(AFilterCombinesWithItself) {
  FOR_EACH(Variant, variant, kVariants) {
    if (variant->options.kind == BLOOM_KIND_GROWING) continue;
    BloomFilter bf = MakeWith(variant, 0, 1000);
    BloomFilter twice = CopyOf(&bf);
    assert_ok(InsertRange(&twice, 0, 1000));
    assert_ok(BloomFilterMerge(&bf, &bf));
    assert_ok(BloomFilterIntersect(&bf, &bf));
    assert_same_filter(&bf, &twice);
    BloomFilterDestroy(&bf);
    BloomFilterDestroy(&twice);
  }
}

TEST_ON_EACH_KERNEL(AMergeOfTooManyKeysWarns) {
  FOR_EACH(Variant, variant, kVariants) {
    const uint32_t kind = variant->options.kind;
    if (kind == BLOOM_KIND_GROWING || kind == BLOOM_KIND_CLASSIC) continue;
    BloomFilter into = MakeWith(variant, 0, 6250);
    BloomFilter from = MakeWith(variant, 6250, 6250);
    assert_status(BloomFilterMerge(&into, &from), BLOOM_OVERFULL);
    assert_status(BloomFilterInsert(&into, "later"), BLOOM_OVERFULL);
    assert_holds(&into, 0, 12500);
    BloomFilterDestroy(&into);
    BloomFilterDestroy(&from);
  }
}

TEST_ON_EACH_KERNEL(AnIntersectionHasWhatTestsPresentInBoth) {
  FOR_EACH(Variant, variant, kVariants) {
    if (variant->options.kind == BLOOM_KIND_GROWING) continue;
    BloomFilter a = MakeWith(variant, 0, 9000);
    BloomFilter b = MakeWith(variant, 6000, 9000);
    BloomFilter both = CopyOf(&a);
    assert_ok(BloomFilterIntersect(&both, &b));
    for (uint64_t number = 0; number < 17000; number += 3) {
      const uint64_t key = KeyNumber(number);
      assert_int_equal(BloomFilterIsExistU64(&both, key),
                       BloomFilterIsExistU64(&a, key) && BloomFilterIsExistU64(&b, key));
    }
    if (variant->options.kind == BLOOM_KIND_COUNTING) assert_ok(RemoveRange(&both, 6000, 1500));
    assert_holds(&both, 7500, 1500);
    BloomFilterDestroy(&a);
    BloomFilterDestroy(&b);
    BloomFilterDestroy(&both);
  }
}

TEST_ON_EACH_KERNEL(EstimatesAreClose) {
  FOR_EACH(Variant, variant, kVariants) {
    const uint32_t kind = variant->options.kind;
    if (kind == BLOOM_KIND_GROWING) continue;
    const int margin = kind == BLOOM_KIND_CLASSIC ? 1000 : 250; /* its hashes are far from random */
    for (int shared = 0; shared <= 5000; shared += 2500) {
      BloomFilter a = MakeWith(variant, 0, 5000);
      BloomFilter b = MakeWith(variant, (uint64_t)(5000 - shared), 5000);
      double either = -1;
      double both = -1;
      assert_ok(BloomFilterEstimateUnion(&a, &b, &either));
      assert_ok(BloomFilterEstimateIntersection(&a, &b, &both));
      assert_between(either, 10000 - shared - margin, 10000 - shared + margin);
      assert_between(both, fmax(0, shared - margin), shared + margin);
      BloomFilterDestroy(&a);
      BloomFilterDestroy(&b);
    }
  }
}

/* Destroys both. */
static void CheckRefused(BloomFilter a, BloomFilter b, BloomStatus expected) {
  assert_stored(InsertRange(&a, 0, 20));
  assert_stored(InsertRange(&b, 10, 20));
  BloomFilter before = CopyOf(&a);
  double keys = -1;
  assert_status(BloomFilterMerge(&a, &b), expected);
  assert_status(BloomFilterIntersect(&a, &b), expected);
  assert_status(BloomFilterEstimateUnion(&a, &b, &keys), expected);
  assert_status(BloomFilterEstimateIntersection(&a, &b, &keys), expected);
  assert_true(keys == -1);
  assert_same_filter(&a, &before);
  BloomFilterDestroy(&a);
  BloomFilterDestroy(&b);
  BloomFilterDestroy(&before);
}

#define SMALL(...) OPTIONS(.max_bytes = 4096, __VA_ARGS__)
#define CLASSIC(size, first, count)                                                            \
  OPTIONS(.kind = BLOOM_KIND_CLASSIC, .bits = (size), .string_hashes = &kClassicHashes[first], \
          .string_hash_count = (count))

TEST_ON_EACH_KERNEL(AnyOneDifferenceIsRefused) {
  uint64_t secret = 1;
  const BloomFilterOptions *all[] = {
      SMALL(.rate = 1e-2),
      SMALL(.rate = 1e-6), /* as large, with more rounds */
      OPTIONS(.max_bytes = 8192),
      SMALL(.seed = 1),
      SMALL(.hash = OwnHash),
      SMALL(.hash = OwnHash, .hash_context = &secret),
      SMALL(.kind = BLOOM_KIND_COUNTING),
      SMALL(.kind = BLOOM_KIND_PARQUET),
      CLASSIC(32768, 0, 2),
      CLASSIC(32767, 0, 2),
      CLASSIC(32768, 1, 2),
      CLASSIC(32768, 0, 3),
  };
  for (size_t i = 0; i < COUNT_OF(all); ++i) {
    for (size_t j = 0; j < COUNT_OF(all); ++j) {
      if (i != j) CheckRefused(MakeFilter(all[i]), MakeFilter(all[j]), BLOOM_INCOMPATIBLE);
    }
  }
  const BloomFilterOptions *window = OPTIONS(.kind = BLOOM_KIND_WINDOW, .window = 1);
  CheckRefused(MakeFilter(window), MakeFilter(window), BLOOM_UNSUPPORTED);
  BloomFilter growing = FILTER(.kind = BLOOM_KIND_GROWING);
  BloomFilter seeded = FILTER(.kind = BLOOM_KIND_GROWING, .seed = 1);
  assert_status(BloomFilterMerge(&growing, &seeded), BLOOM_INCOMPATIBLE);
  assert_status(BloomFilterIntersect(&growing, &growing), BLOOM_UNSUPPORTED);
  BloomFilterDestroy(&growing);
  BloomFilterDestroy(&seeded);
}

TEST_ON_EACH_KERNEL(ThreadOptionsAndAHashsAddressMakeNoDifference) {
  uint64_t secrets[] = {1, 1};
  BloomFilter into = FILTER(.keys = 1000, .hash = OwnHash, .hash_context = &secrets[0]);
  BloomFilter from = FILTER(.keys = 1000, .hash = OwnHash, .hash_context = &secrets[1],
                            .flags = BLOOM_FLAG_CONCURRENT, .threads = 2);
  assert_ok(InsertRange(&from, 0, 1000));
  assert_ok(BloomFilterMerge(&into, &from));
  assert_holds(&into, 0, 1000);
  BloomFilterDestroy(&into);
  BloomFilterDestroy(&from);
}
