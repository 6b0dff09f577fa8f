/* Threads that share a growing or window filter while it grows, advances and is saved. */
#include "fixtures/race.h"

enum { kKeys = 60000, kBatch = 300 };

static void EndRace(Race *race, size_t held) {
  assert_holds(&race->bf, 0, held);
  FreeRace(race);
}

/* In all threads together. */
static size_t Inserted(const Race *race) {
  size_t inserted = 0;
  for (size_t i = 0; i < THREADS; ++i) inserted += race->progress[i];
  return inserted;
}

static void InsertTheSameKeys(size_t thread, Race *race) {
  for (size_t first = 0; first < kKeys; first += kBatch) {
    if (first % (20 * kBatch) == 0) MeetThreads();
    InsertAndTally(race, first, kBatch, thread % 2 == 0);
  }
}

TEST_ON_EACH_KERNEL(ExactlyOneThreadIsToldNew) {
  const BloomFilterOptions *all[] = {
      OPTIONS(.kind = BLOOM_KIND_GROWING, .flags = BLOOM_FLAG_CONCURRENT, .rate = 1e-12),
      OPTIONS(.kind = BLOOM_KIND_WINDOW, .flags = BLOOM_FLAG_CONCURRENT, .rate = 1e-12,
              .window = 9)};
  for (size_t i = 0; i < COUNT_OF(all); ++i) {
    Race *race = NewRace(MakeFilter(all[i]), kKeys);
    RunRace(InsertTheSameKeys, race);
    AssertToldNew(race, 0, kKeys, 1, 1);
    assert_near(StatsOf(&race->bf).estimated_keys, kKeys, 1e-9);
    EndRace(race, kKeys);
  }
}

typedef struct Memory {
  uint8_t *bytes;
  size_t size;
} Memory;

enum { kRoomToSave = 4 << 20 };

static int64_t WriteToMemory(const void *bytes, size_t size, void *context) {
  Memory *memory = context;
  if (size > kRoomToSave - memory->size) return -1;
  memcpy(memory->bytes + memory->size, bytes, size);
  memory->size += size;
  return (int64_t)size;
}

static int64_t ReadFromMemory(void *buffer, size_t size, void *context) {
  Memory *memory = context;
  memcpy(buffer, memory->bytes + memory->size, size);
  memory->size += size;
  return (int64_t)size;
}

static void CheckAndDestroy(Race *race, BloomFilter *copy, size_t held) {
  expect(CountMissing(copy, race->keys, held) == 0);
  BloomFilterDestroy(copy);
}

/* Each way to take the filter's contents gives every key that was inserted before it. */
static void CheckSnapshots(Race *race, size_t held) {
  Memory memory = {malloc(kRoomToSave), 0};
  BloomFilter copy = {NULL};
  expect_ok(BloomFilterSaveBuffer(&race->bf, memory.bytes, kRoomToSave));
  expect_ok(BloomFilterLoadStream(&copy, ReadFromMemory, &memory, NULL));
  CheckAndDestroy(race, &copy, held);

  memory.size = 0;
  expect_ok(BloomFilterSaveStream(&race->bf, WriteToMemory, &memory));
  expect_ok(BloomFilterView(&copy, memory.bytes, memory.size, NULL));
  CheckAndDestroy(race, &copy, held);

  expect_ok(BloomFilterCopy(&copy, &race->bf));
  const size_t size = (size_t)BloomFilterSavedSize(&copy);
  expect_ok(BloomFilterSaveBuffer(&copy, memory.bytes, size));
  CheckAndDestroy(race, &copy, held);
  expect_ok(BloomFilterView(&copy, memory.bytes, size, NULL));
  CheckAndDestroy(race, &copy, held);
  free(memory.bytes);

  BloomFilterStats stats = {.struct_size = sizeof stats};
  expect_ok(BloomFilterGetStats(&race->bf, &stats));
  expect(stats.estimated_keys >= 0.99 * (double)held);
  expect(stats.present_rate <= stats.promised_rate);
  expect(BloomFilterByteSize(&race->bf) >= 2 * held);
}

