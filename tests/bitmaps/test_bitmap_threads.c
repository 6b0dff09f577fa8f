/* The calls on a bitmap, on its index and on a shared bitmap that the headers let overlap. */
#include "core/fixtures/race.h"
#include "shared/live.h"

enum { kPageBits = 8 * 4096, kPages = 1500 };

static Race *NewBitmapRace(size_t claims) { return NewRace((BloomFilter){NULL}, claims); }

/* All race for one bit of each page, while the pages under them turn huge. */
static void ClaimEachPage(size_t thread, Race *race) {
  for (uint64_t page = 0; page < kPages; ++page) {
    int was_set = 1;
    BitmapAtomicSet(&race->bm, page * kPageBits + 1 + thread);
    BitmapAtomicTestAndSet(&race->bm, page * kPageBits, &was_set);
    race->told_new[page] += !was_set;
  }
}

TEST(AtomicWritersLoseNothingOnFreshPages) {
  Race *race = NewBitmapRace(kPages);
  assert_ok(BitmapInit(&race->bm, (uint64_t)kPages * kPageBits));
  RunRace(ClaimEachPage, race);
  AssertToldNew(race, 0, kPages, 1, 1);
  assert_int_equal(BitmapCount(&race->bm), kPages * (THREADS + 1));
  FreeRace(race);
}

static void IndexAndAsk(size_t thread, Race *race) {
  (void)thread;
  BitmapRanks ranks;
  BitmapRanksInit(&ranks, &race->bm);
  expect(BitmapRank(&ranks, 600) == 600);
  BitmapRanksDestroy(&ranks);
}

TEST(ReadersIndexOneBitmapAtOnce) {
  for (int round = 0; round < 10; ++round) {
    Race *race = NewBitmapRace(0);
    assert_ok(BitmapInit(&race->bm, 1000));
    assert_ok(BitmapFill(&race->bm));
    RunRace(IndexAndAsk, race);
    FreeRace(race);
  }
}

enum { kRounds = 40, kBits = 200000 };
static BitmapRanks indexes_of_race[2];

/* They write together, and then all find the indexes stale at once. */
static void WriteThenAsk(size_t thread, Race *race) {
  const BitmapRanks *ranks = &indexes_of_race[thread % 2];
  const uint64_t end = kBits;
  for (uint64_t round = 0; round < kRounds; ++round) {
    expect_ok(BitmapAtomicSet(&race->bm, 1000 * (round * THREADS + thread)));
    MeetThreads();
    const uint64_t count = (round + 1) * THREADS;
    uint64_t answer = 0;
    if (round % 2 == thread / 2) expect(BitmapRanksByteSize(ranks) != 0);
    if (round % 3 == 0)
      expect(BitmapRankMany(ranks, &end, 1, &answer) == BLOOM_OK && answer == count);
    expect(BitmapSelect(ranks, count - 1) == 1000 * (count - 1));
    expect(BitmapRank(ranks, end) == count && BitmapCount(&race->bm) == count);
    MeetThreads();
  }
}

TEST(ReadersShareAnIndexThatHasGoneStale) {
  Race *race = NewBitmapRace(0);
  assert_ok(BitmapInit(&race->bm, kBits));
  for (int i = 0; i < 2; ++i) assert_ok(BitmapRanksInit(&indexes_of_race[i], &race->bm));
  RunRace(WriteThenAsk, race);
  for (int i = 0; i < 2; ++i) BitmapRanksDestroy(&indexes_of_race[i]);
  FreeRace(race);
}

/* In every word of the shared bitmap, bit 0 is always set and bit 1 never, and writers turn the top
 * half on and off. */
enum { kWords = 130, kSharedBits = 64 * kWords };
static const uint64_t kTopHalf = UINT64_MAX << 32;

