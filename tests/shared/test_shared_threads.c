/* Threads on concurrent and shared objects, beyond core/test_concurrency.c. ThreadSanitizer runs
 * this too. */
#include "core/fixtures/run_threads.h"
#include "shared/live.h"

/* A batch is large enough to be grouped by lock. */
enum { kBatch = 1000, kKeys = 6 * kBatch };

typedef struct Race {
  BloomFilter bf;
  Bitmap bm;
  BloomFilterOptions options;
  uint8_t *memory;
  size_t size;
  uint64_t *keys;
  atomic_size_t inserted;
  atomic_int told_new[kKeys];
  atomic_int mistakes;
} Race;

static Race *NewRace(const BloomFilterOptions *options, bool is_shared) {
  if (is_shared) SkipUnlessSharingWorks();
  Race *race = NEW_ARRAY(Race, 1);
  race->options = *options;
  race->options.flags = BLOOM_FLAG_CONCURRENT;
  race->keys = MakeRange(0, kKeys);
  race->size = SharedSize(options);
  race->memory = NEW_ARRAY(uint8_t, race->size);
  assert_ok(is_shared ? BloomFilterOpenSharedMemory(&race->bf, race->memory, race->size, options)
                      : BloomFilterInitWithOptions(&race->bf, &race->options));
  return race;
}

static void Run(void (*task)(size_t, void *), Race *race) {
  RunThreads(task, race);
  assert_int_equal(atomic_load(&race->mistakes), 0);
}

static void FreeRace(Race *race) {
  BloomFilterDestroy(&race->bf);
  BitmapDestroy(&race->bm);
  free(race->memory);
  free(race->keys);
  free(race);
}

/* The same keys at the same moment: one thread singly, and the others in batches of two sizes. */
static void InsertTheSame(size_t thread, void *context) {
  static const size_t kSizes[THREADS] = {1, 50, kBatch, kBatch};
  Race *race = context;
  for (size_t first = 0; first < kKeys; first += kSizes[thread]) {
    uint8_t is_new[kBatch];
    if (first % kBatch == 0) MeetThreads();
    race->mistakes +=
        BloomFilterInsertIsNewManyU64(&race->bf, race->keys + first, kSizes[thread], is_new);
    for (size_t i = 0; i < kSizes[thread]; ++i) race->told_new[first + i] += is_new[i];
  }
}

static void AssertToldNew(bool is_shared, int most) {
  const double rates[] = {1e-2, 1e-6, 1e-18}; /* one round, several, and a wide hash */
  FOR_EACH(double, rate, rates) {
    /* So roomy that there is no false positive. */
    Race *race = NewRace(OPTIONS(.keys = (uint64_t)20 * kKeys, .rate = *rate), is_shared);
    Run(InsertTheSame, race);
    for (size_t i = 0; i < kKeys; ++i) assert_in_range(atomic_load(&race->told_new[i]), 1, most);
    FreeRace(race);
  }
}

TEST(OfRacingThreadsExactlyOneIsToldNew) { AssertToldNew(false, 1); }
TEST(OfRacersOnASharedFilterAtLeastOneIsToldNew) { AssertToldNew(true, THREADS); }

