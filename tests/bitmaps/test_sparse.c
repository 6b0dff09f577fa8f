/* A large bitmap skips the pages that were never written. So every call, in seeded random order,
 * is checked against plain bytes, and against a view of them, which skips nothing. */
#include <stdio.h>

#include "sets.h"

enum { kPageBits = 8 * 4096, kRegionBits = 512 * kPageBits, kBatch = 300 };

/* Pages are tracked from 4 MiB on. */
static const uint64_t kCapacities[] = {2 * kRegionBits - 64, 2 * kRegionBits, 2 * kRegionBits + 1,
                                       3 * kRegionBits - 3 * kPageBits - 77};
static const size_t kMostBytes = 3 * kRegionBits / 8;

typedef struct Pair {
  Bitmap bm;
  uint8_t *model;
} Pair;

static uint64_t seed;
static uint64_t capacity;

static uint64_t Below(uint64_t limit) { return RandomBelow(&seed, limit); }

/* Often at the edge of a page or of the bitmap, and often on the same few pages. */
static uint64_t SomeIndex(void) {
  const uint64_t pages = capacity / kPageBits + 1;
  const uint64_t page = Below(2) ? Below(pages) : Below(6) * 64 * 3 + Below(3);
  const uint64_t within = Below(2) ? Below(kPageBits) : Below(130) - 65;
  return Below(20) == 0 ? capacity - 1 - Below(70) : (page * kPageBits + within) % capacity;
}

static int ModelBit(const Pair *pair, uint64_t i) { return pair->model[i / 8] >> i % 8 & 1; }

static void Assign(Pair *pair, uint64_t i, int value) {
  if (ModelBit(pair, i) != value) pair->model[i / 8] ^= (uint8_t)(1 << i % 8);
}

static void AssignRange(Pair *pair, uint64_t first, uint64_t end, int value) {
  while (first < end && first % 8 != 0) Assign(pair, first++, value);
  while (first < end && end % 8 != 0) Assign(pair, --end, value);
  if (first < end) memset(pair->model + first / 8, value ? 0xff : 0, (size_t)(end - first) / 8);
}

static Bitmap ViewOf(const Pair *pair) {
  Bitmap view;
  assert_ok(BitmapViewBits(&view, pair->model, capacity));
  return view;
}

/* ---- Changes ---- */

static void ChangeOneBit(Pair *pair) {
  typedef struct Call {
    BloomStatus (*run)(Bitmap *, uint64_t);
    int value;
  } Call;
  const uint64_t at = SomeIndex();
  const Call calls[] = {{BitmapSet, 1},
                        {BitmapUnset, 0},
                        {BitmapAtomicSet, 1},
                        {BitmapAtomicUnset, 0},
                        {BitmapFlip, !ModelBit(pair, at)}};
  const Call *call = &calls[Below(COUNT_OF(calls))];
  assert_ok(call->run(&pair->bm, at));
  Assign(pair, at, call->value);
}

static void ChangeRange(Pair *pair) {
  const uint64_t first = SomeIndex();
  const int value = (int)Below(2);
  const uint64_t length = Below(1 + ((capacity - first) >> (value ? Below(16) : Below(3))));
  assert_ok((value ? BitmapSetRange : BitmapUnsetRange)(&pair->bm, first, length));
  AssignRange(pair, first, first + length, value);
}

static void SetBatch(Pair *pair) {
  uint64_t indexes[kBatch];
  uint8_t was_set[kBatch];
  const size_t count = (size_t)Below(kBatch) >> Below(5);
  for (size_t i = 0; i < count; ++i) indexes[i] = SomeIndex();
  assert_ok(BitmapTestAndSetMany(&pair->bm, indexes, count, was_set));
  for (size_t i = 0; i < count; ++i) {
    assert_int_equal(was_set[i], ModelBit(pair, indexes[i]));
    Assign(pair, indexes[i], 1);
  }
}

static void ImportWord(Pair *pair) {
  const uint64_t at = SomeIndex() / 64;
  const uint64_t word = Below(2) ? 0 : NextRandom(&seed);
  assert_ok(BitmapImportWords(&pair->bm, at, &word, 1));
  for (uint64_t i = 64 * at; i < 64 * at + 64 && i < capacity; ++i)
    Assign(pair, i, (int)(word >> i % 64 & 1));
}

