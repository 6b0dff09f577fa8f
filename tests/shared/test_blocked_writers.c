/* Each way of writing to a concurrent or shared blocked filter, beside every other.
 * ThreadSanitizer runs this too. */
#include "core/fixtures/race.h"
#include "shared/live.h"

enum { kLargeBatch = 8200, kKeys = 2 * kLargeBatch, kLargeBytes = 33 << 20 };

static BloomFilter other;          /* beside the one in the race */
static const BloomDigest *crowded; /* if not NULL, these stand for the race's keys */

/* With `is_new` NULL, a plain insert. */
static bool Insert(const Race *race, BloomFilter *bf, size_t first, size_t count, uint8_t *is_new) {
  const uint64_t *keys = race->keys + first;
  BloomStatus status = BLOOM_OK;
  if (crowded != NULL) {
    const BloomDigest *digests = crowded + first;
    status = is_new == NULL ? BloomFilterInsertManyDigests(bf, digests, count)
                            : BloomFilterInsertIsNewManyDigests(bf, digests, count, is_new);
  } else {
    status = is_new == NULL ? BloomFilterInsertManyU64(bf, keys, count)
                            : BloomFilterInsertIsNewManyU64(bf, keys, count, is_new);
  }
  return status == BLOOM_OK || status == BLOOM_OVERFULL;
}

static bool Finds(const Race *race, const BloomFilter *bf, size_t key) {
  if (crowded != NULL) return BloomFilterIsExistDigest(bf, &crowded[key]);
  uint8_t found = 0;
  BloomFilterPrefetchU64(bf, race->keys[key]);
  return BloomFilterIsExistInEachU64(bf, 1, race->keys[key], &found) == BLOOM_OK && found &&
         BloomFilterIsExistU64(bf, race->keys[key]);
}

/* The same keys at the same moment: singly, and in small and large batches. Each thread also looks
 * up the latest key that its neighbour has finished. */
static void InsertTheSame(size_t thread, Race *race, uint8_t *is_new) {
  static const size_t kSizes[THREADS] = {1, 100, kLargeBatch, kLargeBatch};
  for (size_t first = 0; first < kKeys; first += kSizes[thread]) {
    if (first % kLargeBatch == 0) MeetThreads();
    expect(Insert(race, &race->bf, first, kSizes[thread], is_new));
    for (size_t i = 0; is_new != NULL && i < kSizes[thread]; ++i)
      race->told_new[first + i] += is_new[i];
    race->progress[thread] = first + kSizes[thread];
    const size_t theirs = race->progress[(thread + 1) % THREADS];
    expect(theirs == 0 || Finds(race, &race->bf, theirs - 1));
  }
}

static void InsertPlainly(size_t thread, Race *race) { InsertTheSame(thread, race, NULL); }

static void InsertAndAsk(size_t thread, Race *race) {
  uint8_t is_new[kLargeBatch];
  InsertTheSame(thread, race, is_new);
}

/* Each key is told new at most once, and if `is_roomy` exactly once. No write is lost. */
static void RaceWriters(BloomFilterOptions options, bool is_roomy) {
  Race *race = NewRace((BloomFilter){NULL}, kKeys);
  other = MakeFilter(&options);
  assert_true(Insert(race, &other, 0, kKeys, NULL));
  options.flags = BLOOM_FLAG_CONCURRENT;
  for (int asks = 0; asks < 2; ++asks) {
    BloomFilterDestroy(&race->bf);
    race->bf = MakeFilter(&options);
    RunRace(asks ? InsertAndAsk : InsertPlainly, race);
    for (size_t i = 0; i < kKeys; ++i) assert_true(Finds(race, &race->bf, i));
    assert_int_equal(BloomFilterByteSize(&race->bf), BloomFilterByteSize(&other));
  }
  assert_true(StatsOf(&race->bf).fill == StatsOf(&other).fill);
  AssertToldNew(race, 0, kKeys, is_roomy, 1);
  BloomFilterDestroy(&other);
  FreeRace(race);
}