/* Large enough to fill each lock's queue several times, and with repeats. */
TEST(ALargeBatchGivesWhatAPlainFilterDoes) {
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

static bool Holds(const BloomFilter *bf, const uint64_t *keys, size_t count) {
  uint8_t found[kKeys];
  return BloomFilterIsExistManyU64(bf, keys, count, found) == BLOOM_OK &&
         memchr(found, 0, count) == NULL;
}

/* Thread 0 inserts, and each of the others keeps reading the whole filter in a way of its own. */
static void InsertOrSnapshot(size_t thread, void *context) {
  Race *race = context;
  MeetThreads();
  for (size_t i = 0; thread == 0 && i < kKeys; race->inserted = ++i) {
    race->mistakes += BloomFilterInsertU64(&race->bf, race->keys[i]);
  }
  const size_t size = (size_t)BloomFilterSavedSize(&race->bf);
  uint8_t *saved = malloc(size);
  for (size_t before = 0; thread > 0 && before < kKeys;) {
    before = race->inserted;
    BloomFilter snapshot = {NULL};
    BloomFilterStats stats = {.struct_size = sizeof stats};
    if (thread == 1) {
      race->mistakes += BloomFilterGetStats(&race->bf, &stats);
      race->mistakes += stats.estimated_keys < 0.9 * (double)before - 2;
      continue;
    }
    if (thread == 2) {
      race->mistakes += BloomFilterCopy(&snapshot, &race->bf);
    } else {
      race->mistakes += BloomFilterSaveBuffer(&race->bf, saved, size);
      race->mistakes += BloomFilterLoadBuffer(&snapshot, saved, size, NULL);
    }
    race->mistakes += !Holds(&snapshot, race->keys, before);
    BloomFilterDestroy(&snapshot);
  }
  free(saved);
}

TEST(SaveCopyAndStatisticsWorkBesideInserts) {
  for (int is_shared = 0; is_shared < 2; ++is_shared) {
    Race *race = NewRace(OPTIONS(.keys = kKeys), is_shared);
    Run(InsertOrSnapshot, race);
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
    Race *race = NewRace(OPTIONS(.keys = kKeys), way > 0);
    BloomFilter view = {NULL};
    if (way == 2) assert_ok(BloomFilterView(&view, race->memory, race->size, NULL));
    uint8_t *saved = NEW_ARRAY(uint8_t, race->size);
    Meddler meddler = {&race->bf, saved, 0};
    assert_ok(BloomFilterSaveStream(way == 2 ? &view : &race->bf, WriteAndInsert, &meddler));
    BloomFilterDestroy(&view);
    assert_ok(BloomFilterView(&view, saved, race->size, NULL));
    BloomFilterDestroy(&view);
    free(saved);
    FreeRace(race);
  }
}

/* Together the threads reach the capacity, then a quarter more. Half of them use batches. */
static void Overfill(size_t thread, void *context) {
  enum { kStep = 50 };
  Race *race = context;
  const uint64_t share = race->options.keys / THREADS;
  for (uint64_t done = 0; done <= share + share / 4; done += kStep) {
    if (done == share || done == share + share / 4) MeetThreads();
    uint64_t keys[kStep];
    BloomStatus status = BLOOM_OK;
    for (size_t i = 0; i < kStep; ++i) {
      keys[i] = race->options.seed << 32 | ((done + i) * THREADS + thread);
      if (thread % 2 == 0) status = BloomFilterInsertU64(&race->bf, keys[i]);
    }
    if (thread % 2 == 1) status = BloomFilterInsertManyU64(&race->bf, keys, kStep);
    if (done < share) race->mistakes += status != BLOOM_OK;
    if (done == share + share / 4) race->mistakes += status != BLOOM_OVERFULL;
  }
}

TEST(OverfillingIsNoticedOnTime) {
  for (uint64_t seed = 0; seed < 4; ++seed) {
    Race *race = NewRace(OPTIONS(.keys = 40000, .seed = seed), seed >= 2);
    Run(Overfill, race);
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
static void MakeInMemory(size_t thread, void *context) {
  Race *race = context;
  BloomFilterOptions options = race->options;
  options.seed = thread % 2;
  BloomFilter bf;
  MeetThreads();
  const BloomStatus status = BloomFilterOpenSharedMemory(&bf, race->memory, race->size, &options);
  race->mistakes += status != BLOOM_OK && status != BLOOM_INCOMPATIBLE;
  race->told_new[thread] = BloomFilterInsertU64(&bf, race->keys[thread]) == BLOOM_OK;
  BloomFilterDestroy(&bf);
}

TEST(RacingMakersInMemoryAgreeOnOneFilter) {
  for (int round = 0; round < 20; ++round) {
    Race *race = NewRace(OPTIONS(.keys = kKeys), true);
    BloomFilterDestroy(&race->bf);
    memset(race->memory, 0, race->size);
    Run(MakeInMemory, race);
    assert_ok(BloomFilterOpenSharedMemory(&race->bf, race->memory, race->size, NULL));
    for (size_t thread = 0; thread < THREADS; ++thread) {
      const int won = thread % 2 == StatsOf(&race->bf).seed;
      assert_int_equal(atomic_load(&race->told_new[thread]), won);
      assert_int_equal(CountPresent(&race->bf, thread, 1), won);
    }
    FreeRace(race);
  }
}

static void MakeFile(size_t thread, void *context) {
  Race *race = context;
  Bitmap bm;
  MeetThreads();
  race->mistakes += BitmapOpenShared(&bm, "raced.live", 100000);
  race->mistakes += BitmapSet(&bm, thread);
  BitmapDestroy(&bm);
}

TEST(RacingMakersOfAFileAllGetTheSameOne) {
  Race *race = NewRace(OPTIONS(.keys = 1), false);
  for (int round = 0; round < 5; ++round) {
    const char *path = Fresh("raced.live");
    Run(MakeFile, race);
    race->bm = OpenBitmap(path, 0);
    assert_int_equal(BitmapCount(&race->bm), THREADS);
    BitmapDestroy(&race->bm);
  }
  FreeRace(race);
}

/* Each thread has a bit of its own in one byte, and turns it on and off with every kind of write.
 */
static void Toggle(size_t thread, void *context) {
  Race *race = context;
  Bitmap *bm = &race->bm;
  const uint64_t own = thread;
  Bitmap only;
  Bitmap others;
  int mistakes = BitmapInit(&only, 64) + BitmapSet(&only, own) + BitmapCopy(&others, &only) +
                 BitmapNot(&others);
  MeetThreads();
  for (int i = 0; i < 4000; ++i) {
    int was_set = 0;
    mistakes += BitmapSet(bm, own) + !BitmapAtomicTest(bm, own);
    mistakes += BitmapUnset(bm, own) + BitmapAtomicTest(bm, own);
    mistakes += BitmapFlip(bm, own) + !BitmapAtomicTest(bm, own);
    mistakes += BitmapUnsetRange(bm, own, 1) + BitmapAtomicTest(bm, own);
    mistakes += BitmapSetMany(bm, &own, 1) + !BitmapAtomicTest(bm, own);
    mistakes += BitmapAndNot(bm, &only) + BitmapAtomicTest(bm, own);
    mistakes += BitmapOr(bm, &only) + !BitmapAtomicTest(bm, own);
    mistakes += BitmapAnd(bm, &others) + BitmapAtomicTest(bm, own);
    mistakes += BitmapTestAndSet(bm, own, &was_set);
    mistakes += was_set + BitmapXor(bm, &only);
  }
  race->mistakes += mistakes + BitmapSetRange(bm, own, 1);
  BitmapDestroy(&only);
  BitmapDestroy(&others);
}

TEST(NoWriteToASharedBitmapDisturbsItsNeighbours) {
  SkipUnlessSharingWorks();
  static _Alignas(8) uint8_t memory[512];
  Race *race = NewRace(OPTIONS(.keys = 1), false);
  assert_ok(BitmapOpenSharedMemory(&race->bm, memory, sizeof memory, 64));
  Run(Toggle, race);
  assert_int_equal(BitmapCount(&race->bm), THREADS);
  FreeRace(race);
}
