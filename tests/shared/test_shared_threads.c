/* Threads on concurrent and shared objects, beyond core/test_concurrency.c. ThreadSanitizer runs
 * this too. It does not see stores of wide vectors, so filters race on every kernel. */
#include "core/fixtures/race.h"
#include "shared/live.h"

enum { kBatch = 1000, kKeys = 6 * kBatch };

/* Where the latest shared filter lies. */
static _Alignas(8) uint8_t memory[2 * MIB];

static Race *NewBlockedRace(BloomFilterOptions options, bool is_shared) {
  if (is_shared) SkipUnlessSharingWorks();
  options.flags = BLOOM_FLAG_CONCURRENT;
  memset(memory, 0, sizeof memory);
  Race *race = NewRace((BloomFilter){NULL}, kKeys);
  assert_ok(is_shared ? BloomFilterOpenSharedMemory(&race->bf, memory, sizeof memory, &options)
                      : BloomFilterInitWithOptions(&race->bf, &options));
  return race;
}

/* The same keys at the same moment: one thread singly, and the others in batches of two sizes. */
static void InsertTheSame(size_t thread, Race *race) {
  static const size_t kSizes[THREADS] = {1, 50, kBatch, kBatch};
  for (size_t first = 0; first < kKeys; first += kSizes[thread]) {
    if (first % kBatch == 0) MeetThreads();
    InsertAndTally(race, first, kSizes[thread], thread == 0);
  }
}

static void RaceToInsert(bool is_shared, int most) {
  const double rates[] = {1e-2, 1e-6, 1e-18}; /* one round, several, and a wide hash */
  FOR_EACH(double, rate, rates) {
    /* So roomy that there is no false positive. */
    Race *race = NewBlockedRace(*OPTIONS(.keys = (uint64_t)20 * kKeys, .rate = *rate), is_shared);
    RunRace(InsertTheSame, race);
    AssertToldNew(race, 0, kKeys, 1, most);
    FreeRace(race);
  }
}

TEST_ON_EACH_KERNEL(OfRacingThreadsExactlyOneIsToldNew) { RaceToInsert(false, 1); }
TEST_ON_EACH_KERNEL(OfRacersOnASharedFilterAtLeastOneIsToldNew) { RaceToInsert(true, THREADS); }

/* Large enough to take several turns at the lock, and with repeats. */
TEST_ON_EACH_KERNEL(ALargeBatchGivesWhatAPlainFilterDoes) {
  enum { kMany = 140000 };
  uint64_t *keys = MakeNumbers(kMany, kMany, SPREAD_EVEN, 1);
  uint8_t *ours = NEW_ARRAY(uint8_t, kMany);
  uint8_t *theirs = NEW_ARRAY(uint8_t, kMany);
  const double rates[] = {1e-2, 1e-7};
  FOR_EACH(double, rate, rates) {
    BloomFilter plain = FILTER(.keys = kMany, .rate = *rate);
    BloomFilter bf =
        FILTER(.keys = kMany, .rate = *rate, .flags = BLOOM_FLAG_CONCURRENT, .threads = 2);
    assert_ok(BloomFilterInsertIsNewManyU64(&plain, keys, kMany, theirs));
    assert_ok(BloomFilterInsertIsNewManyU64(&bf, keys, kMany, ours));
    assert_same_bytes(ours, theirs, kMany);
    assert_ok(BloomFilterClear(&bf));
    assert_ok(BloomFilterInsertManyU64(&bf, keys, kMany));
    assert_same_filter(&bf, &plain);
    BloomFilterDestroy(&plain);
    BloomFilterDestroy(&bf);
  }
  free(keys);
  free(ours);
  free(theirs);
}

/* Thread 0 inserts, and each of the others keeps reading the whole filter in a way of its own. */
static void InsertOrSnapshot(size_t thread, Race *race) {
  for (size_t i = 0; thread == 0 && i < kKeys; race->progress[0] = ++i) {
    expect_ok(BloomFilterInsertU64(&race->bf, race->keys[i]));
  }
  const size_t size = (size_t)BloomFilterSavedSize(&race->bf);
  uint8_t *saved = malloc(size);
  for (size_t before = 0; thread > 0 && before < kKeys;) {
    before = race->progress[0];
    BloomFilter snapshot = {NULL};
    BloomFilterStats stats = {.struct_size = sizeof stats};
    if (thread == 1) {
      expect_ok(BloomFilterGetStats(&race->bf, &stats));
      expect(stats.estimated_keys >= 0.9 * (double)before - 2);
      continue;
    }
    if (thread == 2) {
      expect_ok(BloomFilterCopy(&snapshot, &race->bf));
    } else {
      expect_ok(BloomFilterSaveBuffer(&race->bf, saved, size));
      expect_ok(BloomFilterLoadBuffer(&snapshot, saved, size, NULL));
    }
    expect(CountMissing(&snapshot, race->keys, before) == 0);
    BloomFilterDestroy(&snapshot);
  }
  free(saved);
}