TEST(EveryWayOfInsertingOverlapsEveryOther) {
  const double rates[] = {1e-2, 1e-6}; /* one round, and two */
  FOR_EACH(double, rate, rates) {
    RaceWriters(*OPTIONS(.max_bytes = kLargeBytes, .rate = *rate), true);
    RaceWriters(*OPTIONS(.max_bytes = 1 << 20, .rate = *rate, .hash = OwnHash), true);
  }
}

/* The first falls in one block, and the second in a small part of the table. */
TEST(KeysThatCrowdOneBlockOrStripeAreAllKept) {
  static BloomDigest digests[kKeys];
  crowded = digests;
  const int shared_bits[] = {32, 8};
  FOR_EACH(int, bits, shared_bits) {
    uint64_t seed = 1;
    for (size_t i = 0; i < kKeys; ++i) digests[i].low = NextRandom(&seed) >> *bits;
    RaceWriters(*OPTIONS(.max_bytes = kLargeBytes), false);
  }
  crowded = NULL;
}

/* Thread 0 inserts in batches, and the others keep taking copies. */
static void InsertOrCopy(size_t thread, Race *race) {
  enum { kStep = 100 };
  for (size_t done = 0; thread == 0 && done < kKeys; race->progress[0] = done += kStep)
    expect(Insert(race, &race->bf, done, kStep, NULL));
  for (size_t before = 0; thread > 0 && before < kKeys;) {
    before = race->progress[0];
    BloomFilter copy;
    expect_ok(BloomFilterCopy(&copy, &race->bf));
    for (size_t i = thread; i < before; i += 50) expect(Finds(race, &copy, i));
    BloomFilterDestroy(&copy);
  }
}

TEST(ACopyHoldsEveryBatchThatHadReturned) {
  Race *race = NewRace(FILTER(.keys = kKeys, .flags = BLOOM_FLAG_CONCURRENT), kKeys);
  RunRace(InsertOrCopy, race);
  FreeRace(race);
}

/* Two threads insert the first half of the keys while two merge the second half in.
 * Then one fills the filter while the others go on inserting. */
static void InsertMergeAndFill(size_t thread, Race *race) {
  if (thread < 2) {
    for (size_t i = thread * 100; i < kKeys / 2; i += 200)
      expect_ok(BloomFilterInsertManyU64(&race->bf, race->keys + i, 100));
  } else {
    for (int i = 0; i < 20; ++i) expect_ok(BloomFilterMerge(&race->bf, &other));
  }
  MeetThreads();
  for (size_t i = thread; i < kKeys; i += THREADS) expect(Finds(race, &race->bf, i));
  MeetThreads();
  if (thread == 0) expect_ok(BloomFilterFill(&race->bf));
  for (size_t i = 0; thread > 0 && i < 1000; ++i) expect(Insert(race, &race->bf, i, 1, NULL));
  MeetThreads();
  expect(BloomFilterInsertU64(&race->bf, race->keys[0]) == BLOOM_OVERFULL);
  expect(BloomFilterIsExistU64(&race->bf, ABSENT + thread));
}

TEST(ASharedFilterIsMergedIntoAndFilledBesideInserts) {
  SkipUnlessSharingWorks();
  const BloomFilterOptions *options = OPTIONS(.keys = kKeys);
  const size_t size = SharedSize(options);
  uint8_t *memory = NEW_ARRAY(uint8_t, size);
  Race *race = NewRace((BloomFilter){NULL}, kKeys);
  assert_ok(BloomFilterOpenSharedMemory(&race->bf, memory, size, options));
  other = MakeFilter(options);
  assert_ok(InsertRange(&other, kKeys / 2, kKeys / 2));
  RunRace(InsertMergeAndFill, race);
  FreeRace(race);
  BloomFilterDestroy(&other);
  free(memory);
}

int main(void) {
  /* ThreadSanitizer does not see stores of wide vectors. The locks are the same on every kernel. */
  if (BloomKernelSelect("portable") != BLOOM_OK) return 1;
  return RunTests();
}
