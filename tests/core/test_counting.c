/* Removing keys, and counting them. */
#include "fixtures/key_forms.h"

static uint64_t Occurrences(const BloomFilter *bf, uint64_t key) {
  uint64_t at_most = 99;
  assert_ok(BloomFilterOccurrencesU64(bf, key, &at_most));
  return at_most;
}

/* A few keys are so popular that their counters pass 15. */
TEST_ON_EACH_KERNEL(RandomInsertsAndRemovesMatchAMultiset) {
  enum { kKeys = 400 };
  FOR_EACH(Variant, variant, kVariants) {
    if (variant->options.kind != BLOOM_KIND_COUNTING) continue;
    BloomFilter bf = MakeVariant(variant, kKeys);
    uint64_t copies[kKeys] = {0};
    uint64_t seed = 1;
    for (int step = 0; step < 20000; ++step) {
      const uint64_t key = RandomBelow(&seed, step % 4 == 0 ? 10 : kKeys);
      if (RandomBelow(&seed, 100) < (step < 10000 ? 55U : 20U)) {
        assert_ok(BloomFilterInsertU64(&bf, key));
        ++copies[key];
      } else if (copies[key] > 0) {
        assert_ok(BloomFilterRemoveU64(&bf, key));
        --copies[key];
      }
      const uint64_t other = RandomBelow(&seed, kKeys);
      const uint64_t at_most = Occurrences(&bf, other);
      assert_true(at_most >= copies[other] && at_most != BLOOM_UNBOUNDED);
      assert_int_equal(BloomFilterIsExistU64(&bf, other), at_most > 0);
    }
    assert_int_equal(StatsOf(&bf).stuck_counters, 0);
    for (uint64_t key = 0; key < kKeys; ++key) {
      while (copies[key]-- > 0) assert_ok(BloomFilterRemoveU64(&bf, key));
    }
    assert_true(StatsOf(&bf).fill == 0);
    BloomFilterDestroy(&bf);
  }
}

TEST_ON_EACH_KERNEL(RemovingKeysLeavesTheFilterOfTheRest) {
  FOR_EACH(Variant, variant, kVariants) {
    if (variant->options.kind != BLOOM_KIND_COUNTING) continue;
    BloomFilter bf = MakeVariant(variant, 30000);
    BloomFilter rest = CopyOf(&bf);
    assert_ok(InsertRange(&bf, 0, 30000));
    assert_ok(RemoveRange(&bf, 0, 20000));
    assert_ok(InsertRange(&rest, 20000, 10000));
    assert_same_filter(&bf, &rest);
    BloomFilterDestroy(&bf);
    BloomFilterDestroy(&rest);
  }
}

TEST_ON_EACH_KERNEL(CountersPassFifteenAndComeDownAgain) {
  BloomFilter bf = FILTER(.kind = BLOOM_KIND_COUNTING, .keys = 10000);
  for (uint64_t copies = 0; copies < 40; ++copies) {
    assert_int_equal(Occurrences(&bf, 7), copies);
    assert_ok(BloomFilterInsertU64(&bf, 7));
  }
  BloomFilter loaded = Reopened(&bf);
  for (uint64_t copies = 40; copies > 0; --copies) {
    assert_int_equal(Occurrences(&loaded, 7), copies);
    assert_int_equal(StatsOf(&loaded).stuck_counters, 0);
    assert_ok(BloomFilterRemoveU64(&loaded, 7));
  }
  assert_ok(BloomFilterClear(&bf));
  assert_same_filter(&bf, &loaded);
  BloomFilterDestroy(&bf);
  BloomFilterDestroy(&loaded);
}

TEST_ON_EACH_KERNEL(ASlidingWindowOfRepeatedKeysKeepsTheRate) {
  enum { kWindow = 2000, kStep = 100 };
  BloomFilter bf = FILTER(.kind = BLOOM_KIND_COUNTING, .keys = kWindow);
  for (uint64_t first = 0; first < 200000; first += kStep) {
    for (int copy = 0; copy < 4; ++copy) {
      if (first >= kWindow) assert_ok(RemoveRange(&bf, first - kWindow, kStep));
    }
    for (int copy = 0; copy < 4; ++copy) assert_ok(InsertRange(&bf, first, kStep));
  }
  assert_holds(&bf, 200000 - kWindow, kWindow);
  assert_rate_at_most(&bf, 0.01, 100000);
  assert_int_equal(StatsOf(&bf).stuck_counters, 0);
  BloomFilterDestroy(&bf);
}

static BloomFilter WithCopies(uint64_t first, size_t count, int copies) {
  BloomFilter bf = FILTER(.kind = BLOOM_KIND_COUNTING, .keys = 20000);
  while (copies-- > 0) assert_ok(InsertRange(&bf, first, count));
  return bf;
}

TEST_ON_EACH_KERNEL(HighCountsSurviveMergeIntersectAndShrink) {
  BloomFilter sum = WithCopies(0, 300, 9);
  BloomFilter other = WithCopies(0, 300, 20);
  BloomFilter direct = WithCopies(0, 300, 29);
  assert_ok(BloomFilterMerge(&sum, &other));
  assert_same_filter(&sum, &direct);
  assert_ok(BloomFilterIntersect(&direct, &other));
  assert_same_filter(&direct, &other);
  assert_ok(BloomFilterMerge(&sum, &sum));
  assert_ok(BloomFilterShrink(&sum, 0.01));
  assert_true(PlanOf(OPTIONS(.kind = BLOOM_KIND_COUNTING, .keys = 20000)).byte_size >
              BloomFilterSavedSize(&sum));
  for (int copy = 0; copy < 58; ++copy) assert_ok(RemoveRange(&sum, 0, 300));
  assert_true(StatsOf(&sum).fill == 0);
  BloomFilterDestroy(&sum);
  BloomFilterDestroy(&other);
  BloomFilterDestroy(&direct);
}

