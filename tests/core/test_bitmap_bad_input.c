/* Each bad bitmap call gets its own status, and changes nothing. */
#include "fixtures/basics.h"

enum { kBits = 100 };

static const uint64_t kPattern[] = {0x0123456789abcdef, 0x5a5a5a5a};
static const uint64_t kWide = 4;
static const uint32_t kNarrow = 4;

static Bitmap MakePattern(void) {
  Bitmap bm;
  assert_ok(BitmapInit(&bm, kBits));
  assert_ok(BitmapImportWords(&bm, 0, kPattern, 2));
  return bm;
}

static void CheckUnchangedAndDestroy(Bitmap *bm) {
  Bitmap pattern = MakePattern();
  assert_true(BitmapIsEqual(bm, &pattern));
  BitmapDestroy(&pattern);
  BitmapDestroy(bm);
}

static void CheckBitWrites(Bitmap *bm, uint64_t index, BloomStatus expected) {
  int was_set = 7;
  assert_status(BitmapSet(bm, index), expected);
  assert_status(BitmapUnset(bm, index), expected);
  assert_status(BitmapFlip(bm, index), expected);
  assert_status(BitmapTestAndSet(bm, index, &was_set), expected);
  assert_status(BitmapAtomicSet(bm, index), expected);
  assert_status(BitmapAtomicUnset(bm, index), expected);
  assert_status(BitmapAtomicTestAndSet(bm, index, &was_set), expected);
  assert_int_equal(was_set, 7);
}

static void CheckBatchWrites(Bitmap *bm, const uint64_t *wide, const uint32_t *narrow, size_t count,
                             BloomStatus expected) {
  uint8_t was_set[kBits];
  assert_status(BitmapSetMany(bm, wide, count), expected);
  assert_status(BitmapSetManyU32(bm, narrow, count), expected);
  assert_status(BitmapTestAndSetMany(bm, wide, count, was_set), expected);
  assert_status(BitmapTestAndSetManyU32(bm, narrow, count, was_set), expected);
}

static void CheckCombining(Bitmap *into, const Bitmap *from, BloomStatus expected) {
  assert_status(BitmapAnd(into, from), expected);
  assert_status(BitmapOr(into, from), expected);
  assert_status(BitmapXor(into, from), expected);
  assert_status(BitmapAndNot(into, from), expected);
}

static void CheckCounting(const Bitmap *a, const Bitmap *b, uint64_t *count, BloomStatus expected) {
  assert_status(BitmapAndCount(a, b, count), expected);
  assert_status(BitmapOrCount(a, b, count), expected);
  assert_status(BitmapXorCount(a, b, count), expected);
  assert_status(BitmapAndNotCount(a, b, count), expected);
}

static void CheckEveryWrite(Bitmap *bm, const Bitmap *other, BloomStatus expected) {
  CheckBitWrites(bm, 4, expected);
  CheckBatchWrites(bm, &kWide, &kNarrow, 1, expected);
  CheckCombining(bm, other, expected);
  assert_status(BitmapResize(bm, 10), expected);
  assert_status(BitmapFill(bm), expected);
  assert_status(BitmapClear(bm), expected);
  assert_status(BitmapNot(bm), expected);
  assert_status(BitmapSetRange(bm, 0, 9), expected);
  assert_status(BitmapUnsetRange(bm, 0, 9), expected);
  assert_status(BitmapImportWords(bm, 0, &kWide, 1), expected);
}

