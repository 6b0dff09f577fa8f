/* What a cuckoo filter promises, and the ways in which others of its kind are known to fail. */
#include "core/fixtures/key_forms.h"
#include "cuckoo.h"

TEST(TheRateHoldsAtTheCapacity) {
  const double rates[] = {0.5, 0.1, 0.01, 0.007, 1e-4};
  FOR_EACH(double, rate, rates) {
    for (size_t keys = 1; keys < 40000; keys = 3 * keys + 1) {
      BloomFilter bf;
      assert_ok(BloomFilterInitCuckoo(&bf, keys, *rate));
      const uint64_t empty_size = BloomFilterByteSize(&bf);
      assert_ok(InsertRange(&bf, 0, keys));
      assert_holds(&bf, 0, keys);
      assert_rate_at_most(&bf, *rate, 50000);
      if (*rate <= 0.01) assert_int_equal(BloomFilterByteSize(&bf), empty_size);
      BloomFilterDestroy(&bf);
    }
  }
}

TEST(StatisticsMatchWhatIsMeasured) {
  const double rates[] = {0.3, 0.01};
  FOR_EACH(double, rate, rates) {
    BloomFilter bf = CUCKOO(.keys = 20000, .rate = *rate);
    BloomFilterStats stats = StatsOf(&bf);
    assert_true(stats.fill == 0 && stats.estimated_keys == 0 && stats.present_rate == 0);
    for (size_t keys = 10000; keys <= 40000; keys += 10000) {
      assert_stored(InsertRange(&bf, keys - 10000, 10000));
      stats = StatsOf(&bf);
      assert_near(stats.estimated_keys, keys, 0.03);
      assert_near(CountPresent(&bf, ABSENT, 300000), 300000 * stats.present_rate, 0.12);
      assert_between(stats.fill, 0.4, keys == 10000 ? 0.5 : 1);
    }
    BloomFilterDestroy(&bf);
  }
}

TEST(OverfillingIsReportedAndUndone) {
  const double rates[] = {0.4, 0.01, 1e-12};
  FOR_EACH(double, rate, rates) {
    for (size_t keys = 1; keys < 5000; keys *= 8) {
      BloomFilter bf = CUCKOO(.keys = keys, .rate = *rate);
      const uint64_t empty_size = BloomFilterByteSize(&bf);
      const size_t late = keys + keys / 4 + 8;
      const size_t all = 10 * keys + 1000;
      assert_ok(InsertRange(&bf, 0, keys));
      assert_status(InsertRange(&bf, keys, late - keys), BLOOM_OVERFULL);
      assert_status(BloomFilterInsertU64(&bf, KeyNumber(late)), BLOOM_OVERFULL);
      assert_status(InsertRange(&bf, late + 1, all - late - 1), BLOOM_OVERFULL);
      assert_true(IsOverfull(&bf) && BloomFilterByteSize(&bf) > empty_size);
      assert_holds(&bf, 0, all);

      /* The last keys are those that found no slot. */
      assert_ok(RemoveRange(&bf, 0, all - keys));
      assert_false(IsOverfull(&bf));
      assert_holds(&bf, all - keys, keys);
      assert_rate_at_most(&bf, *rate, 10000);
      assert_ok(RemoveRange(&bf, all - keys, keys));
      assert_int_equal(CountPresent(&bf, 0, all), 0);
      assert_int_equal(BloomFilterByteSize(&bf), empty_size);
      BloomFilterDestroy(&bf);
    }
  }
}

/* If each took time in proportion to the keys before it, this would run for minutes. */
TEST(ATinyFilterTakesManyKeys) {
  BloomFilter bf = CUCKOO(.keys = 1, .rate = 1e-12);
  assert_status(InsertRange(&bf, 0, 200000), BLOOM_OVERFULL);
  assert_holds(&bf, 0, 200000);
  BloomFilterDestroy(&bf);
}

TEST(KeysSetAsideReturnToTheBuckets) {
  BloomFilter bf = CUCKOO(.keys = 4000, .rate = 1e-6);
  const uint64_t empty_size = BloomFilterSavedSize(&bf);
  assert_status(InsertRange(&bf, 0, 8000), BLOOM_OVERFULL);
  assert_ok(RemoveRange(&bf, 0, 7000));
  assert_int_equal(BloomFilterSavedSize(&bf), empty_size);
  assert_holds(&bf, 7000, 1000);
  BloomFilterDestroy(&bf);
}

