/* Every bitmap call, in seeded random order, against an array of bytes. */
#include "fixtures/basics.h"

/* Round the edges of a byte, a word, each vector width, and the unrolled loops over them. */
static const size_t kCapacities[] = {0,   1,    7,    8,    9,    63,   64,   65,
                                     127, 128,  129,  255,  256,  257,  511,  512,
                                     513, 1000, 4095, 4096, 4097, 8255, 33000};

typedef struct Pair {
  Bitmap bm;
  size_t size;
  uint8_t *model; /* 0 or 1 for each bit */
  uint8_t *viewed;
} Pair;

static uint64_t seed;

static size_t Below(size_t limit) { return (size_t)RandomBelow(&seed, limit); }
static size_t WordsOf(const Pair *pair) { return (pair->size + 63) / 64; }
static int ModelBit(const Pair *pair, uint64_t i) { return i < pair->size && pair->model[i]; }

/* Empty, sparse, even, dense or full. A view is unaligned, and has garbage past its capacity. */
static Pair MakePair(size_t size, bool is_view) {
  static const size_t kPerThousand[] = {0, 2, 50, 500, 998, 1000};
  const size_t density = kPerThousand[Below(COUNT_OF(kPerThousand))];
  const size_t lead = 1 + Below(8);
  Pair pair = {.size = size,
               .model = NEW_ARRAY(uint8_t, size),
               .viewed = NEW_ARRAY(uint8_t, lead + (size + 7) / 8)};
  memset(pair.viewed, 0xff, lead + (size + 7) / 8);
  assert_ok(is_view ? BitmapViewBits(&pair.bm, pair.viewed + lead, size)
                    : BitmapInit(&pair.bm, size));
  for (size_t i = 0; i < size; ++i) {
    pair.model[i] = Below(1000) < density;
    if (!pair.model[i]) pair.viewed[lead + i / 8] ^= (uint8_t)(1 << i % 8);
    if (pair.model[i] && !is_view) assert_ok(BitmapSet(&pair.bm, i));
  }
  return pair;
}

static void FreePair(Pair *pair) {
  BitmapDestroy(&pair->bm);
  free(pair->model);
  free(pair->viewed);
}

/* ---- Reads ---- */

static void CheckBits(const Pair *pair) {
  uint64_t *words = NEW_ARRAY(uint64_t, WordsOf(pair));
  const size_t split = Below(WordsOf(pair) + 1);
  assert_ok(BitmapExportWords(&pair->bm, 0, words, split));
  assert_ok(BitmapExportWords(&pair->bm, split, words + split, WordsOf(pair) - split));
  uint64_t count = 0;
  for (size_t i = 0; i < 64 * WordsOf(pair); ++i) {
    if ((int)(words[i / 64] >> i % 64 & 1) != ModelBit(pair, i)) fail_msg("bit %g", (double)i);
    count += (uint64_t)ModelBit(pair, i);
  }
  assert_int_equal(BitmapCount(&pair->bm), count);
  assert_int_equal(BitmapCapacity(&pair->bm), pair->size);
  free(words);
}

static uint64_t ModelSearch(const Pair *pair, int value, uint64_t from, bool forward) {
  uint64_t i = !forward && from >= pair->size ? (uint64_t)pair->size - 1 : from;
  while (i < pair->size && pair->model[i] != value) i = forward ? i + 1 : i - 1;
  return i < pair->size ? i : BITMAP_NONE;
}

static void CheckAt(const Pair *pair, uint64_t at) {
  assert_int_equal(BitmapTest(&pair->bm, at), ModelBit(pair, at));
  assert_int_equal(BitmapAtomicTest(&pair->bm, at), ModelBit(pair, at));
  assert_int_equal(BitmapNextSet(&pair->bm, at), ModelSearch(pair, 1, at, true));
  assert_int_equal(BitmapNextClear(&pair->bm, at), ModelSearch(pair, 0, at, true));
  assert_int_equal(BitmapPreviousSet(&pair->bm, at), ModelSearch(pair, 1, at, false));
  assert_int_equal(BitmapPreviousClear(&pair->bm, at), ModelSearch(pair, 0, at, false));
}

static void CheckDecode(const Pair *pair, uint64_t cursor, size_t room) {
  uint64_t *indexes = NEW_ARRAY(uint64_t, room + 1);
  indexes[room] = 0xca11ab1e;
  uint64_t expected = ModelSearch(pair, 1, cursor, true);
  size_t count = 0;
  do {
    assert_ok(BitmapDecode(&pair->bm, &cursor, indexes, room, &count));
    for (size_t i = 0; i < count; ++i) {
      assert_int_equal(indexes[i], expected);
      expected = ModelSearch(pair, 1, expected + 1, true);
    }
    assert_true(count == room || (count < room && expected == BITMAP_NONE));
  } while (count > 0);
  assert_int_equal(indexes[room], 0xca11ab1e);
  free(indexes);
}