static void CheckReading(const Bitmap *bm) {
  const uint64_t indexes[] = {64, 65};
  uint8_t found[2] = {0};
  uint64_t words[kWords] = {0};
  expect(BitmapTest(bm, 64) && !BitmapTest(bm, 65));
  expect(BitmapTestMany(bm, indexes, 2, found) == BLOOM_OK && found[0] && !found[1]);
  expect(BitmapCount(bm) >= kWords && BitmapCount(bm) <= 33 * kWords);
  expect(BitmapNextSet(bm, 64) == 64 && BitmapNextClear(bm, 64) == 65);
  expect(BitmapPreviousSet(bm, 95) == 64 && BitmapIntersects(bm, bm));
  expect_ok(BitmapExportWords(bm, 0, words, kWords));
  FOR_EACH(uint64_t, word, words) expect((*word & ~kTopHalf) == 1);

  uint64_t steady = 0;
  size_t count = 1;
  for (uint64_t cursor = 0; count > 0;) {
    expect_ok(BitmapDecode(bm, &cursor, words, kWords, &count));
    for (size_t i = 0; i < count; ++i) steady += words[i] % 64 < 32;
  }
  expect(steady == kWords);
}

static void CheckSnapshots(const Bitmap *bm) {
  uint8_t saved[8 * kWords + 300];
  const size_t size = (size_t)BitmapSavedSize(bm);
  Bitmap copy;
  Bitmap view;
  expect_ok(BitmapCopy(&copy, bm));
  expect_ok(BitmapSaveBuffer(bm, saved, sizeof saved));
  expect_ok(BitmapView(&view, saved, size, NULL));
  CheckReading(&copy);
  CheckReading(&view);
  BitmapDestroy(&copy);
  BitmapDestroy(&view);
}

static void WriteOrRead(size_t thread, Race *race) {
  Bitmap *bm = &race->bm;
  for (uint64_t round = 0; round < 300; ++round) {
    if (thread == 0) CheckReading(bm);
    if (thread == 1) CheckSnapshots(bm);
    for (uint64_t word = 0; thread >= 2 && word < kWords; ++word) {
      const uint64_t on = kTopHalf | 1;
      expect_ok(thread == 2 ? BitmapImportWords(bm, word, &on, 1)
                            : BitmapUnsetRange(bm, 64 * word + 32, 32));
    }
  }
}

static void OpenSharedBitmap(Bitmap *bm) {
  static _Alignas(8) uint8_t memory[8 * kWords + 300];
  SkipUnlessSharingWorks();
  memset(memory, 0, sizeof memory);
  assert_ok(BitmapOpenSharedMemory(bm, memory, sizeof memory, kSharedBits));
}

TEST(ASharedBitmapIsReadCopiedAndSavedBesideWriters) {
  Race *race = NewBitmapRace(0);
  OpenSharedBitmap(&race->bm);
  for (uint64_t word = 0; word < kWords; ++word) assert_ok(BitmapSet(&race->bm, 64 * word));
  RunRace(WriteOrRead, race);
  FreeRace(race);
}

static void ClaimEachBit(size_t thread, Race *race) {
  for (uint64_t index = 0; index < kSharedBits; ++index) {
    int was_set = 1;
    uint8_t were_set = 1;
    if (thread % 2 == 0) BitmapTestAndSet(&race->bm, index, &was_set);
    if (thread % 2 == 1) BitmapTestAndSetMany(&race->bm, &index, 1, &were_set);
    race->told_new[index] += !was_set || !were_set;
  }
}

/* Each bit is flipped an even number of times. */
static void Invert(size_t thread, Race *race) {
  (void)thread;
  for (int round = 0; round < 200; ++round) expect_ok(BitmapNot(&race->bm));
}

TEST(RacersOnASharedBitmapClaimEachBitOnceAndLoseNoFlip) {
  Race *race = NewBitmapRace(kSharedBits);
  OpenSharedBitmap(&race->bm);
  RunRace(Invert, race);
  RunRace(ClaimEachBit, race);
  AssertToldNew(race, 0, kSharedBits, 1, 1);
  FreeRace(race);
}
