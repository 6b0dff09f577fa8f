/* Filters that grow. Failed growth is in test_no_memory_to_change.c. */
#include "fixtures/filters.h"

TEST_ON_EACH_KERNEL(TheDefaultFilterStartsSmallAndHoldsOnePercent) {
  BloomFilter bf;
  assert_ok(BloomFilterInit(&bf));
  assert_between(BloomFilterByteSize(&bf), 1, 16 * KIB);
  assert_ok(BloomFilterInsert(&bf, "first"));
  size_t held = 0;
  for (size_t keys = 1000; keys < 1000000; held = keys, keys *= 3) {
    assert_ok(InsertRange(&bf, held, keys - held));
    assert_rate_at_most(&bf, 0.01, 50000);
    assert_between(StatsOf(&bf).present_rate, 0, 0.01);
    assert_near(StatsOf(&bf).estimated_keys, keys, 0.05);
  }
  assert_holds(&bf, 0, held);
  assert_true(BloomFilterIsExist(&bf, "first"));
  BloomFilterDestroy(&bf);
}

TEST_ON_EACH_KERNEL(AnyRateHoldsAtEveryCountFromAnyGuess) {
  const uint64_t guesses[] = {0, 1, 2, 100, 5000};
  const double rates[] = {0.9, 0.1, 6e-3, 1e-3, 1e-12, 1e-18};
  FOR_EACH(uint64_t, guess, guesses) FOR_EACH(double, rate, rates) {
    BloomFilter bf;
    assert_ok(BloomFilterInitGrowing(&bf, *guess, *rate));
    size_t held = 0;
    for (; held < 20000; held += held / 4 + 1) {
      assert_ok(InsertRange(&bf, held, held / 4 + 1));
      assert_between(StatsOf(&bf).present_rate, 0, *rate);
    }
    assert_true(StatsOf(&bf).stages > 1);
    assert_holds(&bf, 0, held);
    assert_rate_at_most(&bf, *rate, 20000);
    BloomFilterDestroy(&bf);
  }
}

static double BitsPerKey(const BloomFilter *bf, size_t keys) {
  return 8 * (double)BloomFilterByteSize(bf) / (double)keys;
}

TEST_ON_EACH_KERNEL(MemoryGrowsEvenly) {
  const double rates[] = {1e-2, 1e-3, 1e-6, 1e-12};
  const double most_bits[] = {30, 38, 57, 95};
  for (size_t i = 0; i < COUNT_OF(rates); ++i) {
    BloomFilter bf = FILTER(.kind = BLOOM_KIND_GROWING, .rate = rates[i]);
    for (size_t held = 0; held < 250000; held += 2500) {
      assert_ok(InsertRange(&bf, held, 2500));
      if (held >= 100000) assert_between(BitsPerKey(&bf, held + 2500), 0, most_bits[i]);
    }
    BloomFilterDestroy(&bf);
  }
}

TEST_ON_EACH_KERNEL(AGuessPaysOffAndMoreKeysCostOnlyAsTheyCome) {
  enum { kGuess = 500000 };
  BloomFilter bf = FILTER(.kind = BLOOM_KIND_GROWING, .keys = kGuess);
  assert_ok(InsertRange(&bf, 0, kGuess));
  const double bits = BitsPerKey(&bf, kGuess);
  assert_between(bits, 0, 13.5);
  assert_ok(InsertRange(&bf, kGuess, kGuess / 25));
  assert_between(BitsPerKey(&bf, kGuess), bits, 1.15 * bits);
  BloomFilterDestroy(&bf);
}

TEST_ON_EACH_KERNEL(SortedDigestsKeepTheRate) {
  enum { kCount = 300000 };
  BloomDigest *digests = NEW_ARRAY(BloomDigest, kCount);
  uint8_t *found = NEW_ARRAY(uint8_t, kCount);
  const uint64_t gap = UINT64_MAX / kCount;
  for (uint64_t guess = 0; guess <= kCount / 10; guess += kCount / 10) {
    BloomFilter bf = FILTER(.kind = BLOOM_KIND_GROWING, .keys = guess);
    uint64_t seed = 1;
    for (uint64_t i = 0; i < kCount; ++i) digests[i].low = i * gap + NextRandom(&seed) % gap;
    assert_ok(BloomFilterInsertManyDigests(&bf, digests, kCount));
    assert_between(BitsPerKey(&bf, kCount), 0, 30);
    for (uint64_t i = 0; i < kCount; ++i) digests[i].low = NextRandom(&seed);
    assert_ok(BloomFilterIsExistManyDigests(&bf, digests, kCount, found));
    size_t hits = 0;
    for (size_t i = 0; i < kCount; ++i) hits += found[i];
    assert_between(hits, 0, 0.01 * kCount);
    BloomFilterDestroy(&bf);
  }
  free(digests);
  free(found);
}