static void CheckRange(const Pair *pair) {
  const size_t first = Below(pair->size + 1);
  const size_t length = Below(pair->size - first + 1);
  uint64_t count = UINT64_MAX;
  assert_ok(BitmapCountRange(&pair->bm, first, length, &count));
  for (size_t i = first; i < first + length; ++i) count -= pair->model[i];
  assert_int_equal(count, 0);
}

static void CheckBatch(const Pair *pair) {
  enum { kMost = 200 };
  uint64_t wide[kMost];
  uint32_t narrow[kMost];
  uint8_t results[2][kMost + 1];
  const size_t count = Below(kMost + 1);
  for (size_t i = 0; i < count; ++i) {
    wide[i] = Below(20) == 0 ? NextRandom(&seed) << Below(64) : Below(pair->size + 70);
    narrow[i] = (uint32_t)wide[i];
  }
  memset(results, 7, sizeof results);
  assert_ok(BitmapTestMany(&pair->bm, wide, count, results[0]));
  assert_ok(BitmapTestManyU32(&pair->bm, narrow, count, results[1]));
  for (size_t i = 0; i <= count; ++i) {
    assert_int_equal(results[0][i], i < count ? ModelBit(pair, wide[i]) : 7);
    assert_int_equal(results[1][i], i < count ? ModelBit(pair, narrow[i]) : 7);
  }
}

static const struct BinaryCall {
  BloomStatus (*combine)(Bitmap *into, const Bitmap *from);
  BloomStatus (*count)(const Bitmap *a, const Bitmap *b, uint64_t *count);
  uint8_t truth[2][2];
} kBinaryCalls[] = {{BitmapAnd, BitmapAndCount, {{0, 0}, {0, 1}}},
                    {BitmapOr, BitmapOrCount, {{0, 1}, {1, 1}}},
                    {BitmapXor, BitmapXorCount, {{0, 1}, {1, 0}}},
                    {BitmapAndNot, BitmapAndNotCount, {{0, 0}, {1, 0}}}};

static void CheckAgainst(const Pair *a, const Pair *b) {
  uint64_t seen[2][2] = {{0}};
  for (size_t i = 0; i < a->size || i < b->size; ++i) ++seen[ModelBit(a, i)][ModelBit(b, i)];
  assert_int_equal(BitmapIsEqual(&a->bm, &b->bm), a->size == b->size && !seen[0][1] && !seen[1][0]);
  assert_int_equal(BitmapIsSubset(&a->bm, &b->bm), seen[1][0] == 0);
  assert_int_equal(BitmapIsSubset(&b->bm, &a->bm), seen[0][1] == 0);
  assert_int_equal(BitmapIntersects(&a->bm, &b->bm), seen[1][1] > 0);
  if (a->size != b->size) return;
  FOR_EACH(struct BinaryCall, call, kBinaryCalls) {
    uint64_t count = UINT64_MAX;
    assert_ok(call->count(&a->bm, &b->bm, &count));
    assert_int_equal(count, call->truth[0][1] * seen[0][1] + call->truth[1][0] * seen[1][0] +
                                call->truth[1][1] * seen[1][1]);
  }
}

static void CheckReads(const Pair *pair) {
  CheckBits(pair);
  const uint64_t places[] = {0, Below(pair->size + 1), pair->size - 1, pair->size, UINT64_MAX};
  FOR_EACH(uint64_t, at, places) CheckAt(pair, *at);
  CheckDecode(pair, places[Below(COUNT_OF(places))], 1 + Below(300));
  CheckRange(pair);
  CheckBatch(pair);
  Pair other = MakePair(Below(2) ? pair->size : Below(2 * pair->size + 70), Below(2));
  CheckAgainst(pair, Below(8) == 0 ? pair : &other);
  FreePair(&other);
}

/* ---- Writes ---- */

static void WriteOneBit(Pair *pair) {
  if (pair->size == 0) return;
  const size_t i = Below(pair->size);
  int was_set = -1;
  const size_t call = Below(7);
  if (call < 5) {
    static BloomStatus (*const kCalls[])(Bitmap *, uint64_t) = {
        BitmapUnset, BitmapSet, BitmapAtomicUnset, BitmapAtomicSet, BitmapFlip};
    assert_ok(kCalls[call](&pair->bm, i));
    pair->model[i] = call == 4 ? !pair->model[i] : call % 2 == 1;
    return;
  }
  assert_ok((call == 5 ? BitmapTestAndSet : BitmapAtomicTestAndSet)(&pair->bm, i, &was_set));
  assert_int_equal(was_set, pair->model[i]);
  pair->model[i] = 1;
}