static void CheckMissingHandle(Bitmap *missing) {
  Bitmap good = MakePattern();
  uint64_t number = 0;
  size_t count = 0;
  uint8_t result = 0;
  CheckEveryWrite(missing, &good, BLOOM_NULL_ARGUMENT);
  CheckCombining(&good, missing, BLOOM_NULL_ARGUMENT);
  CheckCounting(&good, missing, &number, BLOOM_NULL_ARGUMENT);
  CheckCounting(missing, &good, &number, BLOOM_NULL_ARGUMENT);
  assert_status(BitmapTestMany(missing, &kWide, 1, &result), BLOOM_NULL_ARGUMENT);
  assert_status(BitmapTestManyU32(missing, &kNarrow, 1, &result), BLOOM_NULL_ARGUMENT);
  assert_status(BitmapCountRange(missing, 0, 0, &number), BLOOM_NULL_ARGUMENT);
  assert_status(BitmapDecode(missing, &number, &number, 1, &count), BLOOM_NULL_ARGUMENT);
  assert_status(BitmapExportWords(missing, 0, &number, 1), BLOOM_NULL_ARGUMENT);
  assert_false(BitmapCapacity(missing) || BitmapCount(missing));
  assert_false(BitmapTest(missing, 0) || BitmapAtomicTest(missing, 0));
  assert_false(BitmapIsEqual(missing, missing) || BitmapIsEqual(&good, missing));
  assert_false(BitmapIsSubset(missing, &good) || BitmapIsSubset(&good, missing));
  assert_false(BitmapIntersects(missing, &good) || BitmapIntersects(&good, missing));
  assert_int_equal(BitmapNextSet(missing, 0) & BitmapNextClear(missing, 0), BITMAP_NONE);
  assert_int_equal(BitmapPreviousSet(missing, 0) & BitmapPreviousClear(missing, 0), BITMAP_NONE);
  Bitmap copy = good;
  assert_status(BitmapCopy(&copy, missing), BLOOM_NULL_ARGUMENT);
  assert_null(copy.impl);
  BitmapDestroy(missing);
  CheckUnchangedAndDestroy(&good);
}

TEST_ON_EACH_KERNEL(NullAndDestroyedHandles) {
  Bitmap destroyed = MakePattern();
  BitmapDestroy(&destroyed);
  CheckMissingHandle(&destroyed);
  CheckMissingHandle(NULL);
}

TEST_ON_EACH_KERNEL(NullPointers) {
  Bitmap bm = MakePattern();
  uint64_t number = 0;
  size_t count = 0;
  uint8_t result = 0;
  CheckBatchWrites(&bm, NULL, NULL, 1, BLOOM_NULL_ARGUMENT);
  CheckCounting(&bm, &bm, NULL, BLOOM_NULL_ARGUMENT);
  const BloomStatus statuses[] = {
      BitmapInit(NULL, 1),
      BitmapCopy(NULL, &bm),
      BitmapViewBits(NULL, kPattern, 1),
      BitmapTestAndSet(&bm, 4, NULL),
      BitmapAtomicTestAndSet(&bm, 4, NULL),
      BitmapTestMany(&bm, NULL, 1, &result),
      BitmapTestMany(&bm, &kWide, 1, NULL),
      BitmapTestManyU32(&bm, NULL, 1, &result),
      BitmapTestManyU32(&bm, &kNarrow, 1, NULL),
      BitmapTestAndSetMany(&bm, &kWide, 1, NULL),
      BitmapTestAndSetManyU32(&bm, &kNarrow, 1, NULL),
      BitmapCountRange(&bm, 0, 1, NULL),
      BitmapDecode(&bm, NULL, &number, 1, &count),
      BitmapDecode(&bm, &number, NULL, 1, &count),
      BitmapDecode(&bm, &number, &number, 1, NULL),
      BitmapImportWords(&bm, 0, NULL, 1),
      BitmapExportWords(&bm, 0, NULL, 1),
  };
  FOR_EACH(BloomStatus, status, statuses) assert_status(*status, BLOOM_NULL_ARGUMENT);
  CheckUnchangedAndDestroy(&bm);
}

TEST_ON_EACH_KERNEL(EmptyArraysMayBeNull) {
  Bitmap bm = MakePattern();
  CheckBatchWrites(&bm, NULL, NULL, 0, BLOOM_OK);
  assert_ok(BitmapTestMany(&bm, NULL, 0, NULL));
  assert_ok(BitmapTestAndSetManyU32(&bm, NULL, 0, NULL));
  assert_ok(BitmapImportWords(&bm, 2, NULL, 0));
  assert_ok(BitmapExportWords(&bm, 2, NULL, 0));
  CheckUnchangedAndDestroy(&bm);

  Bitmap copy;
  assert_ok(BitmapViewBits(&bm, NULL, 0));
  assert_ok(BitmapCopy(&copy, &bm));
  assert_true(BitmapIsEqual(&copy, &bm));
  assert_int_equal(BitmapCount(&bm), 0);
  CheckBatchWrites(&copy, &kWide, &kNarrow, 1, BLOOM_OUT_OF_RANGE);
  BitmapDestroy(&copy);
  BitmapDestroy(&bm);
}

