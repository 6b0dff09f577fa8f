/* Threads that share a growing or window filter while it grows, advances and is saved. */
#include <stdatomic.h>

#include "fixtures/filters.h"
#include "fixtures/run_threads.h"

enum { kKeys = 60000, kBatch = 300 };

typedef struct Race {
  BloomFilter bf;
  uint64_t *keys;
  atomic_uchar told_new[kKeys];
  atomic_size_t inserted; /* how many; with one writer, the first so many */
  atomic_size_t faults;
} Race;

static Race *StartRace(const BloomFilterOptions *options) {
  Race *race = NEW_ARRAY(Race, 1);
  race->bf = MakeFilter(options);
  race->keys = MakeRange(0, kKeys);
  return race;
}

static void EndRace(Race *race, size_t held) {
  assert_int_equal(race->faults, 0);
  assert_holds(&race->bf, 0, held);
  BloomFilterDestroy(&race->bf);
  free(race->keys);
  free(race);
}

static void InsertBatch(Race *race, size_t first, bool singly) {
  uint8_t is_new[kBatch];
  if (!singly) {
    race->faults +=
        BloomFilterInsertIsNewManyU64(&race->bf, race->keys + first, kBatch, is_new) != BLOOM_OK;
  }
  for (size_t i = 0; i < kBatch; ++i) {
    int fresh = singly ? 0 : is_new[i];
    if (singly)
      race->faults +=
          BloomFilterInsertIsNewU64(&race->bf, race->keys[first + i], &fresh) != BLOOM_OK;
    if (fresh) ++race->told_new[first + i];
  }
}

static void InsertTheSameKeys(size_t thread, void *shared) {
  for (size_t first = 0; first < kKeys; first += kBatch) {
    if (first % (20 * kBatch) == 0) MeetThreads();
    InsertBatch(shared, first, thread % 2 == 0);
  }
}

TEST_ON_EACH_KERNEL(ExactlyOneThreadIsToldNew) {
  const BloomFilterOptions *all[] = {
      OPTIONS(.kind = BLOOM_KIND_GROWING, .flags = BLOOM_FLAG_CONCURRENT, .rate = 1e-12),
      OPTIONS(.kind = BLOOM_KIND_WINDOW, .flags = BLOOM_FLAG_CONCURRENT, .rate = 1e-12,
              .window = 9)};
  for (size_t i = 0; i < COUNT_OF(all); ++i) {
    Race *race = StartRace(all[i]);
    RunThreads(InsertTheSameKeys, race);
    for (size_t key = 0; key < kKeys; ++key) assert_int_equal(race->told_new[key], 1);
    assert_near(StatsOf(&race->bf).estimated_keys, kKeys, 1e-9);
    EndRace(race, kKeys);
  }
}

static size_t CountMissing(const BloomFilter *bf, const uint64_t *keys, size_t count) {
  static _Thread_local uint8_t found[kKeys];
  size_t missing = BloomFilterIsExistManyU64(bf, keys, count, found) != BLOOM_OK;
  for (size_t i = 0; i < count; ++i) missing += !found[i];
  return missing;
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
  race->faults += CountMissing(copy, race->keys, held);
  BloomFilterDestroy(copy);
}

/* Each way to take the filter's contents gives every key that was inserted before it. */
static void CheckSnapshots(Race *race, size_t held) {
  Memory memory = {malloc(kRoomToSave), 0};
  BloomFilter copy = {NULL};
  race->faults += BloomFilterSaveBuffer(&race->bf, memory.bytes, kRoomToSave) != BLOOM_OK;
  race->faults += BloomFilterLoadStream(&copy, ReadFromMemory, &memory, NULL) != BLOOM_OK;
  CheckAndDestroy(race, &copy, held);

  memory.size = 0;
  race->faults += BloomFilterSaveStream(&race->bf, WriteToMemory, &memory) != BLOOM_OK;
  race->faults += BloomFilterView(&copy, memory.bytes, memory.size, NULL) != BLOOM_OK;
  CheckAndDestroy(race, &copy, held);

  race->faults += BloomFilterCopy(&copy, &race->bf) != BLOOM_OK;
  const size_t size = (size_t)BloomFilterSavedSize(&copy);
  race->faults += BloomFilterSaveBuffer(&copy, memory.bytes, size) != BLOOM_OK;
  CheckAndDestroy(race, &copy, held);
  race->faults += BloomFilterView(&copy, memory.bytes, size, NULL) != BLOOM_OK;
  CheckAndDestroy(race, &copy, held);
  free(memory.bytes);

  BloomFilterStats stats = {.struct_size = sizeof stats};
  race->faults += BloomFilterGetStats(&race->bf, &stats) != BLOOM_OK;
  race->faults += stats.estimated_keys < 0.99 * (double)held;
  race->faults += stats.present_rate > stats.promised_rate;
  race->faults += BloomFilterByteSize(&race->bf) < 2 * held;
}

