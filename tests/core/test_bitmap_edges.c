/* Bitmaps at the edges: one bit's difference, the end of a word, and sizes that need pages. */
#include <stdio.h>

#include "fixtures/basics.h"

#ifdef __linux__
#include <unistd.h>
#endif

static Bitmap MakeBitmap(uint64_t capacity) {
  Bitmap bm;
  assert_ok(BitmapInit(&bm, capacity));
  return bm;
}

TEST_ON_EACH_KERNEL(ComparisonsSeeEachSingleBit) {
  enum { kBits = 4500 };
  Bitmap none = MakeBitmap(kBits);
  Bitmap one = MakeBitmap(kBits);
  for (uint64_t i = 0; i < kBits; ++i) {
    assert_ok(BitmapSet(&one, i));
    assert_false(BitmapIsEqual(&one, &none));
    assert_false(BitmapIsSubset(&one, &none));
    assert_true(BitmapIntersects(&one, &one));
    assert_int_equal(BitmapNextSet(&one, 0), i);
    assert_int_equal(BitmapPreviousSet(&one, UINT64_MAX), i);
    assert_ok(BitmapUnset(&one, i));
  }
  BitmapDestroy(&none);
  BitmapDestroy(&one);
}

TEST_ON_EACH_KERNEL(NoWriteLeavesABitPastTheCapacity) {
  const uint64_t ones[] = {UINT64_MAX, UINT64_MAX};
  for (size_t capacity = 63; capacity <= 65; ++capacity) {
    for (int call = 0; call < 3; ++call) {
      Bitmap bm = MakeBitmap(capacity);
      assert_ok(call == 0 ? BitmapImportWords(&bm, 0, ones, (capacity + 63) / 64)
                          : (call == 1 ? BitmapFill : BitmapNot)(&bm));
      assert_ok(BitmapResize(&bm, 200));
      assert_int_equal(BitmapCount(&bm), capacity);
      assert_int_equal(BitmapNextClear(&bm, 0), capacity);
      BitmapDestroy(&bm);
    }
  }
}

/* Between the heap, ordinary pages and huge ones, each way, and several times in a row. */
TEST(ResizeKeepsBitsWhereverTheyLive) {
  const size_t bytes[] = {100,     256 * KIB - 64, 256 * KIB, 300 * KIB, 255 * KIB, 3 * MIB,
                          5 * MIB, 9 * MIB + 100,  17 * MIB,  40 * MIB,  33 * MIB,  34 * MIB,
                          4 * MIB, 4 * MIB,        MIB,       7 * MIB,   0,         2 * MIB};
  Bitmap bm = MakeBitmap(0);
  FOR_EACH(size_t, size, bytes) {
    const uint64_t capacity = *size == 0 ? 0 : 8 * (uint64_t)*size - 3;
    const uint64_t kept = capacity < BitmapCapacity(&bm) ? capacity : BitmapCapacity(&bm);
    assert_ok(BitmapResize(&bm, capacity));
    assert_int_equal(BitmapCount(&bm), kept);
    assert_int_equal(BitmapNextSet(&bm, kept), BITMAP_NONE);
    assert_ok(BitmapClear(&bm));
    assert_int_equal(BitmapCount(&bm), 0);
    assert_ok(BitmapFill(&bm));
  }
  BitmapDestroy(&bm);
}

TEST_ON_EACH_KERNEL(BatchesOnALargeBitmapEqualSingleCalls) {
  const uint64_t capacity = 8 * 3 * MIB + 5;
  const size_t counts[] = {1, 95, 96, 97, 1000, (1 << 17) - 1, (1 << 17) + 1};
  FOR_EACH(size_t, count, counts) {
    uint64_t *indexes = MakeNumbers(*count, capacity, SPREAD_SKEWED, *count);
    uint8_t *results = NEW_ARRAY(uint8_t, *count);
    Bitmap maps[] = {MakeBitmap(capacity), MakeBitmap(capacity), MakeBitmap(capacity)};
    assert_ok(BitmapSetMany(&maps[1], indexes, *count));
    assert_ok(BitmapTestAndSetMany(&maps[2], indexes, *count, results));
    for (size_t i = 0; i < *count; ++i) {
      assert_int_equal(results[i], BitmapTest(&maps[0], indexes[i]));
      assert_ok(BitmapSet(&maps[0], indexes[i]));
      indexes[i] += i % 3 == 0 ? 0 : i % 3 == 1 ? 1 : UINT64_C(1) << i % 64;
    }
    assert_true(BitmapIsEqual(&maps[0], &maps[1]) && BitmapIsEqual(&maps[0], &maps[2]));
    assert_ok(BitmapTestMany(&maps[0], indexes, *count, results));
    for (size_t i = 0; i < *count; ++i) {
      assert_int_equal(results[i], BitmapTest(&maps[0], indexes[i]));
    }
    for (size_t i = 0; i < COUNT_OF(maps); ++i) BitmapDestroy(&maps[i]);
    free(indexes);
    free(results);
  }
}