TEST_ON_EACH_KERNEL(OneIndexOutOfRangeFailsAWholeBatch) {
  const uint64_t outside[] = {kBits, 127, 128, UINT32_MAX, INT64_MAX, ~UINT64_C(0x7fffffff)};
  Bitmap bm = MakePattern();
  FOR_EACH(uint64_t, index, outside) {
    CheckBitWrites(&bm, *index, BLOOM_OUT_OF_RANGE);
    for (size_t bad = 0; bad < kBits; ++bad) {
      uint64_t wide[kBits];
      uint32_t narrow[kBits];
      for (size_t i = 0; i < kBits; ++i) narrow[i] = (uint32_t)(wide[i] = i == bad ? *index : i);
      CheckBatchWrites(&bm, wide, narrow, kBits, BLOOM_OUT_OF_RANGE);
    }
  }
  CheckUnchangedAndDestroy(&bm);
}

TEST_ON_EACH_KERNEL(RangesNeverWrap) {
  const struct Range {
    uint64_t first, length;
  } ranges[] = {{0, kBits + 1}, {kBits, 1}, {kBits + 1, 0}, {1, UINT64_MAX}, {UINT64_MAX, 2}};
  Bitmap bm = MakePattern();
  uint64_t words[3] = {0};
  FOR_EACH(struct Range, range, ranges) {
    const size_t count = (size_t)range->length;
    assert_status(BitmapSetRange(&bm, range->first, range->length), BLOOM_OUT_OF_RANGE);
    assert_status(BitmapUnsetRange(&bm, range->first, range->length), BLOOM_OUT_OF_RANGE);
    assert_status(BitmapCountRange(&bm, range->first, range->length, words), BLOOM_OUT_OF_RANGE);
    assert_status(BitmapImportWords(&bm, range->first, words, count), BLOOM_OUT_OF_RANGE);
    assert_status(BitmapExportWords(&bm, range->first, words, count), BLOOM_OUT_OF_RANGE);
  }
  assert_status(BitmapImportWords(&bm, 0, words, 3), BLOOM_OUT_OF_RANGE);
  assert_status(BitmapExportWords(&bm, 1, words, 2), BLOOM_OUT_OF_RANGE);
  assert_false(words[0] || words[1]);
  CheckUnchangedAndDestroy(&bm);
}

TEST_ON_EACH_KERNEL(FailedConstructorsLeaveTheHandleEmpty) {
  const uint64_t too_large[] = {8 * BLOOM_MAX_TABLE_BYTES + 1, UINT64_MAX};
  Bitmap bm = MakePattern();
  FOR_EACH(uint64_t, capacity, too_large) {
    Bitmap stale[] = {bm, bm, bm};
    assert_status(BitmapInit(&stale[0], *capacity), BLOOM_TOO_LARGE);
    assert_status(BitmapViewBits(&stale[1], kPattern, *capacity), BLOOM_TOO_LARGE);
    assert_status(BitmapViewBits(&stale[2], NULL, 1), BLOOM_NULL_ARGUMENT);
    assert_false(stale[0].impl || stale[1].impl || stale[2].impl);
    assert_status(BitmapResize(&bm, *capacity), BLOOM_TOO_LARGE);
  }
  CheckUnchangedAndDestroy(&bm);
}

TEST_ON_EACH_KERNEL(MismatchedBitmapsAndNoRoom) {
  Bitmap bm = MakePattern();
  Bitmap longer;
  uint64_t cursor = 0;
  uint64_t number = 0;
  size_t count = 0;
  assert_ok(BitmapInit(&longer, kBits + 1));
  CheckCombining(&bm, &longer, BLOOM_INCOMPATIBLE);
  CheckCounting(&bm, &longer, &number, BLOOM_INCOMPATIBLE);
  assert_status(BitmapCopy(&bm, &bm), BLOOM_INCOMPATIBLE);
  assert_status(BitmapDecode(&bm, &cursor, &number, 0, &count), BLOOM_BUFFER_TOO_SMALL);
  assert_status(BitmapDecode(&bm, &cursor, NULL, 0, &count), BLOOM_BUFFER_TOO_SMALL);
  assert_false(cursor || number);
  BitmapDestroy(&longer);
  CheckUnchangedAndDestroy(&bm);
}

TEST_ON_EACH_KERNEL(ViewsAreReadOnly) {
  Bitmap bm = MakePattern();
  Bitmap view;
  assert_ok(BitmapViewBits(&view, kPattern, kBits));
  CheckEveryWrite(&view, &bm, BLOOM_READ_ONLY);
  BitmapDestroy(&view);
  CheckUnchangedAndDestroy(&bm);
}