/* Past one chunk of rows, and past where a 64-bit hash alone would promise this rate. */
TEST_ON_EACH_KERNEL(ACallersHashKeepsGrowingAndALoadedFilterGoesOn) {
  BloomFilter bf = FILTER(.kind = BLOOM_KIND_GROWING, .rate = 1e-14, .hash = OwnHash);
  assert_ok(InsertRange(&bf, 0, 150000));
  assert_status(InsertRange(&bf, 150000, 550000), BLOOM_OVERFULL);
  const BloomOpenOptions how = {.struct_size = sizeof how, .hash = OwnHash};
  uint8_t *bytes = SavedBytes(&bf);
  BloomFilter loaded;
  assert_ok(BloomFilterLoadBuffer(&loaded, bytes, (size_t)BloomFilterSavedSize(&bf), &how));
  assert_stored(InsertRange(&bf, 700000, 600000));
  assert_stored(InsertRange(&loaded, 700000, 600000));
  assert_same_filter(&bf, &loaded);
  assert_holds(&loaded, 0, 1300000);
  assert_int_equal(CountPresent(&loaded, ABSENT, 200000), 0);
  free(bytes);
  BloomFilterDestroy(&bf);
  BloomFilterDestroy(&loaded);
}

/* ---- Merging ---- */

static BloomFilter Holding(uint64_t first, size_t count, uint64_t guess, double rate) {
  BloomFilter bf = FILTER(.kind = BLOOM_KIND_GROWING, .keys = guess, .rate = rate);
  assert_ok(InsertRange(&bf, first, count));
  return bf;
}

TEST_ON_EACH_KERNEL(AnyTwoMergeAndGoOnGrowing) {
  const size_t counts[] = {0, 1, 3000, 40000};
  const double rates[] = {1e-2, 1e-4};
  uint64_t seed = 1;
  FOR_EACH(size_t, ours, counts) FOR_EACH(size_t, theirs, counts) for (int i = 0; i < 3; ++i) {
    const double rate = rates[RandomBelow(&seed, 2)];
    BloomFilter into = Holding(0, *ours, *ours * RandomBelow(&seed, 4) / 2, rate);
    BloomFilter from =
        Holding(*ours, *theirs, *theirs * RandomBelow(&seed, 4) / 2, i == 0 ? 1e-6 : rate);
    assert_ok(BloomFilterMerge(&into, &from));
    const uint64_t bytes = BloomFilterSavedSize(&into);
    assert_ok(BloomFilterMerge(&into, &from));
    assert_int_equal(BloomFilterSavedSize(&into), bytes);
    BloomFilter loaded = Reopened(&into);
    assert_ok(InsertRange(&loaded, *ours + *theirs, 30000));
    assert_holds(&loaded, 0, *ours + *theirs + 30000);
    assert_between(StatsOf(&loaded).present_rate, 0, rate);
    assert_ok(BloomFilterClear(&loaded));
    assert_int_equal(CountPresent(&loaded, 0, 1000), 0);
    assert_ok(InsertRange(&loaded, 0, 1000));
    BloomFilterDestroy(&into);
    BloomFilterDestroy(&from);
    BloomFilterDestroy(&loaded);
  }
}

/* More than a filter keeps tables for, and in several sizes. */
TEST_ON_EACH_KERNEL(ThreeFullGuessesMergeAndManyMoreLoseOnlyTheRate) {
  BloomFilter all = Holding(0, 5000, 5000, 0.01);
  size_t held = 5000;
  for (size_t part = 1; part < 40; ++part) {
    const size_t count = 5000 + 700 * (part % 5);
    BloomFilter more = Holding(held, count, count, 0.01);
    const BloomStatus status = BloomFilterMerge(&all, &more);
    assert_status(status, StatsOf(&all).present_rate > 0.01 ? BLOOM_OVERFULL : BLOOM_OK);
    if (part < 3) assert_ok(status);
    held += count;
    BloomFilterDestroy(&more);
  }
  assert_status(InsertRange(&all, 0, 1), BLOOM_OVERFULL);
  const double present = StatsOf(&all).present_rate;
  assert_status(BloomFilterSetRate(&all, present * 0.99), BLOOM_RATE_UNREACHABLE);
  assert_ok(BloomFilterSetRate(&all, present * 1.001));
  BloomFilter loaded = Reopened(&all);
  assert_ok(InsertRange(&loaded, held, 100000));
  assert_holds(&loaded, 0, held + 100000);
  assert_between(StatsOf(&loaded).present_rate, present, present * 1.001);
  BloomFilterDestroy(&all);
  BloomFilterDestroy(&loaded);
}