/* One thread inserts. The others look up what it has finished, in batches, singly and in files. */
static void ReadWhileItGrows(size_t thread, Race *race) {
  for (size_t first = 0; thread == 0 && first < kKeys; first += kBatch) {
    InsertAndTally(race, first, kBatch, first % (2 * kBatch) == 0);
    race->progress[thread] = first + kBatch;
  }
  uint64_t seed = thread;
  for (size_t held; (held = Inserted(race)) < kKeys;) {
    if (thread == 1) expect(CountMissing(&race->bf, race->keys, held) == 0);
    for (int i = 0; thread == 2 && held > 0 && i < 1000; ++i) {
      const uint64_t key = race->keys[NextRandom(&seed) % held];
      BloomFilterPrefetchU64(&race->bf, key);
      expect(BloomFilterIsExistU64(&race->bf, key));
    }
    if (thread == 3 && held > seed) {
      BloomFilterAdvance(&race->bf, 100 + held / 1000); /* a window moves on, but drops no key */
      CheckSnapshots(race, held);
      seed = held + kKeys / 8;
    }
  }
}

TEST_ON_EACH_KERNEL(InsertedKeysAreFoundWhileItGrowsAndAdvances) {
  const double rates[] = {1e-2, 1e-6};
  FOR_EACH(double, rate, rates) for (uint64_t window = 0; window <= 64; window += 64) {
    Race *race = NewRace(FILTER(.kind = window > 0 ? BLOOM_KIND_WINDOW : BLOOM_KIND_GROWING,
                                .flags = BLOOM_FLAG_CONCURRENT, .rate = *rate, .window = window),
                         kKeys);
    if (window > 0) {
      assert_ok(BloomFilterAdvance(&race->bf, 0));
      assert_ok(InsertRange(&race->bf, ABSENT / 2, 20000)); /* these it drops meanwhile */
      assert_ok(BloomFilterAdvance(&race->bf, 60));
      assert_ok(InsertRange(&race->bf, ABSENT / 4, 20000));
      assert_ok(BloomFilterAdvance(&race->bf, 100));
    }
    RunRace(ReadWhileItGrows, race);
    assert_rate_at_most(&race->bf, *rate, 50000);
    EndRace(race, kKeys);
  }
}

/* One thread copies the filter while the others insert keys of their own. */
static void CopyDuringBatches(size_t thread, Race *race) {
  enum { kShare = 10 * kBatch, kAll = (THREADS - 1) * kShare };
  for (size_t done = 0; thread > 0 && done < kShare; done += kBatch) {
    InsertAndTally(race, (thread - 1) * kShare + done, kBatch, false);
    race->progress[thread] += kBatch;
  }
  while (thread == 0 && Inserted(race) < kAll) {
    BloomFilter copy = {NULL};
    BloomFilterStats stats = {.struct_size = sizeof stats};
    expect_ok(BloomFilterCopy(&copy, &race->bf));
    expect_ok(BloomFilterGetStats(&copy, &stats));
    expect((size_t)stats.estimated_keys + CountMissing(&copy, race->keys, kAll) == kAll);
    BloomFilterDestroy(&copy);
  }
}

/* Advance and Merge take a set whose count is 0 for empty, so an uncounted key could be lost. */
TEST_ON_EACH_KERNEL(ACopyCountsEveryKeyThatItHolds) {
  for (int round = 0; round < 10; ++round) {
    Race *race = NewRace(FILTER(.kind = BLOOM_KIND_WINDOW, .flags = BLOOM_FLAG_CONCURRENT,
                                .rate = 1e-12, .window = 9),
                         kKeys);
    RunRace(CopyDuringBatches, race);
    EndRace(race, Inserted(race));
  }
}