TEST(AKeyIsRemovedAsOftenAsItWasInserted) {
  BloomFilter bf = CUCKOO(.keys = 1000, .rate = 1e-9);
  assert_ok(InsertRange(&bf, 1, 999));
  for (uint64_t times = 1; times <= 70000; ++times) {
    assert_ok(BloomFilterInsertU64(&bf, KeyNumber(0)));
    assert_int_equal(OccurrencesOf(&bf, 0), times);
  }
  for (int i = 0; i < 70000; ++i) assert_ok(BloomFilterRemoveU64(&bf, KeyNumber(0)));
  assert_status(BloomFilterRemoveU64(&bf, KeyNumber(0)), BLOOM_NOT_FOUND);
  assert_holds(&bf, 1, 999);
  BloomFilterDestroy(&bf);
}

/* A window of keys slides on at the full capacity. */
TEST(ChurnNeverWearsItOut) {
  enum { kWindow = 2000, kStep = 100, kKeys = 200000 };
  for (int repeats = 1; repeats <= 4; repeats += 3) {
    BloomFilter bf = CUCKOO(.keys = kWindow, .rate = 0.01);
    const uint64_t empty_size = BloomFilterSavedSize(&bf);
    for (size_t next = 0; next < kKeys; next += kStep) {
      for (int i = 0; i < repeats && next >= kWindow; ++i) {
        assert_ok(RemoveRange(&bf, next - kWindow, kStep));
      }
      for (int i = 0; i < repeats; ++i) assert_ok(InsertRange(&bf, next, kStep));
    }
    assert_holds(&bf, kKeys - kWindow, kWindow);
    assert_rate_at_most(&bf, 0.01, 100000);
    if (repeats == 1) assert_int_equal(BloomFilterSavedSize(&bf), empty_size);

    for (int i = 0; i < repeats; ++i) assert_ok(RemoveRange(&bf, kKeys - kWindow, kWindow));
    BloomFilter fresh = CUCKOO(.keys = kWindow, .rate = 0.01);
    assert_same_filter(&bf, &fresh);
    BloomFilterDestroy(&fresh);
    BloomFilterDestroy(&bf);
  }
}

static int ByLow(const void *a, const void *b) {
  const uint64_t first = ((const BloomDigest *)a)->low;
  const uint64_t second = ((const BloomDigest *)b)->low;
  return (first > second) - (first < second);
}

/* As when a sorted list of hashes is dealt out to filters by its first or its last digits. */
TEST(DigestsMayBeSortedAndShareBits) {
  enum { kKeys = 20000 };
  const uint64_t shared_bits[] = {0, 0xf000000000000000, 0xffff000000000000, 0xffff};
  BloomDigest *digests = NEW_ARRAY(BloomDigest, 2 * kKeys);
  uint8_t *results = NEW_ARRAY(uint8_t, 2 * kKeys);
  uint64_t seed = 1;
  FOR_EACH(uint64_t, shared, shared_bits) {
    for (size_t i = 0; i < 2 * kKeys; ++i) digests[i].low = NextRandom(&seed) | *shared;
    qsort(digests, kKeys, sizeof *digests, ByLow);
    BloomFilter bf = CUCKOO(.keys = kKeys);
    const uint64_t empty_size = BloomFilterByteSize(&bf);
    assert_ok(BloomFilterInsertManyDigests(&bf, digests, kKeys));
    assert_int_equal(BloomFilterByteSize(&bf), empty_size);
    assert_ok(BloomFilterIsExistManyDigests(&bf, digests, 2 * kKeys, results));
    assert_null(memchr(results, 0, kKeys));
    size_t hits = 0;
    for (size_t i = kKeys; i < 2 * kKeys; ++i) hits += results[i];
    assert_between(hits, 0, MostHits(kKeys, 0.01));
    BloomFilterDestroy(&bf);
  }
  free(digests);
  free(results);
}

