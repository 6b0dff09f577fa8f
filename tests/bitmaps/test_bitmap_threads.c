/* The bookkeeping that a bitmap's atomic writers, or its many readers, share. */
#include "core/fixtures/basics.h"
#include "core/fixtures/run_threads.h"

enum { kPageBits = 8 * 4096, kPages = 1500 };

typedef struct Shared {
  Bitmap bm;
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

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(AtomicWritersLoseNothingOnFreshPages),
      cmocka_unit_test(ReadersIndexOneBitmapAtOnce),
  };
  return RUN_ONCE(tests);
}