static void Combine(Pair *pair, const Pair *other) {
  BloomStatus (*const calls[])(Bitmap *, const Bitmap *) = {BitmapAnd, BitmapOr, BitmapXor,
                                                            BitmapAndNot};
  const uint64_t op = Below(COUNT_OF(calls));
  Bitmap view = ViewOf(other);
  assert_ok(calls[op](&pair->bm, Below(2) ? &view : &other->bm));
  BitmapDestroy(&view);
  for (size_t at = 0; at < kMostBytes; at += 8) {
    uint64_t a = 0;
    uint64_t b = 0;
    memcpy(&a, pair->model + at, 8);
    memcpy(&b, other->model + at, 8);
    a = op == 0 ? a & b : op == 1 ? a | b : op == 2 ? a ^ b : a & ~b;
    memcpy(pair->model + at, &a, 8);
  }
}

typedef struct Unread {
  const uint8_t *bytes;
  size_t size;
} Unread;

static int64_t ReadSome(void *buffer, size_t size, void *context) {
  Unread *unread = context;
  if (size > unread->size) size = unread->size;
  memcpy(buffer, unread->bytes, size);
  *unread = (Unread){unread->bytes + size, unread->size - size};
  return (int64_t)size;
}

static void ReplaceWithCopy(Pair *pair) {
  Bitmap view = ViewOf(pair);
  Bitmap copy;
  const uint64_t way = Below(4);
  if (way == 0) {
    assert_ok(BitmapCopy(&copy, Below(2) ? &view : &pair->bm));
  } else if (way == 1) {
    assert_ok(BitmapSave(&pair->bm, "sparse.bloom"));
    assert_ok(BitmapLoad(&copy, "sparse.bloom"));
    assert_int_equal(remove("sparse.bloom"), 0);
  } else {
    const size_t size = (size_t)BitmapSavedSize(&pair->bm);
    uint8_t *saved = NEW_ARRAY(uint8_t, size);
    assert_ok(BitmapSaveBuffer(&pair->bm, saved, size));
    Unread unread = {saved, size};
    assert_ok(Below(2) ? BitmapLoadBuffer(&copy, saved, size, NULL)
                       : BitmapLoadStream(&copy, ReadSome, &unread, NULL));
    free(saved);
  }
  BitmapDestroy(&view);
  BitmapDestroy(&pair->bm);
  pair->bm = copy;
}

static void ResizeBoth(Pair *pairs) {
  const uint64_t before = capacity;
  capacity = kCapacities[Below(COUNT_OF(kCapacities))];
  for (Pair *pair = pairs; pair < pairs + 2; ++pair) {
    assert_ok(BitmapResize(&pair->bm, capacity));
    AssignRange(pair, capacity, before, 0);
  }
}

static void Change(Pair *pairs, int which) {
  Pair *pair = &pairs[which];
  switch (Below(9)) {
    case 0: ChangeRange(pair); break;
    case 1: SetBatch(pair); break;
    case 2: ImportWord(pair); break;
    case 3:
    case 4: Combine(pair, &pairs[1 - which]); break;
    case 5: ReplaceWithCopy(pair); break;
    case 6: ResizeBoth(pairs); break;
    default:
      for (int i = 0; i < 10; ++i) ChangeOneBit(pair);
  }
}

/* ---- Checks ---- */

static void CheckAt(const Bitmap *bm, const Bitmap *view, uint64_t at) {
  uint64_t (*const searches[])(const Bitmap *, uint64_t) = {BitmapNextSet, BitmapNextClear,
                                                            BitmapPreviousSet, BitmapPreviousClear};
  for (size_t i = 0; i < COUNT_OF(searches); ++i) {
    assert_int_equal(searches[i](bm, at), searches[i](view, at));
  }
  const uint64_t length = Below(capacity - at + 1);
  const size_t room = 1 + (size_t)Below(kBatch);
  uint64_t indexes[kBatch];
  for (size_t i = 0; i < kBatch; ++i) indexes[i] = SomeIndex() + Below(2) * Below(70);
  struct {
    uint64_t in_range;
    size_t count;
    uint64_t listed[kBatch];
    uint8_t tested[kBatch];
  } seen[2];
  for (int side = 0; side < 2; ++side) {
    const Bitmap *asked = side == 0 ? bm : view;
    uint64_t cursor = at;
    assert_ok(BitmapCountRange(asked, at, length, &seen[side].in_range));
    assert_ok(BitmapDecode(asked, &cursor, seen[side].listed, room, &seen[side].count));
    assert_ok(BitmapTestMany(asked, indexes, kBatch, seen[side].tested));
  }
  assert_int_equal(seen[0].in_range, seen[1].in_range);
  assert_int_equal(seen[0].count, seen[1].count);
  assert_same_bytes(seen[0].listed, seen[1].listed, seen[0].count * sizeof(uint64_t));
  assert_same_bytes(seen[0].tested, seen[1].tested, kBatch);
  for (size_t i = 0; i < kBatch; ++i)
    assert_int_equal(BitmapTest(bm, indexes[i]), seen[1].tested[i]);
}

