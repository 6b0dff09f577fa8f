/* Rank, Roaring and growth when the system refuses memory, or hands it out oddly. */
#include "core/fixtures/refusals.h"

static const uint64_t kCapacity = 8 * 20 * MIB;

/* A run, and then enough arrays for the writer's scratch to grow several times. */
static Bitmap MakeSample(void) {
  Bitmap bm;
  assert_ok(BitmapInit(&bm, kCapacity));
  assert_ok(BitmapSetRange(&bm, 10, 1000));
  for (uint64_t i = 0; i < 300; ++i) assert_ok(BitmapSet(&bm, kCapacity - 1 - 9000 * i));
  return bm;
}

static void AttemptRanks(void) {
  Bitmap bm = MakeSample();
  BitmapRanks ranks;
  Refuse();
  const bool made = Succeeded(BitmapRanksInit(&ranks, &bm));
  assert_int_equal(ranks.impl != NULL, made);
  assert_int_equal(BitmapRank(&ranks, kCapacity), made ? 1300 : 0);
  BitmapDestroy(&bm);
  BitmapRanksDestroy(&ranks);
}

TEST(Ranks) { RefuseEachRequest(AttemptRanks); }

static void AttemptRanksAfterAResize(void) {
  const uint64_t last = 2 * kCapacity - 1;
  uint64_t answer = 0;
  Bitmap bm = MakeSample();
  BitmapRanks ranks;
  assert_ok(BitmapRanksInit(&ranks, &bm));
  assert_ok(BitmapResize(&bm, last + 1));
  assert_ok(BitmapSet(&bm, last));
  Refuse();
  const BloomStatus status = BitmapRankMany(&ranks, &last, 1, &answer);
  const uint64_t answers[] = {BitmapRank(&ranks, UINT64_MAX), BitmapSelect(&ranks, 1300),
                              BitmapSelect(&ranks, 1301)};
  assert_int_equal(answer, Succeeded(status) ? 1300 : 0);
  assert_int_equal(answers[0], 1301);
  assert_int_equal(answers[1], last);
  assert_int_equal(answers[2], BITMAP_NONE);
  BitmapRanksDestroy(&ranks);
  BitmapDestroy(&bm);
}

TEST(RanksAfterAResize) { RefuseEachRequest(AttemptRanksAfterAResize); }

static void AttemptRoaring(void) {
  uint8_t bytes[2000] = {0};
  Bitmap bm = MakeSample();
  Bitmap back = {0};
  const size_t size = (size_t)BitmapRoaringSize(&bm);
  Refuse();
  const BloomStatus written = BitmapToRoaring(&bm, bytes, sizeof bytes);
  const bool read =
      Succeeded(written == BLOOM_OK ? BitmapFromRoaring(&back, bytes, size, kCapacity) : written);
  assert_int_equal(bytes[0] != 0, written == BLOOM_OK);
  assert_int_equal(BitmapIsEqual(&back, &bm), read);
  BitmapDestroy(&back);
  BitmapDestroy(&bm);
}

TEST(RoaringOutAndIn) { RefuseEachRequest(AttemptRoaring); }

TEST(RefusedRoaringAllocatesNothing) {
  static const uint8_t kLastBit[] = {0x3a, 0x30, 0, 0,  1, 0, 0, 0,   255,
                                     255,  0,    0, 16, 0, 0, 0, 255, 255};
  Bitmap bm;
  FailRequests(NO_REQUEST, NO_REQUEST);
  const BloomStatus large = BitmapFromRoaring(&bm, kLastBit, sizeof kLastBit, UINT32_MAX);
  const BloomStatus cut = BitmapFromRoaring(&bm, kLastBit, sizeof kLastBit - 1, UINT64_MAX);
  assert_int_equal(StopFailing().requests, 0);
  assert_status(large, BLOOM_TOO_LARGE);
  assert_status(cut, BLOOM_DAMAGED);
}

/* Under 4 MiB a bitmap is moved back to a huge page's boundary; from there on it is left. */
static void AttemptGrowth(void) {
  static const uint64_t kBytes[] = {2 * MIB + 100, 3 * MIB + 5000, 5 * MIB, 11 * MIB};
  Bitmap bm;
  assert_ok(BitmapInit(&bm, 8 * kBytes[0]));
  Refuse();
  FOR_EACH(uint64_t, bytes, kBytes) {
    const uint64_t before = BitmapCapacity(&bm);
    assert_ok(BitmapFill(&bm));
    const BloomStatus status = BitmapResize(&bm, 8 * *bytes);
    assert_int_equal(BitmapCapacity(&bm), status == BLOOM_OK ? 8 * *bytes : before);
    assert_int_equal(BitmapCount(&bm), before);
  }
  Allow();
  BitmapDestroy(&bm);
}

TEST(GrowthOffAHugePagesBoundary) {
  MisalignGrownMappings(true);
  RefuseEachRequest(AttemptGrowth);
  MisalignGrownMappings(false);
}
