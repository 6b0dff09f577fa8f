/* Many readers may start at once after the last insert, although keys still wait in the queue. */
#include "core/fixtures/race.h"
#include "kinds.h"

enum { kFirstKeys = 100000, kRounds = 60, kRun = 211 };

/* Whether a read of one sort finds the key. */
static bool Finds(const BloomFilter *bf, uint64_t key, size_t sort) {
  uint8_t found = 0;
  BloomFilter copy;
  switch (sort % 5) {
    case 0: return BloomFilterIsExistU64(bf, key);
    case 1: return BloomFilterIsExistManyU64(bf, &key, 1, &found) == BLOOM_OK && found;
    case 2: return BloomFilterIsExistInEachU64(bf, 1, key, &found) == BLOOM_OK && found;
    case 3: BloomFilterPrefetchU64(bf, key); return BloomFilterIsExistU64(bf, key);
    default:
      found = BloomFilterCopy(&copy, bf) == BLOOM_OK && BloomFilterIsExistU64(&copy, key);
      BloomFilterDestroy(&copy);
      return found;
  }
}

static void InsertThenRead(size_t thread, Race *race) {
  for (size_t round = 0; round < kRounds; ++round) {
    const uint64_t first = ABSENT + round * 2 * kRun;
    const uint64_t end = first + kRun + round;
    for (uint64_t key = first; thread == round % THREADS && key < end; ++key) {
      expect_ok(BloomFilterInsertU64(&race->bf, key));
    }
    MeetThreads();
    expect(Finds(&race->bf, end - 1 - thread, round / 2 + round % 2 * thread));
    MeetThreads();
  }
}

/* ThreadSanitizer sees the stores of only the portable kernel. */
TEST_ON_EACH_KERNEL(EveryReaderFindsTheLatestKeys) {
  FOR_EACH(BloomFilterOptions, kind, kDigestKinds) {
    if (kind->kind == BLOOM_KIND_STATIC) continue;
    Race *race = NewRace(MakeKind(kind, Grows(kind) ? 0 : 10 * kFirstKeys, BLOOM_KEYS_UNTYPED), 0);
    if (Grows(kind)) assert_ok(InsertRange(&race->bf, 0, kFirstKeys));
    RunRace(InsertThenRead, race);
    FreeRace(race);
  }
}
