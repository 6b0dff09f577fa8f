/* Concurrent filters, atomic bitmap calls and shared readers. ThreadSanitizer runs this too. */
#include "fixtures/race.h"

enum { kEach = 4000, kKeys = THREADS * kEach, kBatch = 100 };

static bool FindsAll(const BloomFilter *bf, const uint64_t *keys) {
  return CountMissing(bf, keys, kBatch) == 0 && BloomFilterIsExistU64(bf, keys[kBatch - 1]);
}

static Race *NewRaceWithBitmap(BloomFilter bf) {
  Race *race = NewRace(bf, kKeys);
  assert_ok(BitmapInit(&race->bm, kKeys));
  return race;
}

/* Each thread inserts its own keys, and looks up the latest that its neighbour has finished. */
static void InsertAndWatch(size_t thread, Race *race) {
  const size_t neighbour = (thread + 1) % THREADS;
  for (size_t done = 0; done < kEach; done += kBatch) {
    const uint64_t *own = race->keys + thread * kEach + done;
    if (done / kBatch % 2 == 0) {
      expect_ok(BloomFilterInsertManyU64(&race->bf, own, kBatch));
    } else {
      for (size_t i = 0; i < kBatch; ++i) expect_ok(BloomFilterInsertU64(&race->bf, own[i]));
    }
    race->progress[thread] = done + kBatch;
    const size_t theirs = race->progress[neighbour];
    if (theirs == 0) continue;
    expect(FindsAll(&race->bf, race->keys + neighbour * kEach + theirs - kBatch));
  }
}

TEST_ON_EACH_KERNEL(AKeyWhoseInsertHasReturnedIsFound) {
  /* The last table is large enough to be prefetched. */
  const double rates[] = {1e-2, 1e-6, 1e-18};
  FOR_EACH(double, rate, rates) {
    const uint64_t capacity = *rate == 1e-18 ? 2 * kKeys : kKeys;
    Race *race =
        NewRace(FILTER(.keys = capacity, .rate = *rate, .flags = BLOOM_FLAG_CONCURRENT), kKeys);
    RunRace(InsertAndWatch, race);
    BloomFilter alone = FILTER(.keys = capacity, .rate = *rate);
    assert_ok(InsertRange(&alone, 0, kKeys));
    assert_same_filter(&race->bf, &alone);
    BloomFilterDestroy(&alone);
    FreeRace(race);
  }
}

/* All threads insert the same keys at the same moment: half singly, and half in batches. */
static void RaceToInsert(size_t thread, Race *race) {
  for (size_t first = 0; first < kEach; first += kBatch) {
    MeetThreads();
    InsertAndTally(race, first, kBatch, thread % 2 == 1);
    expect(FindsAll(&race->bf, race->keys + first));
    InsertAndTally(race, first, kBatch, true); /* which must add nothing to the counts */
  }
}

TEST_ON_EACH_KERNEL(InARaceExactlyOneThreadIsToldNew) {
  Race *race = NewRace(FILTER(.keys = kKeys, .rate = 1e-9, .flags = BLOOM_FLAG_CONCURRENT), kKeys);
  RunRace(RaceToInsert, race);
  AssertToldNew(race, 0, kEach, 1, 1);
  RunRace(RaceToInsert, race);
  AssertToldNew(race, 0, kEach, 0, 0);
  FreeRace(race);
}

/* Together the threads bring the filter to its capacity, then to a quarter more, then go on. */
static void Overfill(size_t thread, Race *race) {
  const size_t share = kEach / 2;
  for (size_t i = 0; i < kEach; ++i) {
    if (i == share || i == share + share / 4) MeetThreads();
    const BloomStatus status = BloomFilterInsertU64(&race->bf, race->keys[thread * kEach + i]);
    if (i < share) expect_ok(status);
    if (i >= share + share / 4) expect(status == BLOOM_OVERFULL);
  }
}

TEST_ON_EACH_KERNEL(EveryThreadIsWarnedOfAnOverfullFilter) {
  Race *race = NewRace(FILTER(.keys = kKeys / 2, .flags = BLOOM_FLAG_CONCURRENT), kKeys);
  RunRace(Overfill, race);
  assert_holds(&race->bf, 0, kKeys);
  FreeRace(race);
}

static void Read(size_t thread, Race *race) {
  BloomFilterStats stats = {.struct_size = sizeof stats};
  BloomFilter copy;
  expect(FindsAll(&race->bf, race->keys + thread));
  expect(BloomFilterGetStats(&race->bf, &stats) == BLOOM_OK &&
         BloomFilterCopy(&copy, &race->bf) == BLOOM_OK);
  expect(BitmapCount(&race->bm) == 0);
  BloomFilterDestroy(&copy);
}

TEST_ON_EACH_KERNEL(AnyObjectTakesManyReaders) {
  FOR_EVERY_VARIANT(variant) {
    Race *race = NewRaceWithBitmap(MakeVariant(variant, 1000));
    assert_ok(InsertRange(&race->bf, 0, 1000));
    FreezeIfStatic(&race->bf);
    RunRace(Read, race);
    FreeRace(race);
  }
}

static void RaceToSet(size_t thread, Race *race) {
  (void)thread;
  for (size_t i = 0; i < kEach; ++i) {
    int was_set = -1;
    if (i % kBatch == 0) MeetThreads();
    expect_ok(BitmapAtomicTestAndSet(&race->bm, i, &was_set));
    race->told_new[i] += !was_set;
  }
}

TEST_ON_EACH_KERNEL(ExactlyOneThreadWinsEachBit) {
  Race *race = NewRaceWithBitmap((BloomFilter){NULL});
  RunRace(RaceToSet, race);
  AssertToldNew(race, 0, kEach, 1, 1);
  assert_int_equal(BitmapCount(&race->bm), kEach);
  FreeRace(race);
}

/* Each thread has a bit of its own in one byte. */
static void Toggle(size_t thread, Race *race) {
  for (int i = 0; i < 20001; ++i) {
    expect(BitmapAtomicTest(&race->bm, thread) == i % 2);
    expect_ok((i % 2 == 0 ? BitmapAtomicSet : BitmapAtomicUnset)(&race->bm, thread));
  }
}

TEST_ON_EACH_KERNEL(NeighbouringBitsLoseNoWrite) {
  Race *race = NewRaceWithBitmap((BloomFilter){NULL});
  RunRace(Toggle, race);
  assert_int_equal(BitmapCount(&race->bm), THREADS);
  FreeRace(race);
}
