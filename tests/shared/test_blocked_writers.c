/* Each way of writing to a concurrent or shared blocked filter, beside every other.
 * ThreadSanitizer runs this too. */
#include "core/fixtures/run_threads.h"
#include "shared/live.h"

/* In a table of kLargeBytes, a batch of kLargeBatch is sorted by stripe. */
enum { kLargeBatch = 8200, kKeys = 2 * kLargeBatch, kLargeBytes = 33 << 20 };

typedef struct Race {
  BloomFilter bf;
  BloomFilter other;
  BloomDigest digests[kKeys];
  uint64_t keys[kKeys];
  bool takes_digests;
  atomic_size_t inserted[THREADS]; /* how many of each thread's inserts have returned */
  atomic_int told_new[kKeys];
  atomic_int mistakes;
} Race;

static Race *NewRace(void) {
  Race *race = NEW_ARRAY(Race, 1);
  for (size_t i = 0; i < kKeys; ++i) race->keys[i] = KeyNumber(i);
  return race;
}

static void Run(void (*task)(size_t, void *), Race *race) {
  RunThreads(task, race);
  assert_int_equal(atomic_load(&race->mistakes), 0);
}

static void FreeRace(Race *race) {
  BloomFilterDestroy(&race->bf);
  BloomFilterDestroy(&race->other);
  free(race);
}

/* With `is_new` NULL, a plain insert. */
static bool Insert(const Race *race, BloomFilter *bf, size_t first, size_t count, uint8_t *is_new) {
  const BloomDigest *digests = race->digests + first;
  const uint64_t *keys = race->keys + first;
  BloomStatus status = BLOOM_OK;
  if (race->takes_digests) {
    status = is_new == NULL ? BloomFilterInsertManyDigests(bf, digests, count)
                            : BloomFilterInsertIsNewManyDigests(bf, digests, count, is_new);
  } else {
    status = is_new == NULL ? BloomFilterInsertManyU64(bf, keys, count)
                            : BloomFilterInsertIsNewManyU64(bf, keys, count, is_new);
  }
  return status == BLOOM_OK || status == BLOOM_OVERFULL;
}

static bool Finds(const Race *race, const BloomFilter *bf, size_t key) {
  if (race->takes_digests) return BloomFilterIsExistDigest(bf, &race->digests[key]);
  uint8_t found = 0;
  BloomFilterPrefetchU64(bf, race->keys[key]);
  return BloomFilterIsExistInEachU64(bf, 1, race->keys[key], &found) == BLOOM_OK && found &&
         BloomFilterIsExistU64(bf, race->keys[key]);
}

/* The same keys at the same moment: singly, in a batch that takes the whole table, and in batches
 * that go by stripe. Each thread also looks up the latest key that its neighbour has finished. */
static void InsertTheSame(size_t thread, Race *race, uint8_t *is_new) {
  static const size_t kSizes[THREADS] = {1, 100, kLargeBatch, kLargeBatch};
  int mistakes = 0; /* an atomic count would order the threads, and hide their races */
  for (size_t first = 0; first < kKeys; first += kSizes[thread]) {
    if (first % kLargeBatch == 0) MeetThreads();
    mistakes += !Insert(race, &race->bf, first, kSizes[thread], is_new);
    for (size_t i = 0; is_new != NULL && i < kSizes[thread]; ++i)
      race->told_new[first + i] += is_new[i];
    race->inserted[thread] = first + kSizes[thread];
    const size_t theirs = race->inserted[(thread + 1) % THREADS];
    mistakes += theirs > 0 && !Finds(race, &race->bf, theirs - 1);
  }
  race->mistakes += mistakes;
}

static void InsertPlainly(size_t thread, void *race) { InsertTheSame(thread, race, NULL); }

static void InsertAndAsk(size_t thread, void *race) {
  uint8_t is_new[kLargeBatch];
  InsertTheSame(thread, race, is_new);
}

/* Each key is told new at most once, and if `is_roomy` exactly once. No write is lost. */
static void RaceWriters(Race *race, BloomFilterOptions options, bool is_roomy) {
  race->other = MakeFilter(&options);
  assert_true(Insert(race, &race->other, 0, kKeys, NULL));
  options.flags = BLOOM_FLAG_CONCURRENT;
  for (int asks = 0; asks < 2; ++asks) {
    BloomFilterDestroy(&race->bf);
    race->bf = MakeFilter(&options);
    for (size_t i = 0; i < THREADS; ++i) race->inserted[i] = 0;
    Run(asks ? InsertAndAsk : InsertPlainly, race);
    for (size_t i = 0; i < kKeys; ++i) assert_true(Finds(race, &race->bf, i));
    assert_int_equal(BloomFilterByteSize(&race->bf), BloomFilterByteSize(&race->other));
  }
  assert_true(StatsOf(&race->bf).fill == StatsOf(&race->other).fill);
  for (size_t i = 0; i < kKeys; ++i) assert_in_range(race->told_new[i], is_roomy, 1);
  FreeRace(race);
}