TEST_ON_EACH_KERNEL(PartsMadeForTheTotalMergeIntoOneTable) {
  BloomFilter all = Holding(0, 10000, 40000, 0.01);
  const uint64_t bytes = BloomFilterByteSize(&all);
  for (uint64_t first = 10000; first < 40000; first += 10000) {
    BloomFilter part = Holding(first, 10000, 40000, 0.01);
    assert_ok(BloomFilterMerge(&all, &part));
    BloomFilterDestroy(&part);
  }
  assert_int_equal(BloomFilterByteSize(&all), bytes);
  assert_holds(&all, 0, 40000);
  BloomFilterDestroy(&all);
}

/* After 15 doublings the first keys' slots have no bits left. A merge into a large table stands in
 * for those, which would take too long. */
TEST_ON_EACH_KERNEL(SlotsWithNoBitsLeftStillMatch) {
  BloomFilter everything = Holding(0, 0, 0, 0.01);
  BloomFilter large = Holding(0, 50000, 0, 1e-4);
  assert_ok(BloomFilterFill(&everything));
  assert_status(BloomFilterMerge(&large, &everything), BLOOM_OVERFULL);
  assert_holds(&large, ABSENT, 20000);
  BloomFilter larger = Holding(0, 200000, 0, 1e-4);
  assert_status(BloomFilterMerge(&large, &larger), BLOOM_OVERFULL);
  assert_holds(&large, ABSENT, 20000);
  BloomFilterDestroy(&everything);
  BloomFilterDestroy(&large);
  BloomFilterDestroy(&larger);
}

TEST_ON_EACH_KERNEL(ALowerRateHoldsFromThenOnAndAfterClear) {
  const BloomFilterOptions *all[] = {
      OPTIONS(.kind = BLOOM_KIND_GROWING), OPTIONS(.kind = BLOOM_KIND_GROWING, .keys = 1000),
      OPTIONS(.kind = BLOOM_KIND_GROWING, .flags = BLOOM_FLAG_CONCURRENT)};
  for (size_t i = 0; i < COUNT_OF(all); ++i) {
    BloomFilter bf = MakeFilter(all[i]);
    assert_ok(BloomFilterSetRate(&bf, 1e-8));
    for (int round = 0; round < 2; ++round) {
      assert_ok(InsertRange(&bf, 0, 10000));
      assert_holds(&bf, 0, 10000);
      assert_between(StatsOf(&bf).present_rate, 0, 1e-8);
      assert_ok(BloomFilterClear(&bf));
    }
    BloomFilterDestroy(&bf);
  }
}

TEST_ON_EACH_KERNEL(EveryKernelSavesTheSameBytes) {
  static uint64_t first_checksum;
  BloomFilter bf = Holding(0, 60000, 0, 1e-3);
  uint8_t *bytes = SavedBytes(&bf);
  uint64_t checksum = 0;
  memcpy(&checksum, bytes + BloomFilterSavedSize(&bf) - sizeof checksum, sizeof checksum);
  if (first_checksum == 0) first_checksum = checksum;
  assert_int_equal(checksum, first_checksum);
  free(bytes);
  BloomFilterDestroy(&bf);
}

TEST_ON_EACH_KERNEL(RepeatedKeysCauseNoGrowth) {
  const size_t counts[] = {1, 999, 1000, 1010, 5000, 12000};
  FOR_EACH(size_t, count, counts) {
    BloomFilter bf = FILTER(.kind = BLOOM_KIND_GROWING, .keys = 1000);
    assert_ok(InsertRange(&bf, 0, *count));
    assert_int_equal(StatsOf(&bf).stages > 1, *count > 1000);
    BloomFilter before = CopyOf(&bf);
    for (size_t i = 0; i < 20000; ++i) assert_ok(BloomFilterInsertU64(&bf, KeyNumber(i % *count)));
    for (int round = 0; round < 5; ++round) assert_ok(InsertRange(&bf, 0, *count));
    assert_same_filter(&bf, &before);
    BloomFilterDestroy(&bf);
    BloomFilterDestroy(&before);
  }
}