TEST_ON_EACH_KERNEL(SaveCopyAndStatisticsWorkBesideInserts) {
  for (int is_shared = 0; is_shared < 2; ++is_shared) {
    Race *race = NewBlockedRace(*OPTIONS(.keys = kKeys), is_shared);
    RunRace(InsertOrSnapshot, race);
    FreeRace(race);
  }
}

/* It inserts after taking each piece, as another thread might before the piece is summed. */
typedef struct Meddler {
  BloomFilter *bf;
  uint8_t *next;
  uint64_t key;
} Meddler;

static int64_t WriteAndInsert(const void *bytes, size_t size, void *context) {
  Meddler *meddler = context;
  memcpy(meddler->next, bytes, size);
  meddler->next += size;
  BloomFilterInsertU64(meddler->bf, meddler->key++);
  return (int64_t)size;
}

TEST(AnInsertInTheMiddleOfASaveLeavesItsChecksumRight) {
  for (int way = 0; way < 3; ++way) { /* concurrent, shared, and a view of a shared one */
    Race *race = NewBlockedRace(*OPTIONS(.keys = kKeys), way > 0);
    const size_t size = SharedSize(OPTIONS(.keys = kKeys));
    BloomFilter view = {NULL};
    if (way == 2) assert_ok(BloomFilterView(&view, memory, size, NULL));
    uint8_t *saved = NEW_ARRAY(uint8_t, size);
    Meddler meddler = {&race->bf, saved, 0};
    assert_ok(BloomFilterSaveStream(way == 2 ? &view : &race->bf, WriteAndInsert, &meddler));
    BloomFilterDestroy(&view);
    assert_ok(BloomFilterView(&view, saved, size, NULL));
    BloomFilterDestroy(&view);
    free(saved);
    FreeRace(race);
  }
}

enum { kOverfilledCapacity = 40000 };

/* Together the threads reach the capacity, then a quarter more. Half of them use batches. */
static void Overfill(size_t thread, Race *race) {
  enum { kStep = 50 };
  const uint64_t share = kOverfilledCapacity / THREADS;
  for (uint64_t done = 0; done <= share + share / 4; done += kStep) {
    if (done == share || done == share + share / 4) MeetThreads();
    uint64_t keys[kStep];
    BloomStatus status = BLOOM_OK;
    for (size_t i = 0; i < kStep; ++i) {
      keys[i] = (done + i) * THREADS + thread;
      if (thread % 2 == 0) status = BloomFilterInsertU64(&race->bf, keys[i]);
    }
    if (thread % 2 == 1) status = BloomFilterInsertManyU64(&race->bf, keys, kStep);
    if (done < share) expect_ok(status);
    if (done == share + share / 4) expect(status == BLOOM_OVERFULL);
  }
}

TEST_ON_EACH_KERNEL(OverfillingIsNoticedOnTime) {
  for (uint64_t seed = 0; seed < 4; ++seed) {
    Race *race = NewBlockedRace(*OPTIONS(.keys = kOverfilledCapacity, .seed = seed), seed >= 2);
    RunRace(Overfill, race);
    FreeRace(race);
  }
}

TEST(ClearLiftsTheWarningAndCrowdedKeysRaiseIt) {
  enum { kCapacity = 100000 };
  BloomFilter bf = FILTER(.keys = kCapacity, .flags = BLOOM_FLAG_CONCURRENT);
  assert_ok(BloomFilterFill(&bf));
  assert_status(BloomFilterInsertU64(&bf, 1), BLOOM_OVERFULL);
  assert_ok(BloomFilterClear(&bf));
  assert_ok(BloomFilterInsertU64(&bf, 1));
  uint64_t state = 1;
  BloomStatus status = BLOOM_OK;
  for (int i = 0; i < kCapacity / 4; ++i) { /* all in the last sixteenth of the table */
    const BloomDigest digest = {NextRandom(&state) | UINT64_C(15) << 60, 0};
    status = BloomFilterInsertDigest(&bf, &digest);
  }
  assert_status(status, BLOOM_OVERFULL);
  BloomFilterDestroy(&bf);
}