TEST(TheLowestRatesReadBothHalvesOfADigest) {
  BloomFilter bf = CUCKOO(.keys = 1000, .rate = 1e-18);
  assert_ok(BloomFilterInsertDigest(&bf, &(BloomDigest){12345, 678}));
  assert_true(BloomFilterIsExistDigest(&bf, &(BloomDigest){12345, 678}));
  assert_false(BloomFilterIsExistDigest(&bf, &(BloomDigest){12345, 679}));
  BloomFilterDestroy(&bf);
}

static void AssertFormsAgree(const BloomFilterOptions *options, KeyShape shape) {
  BloomFilter model = MakeFilter(options);
  uint8_t *expected = NEW_ARRAY(uint8_t, shape.count);
  uint8_t *results = NEW_ARRAY(uint8_t, shape.count);
  const Operation steps[] = {OP_INSERT_IS_NEW, OP_IS_EXIST, OP_REMOVE, OP_INSERT, OP_REMOVE};
  FOR_EACH(Operation, op, steps) {
    Keys keys = MakeKeys(&model, shape, (uint64_t)(op - steps));
    /* All start as copies, since the order in a side table may decide where keys go. */
    BloomFilter before = model;
    model = CopyOf(&before);
    const BloomStatus status = Apply(&model, *op, ONE_BYTES, &keys, expected);
    for (Form form = 0; form < FORM_COUNT; ++form) {
      if (!HasForm(&keys, form)) continue;
      BloomFilter bf = CopyOf(&before);
      assert_status(Apply(&bf, *op, form, &keys, results), status);
      if (*op != OP_INSERT) assert_same_bytes(results, expected, shape.count);
      assert_same_filter(&bf, &model);
      BloomFilterDestroy(&bf);
    }
    BloomFilterDestroy(&before);
    FreeKeys(&keys);
  }
  free(expected);
  free(results);
  BloomFilterDestroy(&model);
}

TEST_ON_EACH_KERNEL(EveryFormGivesTheSameAnswersAndBytes) {
  const BloomFilterOptions all[] = {*CUCKOO_OPTIONS(.keys = 700, .seed = 7),
                                    *CUCKOO_OPTIONS(.keys = 300, .rate = 1e-6, .hash = OwnHash),
                                    *CUCKOO_OPTIONS(.keys = 700, .rate = 1e-18)};
  FOR_EACH(BloomFilterOptions, options, all) {
    AssertFormsAgree(options, (KeyShape){777, 3000, 8, 8, false});
    AssertFormsAgree(options, (KeyShape){777, 500, 0, 40, true});
  }
}

/* Large tables take other paths, which prefetch and use threads. */
TEST_ON_EACH_KERNEL(ALargeTableGivesWhatSingleCallsDo) {
  enum { kKeys = 1000000 };
  BloomFilter batched = CUCKOO(.keys = kKeys, .rate = 1e-18, .threads = 2);
  assert_ok(InsertRange(&batched, 0, kKeys - 20000));
  BloomFilter single = CopyOf(&batched);
  assert_ok(InsertRange(&batched, kKeys - 20000, 20000));
  assert_ok(RemoveRange(&batched, 0, 5000));
  for (size_t i = kKeys - 20000; i < kKeys; ++i) {
    assert_ok(BloomFilterInsertU64(&single, KeyNumber(i)));
  }
  for (size_t i = 0; i < 5000; ++i) assert_ok(BloomFilterRemoveU64(&single, KeyNumber(i)));
  assert_same_filter(&batched, &single);
  assert_int_equal(CountPresent(&batched, 0, kKeys), kKeys - 5000);
  BloomFilterDestroy(&batched);
  BloomFilterDestroy(&single);
}

TEST(MergingAddsCounts) {
  BloomFilter a = CUCKOO(.keys = 30000, .rate = 1e-9);
  BloomFilter b = CUCKOO(.keys = 30000, .rate = 1e-9);
  assert_ok(InsertRange(&a, 0, 20000));
  assert_ok(InsertRange(&b, 10000, 20000));
  assert_ok(BloomFilterMerge(&a, &b));
  for (size_t i = 0; i < 30000; ++i) assert_int_equal(OccurrencesOf(&a, i), i / 10000 == 1 ? 2 : 1);

  assert_status(InsertRange(&b, 30000, 30000), BLOOM_OVERFULL);
  assert_status(BloomFilterMerge(&a, &b), BLOOM_OVERFULL);
  assert_holds(&a, 0, 60000);
  BloomFilterDestroy(&a);
  BloomFilterDestroy(&b);
}