/* Collisions among 64 bits would use such a rate up. It may still be raised. */
TEST_ON_EACH_KERNEL(ARateThatItsHashCannotKeepIsRefused) {
  BloomFilter plain = FILTER(.kind = BLOOM_KIND_GROWING);
  BloomFilter own = FILTER(.kind = BLOOM_KIND_GROWING, .rate = 1e-12, .hash = OwnHash);
  BloomFilter wide = FILTER(.kind = BLOOM_KIND_GROWING, .rate = 1e-7);
  assert_status(BloomFilterSetRate(&plain, 1e-15), BLOOM_RATE_UNREACHABLE);
  assert_status(BloomFilterSetRate(&plain, 3.7e-9), BLOOM_RATE_UNREACHABLE);
  assert_true(StatsOf(&plain).promised_rate == 0.01);
  assert_ok(BloomFilterSetRate(&plain, 3.8e-9));
  assert_status(BloomFilterSetRate(&own, 1e-15), BLOOM_RATE_UNREACHABLE);
  assert_ok(BloomFilterSetRate(&own, 1e-11));
  assert_ok(BloomFilterSetRate(&wide, 1e-15));
  assert_ok(InsertRange(&wide, 0, 30000));
  assert_between(StatsOf(&wide).present_rate, 0, 1e-15);
  BloomFilterDestroy(&plain);
  BloomFilterDestroy(&own);
  BloomFilterDestroy(&wide);
}

/* At every count over a step of growth, which includes the one that leaves no room. */
TEST_ON_EACH_KERNEL(CollisionsKeepItOverfullAfterAReload) {
  BloomFilter bf = FILTER(.kind = BLOOM_KIND_GROWING, .rate = 1e-16, .hash = OwnHash);
  const BloomOpenOptions how = {.struct_size = sizeof how, .hash = OwnHash};
  assert_status(InsertRange(&bf, 0, 4100), BLOOM_OVERFULL);
  for (uint64_t key = 4100; key < 4150; ++key) {
    assert_status(InsertRange(&bf, key, 1), BLOOM_OVERFULL);
    uint8_t *bytes = SavedBytes(&bf);
    BloomFilter loaded;
    assert_ok(BloomFilterLoadBuffer(&loaded, bytes, (size_t)BloomFilterSavedSize(&bf), &how));
    assert_status(InsertRange(&loaded, 0, 1), BLOOM_OVERFULL);
    BloomFilterDestroy(&loaded);
    free(bytes);
  }
  BloomFilterDestroy(&bf);
}

/* With the rate nearly spent, its next step of growth will lengthen the checks. A copy must not. */
TEST_ON_EACH_KERNEL(AConcurrentFilterSavesAsManyBytesAsItSays) {
  BloomFilter bf = FILTER(.kind = BLOOM_KIND_GROWING, .flags = BLOOM_FLAG_CONCURRENT);
  assert_ok(InsertRange(&bf, 0, 5000));
  assert_ok(BloomFilterSetRate(&bf, StatsOf(&bf).present_rate + 0.001));
  const uint64_t first_size = BloomFilterSavedSize(&bf);
  for (uint64_t held = 5000; held < 12000; held += 700) {
    assert_ok(InsertRange(&bf, held, 700));
    BloomFilter copy = Reopened(&bf);
    assert_int_equal(BloomFilterSavedSize(&copy), BloomFilterSavedSize(&bf));
    BloomFilterDestroy(&copy);
  }
  assert_true(BloomFilterSavedSize(&bf) > 5 * first_size / 2); /* so it did lengthen them */
  BloomFilterDestroy(&bf);
}

/* Such calls complete the count of keys, which must not keep inserts from seeing that it is high.
 */
TEST_ON_EACH_KERNEL(AConcurrentFilterGrowsThoughItIsOftenMeasured) {
  BloomFilter bf = FILTER(.kind = BLOOM_KIND_GROWING, .flags = BLOOM_FLAG_CONCURRENT);
  for (uint64_t held = 0; held < 20000; held += 25) {
    assert_ok(InsertRange(&bf, held, 25));
    assert_between(BloomFilterSavedSize(&bf), 1, 16 * KIB + 4 * held);
  }
  assert_between(StatsOf(&bf).capacity, 19000, 21000);
  BloomFilterDestroy(&bf);
}