/* Two want one filter, and two another. */
static void MakeInMemory(size_t thread, Race *race) {
  const BloomFilterOptions options = *OPTIONS(.keys = kKeys, .seed = thread % 2);
  BloomFilter bf;
  MeetThreads();
  const BloomStatus status = BloomFilterOpenSharedMemory(&bf, memory, sizeof memory, &options);
  expect(status == BLOOM_OK || status == BLOOM_INCOMPATIBLE);
  race->told_new[thread] = BloomFilterInsertU64(&bf, race->keys[thread]) == BLOOM_OK;
  BloomFilterDestroy(&bf);
}

TEST(RacingMakersInMemoryAgreeOnOneFilter) {
  for (int round = 0; round < 20; ++round) {
    Race *race = NewBlockedRace(*OPTIONS(.keys = kKeys), true);
    BloomFilterDestroy(&race->bf);
    memset(memory, 0, sizeof memory);
    RunRace(MakeInMemory, race);
    assert_ok(BloomFilterOpenSharedMemory(&race->bf, memory, sizeof memory, NULL));
    for (size_t thread = 0; thread < THREADS; ++thread) {
      const int won = thread % 2 == StatsOf(&race->bf).seed;
      assert_int_equal(atomic_load(&race->told_new[thread]), won);
      assert_int_equal(CountPresent(&race->bf, thread, 1), won);
    }
    FreeRace(race);
  }
}

static void MakeFile(size_t thread, Race *race) {
  (void)race;
  Bitmap bm;
  MeetThreads();
  expect_ok(BitmapOpenShared(&bm, "raced.live", 100000));
  expect_ok(BitmapSet(&bm, thread));
  BitmapDestroy(&bm);
}

TEST(RacingMakersOfAFileAllGetTheSameOne) {
  Race *race = NewRace((BloomFilter){NULL}, 0);
  for (int round = 0; round < 5; ++round) {
    const char *path = Fresh("raced.live");
    RunRace(MakeFile, race);
    race->bm = OpenBitmap(path, 0);
    assert_int_equal(BitmapCount(&race->bm), THREADS);
    BitmapDestroy(&race->bm);
  }
  FreeRace(race);
}

/* Each thread has a bit of its own in one byte, and toggles it with every kind of write. */
static void Toggle(size_t thread, Race *race) {
  Bitmap *bm = &race->bm;
  const uint64_t own = thread;
  Bitmap only;
  Bitmap others;
  expect(BitmapInit(&only, 64) == BLOOM_OK && BitmapSet(&only, own) == BLOOM_OK);
  expect(BitmapCopy(&others, &only) == BLOOM_OK && BitmapNot(&others) == BLOOM_OK);
  MeetThreads();
  for (int i = 0; i < 4000; ++i) {
    int was_set = 0;
    expect(BitmapSet(bm, own) == BLOOM_OK && BitmapAtomicTest(bm, own));
    expect(BitmapUnset(bm, own) == BLOOM_OK && !BitmapAtomicTest(bm, own));
    expect(BitmapFlip(bm, own) == BLOOM_OK && BitmapAtomicTest(bm, own));
    expect(BitmapUnsetRange(bm, own, 1) == BLOOM_OK && !BitmapAtomicTest(bm, own));
    expect(BitmapSetMany(bm, &own, 1) == BLOOM_OK && BitmapAtomicTest(bm, own));
    expect(BitmapAndNot(bm, &only) == BLOOM_OK && !BitmapAtomicTest(bm, own));
    expect(BitmapOr(bm, &only) == BLOOM_OK && BitmapAtomicTest(bm, own));
    expect(BitmapAnd(bm, &others) == BLOOM_OK && !BitmapAtomicTest(bm, own));
    expect_ok(BitmapTestAndSet(bm, own, &was_set));
    expect(!was_set && BitmapXor(bm, &only) == BLOOM_OK);
  }
  expect_ok(BitmapSetRange(bm, own, 1));
  BitmapDestroy(&only);
  BitmapDestroy(&others);
}

TEST(NoWriteToASharedBitmapDisturbsItsNeighbours) {
  SkipUnlessSharingWorks();
  memset(memory, 0, sizeof memory);
  Race *race = NewRace((BloomFilter){NULL}, 0);
  assert_ok(BitmapOpenSharedMemory(&race->bm, memory, sizeof memory, 64));
  RunRace(Toggle, race);
  assert_int_equal(BitmapCount(&race->bm), THREADS);
  FreeRace(race);
}