static void Check(const Pair *pair, const Pair *other) {
  Bitmap view = ViewOf(pair);
  Bitmap other_view = ViewOf(other);
  assert_true(BitmapIsEqual(&pair->bm, &view));
  assert_int_equal(BitmapCount(&pair->bm), BitmapCount(&view));
  CheckAt(&pair->bm, &view, SomeIndex());
  uint64_t counts[2];
  assert_ok(BitmapXorCount(&pair->bm, &other->bm, &counts[0]));
  assert_ok(BitmapXorCount(&view, &other_view, &counts[1]));
  assert_int_equal(counts[0], counts[1]);
  assert_int_equal(BitmapIsSubset(&pair->bm, &other->bm), BitmapIsSubset(&view, &other_view));
  assert_int_equal(BitmapIntersects(&pair->bm, &other->bm), BitmapIntersects(&view, &other_view));
  BitmapDestroy(&view);
  BitmapDestroy(&other_view);
}

TEST(EveryCallAgreesWithPlainBytes) {
  for (int round = 0; round < 8; ++round) {
    capacity = kCapacities[(size_t)round % COUNT_OF(kCapacities)];
    Pair pairs[2];
    for (int i = 0; i < 2; ++i) {
      assert_ok(BitmapInit(&pairs[i].bm, capacity));
      pairs[i].model = NEW_ARRAY(uint8_t, kMostBytes);
    }
    for (int step = 0; step < 24; ++step) {
      Change(pairs, step % 2);
      Check(&pairs[step % 2], &pairs[1 - step % 2]);
    }
    assert_ok(BitmapNot(&pairs[0].bm));
    Bitmap view = ViewOf(&pairs[0]);
    assert_int_equal(BitmapCount(&pairs[0].bm), capacity - BitmapCount(&view));
    assert_false(BitmapIntersects(&pairs[0].bm, &view));
    BitmapDestroy(&view);
    for (int i = 0; i < 2; ++i) {
      assert_ok(BitmapClear(&pairs[i].bm));
      AssertHolds(&pairs[i].bm, NULL, 0);
      BitmapDestroy(&pairs[i].bm);
      free(pairs[i].model);
    }
  }
}

/* From 32 MiB, Clear hands the pages back and forgets them. */
TEST(ALargeBitmapIsUsedAgainAfterClear) {
  const uint64_t values[] = {5, 100000000, 299999999};
  Bitmap bm;
  assert_ok(BitmapInit(&bm, 300000000));
  assert_ok(BitmapSetRange(&bm, 0, 3 * kRegionBits));
  assert_ok(BitmapSet(&bm, 299999998));
  assert_ok(BitmapClear(&bm));
  AssertHolds(&bm, NULL, 0);
  assert_ok(BitmapSetMany(&bm, values, COUNT_OF(values)));
  AssertHolds(&bm, values, COUNT_OF(values));
  BitmapDestroy(&bm);
}

/* Sorted batches, over regions that are empty, full, hardly used, and cut short by the capacity. */
TEST(SortedBatchesTestEveryKindOfRegion) {
  enum { kStep = 61, kSorted = 1000 };
  const uint64_t size = 3 * kRegionBits + kRegionBits / 2 + 77;
  Bitmap bm;
  assert_ok(BitmapInit(&bm, size));
  for (uint64_t i = kRegionBits; i < size; i += 1009) {
    if (i / kRegionBits != 2 || i / kPageBits % 100 == 0) assert_ok(BitmapSet(&bm, i));
  }
  size_t found = 0;
  for (uint64_t first = 0; first < size + kRegionBits; first += (uint64_t)kStep * kSorted) {
    uint64_t wide[kSorted];
    uint32_t narrow[kSorted];
    uint8_t results[2][kSorted];
    memset(results, 7, sizeof results);
    for (size_t i = 0; i < kSorted; ++i) wide[i] = narrow[i] = (uint32_t)(first + i * kStep);
    assert_ok(BitmapTestMany(&bm, wide, kSorted, results[0]));
    assert_ok(BitmapTestManyU32(&bm, narrow, kSorted, results[1]));
    assert_same_bytes(results[0], results[1], kSorted);
    for (size_t i = 0; i < kSorted; ++i) {
      assert_int_equal(results[0][i], BitmapTest(&bm, wide[i]));
      found += results[0][i];
    }
  }
  assert_true(found > 0);
  BitmapDestroy(&bm);
}
