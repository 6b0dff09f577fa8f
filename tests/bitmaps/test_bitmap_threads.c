/* The calls on a bitmap, on its index and on a shared bitmap that the headers let overlap. */
#include "core/fixtures/basics.h"
#include "core/fixtures/run_threads.h"
#include "shared/live.h"

enum { kPageBits = 8 * 4096, kPages = 1500 };

typedef struct Shared {
  Bitmap bm;
  BitmapRanks ranks[2];
  uint64_t tallies[THREADS];
} Shared;

/* All race for one bit of each page, while the pages under them turn huge. */
static void ClaimEachPage(size_t thread, void *argument) {
  Shared *shared = argument;
  MeetThreads();
  for (uint64_t page = 0; page < kPages; ++page) {
    int was_set = 1;
    BitmapAtomicSet(&shared->bm, page * kPageBits + 1 + thread);
    BitmapAtomicTestAndSet(&shared->bm, page * kPageBits, &was_set);
    shared->tallies[thread] += !was_set;
  }
}

TEST(AtomicWritersLoseNothingOnFreshPages) {
  Shared shared = {0};
  assert_ok(BitmapInit(&shared.bm, (uint64_t)kPages * kPageBits));
  RunThreads(ClaimEachPage, &shared);
  uint64_t claimed = 0;
  FOR_EACH(uint64_t, tally, shared.tallies) claimed += *tally;
  assert_int_equal(claimed, kPages);
  assert_int_equal(BitmapCount(&shared.bm), kPages * (THREADS + 1));
  BitmapDestroy(&shared.bm);
}

static void IndexAndAsk(size_t thread, void *argument) {
  Shared *shared = argument;
  BitmapRanks ranks;
  MeetThreads();
  BitmapRanksInit(&ranks, &shared->bm);
  shared->tallies[thread] = BitmapRank(&ranks, 600);
  BitmapRanksDestroy(&ranks);
}

TEST(ReadersIndexOneBitmapAtOnce) {
  for (int round = 0; round < 10; ++round) {
    Shared shared = {0};
    assert_ok(BitmapInit(&shared.bm, 1000));
    assert_ok(BitmapFill(&shared.bm));
    RunThreads(IndexAndAsk, &shared);
    FOR_EACH(uint64_t, tally, shared.tallies) assert_int_equal(*tally, 600);
    BitmapDestroy(&shared.bm);
  }
}

static void AssertNoMistakes(const Shared *shared) {
  FOR_EACH(uint64_t, tally, shared->tallies) assert_int_equal(*tally, 0);
}

enum { kRounds = 40, kBits = 200000 };

/* They write together, and then all find the indexes stale at once. */
static void WriteThenAsk(size_t thread, void *argument) {
  Shared *shared = argument;
  const BitmapRanks *ranks = &shared->ranks[thread % 2];
  const uint64_t end = kBits;
  for (uint64_t round = 0; round < kRounds; ++round) {
    uint64_t mistakes = BitmapAtomicSet(&shared->bm, 1000 * (round * THREADS + thread)) != BLOOM_OK;
    MeetThreads();
    const uint64_t count = (round + 1) * THREADS;
    uint64_t answer = 0;
    if (round % 2 == thread / 2) mistakes += BitmapRanksByteSize(ranks) == 0;
    if (round % 3 == 0)
      mistakes += BitmapRankMany(ranks, &end, 1, &answer) != BLOOM_OK || answer != count;
    mistakes += BitmapSelect(ranks, count - 1) != 1000 * (count - 1);
    mistakes += BitmapRank(ranks, end) != count || BitmapCount(&shared->bm) != count;
    shared->tallies[thread] += mistakes;
    MeetThreads();
  }
}

TEST(ReadersShareAnIndexThatHasGoneStale) {
  Shared shared = {0};
  assert_ok(BitmapInit(&shared.bm, kBits));
  for (int i = 0; i < 2; ++i) assert_ok(BitmapRanksInit(&shared.ranks[i], &shared.bm));
  RunThreads(WriteThenAsk, &shared);
  AssertNoMistakes(&shared);
  for (int i = 0; i < 2; ++i) BitmapRanksDestroy(&shared.ranks[i]);
  BitmapDestroy(&shared.bm);
}

/* In every word of the shared bitmap, bit 0 is always set and bit 1 never, and writers turn the top
 * half on and off. */
enum { kWords = 130, kSharedBits = 64 * kWords };
static const uint64_t kTopHalf = UINT64_MAX << 32;