TEST_ON_EACH_KERNEL(AStoredGuessTakesConcurrentInserts) {
  BloomFilter plain = FILTER(.kind = BLOOM_KIND_GROWING, .keys = 5000, .rate = 1e-12);
  assert_ok(InsertRange(&plain, 0, 3000));
  uint8_t *bytes = SavedBytes(&plain);
  Race *race = NewRace((BloomFilter){NULL}, kKeys);
  const BloomOpenOptions how = {.struct_size = sizeof how, .flags = BLOOM_FLAG_CONCURRENT};
  assert_ok(BloomFilterLoadBuffer(&race->bf, bytes, (size_t)BloomFilterSavedSize(&plain), &how));
  RunRace(InsertTheSameKeys, race);
  AssertToldNew(race, 0, 3000, 0, 0);
  AssertToldNew(race, 3000, kKeys - 3000, 1, 1);
  EndRace(race, kKeys);
  free(bytes);
  BloomFilterDestroy(&plain);
}

/* One thread renews the same keys just before they would expire, and the others look them up. */
static void ReadWhileKeysAreRenewed(size_t thread, Race *race) {
  enum { kRenewals = 1500, kRenewed = 200 };
  for (uint64_t now = 25; thread == 0 && Inserted(race) < kRenewals; now += 25) {
    expect_ok(BloomFilterAdvance(&race->bf, now));
    if (now % 100 != 0) continue;
    expect_ok(BloomFilterInsertManyU64(&race->bf, race->keys, kRenewed));
    ++race->progress[thread];
  }
  while (Inserted(race) < kRenewals) {
    if (thread % 2 == 1) expect(CountMissing(&race->bf, race->keys, kRenewed) == 0);
    for (size_t i = 0; thread == 2 && i < kRenewed; ++i) {
      expect(BloomFilterIsExistU64(&race->bf, race->keys[i]));
    }
  }
}

TEST_ON_EACH_KERNEL(AKeyThatKeepsComingIsNeverMissed) {
  Race *race = NewRace(FILTER(.kind = BLOOM_KIND_WINDOW, .flags = BLOOM_FLAG_CONCURRENT,
                              .rate = 1e-9, .window = 100),
                       kKeys);
  assert_ok(BloomFilterAdvance(&race->bf, 0));
  assert_ok(InsertRange(&race->bf, 0, 200));
  RunRace(ReadWhileKeysAreRenewed, race);
  EndRace(race, 200);
}

/* The window moves on by a quarter each time, which drops no key that is being inserted. */
static void InsertTheSameKeysAndAdvance(size_t thread, Race *race) {
  for (size_t first = 0; first < kKeys / 4; first += kBatch) {
    MeetThreads();
    if (thread == 0) expect_ok(BloomFilterAdvance(&race->bf, first / kBatch));
    InsertAndTally(race, first, kBatch, thread % 2 == 0);
  }
}

TEST_ON_EACH_KERNEL(ExactlyOneThreadIsToldNewWhileItAdvances) {
  Race *race = NewRace(
      FILTER(.kind = BLOOM_KIND_WINDOW, .flags = BLOOM_FLAG_CONCURRENT, .rate = 1e-12, .window = 4),
      kKeys);
  RunRace(InsertTheSameKeysAndAdvance, race);
  AssertToldNew(race, 0, kKeys / 4, 1, 1);
  assert_holds(&race->bf, kKeys / 4 - 5 * kBatch, 5 * kBatch);
  assert_int_equal(CountPresent(&race->bf, 0, kKeys / 4 - 6 * kBatch), 0);
  EndRace(race, 0);
}

/* Three threads insert keys of their own, and the fourth asks for others. */
static void AskForAbsentKeys(size_t thread, Race *race) {
  enum { kShare = kKeys / (THREADS - 1) / kBatch * kBatch, kAll = (THREADS - 1) * kShare };
  for (size_t done = 0; thread > 0 && done < kShare; done += kBatch) {
    InsertAndTally(race, (thread - 1) * kShare + done, kBatch, thread == 1);
    race->progress[thread] += kBatch;
  }
  for (uint64_t seed = 1; thread == 0 && Inserted(race) < kAll;) {
    uint64_t absent[kBatch];
    for (size_t i = 0; i < kBatch; ++i) absent[i] = NextRandom(&seed);
    expect(CountMissing(&race->bf, absent, kBatch) == kBatch);
    for (size_t i = 0; i < kBatch; ++i) expect(BloomFilterIsExistU64(&race->bf, absent[i]) == 0);
  }
}