TEST(EveryWayOfInsertingOverlapsEveryOther) {
  const double rates[] = {1e-2, 1e-6}; /* one round, and two */
  FOR_EACH(double, rate, rates) {
    RaceWriters(NewRace(), *OPTIONS(.max_bytes = kLargeBytes, .rate = *rate), true);
    RaceWriters(NewRace(), *OPTIONS(.max_bytes = 1 << 20, .rate = *rate, .hash = OwnHash), true);
  }
}

/* The first falls in one block, and the second in one stripe and one thread's share. */
TEST(KeysThatCrowdOneBlockOrStripeAreAllKept) {
  const int shared_bits[] = {32, 8};
  FOR_EACH(int, bits, shared_bits) {
    Race *race = NewRace();
    race->takes_digests = true;
    uint64_t seed = 1;
    for (size_t i = 0; i < kKeys; ++i) race->digests[i].low = NextRandom(&seed) >> *bits;
    RaceWriters(race, *OPTIONS(.max_bytes = kLargeBytes), false);
  }
}

/* Thread 0 inserts in batches, and the others keep taking copies. */
static void InsertOrCopy(size_t thread, void *context) {
  enum { kStep = 100 };
  Race *race = context;
  MeetThreads();
  for (size_t done = 0; thread == 0 && done < kKeys; race->inserted[0] = done += kStep)
    race->mistakes += !Insert(race, &race->bf, done, kStep, NULL);
  for (size_t before = 0; thread > 0 && before < kKeys;) {
    before = race->inserted[0];
    BloomFilter copy;
    race->mistakes += BloomFilterCopy(&copy, &race->bf);
    for (size_t i = thread; i < before; i += 50) race->mistakes += !Finds(race, &copy, i);
    BloomFilterDestroy(&copy);
  }
}

TEST(ACopyHoldsEveryBatchThatHadReturned) {
  Race *race = NewRace();
  race->bf = FILTER(.keys = kKeys, .flags = BLOOM_FLAG_CONCURRENT);
  Run(InsertOrCopy, race);
  FreeRace(race);
}

/* Two threads insert the first half of the keys while two merge the second half in.
 * Then one fills the filter while the others go on inserting. */
static void InsertMergeAndFill(size_t thread, void *context) {
  Race *race = context;
  MeetThreads();
  if (thread < 2) {
    for (size_t i = thread * 100; i < kKeys / 2; i += 200)
      race->mistakes += BloomFilterInsertManyU64(&race->bf, race->keys + i, 100);
  } else {
    for (int i = 0; i < 20; ++i) race->mistakes += BloomFilterMerge(&race->bf, &race->other);
  }
  MeetThreads();
  for (size_t i = thread; i < kKeys; i += THREADS) race->mistakes += !Finds(race, &race->bf, i);
  MeetThreads();
  if (thread == 0) race->mistakes += BloomFilterFill(&race->bf);
  for (size_t i = 0; thread > 0 && i < 1000; ++i)
    race->mistakes += !Insert(race, &race->bf, i, 1, NULL);
  MeetThreads();
  race->mistakes += BloomFilterInsertU64(&race->bf, race->keys[0]) != BLOOM_OVERFULL;
  race->mistakes += !BloomFilterIsExistU64(&race->bf, ABSENT + thread);
}

TEST(ASharedFilterIsMergedIntoAndFilledBesideInserts) {
  SkipUnlessSharingWorks();
  const BloomFilterOptions *options = OPTIONS(.keys = kKeys);
  const size_t size = SharedSize(options);
  uint8_t *memory = NEW_ARRAY(uint8_t, size);
  Race *race = NewRace();
  assert_ok(BloomFilterOpenSharedMemory(&race->bf, memory, size, options));
  race->other = MakeFilter(options);
  assert_ok(InsertRange(&race->other, kKeys / 2, kKeys / 2));
  Run(InsertMergeAndFill, race);
  FreeRace(race);
  free(memory);
}

int main(void) {
  /* ThreadSanitizer does not see stores of wide vectors. The locks are the same on every kernel. */
  if (BloomKernelSelect("portable") != BLOOM_OK) return 1;
  return RunTests();
}