static uint64_t MistakesInReading(const Bitmap *bm) {
  const uint64_t indexes[] = {64, 65};
  uint8_t found[2] = {0};
  uint64_t words[kWords] = {0};
  uint64_t mistakes = !BitmapTest(bm, 64) || BitmapTest(bm, 65);
  mistakes += BitmapTestMany(bm, indexes, 2, found) != BLOOM_OK || !found[0] || found[1];
  mistakes += BitmapCount(bm) < kWords || BitmapCount(bm) > 33 * kWords;
  mistakes += BitmapNextSet(bm, 64) != 64 || BitmapNextClear(bm, 64) != 65;
  mistakes += BitmapPreviousSet(bm, 95) != 64 || !BitmapIntersects(bm, bm);
  mistakes += BitmapExportWords(bm, 0, words, kWords) != BLOOM_OK;
  FOR_EACH(uint64_t, word, words) mistakes += (*word & ~kTopHalf) != 1;

  uint64_t steady = 0;
  size_t count = 1;
  for (uint64_t cursor = 0; count > 0;) {
    mistakes += BitmapDecode(bm, &cursor, words, kWords, &count) != BLOOM_OK;
    for (size_t i = 0; i < count; ++i) steady += words[i] % 64 < 32;
  }
  return mistakes + (steady != kWords);
}

static uint64_t MistakesInSnapshots(const Bitmap *bm) {
  uint8_t saved[8 * kWords + 300];
  const size_t size = (size_t)BitmapSavedSize(bm);
  Bitmap copy;
  Bitmap view;
  uint64_t mistakes = BitmapCopy(&copy, bm) != BLOOM_OK;
  mistakes += BitmapSaveBuffer(bm, saved, sizeof saved) != BLOOM_OK;
  mistakes += BitmapView(&view, saved, size, NULL) != BLOOM_OK;
  mistakes += MistakesInReading(&copy) + MistakesInReading(&view);
  BitmapDestroy(&copy);
  BitmapDestroy(&view);
  return mistakes;
}

static void WriteOrRead(size_t thread, void *argument) {
  Shared *shared = argument;
  Bitmap *bm = &shared->bm;
  MeetThreads();
  for (uint64_t round = 0; round < 300; ++round) {
    uint64_t *mistakes = &shared->tallies[thread];
    if (thread == 0) *mistakes += MistakesInReading(bm);
    if (thread == 1) *mistakes += MistakesInSnapshots(bm);
    for (uint64_t word = 0; thread >= 2 && word < kWords; ++word) {
      const uint64_t on = kTopHalf | 1;
      *mistakes += BLOOM_OK != (thread == 2 ? BitmapImportWords(bm, word, &on, 1)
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
  Shared shared = {0};
  OpenSharedBitmap(&shared.bm);
  for (uint64_t word = 0; word < kWords; ++word) assert_ok(BitmapSet(&shared.bm, 64 * word));
  RunThreads(WriteOrRead, &shared);
  AssertNoMistakes(&shared);
  BitmapDestroy(&shared.bm);
}

static void ClaimEachBit(size_t thread, void *argument) {
  Shared *shared = argument;
  MeetThreads();
  for (uint64_t index = 0; index < kSharedBits; ++index) {
    int was_set = 1;
    uint8_t were_set = 1;
    if (thread % 2 == 0) BitmapTestAndSet(&shared->bm, index, &was_set);
    if (thread % 2 == 1) BitmapTestAndSetMany(&shared->bm, &index, 1, &were_set);
    shared->tallies[thread] += !was_set || !were_set;
  }
}

/* Each bit is flipped an even number of times. */
static void Invert(size_t thread, void *argument) {
  Shared *shared = argument;
  MeetThreads();
  for (int round = 0; round < 200; ++round)
    shared->tallies[thread] += BitmapNot(&shared->bm) != BLOOM_OK;
}

TEST(RacersOnASharedBitmapClaimEachBitOnceAndLoseNoFlip) {
  Shared shared = {0};
  OpenSharedBitmap(&shared.bm);
  RunThreads(Invert, &shared);
  AssertNoMistakes(&shared);
  RunThreads(ClaimEachBit, &shared);
  uint64_t claimed = 0;
  FOR_EACH(uint64_t, tally, shared.tallies) claimed += *tally;
  assert_int_equal(claimed, kSharedBits);
  BitmapDestroy(&shared.bm);
}