/* The rate is lowered, so checks must be lengthened before the first key. */
TEST_ON_EACH_KERNEL(TheRateHoldsBesideManyWriters) {
  for (int round = 0; round < 4; ++round) {
    Race *race = NewRace(
        FILTER(.kind = BLOOM_KIND_GROWING, .flags = BLOOM_FLAG_CONCURRENT, .rate = 1e-7), kKeys);
    assert_ok(BloomFilterSetRate(&race->bf, 1e-15));
    RunRace(AskForAbsentKeys, race);
    assert_between(StatsOf(&race->bf).present_rate, 0, 1e-15);
    assert_near(StatsOf(&race->bf).estimated_keys, Inserted(race), 1e-9);
    EndRace(race, Inserted(race));
  }
}

static void GrowAgainAndAgain(size_t thread, Race *race) {
  enum { kRounds = 25, kShare = kKeys / THREADS };
  for (int round = 0; round < kRounds; ++round) {
    if (thread == 0) expect_ok(BloomFilterClear(&race->bf));
    MeetThreads();
    expect_ok(BloomFilterInsertManyU64(&race->bf, race->keys + thread * kShare, kShare));
    MeetThreads();
  }
}

TEST_ON_EACH_KERNEL(RacingWritersAreNeverToldOverfull) {
  Race *race = NewRace(FILTER(.kind = BLOOM_KIND_GROWING, .flags = BLOOM_FLAG_CONCURRENT), kKeys);
  RunRace(GrowAgainAndAgain, race);
  EndRace(race, kKeys);
}

static const BloomFilter *hashed_for;

/* It would never return if its caller held the filter's lock. */
static uint64_t HashThatReadsTheFilter(const void *key, size_t size, void *context) {
  if (hashed_for != NULL) assert_true(StatsOf(hashed_for).byte_size > 0);
  return OwnHash(key, size, context);
}

TEST(ACallersHashRunsOutsideTheLock) {
  BloomFilter bf = FILTER(.kind = BLOOM_KIND_GROWING, .keys = 100, .flags = BLOOM_FLAG_CONCURRENT,
                          .hash = HashThatReadsTheFilter);
  hashed_for = &bf;
  assert_ok(InsertRange(&bf, 0, 300));
  assert_ok(BloomFilterInsertU64(&bf, KeyNumber(300)));
  hashed_for = NULL;
  assert_holds(&bf, 0, 301);
  BloomFilterDestroy(&bf);
}

TEST(TheFlagChangesNeitherTablesNorMemory) {
  for (int way = 0; way < 4; ++way) {
    BloomFilterOptions options = *OPTIONS(.kind = way & 1 ? BLOOM_KIND_WINDOW : BLOOM_KIND_GROWING,
                                          .window = way & 1 ? 4 : 0, .keys = way & 2 ? kKeys : 0);
    BloomFilter both[2] = {MakeFilter(&options)};
    options.flags = BLOOM_FLAG_CONCURRENT;
    both[1] = MakeFilter(&options);
    for (uint64_t step = 0; step < 12; ++step) {
      BloomFilterAdvance(&both[step % 2], step / 2);
      assert_ok(InsertRange(&both[step % 2], step / 2 * 10000, 10000));
    }
    assert_same_filter(&both[0], &both[1]);
    assert_int_equal(BloomFilterByteSize(&both[0]), BloomFilterByteSize(&both[1]));
    for (size_t i = 0; i < 2; ++i) BloomFilterDestroy(&both[i]);
  }
}