/* One thread inserts. The others look up what it has finished, in batches, singly and in files. */
static void ReadWhileItGrows(size_t thread, void *shared) {
  Race *race = shared;
  for (size_t first = 0; thread == 0 && first < kKeys; first += kBatch) {
    InsertBatch(race, first, first % (2 * kBatch) == 0);
    race->inserted = first + kBatch;
  }
  uint64_t seed = thread;
  for (size_t held; (held = race->inserted) < kKeys;) {
    if (thread == 1) race->faults += CountMissing(&race->bf, race->keys, held);
    for (int i = 0; thread == 2 && held > 0 && i < 1000; ++i) {
      const uint64_t key = race->keys[NextRandom(&seed) % held];
      BloomFilterPrefetchU64(&race->bf, key);
      race->faults += !BloomFilterIsExistU64(&race->bf, key);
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
    Race *race =
        StartRace(OPTIONS(.kind = window > 0 ? BLOOM_KIND_WINDOW : BLOOM_KIND_GROWING,
                          .flags = BLOOM_FLAG_CONCURRENT, .rate = *rate, .window = window));
    if (window > 0) {
      assert_ok(BloomFilterAdvance(&race->bf, 0));
      assert_ok(InsertRange(&race->bf, ABSENT / 2, 20000)); /* these it drops meanwhile */
      assert_ok(BloomFilterAdvance(&race->bf, 60));
      assert_ok(InsertRange(&race->bf, ABSENT / 4, 20000));
      assert_ok(BloomFilterAdvance(&race->bf, 100));
    }
    RunThreads(ReadWhileItGrows, race);
    assert_rate_at_most(&race->bf, *rate, 50000);
    EndRace(race, kKeys);
  }
}

/* One thread copies the filter while the others insert keys of their own. */
static void CopyDuringBatches(size_t thread, void *shared) {
  enum { kShare = 10 * kBatch, kAll = (THREADS - 1) * kShare };
  Race *race = shared;
  for (size_t done = 0; thread > 0 && done < kShare; done += kBatch) {
    InsertBatch(race, (thread - 1) * kShare + done, false);
    race->inserted += kBatch;
  }
  while (thread == 0 && race->inserted < kAll) {
    BloomFilter copy = {NULL};
    BloomFilterStats stats = {.struct_size = sizeof stats};
    race->faults += BloomFilterCopy(&copy, &race->bf) != BLOOM_OK;
    race->faults += BloomFilterGetStats(&copy, &stats) != BLOOM_OK;
    race->faults += (size_t)stats.estimated_keys + CountMissing(&copy, race->keys, kAll) != kAll;
    BloomFilterDestroy(&copy);
  }
}

/* Advance and Merge take a set whose count is 0 for empty, so an uncounted key could be lost. */
TEST_ON_EACH_KERNEL(ACopyCountsEveryKeyThatItHolds) {
  for (int round = 0; round < 10; ++round) {
    Race *race = StartRace(OPTIONS(.kind = BLOOM_KIND_WINDOW, .flags = BLOOM_FLAG_CONCURRENT,
                                   .rate = 1e-12, .window = 9));
    RunThreads(CopyDuringBatches, race);
    EndRace(race, race->inserted);
  }
}

TEST_ON_EACH_KERNEL(AStoredGuessTakesConcurrentInserts) {
  BloomFilter plain = FILTER(.kind = BLOOM_KIND_GROWING, .keys = 5000, .rate = 1e-12);
  assert_ok(InsertRange(&plain, 0, 3000));
  uint8_t *bytes = SavedBytes(&plain);
  Race *race = StartRace(OPTIONS(.keys = 1));
  BloomFilterDestroy(&race->bf);
  const BloomOpenOptions how = {.struct_size = sizeof how, .flags = BLOOM_FLAG_CONCURRENT};
  assert_ok(BloomFilterLoadBuffer(&race->bf, bytes, (size_t)BloomFilterSavedSize(&plain), &how));
  RunThreads(InsertTheSameKeys, race);
  for (size_t key = 0; key < kKeys; ++key) assert_int_equal(race->told_new[key], key >= 3000);
  EndRace(race, kKeys);
  free(bytes);
  BloomFilterDestroy(&plain);
}

/* One thread renews the same keys just before they would expire, so each look-up races with both.
 */
static void ReadWhileKeysAreRenewed(size_t thread, void *shared) {
  enum { kRenewals = 1500, kRenewed = 200 };
  Race *race = shared;
  for (uint64_t now = 25; thread == 0 && race->inserted < kRenewals; now += 25) {
    race->faults += BloomFilterAdvance(&race->bf, now) != BLOOM_OK;
    if (now % 100 != 0) continue;
    race->faults += BloomFilterInsertManyU64(&race->bf, race->keys, kRenewed) != BLOOM_OK;
    ++race->inserted;
  }
  while (race->inserted < kRenewals) {
    if (thread % 2 == 1) race->faults += CountMissing(&race->bf, race->keys, kRenewed);
    for (size_t i = 0; thread == 2 && i < kRenewed; ++i) {
      race->faults += !BloomFilterIsExistU64(&race->bf, race->keys[i]);
    }
  }
}

TEST_ON_EACH_KERNEL(AKeyThatKeepsComingIsNeverMissed) {
  Race *race = StartRace(OPTIONS(.kind = BLOOM_KIND_WINDOW, .flags = BLOOM_FLAG_CONCURRENT,
                                 .rate = 1e-9, .window = 100));
  assert_ok(BloomFilterAdvance(&race->bf, 0));
  assert_ok(InsertRange(&race->bf, 0, 200));
  RunThreads(ReadWhileKeysAreRenewed, race);
  EndRace(race, 200);
}

/* The window moves on by a quarter now and then, which drops no key that is still being inserted.
 */
static void InsertTheSameKeysAndAdvance(size_t thread, void *shared) {
  Race *race = shared;
  for (size_t first = 0; first < kKeys / 4; first += kBatch) {
    MeetThreads();
    if (thread == 0) race->faults += BloomFilterAdvance(&race->bf, first / kBatch) != BLOOM_OK;
    InsertBatch(race, first, thread % 2 == 0);
  }
}

TEST_ON_EACH_KERNEL(ExactlyOneThreadIsToldNewWhileItAdvances) {
  Race *race = StartRace(OPTIONS(.kind = BLOOM_KIND_WINDOW, .flags = BLOOM_FLAG_CONCURRENT,
                                 .rate = 1e-12, .window = 4));
  RunThreads(InsertTheSameKeysAndAdvance, race);
  for (size_t key = 0; key < kKeys / 4; ++key) assert_int_equal(race->told_new[key], 1);
  assert_holds(&race->bf, kKeys / 4 - 5 * kBatch, 5 * kBatch);
  assert_int_equal(CountPresent(&race->bf, 0, kKeys / 4 - 6 * kBatch), 0);
  EndRace(race, 0);
}

/* Three threads insert keys of their own, and the fourth asks for others. */
static void AskForAbsentKeys(size_t thread, void *shared) {
  enum { kShare = kKeys / (THREADS - 1) / kBatch * kBatch, kAll = (THREADS - 1) * kShare };
  Race *race = shared;
  for (size_t done = 0; thread > 0 && done < kShare; done += kBatch) {
    InsertBatch(race, (thread - 1) * kShare + done, thread == 1);
    race->inserted += kBatch;
  }
  for (uint64_t seed = 1; thread == 0 && race->inserted < kAll;) {
    uint64_t absent[kBatch];
    for (size_t i = 0; i < kBatch; ++i) absent[i] = NextRandom(&seed);
    race->faults += CountMissing(&race->bf, absent, kBatch) != kBatch;
    for (size_t i = 0; i < kBatch; ++i)
      race->faults += BloomFilterIsExistU64(&race->bf, absent[i]) != 0;
  }
}

/* The rate is lowered, so checks must be lengthened before the first key. */
TEST_ON_EACH_KERNEL(TheRateHoldsBesideManyWriters) {
  for (int round = 0; round < 4; ++round) {
    Race *race = StartRace(
        OPTIONS(.kind = BLOOM_KIND_GROWING, .flags = BLOOM_FLAG_CONCURRENT, .rate = 1e-7));
    assert_ok(BloomFilterSetRate(&race->bf, 1e-15));
    RunThreads(AskForAbsentKeys, race);
    assert_between(StatsOf(&race->bf).present_rate, 0, 1e-15);
    assert_near(StatsOf(&race->bf).estimated_keys, race->inserted, 1e-9);
    EndRace(race, race->inserted);
  }
}

static void GrowAgainAndAgain(size_t thread, void *shared) {
  enum { kRounds = 25, kShare = kKeys / THREADS };
  Race *race = shared;
  for (int round = 0; round < kRounds; ++round) {
    if (thread == 0) race->faults += BloomFilterClear(&race->bf) != BLOOM_OK;
    MeetThreads();
    race->faults +=
        BloomFilterInsertManyU64(&race->bf, race->keys + thread * kShare, kShare) != BLOOM_OK;
    MeetThreads();
  }
}

/* The count of keys rises while one thread works out how far to grow. That is no failure. */
TEST_ON_EACH_KERNEL(RacingWritersAreNeverToldOverfull) {
  Race *race = StartRace(OPTIONS(.kind = BLOOM_KIND_GROWING, .flags = BLOOM_FLAG_CONCURRENT));
  RunThreads(GrowAgainAndAgain, race);
  EndRace(race, kKeys);
}