/* All in range, which whole vectors need, up to the last bit of a view that ends mid-word. */
TEST_ON_EACH_KERNEL(BatchTestsInCacheEqualSingleCalls) {
  enum { kBytes = 1003, kCount = 3000 };
  uint8_t *bytes = NEW_ARRAY(uint8_t, kBytes);
  uint64_t seed = 1;
  for (size_t i = 0; i < kBytes; ++i) bytes[i] = (uint8_t)NextRandom(&seed);
  Bitmap view;
  assert_ok(BitmapViewBits(&view, bytes, 8 * kBytes));
  uint64_t *wide = MakeNumbers(kCount, 8 * kBytes, SPREAD_EVEN, 2);
  uint32_t narrow[kCount];
  uint8_t results[2][kCount];
  for (size_t i = 0; i < kCount; ++i) narrow[i] = (uint32_t)wide[i];
  assert_ok(BitmapTestMany(&view, wide, kCount, results[0]));
  assert_ok(BitmapTestManyU32(&view, narrow, kCount, results[1]));
  for (size_t i = 0; i < kCount; ++i) assert_int_equal(results[0][i], BitmapTest(&view, wide[i]));
  assert_same_bytes(results[0], results[1], kCount);
  BitmapDestroy(&view);
  free(wide);
  free(bytes);
}

TEST_ON_EACH_KERNEL(IndexesPassThirtyTwoBits) {
  const uint64_t edge = UINT64_C(1) << 32;
  const uint32_t last_narrow = UINT32_MAX;
  const uint64_t wide = edge + 70;
  Bitmap bm = MakeBitmap(edge + 100);
  assert_ok(BitmapSetManyU32(&bm, &last_narrow, 1));
  assert_ok(BitmapSetRange(&bm, edge, 2));
  assert_ok(BitmapSetMany(&bm, &wide, 1));
  assert_false(BitmapTest(&bm, 0) || BitmapTest(&bm, 70));
  assert_int_equal(BitmapNextClear(&bm, edge - 1), edge + 2);
  assert_int_equal(BitmapPreviousSet(&bm, wide - 1), edge + 1);

  const uint64_t expected[] = {edge - 1, edge, edge + 1, wide};
  uint64_t decoded[100];
  uint64_t cursor = edge - 5000;
  size_t count = 0;
  assert_ok(BitmapDecode(&bm, &cursor, decoded, COUNT_OF(decoded), &count));
  assert_int_equal(count, COUNT_OF(expected));
  assert_memory_equal(decoded, expected, sizeof expected);
  BitmapDestroy(&bm);
}

#if defined(__linux__) && !defined(BLOOMKIT_SANITIZED)
/* An emulator's own memory counts as ours, and grows as it translates more code. */
#ifdef BLOOMKIT_EMULATED
enum { kSlackMebibytes = 16 };
#else
enum { kSlackMebibytes = 4 };
#endif

static double ResidentMebibytes(void) {
  char line[256] = "";
  FILE *statm = fopen("/proc/self/statm", "r");
  assert_non_null(fgets(line, sizeof line, statm));
  assert_int_equal(fclose(statm), 0);
  return strtod(line + strcspn(line, " "), NULL) * (double)sysconf(_SC_PAGESIZE) / (double)MIB;
}

TEST(FourBillionIntegersTake512MebibytesAndOnlyWhenWritten) {
  const uint64_t capacity = UINT64_C(1) << 32;
  const double before = ResidentMebibytes();
  Bitmap bm = MakeBitmap(capacity);
  assert_ok(BitmapSet(&bm, capacity - 1));
  assert_between(ResidentMebibytes() - before, -1, kSlackMebibytes);
  assert_ok(BitmapFill(&bm));
  assert_int_equal(BitmapCount(&bm), capacity);
  assert_between(ResidentMebibytes() - before, 0, 512 * 1.02);
  BitmapDestroy(&bm);
  assert_between(ResidentMebibytes() - before, -4, kSlackMebibytes);
}
#else
TEST(FourBillionIntegersTake512MebibytesAndOnlyWhenWritten) { skip(); }
#endif

/* Dense stretches are decoded in another way than sparse ones, and the room may end in either. */
TEST_ON_EACH_KERNEL(DecodingListsEveryDensityInAnyRoom) {
  enum { kStretch = 9000, kSize = 8 * kStretch + 13 };
  const uint64_t one_in[] = {1, 300, 2, 8, 20, 1, 24, 16, 3};
  const size_t rooms[] = {63, 64, 65, 1000, 4096, 4097, kSize};
  Bitmap bm = MakeBitmap(kSize);
  uint64_t *expected = NEW_ARRAY(uint64_t, kSize);
  size_t total = 0;
  uint64_t seed = 1;
  for (uint64_t i = 0; i < kSize; ++i) {
    if (RandomBelow(&seed, one_in[i / kStretch]) == 0) expected[total++] = i;
  }
  assert_ok(BitmapSetMany(&bm, expected, total));
  FOR_EACH(size_t, room, rooms) {
    uint64_t *listed = NEW_ARRAY(uint64_t, *room + 1);
    listed[*room] = UINT64_MAX;
    uint64_t cursor = 0;
    for (size_t done = 0, count = 0; done < total; done += count) {
      assert_ok(BitmapDecode(&bm, &cursor, listed, *room, &count));
      assert_int_equal(count, total - done < *room ? total - done : *room);
      assert_same_bytes(listed, expected + done, count * sizeof *listed);
    }
    assert_int_equal(listed[*room], UINT64_MAX);
    free(listed);
  }
  free(expected);
  BitmapDestroy(&bm);
}