TEST_ON_EACH_KERNEL(PastTheSideTablesBoundCountersStickAndLoseNoKey) {
  enum { kKeys = 30000 };
  BloomFilter bf = FILTER(.kind = BLOOM_KIND_COUNTING, .keys = kKeys);
  for (int copy = 0; copy < 16; ++copy) assert_ok(InsertRange(&bf, 0, kKeys));
  assert_true(StatsOf(&bf).stuck_counters > 0);
  assert_between(BloomFilterByteSize(&bf), 0, 4 * MIB);
  for (int copy = 0; copy < 16; ++copy) assert_ok(RemoveRange(&bf, 0, kKeys / 2));
  assert_holds(&bf, kKeys / 2, kKeys / 2);
  BloomFilterDestroy(&bf);
}

/* In a table this small, every counter of a passing key is shared with the keys that stay. */
TEST_ON_EACH_KERNEL(DeepRepeatsLoseNoOtherKey) {
  BloomFilter bf = FILTER(.kind = BLOOM_KIND_COUNTING, .keys = 1, .rate = 0.5);
  assert_stored(InsertRange(&bf, 0, 100));
  for (uint64_t passing = 100; passing < 150; ++passing) {
    for (int i = 0; i < 20; ++i) assert_stored(BloomFilterInsertU64(&bf, passing));
    for (int i = 0; i < 20; ++i) assert_ok(BloomFilterRemoveU64(&bf, passing));
    assert_holds(&bf, 0, 100);
  }
  BloomFilterDestroy(&bf);
}

TEST_ON_EACH_KERNEL(RemovingAnAbsentKeyChangesNothing) {
  const double rates[] = {1e-2, 1e-6};
  FOR_EACH(double, rate, rates) {
    BloomFilter bf = FILTER(.kind = BLOOM_KIND_COUNTING, .keys = 1000, .rate = *rate);
    assert_stored(InsertRange(&bf, 0, 2000)); /* so that most absent keys partly match */
    BloomFilter before = CopyOf(&bf);
    uint64_t absent[1000];
    size_t count = 0;
    for (uint64_t key = 0; count < COUNT_OF(absent); ++key) {
      if (!BloomFilterIsExistU64(&bf, key)) absent[count++] = key;
    }
    FOR_EACH(uint64_t, key, absent) assert_status(BloomFilterRemoveU64(&bf, *key), BLOOM_NOT_FOUND);
    assert_status(BloomFilterRemoveManyU64(&bf, absent, count, NULL), BLOOM_NOT_FOUND);
    assert_same_filter(&bf, &before);
    BloomFilterDestroy(&bf);
    BloomFilterDestroy(&before);
  }
}

TEST_ON_EACH_KERNEL(ABatchGoesOnPastAnAbsentKey) {
  BloomFilter bf = FILTER(.kind = BLOOM_KIND_COUNTING, .keys = 1000);
  const char *const held[] = {"twice", "once", "twice"};
  const char *const asked[] = {"never", "once", "once", "twice", "twice", "twice"};
  const uint8_t expected[] = {0, 1, 0, 1, 1, 0};
  uint8_t removed[COUNT_OF(asked)];
  assert_ok(BloomFilterInsertManyStrings(&bf, held, COUNT_OF(held)));
  assert_status(BloomFilterRemoveManyStrings(&bf, asked, COUNT_OF(asked), removed),
                BLOOM_NOT_FOUND);
  assert_memory_equal(removed, expected, sizeof expected);
  assert_true(StatsOf(&bf).fill == 0);
  BloomFilterDestroy(&bf);
}

TEST_ON_EACH_KERNEL(OccurrencesTakeEveryFormAndOnlyThisKind) {
  FOR_EACH(Variant, variant, kVariants) {
    const bool counts = variant->options.kind == BLOOM_KIND_COUNTING;
    const BloomStatus expected = counts ? BLOOM_OK : BLOOM_UNSUPPORTED;
    BloomFilter bf = MakeVariant(variant, 1000);
    Keys keys = MakeKeys(&bf, (KeyShape){3, 1, 8, 8, false}, 1); /* one key, three times */
    assert_ok(Apply(&bf, OP_INSERT, MANY_U64, &keys, NULL));
    const BloomDigest digest = counts ? keys.digests[0] : (BloomDigest){0, 0};
    uint64_t found[4] = {0};
    assert_status(BloomFilterOccurrences(&bf, keys.strs[0], &found[0]), expected);
    assert_status(BloomFilterOccurrencesBytes(&bf, keys.strs[0], 8, &found[1]), expected);
    assert_status(BloomFilterOccurrencesU64(&bf, keys.integers[0], &found[2]), expected);
    assert_status(BloomFilterOccurrencesDigest(&bf, &digest, &found[3]), expected);
    FOR_EACH(uint64_t, at_most, found) assert_int_equal(*at_most, counts ? 3 : 0);
    for (Form form = ONE_STRING; !counts && form < FORM_COUNT; ++form) {
      if (HasForm(&keys, form)) assert_status(Apply(&bf, OP_REMOVE, form, &keys, NULL), expected);
    }
    assert_true(BloomFilterIsExist(&bf, keys.strs[0]));
    FreeKeys(&keys);
    BloomFilterDestroy(&bf);
  }
}