TEST(MergingWithItselfDoublesCountsUntilTheyStick) {
  BloomFilter bf = CUCKOO(.keys = 100, .rate = 1e-9);
  assert_ok(InsertRange(&bf, 0, 100));
  for (int doublings = 1; doublings < 70; ++doublings) {
    assert_ok(BloomFilterMerge(&bf, &bf));
    const uint64_t expected = doublings < 64 ? UINT64_C(1) << doublings : BLOOM_UNBOUNDED;
    for (size_t i = 0; i < 100; ++i) assert_int_equal(OccurrencesOf(&bf, i), expected);
  }
  assert_ok(RemoveRange(&bf, 0, 100));
  assert_holds(&bf, 0, 100);
  BloomFilterDestroy(&bf);
}

TEST(EstimatesCountDistinctKeys) {
  for (size_t capacity = 5000; capacity <= 20000; capacity *= 4) {
    BloomFilter a = CUCKOO(.keys = capacity);
    BloomFilter b = CUCKOO(.keys = capacity);
    assert_stored(InsertRange(&a, 0, 15000));
    assert_stored(InsertRange(&b, 10000, 15000));
    assert_stored(InsertRange(&b, 20000, 5000));
    double keys = 0;
    assert_ok(BloomFilterEstimateUnion(&a, &b, &keys));
    assert_near(keys, 25000, 0.01);
    assert_ok(BloomFilterEstimateIntersection(&a, &b, &keys));
    assert_near(keys, 5000, 0.03);
    assert_ok(BloomFilterEstimateIntersection(&b, &b, &keys));
    assert_near(keys, 15000, 0.01);
    BloomFilterDestroy(&a);
    BloomFilterDestroy(&b);
  }
}

TEST(OnlyLikeFiltersCombine) {
  BloomFilter bf = CUCKOO(.keys = 1000);
  BloomFilter others[] = {CUCKOO(.keys = 2000), CUCKOO(.keys = 1000, .rate = 1e-3),
                          CUCKOO(.keys = 1000, .seed = 1), CUCKOO(.keys = 1000, .hash = OwnHash),
                          FILTER(.kind = BLOOM_KIND_COUNTING, .keys = 1000)};
  for (size_t i = 0; i < COUNT_OF(others); ++i) {
    double keys = 0;
    assert_status(BloomFilterMerge(&bf, &others[i]), BLOOM_INCOMPATIBLE);
    assert_status(BloomFilterEstimateUnion(&bf, &others[i], &keys), BLOOM_INCOMPATIBLE);
    BloomFilterDestroy(&others[i]);
  }
  assert_status(BloomFilterIntersect(&bf, &bf), BLOOM_UNSUPPORTED);
  assert_status(BloomFilterShrink(&bf, 0.1), BLOOM_UNSUPPORTED);
  BloomFilterDestroy(&bf);
}

TEST(FillHoldsEverythingUntilCleared) {
  BloomFilter bf = CUCKOO(.keys = 100);
  BloomFilter other = CUCKOO(.keys = 100);
  assert_status(InsertRange(&bf, 0, 500), BLOOM_OVERFULL);
  assert_ok(BloomFilterFill(&bf));
  assert_ok(RemoveRange(&bf, 0, 1000));
  assert_holds(&bf, 0, 1000);
  assert_true(BloomFilterIsExist(&bf, "anything"));
  assert_int_equal(OccurrencesOf(&bf, 5), BLOOM_UNBOUNDED);
  assert_status(BloomFilterInsert(&bf, "more"), BLOOM_OVERFULL);
  const BloomFilterStats stats = StatsOf(&bf);
  assert_true(stats.fill == 1 && stats.present_rate == 1 && fabs(stats.estimated_keys) < INFINITY);

  assert_status(BloomFilterMerge(&other, &bf), BLOOM_OVERFULL);
  assert_holds(&other, ABSENT, 1000);
  BloomFilterDestroy(&other);

  other = CUCKOO(.keys = 100);
  assert_ok(BloomFilterClear(&bf));
  assert_same_filter(&bf, &other);
  assert_ok(InsertRange(&bf, 0, 100));
  BloomFilterDestroy(&other);
  BloomFilterDestroy(&bf);
}