static void WriteBatch(Pair *pair) {
  enum { kMost = 200 };
  uint64_t wide[kMost];
  uint32_t narrow[kMost];
  uint8_t was_set[kMost];
  const size_t count = pair->size == 0 ? 0 : Below(kMost + 1);
  for (size_t i = 0; i < count; ++i) wide[i] = narrow[i] = (uint32_t)Below(pair->size);
  const size_t call = Below(4);
  assert_ok(call == 0   ? BitmapSetMany(&pair->bm, wide, count)
            : call == 1 ? BitmapSetManyU32(&pair->bm, narrow, count)
            : call == 2 ? BitmapTestAndSetMany(&pair->bm, wide, count, was_set)
                        : BitmapTestAndSetManyU32(&pair->bm, narrow, count, was_set));
  for (size_t i = 0; i < count; ++i) {
    if (call >= 2) assert_int_equal(was_set[i], pair->model[wide[i]]);
    pair->model[wide[i]] = 1;
  }
}

static void WriteRange(Pair *pair) {
  const size_t first = Below(pair->size + 1);
  const size_t length = Below(pair->size - first + 1) >> (Below(2) ? 0 : Below(12));
  const bool value = Below(2);
  assert_ok((value ? BitmapSetRange : BitmapUnsetRange)(&pair->bm, first, length));
  memset(pair->model + first, value, length);
}

static void WriteAll(Pair *pair) {
  const size_t call = Below(3);
  assert_ok((call == 0 ? BitmapClear : call == 1 ? BitmapFill : BitmapNot)(&pair->bm));
  for (size_t i = 0; i < pair->size; ++i) pair->model[i] = call == 2 ? !pair->model[i] : call == 1;
}

static void WriteWords(Pair *pair) {
  const size_t first = Below(WordsOf(pair) + 1);
  const size_t count = Below(WordsOf(pair) - first + 1);
  uint64_t *words = MakeNumbers(count, UINT64_MAX, SPREAD_EVEN, NextRandom(&seed));
  assert_ok(BitmapImportWords(&pair->bm, first, words, count));
  for (size_t i = 64 * first; i < 64 * (first + count) && i < pair->size; ++i) {
    pair->model[i] = words[i / 64 - first] >> i % 64 & 1;
  }
  free(words);
}

static void Combine(Pair *pair) {
  const struct BinaryCall *call = &kBinaryCalls[Below(COUNT_OF(kBinaryCalls))];
  Pair other = MakePair(pair->size, Below(2));
  const Pair *from = Below(8) == 0 ? pair : &other;
  assert_ok(call->combine(&pair->bm, &from->bm));
  for (size_t i = 0; i < pair->size; ++i) {
    pair->model[i] = call->truth[pair->model[i]][from->model[i]];
  }
  CheckBits(&other);
  FreePair(&other);
}

/* There and back, so that the capacity stays near the edge under test. */
static void Resize(Pair *pair) {
  const size_t sizes[] = {Below(2 * pair->size + 70), pair->size};
  FOR_EACH(size_t, size, sizes) {
    assert_ok(BitmapResize(&pair->bm, *size));
    uint8_t *model = NEW_ARRAY(uint8_t, *size);
    memcpy(model, pair->model, *size < pair->size ? *size : pair->size);
    free(pair->model);
    pair->model = model;
    pair->size = *size;
    CheckBits(pair);
  }
}

static void ReplaceWithCopy(Pair *pair) {
  Bitmap copy;
  assert_ok(BitmapCopy(&copy, &pair->bm));
  assert_true(BitmapIsEqual(&copy, &pair->bm));
  BitmapDestroy(&pair->bm);
  pair->bm = copy;
}

TEST_ON_EACH_KERNEL(RandomCallsMatchTheModel) {
  void (*const writes[])(Pair *) = {WriteOneBit, WriteOneBit, WriteBatch, WriteRange,     WriteAll,
                                    WriteWords,  Combine,     Resize,     ReplaceWithCopy};
  seed = 1;
  FOR_EACH(size_t, capacity, kCapacities) {
    Pair pair = MakePair(*capacity, false);
    for (int step = 0; step < (*capacity < 2000 ? 200 : 40); ++step) {
      writes[Below(COUNT_OF(writes))](&pair);
      CheckReads(&pair);
    }
    FreePair(&pair);
  }
}

TEST_ON_EACH_KERNEL(ViewsMatchTheModelAndCopyToWritableBitmaps) {
  seed = 2;
  for (int round = 0; round < 8; ++round) {
    FOR_EACH(size_t, capacity, kCapacities) {
      Pair pair = MakePair(*capacity, true);
      CheckReads(&pair);
      ReplaceWithCopy(&pair);
      Resize(&pair);
      FreePair(&pair);
    }
  }
}

TEST_ON_EACH_KERNEL(ScansFromEachOffsetAndDecodesIntoEachRoom) {
  seed = 3;
  for (int round = 0; round < 12; ++round) {
    Pair pair = MakePair(700 + Below(64), round % 2);
    for (size_t i = 0; i < 200; ++i) {
      CheckAt(&pair, i);
      CheckDecode(&pair, i, 1000);
      CheckDecode(&pair, 0, i + 1);
    }
    FreePair(&pair);
  }
}
