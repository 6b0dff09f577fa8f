/* Rank and select, against the sorted list of a set's values. */
#include "sets.h"

static uint64_t ModelRank(const Set *set, uint64_t index) {
  size_t low = 0;
  for (size_t high = set->count; low < high;) {
    const size_t middle = low + (high - low) / 2;
    if (set->values[middle] < index) {
      low = middle + 1;
    } else {
      high = middle;
    }
  }
  return low;
}

static uint64_t ModelSelect(const Set *set, uint64_t number) {
  return number < set->count ? set->values[number] : BITMAP_NONE;
}

typedef BloomStatus (*Batch)(const BitmapRanks *, const uint64_t *, size_t, uint64_t *);

typedef struct Query {
  uint64_t (*model)(const Set *, uint64_t);
  uint64_t (*single)(const BitmapRanks *, uint64_t);
  Batch batch;
} Query;

/* The first and last hundreds below `limit`, some just past it, and random ones of any size. */
static void CheckQueries(const Query *query, const BitmapRanks *ranks, const Set *set,
                         uint64_t limit) {
  enum { kEdge = 600, kCount = 3 * kEdge };
  uint64_t *asked = NEW_ARRAY(uint64_t, kCount);
  uint64_t *results = NEW_ARRAY(uint64_t, kCount);
  uint64_t seed = limit;
  for (size_t i = 0; i < kEdge; ++i) {
    asked[3 * i] = i;
    asked[3 * i + 1] = limit + 3 - i;
    asked[3 * i + 2] = i % 50 == 0 ? NextRandom(&seed) : RandomBelow(&seed, limit + 1);
  }
  for (size_t done = 0; done < kCount;) {
    const size_t count = (size_t)RandomBelow(&seed, kCount - done + 1);
    assert_ok(query->batch(ranks, asked + done, count, results + done));
    done += count;
  }
  for (size_t i = 0; i < kCount; ++i) {
    assert_int_equal(results[i], query->model(set, asked[i]));
    assert_int_equal(query->single(ranks, asked[i]), results[i]);
  }
  free(asked);
  free(results);
}

static void Check(const Bitmap *bm, const Set *set) {
  BitmapRanks ranks;
  assert_ok(BitmapRanksInit(&ranks, bm));
  const uint64_t capacity = BitmapCapacity(bm);
  assert_in_range(BitmapRanksByteSize(&ranks), capacity / 8 / 32, capacity / 8 / 25 + 400);
  CheckQueries(&(Query){ModelRank, BitmapRank, BitmapRankMany}, &ranks, set, capacity);
  CheckQueries(&(Query){ModelSelect, BitmapSelect, BitmapSelectMany}, &ranks, set, set->count);
  for (size_t i = 0; i < set->count; i += 1 + set->count / 5000) {
    assert_int_equal(BitmapSelect(&ranks, i), set->values[i]);
    assert_int_equal(BitmapRank(&ranks, set->values[i] + 1), i + 1);
  }
  BitmapRanksDestroy(&ranks);
}

/* It is unaligned, ends with its last byte, and has garbage past its capacity. */
static void CheckView(const Set *set) {
  const uint64_t capacity = BitmapCapacity(&set->bm);
  uint8_t *bytes = NEW_ARRAY(uint8_t, 1 + (capacity + 7) / 8);
  for (size_t i = 0; i < set->count; ++i) {
    bytes[1 + set->values[i] / 8] |= (uint8_t)(1 << set->values[i] % 8);
  }
  if (capacity % 8 != 0) bytes[1 + capacity / 8] |= (uint8_t)(0xff << capacity % 8);
  Bitmap view;
  assert_ok(BitmapViewBits(&view, bytes + 1, capacity));
  Check(&view, set);
  BitmapDestroy(&view);
  free(bytes);
}

TEST_ON_EACH_KERNEL(EveryShapeAndSize) {
  static const uint64_t kCapacities[] = {0, 1, 255, 257, 511, 512, 513, 65535, 65536, 700001};
  FOR_EACH(uint64_t, capacity, kCapacities) {
    for (int shape = 0; shape < kShapeCount; ++shape) {
      Set set = MakeSet(*capacity, shape, *capacity);
      if (shape % 2 == 0) Check(&set.bm, &set);
      CheckView(&set);
      FreeSet(&set);
    }
  }
}

/* Far apart, so that one sample's bits span more lines than a select compares at once. */
TEST_ON_EACH_KERNEL(ClustersPastThirtyTwoBits) {
  enum { kClusters = 40, kEach = 30000 };
  const uint64_t capacity = (UINT64_C(1) << 32) + 300000007;
  uint64_t *values = NEW_ARRAY(uint64_t, kClusters * kEach);
  size_t count = 0;
  for (uint64_t cluster = 1; cluster <= kClusters; ++cluster) {
    for (uint64_t i = cluster % 3 == 0 ? 1 : kEach; i > 0; --i) {
      values[count++] = capacity / kClusters * cluster - 2 * i;
    }
  }
  Set set = SetOf(capacity, values, count);
  Check(&set.bm, &set);
  FreeSet(&set);
  free(values);
}

TEST(MoreThanFourBillionSetBits) {
  const uint64_t capacity = (UINT64_C(1) << 32) + 100000;
  Bitmap bm;
  BitmapRanks ranks;
  assert_ok(BitmapInit(&bm, capacity));
  assert_ok(BitmapSetRange(&bm, 7, capacity - 7));
  assert_ok(BitmapRanksInit(&ranks, &bm));
  assert_true(BitmapRanksByteSize(&ranks) <= capacity / 8 / 25);
  for (uint64_t at = capacity - 200000; at < capacity; at += 37) {
    assert_int_equal(BitmapRank(&ranks, at), at - 7);
    assert_int_equal(BitmapSelect(&ranks, at - 7), at);
  }
  BitmapRanksDestroy(&ranks);
  BitmapDestroy(&bm);
}

static void AssertAgrees(const BitmapRanks *ranks, const Bitmap *bm, uint64_t index) {
  uint64_t below = 0;
  uint64_t answer = 0;
  assert_ok(BitmapCountRange(bm, 0, index, &below));
  /* Each call takes its turn at being the first after a change. */
  for (uint64_t call = index; call < index + 4; ++call) {
    if (call % 4 == 0) answer = BitmapRank(ranks, index);
    if (call % 4 == 1) assert_ok(BitmapRankMany(ranks, &index, 1, &answer));
    if (call % 4 == 2) answer = BitmapSelect(ranks, below);
    if (call % 4 == 3) assert_ok(BitmapSelectMany(ranks, &below, 1, &answer));
    assert_int_equal(answer, call % 4 < 2 ? below : BitmapNextSet(bm, index));
  }
}

enum { kWrites = 22 };

static BloomStatus Write(uint64_t which, Bitmap *bm, const Bitmap *other, uint64_t index) {
  const uint32_t narrow = (uint32_t)index;
  const uint64_t word = index * 0x9e3779b97f4a7c15;
  int was_set = 0;
  uint8_t were_set = 0;
  switch (which) {
    case 0: return BitmapSet(bm, index);
    case 1: return BitmapUnset(bm, index);
    case 2: return BitmapFlip(bm, index);
    case 3: return BitmapTestAndSet(bm, index, &was_set);
    case 4: return BitmapAtomicSet(bm, index);
    case 5: return BitmapAtomicUnset(bm, index);
    case 6: return BitmapAtomicTestAndSet(bm, index, &was_set);
    case 7: return BitmapSetMany(bm, &index, 1);
    case 8: return BitmapSetManyU32(bm, &narrow, 1);
    case 9: return BitmapTestAndSetMany(bm, &index, 1, &were_set);
    case 10: return BitmapTestAndSetManyU32(bm, &narrow, 1, &were_set);
    case 11: return BitmapFill(bm);
    case 12: return BitmapClear(bm);
    case 13: return BitmapNot(bm);
    case 14: return BitmapSetRange(bm, index / 2, index / 2);
    case 15: return BitmapUnsetRange(bm, index / 2, index / 2);
    case 16: return BitmapAnd(bm, other);
    case 17: return BitmapOr(bm, other);
    case 18: return BitmapXor(bm, other);
    case 19: return BitmapAndNot(bm, other);
    case 20: return BitmapImportWords(bm, index / 64, &word, 1);
    default: return BitmapResize(bm, index + 3000);
  }
}

TEST_ON_EACH_KERNEL(AnIndexFollowsEveryKindOfChange) {
  uint64_t state = 1;
  Set set = MakeSet(5000, kShapeCount - 1, 1);
  Set other = MakeSet(5000, kShapeCount - 1, 2);
  BitmapRanks ranks[2];
  assert_ok(BitmapRanksInit(&ranks[0], &set.bm));
  assert_ok(BitmapRanksInit(&ranks[1], &set.bm));
  for (int step = 0; step < 5000; ++step) {
    const uint64_t index = RandomBelow(&state, BitmapCapacity(&set.bm));
    assert_ok(Write(RandomBelow(&state, kWrites), &set.bm, &other.bm, index));
    assert_ok(BitmapResize(&other.bm, BitmapCapacity(&set.bm)));
    if (step % 3 != 0)
      AssertAgrees(&ranks[0], &set.bm, BitmapCapacity(&set.bm) - (uint64_t)step % 4);
    if (step % 7 == 0) AssertAgrees(&ranks[1], &set.bm, index);
  }
  BitmapRanksDestroy(&ranks[0]);
  BitmapRanksDestroy(&ranks[1]);
  FreeSet(&set);
  FreeSet(&other);
}

/* The library cannot know of this change, which the header rules out. */
TEST_ON_EACH_KERNEL(AnswersStayInRangeIfViewedBytesChange) {
  enum { kCapacity = 5120 };
  uint8_t bytes[kCapacity / 8];
  Bitmap bm;
  BitmapRanks ranks;
  memset(bytes, 0x11, sizeof bytes);
  assert_ok(BitmapViewBits(&bm, bytes, kCapacity));
  assert_ok(BitmapRanksInit(&ranks, &bm));
  for (int fill = 0; fill <= 0xff; fill += 0xff) {
    memset(bytes, fill, sizeof bytes);
    for (uint64_t i = 0; i < kCapacity; ++i) {
      assert_true(BitmapRank(&ranks, i) <= kCapacity / 4);
      assert_int_equal(BitmapSelect(&ranks, i) < kCapacity, i < kCapacity / 4);
    }
  }
  BitmapRanksDestroy(&ranks);
  BitmapDestroy(&bm);
}

static void AssertNoAnswers(const BitmapRanks *ranks, BloomStatus status) {
  const uint64_t asked = 500;
  uint64_t result = 7;
  assert_int_equal(BitmapRank(ranks, asked), 0);
  assert_int_equal(BitmapSelect(ranks, asked), BITMAP_NONE);
  assert_status(BitmapRankMany(ranks, &asked, 1, &result), status);
  assert_status(BitmapSelectMany(ranks, &asked, 1, &result), status);
  assert_int_equal(result, 7);
}

TEST(AnIndexOutlivesResizeAndDestroy) {
  Bitmap bm;
  BitmapRanks ranks[3];
  assert_ok(BitmapInit(&bm, 1000));
  assert_ok(BitmapFill(&bm));
  assert_ok(BitmapRanksInit(&ranks[0], &bm));
  assert_ok(BitmapRanksInit(&ranks[1], &bm));
  assert_status(BitmapResize(&bm, UINT64_MAX), BLOOM_TOO_LARGE);
  assert_int_equal(BitmapRank(&ranks[0], 500), 500);

  assert_ok(BitmapResize(&bm, 100000));
  assert_ok(BitmapRanksInit(&ranks[2], &bm));
  assert_ok(BitmapSet(&bm, 99999));
  assert_int_equal(BitmapSelect(&ranks[0], 1000), 99999);
  BitmapRanksDestroy(&ranks[0]);
  assert_int_equal(BitmapRank(&ranks[2], 5000), 1000);

  BitmapDestroy(&bm);
  for (int i = 1; i < 3; ++i) {
    AssertNoAnswers(&ranks[i], BLOOM_INCOMPATIBLE);
    BitmapRanksDestroy(&ranks[i]);
  }
}

TEST(NullsAndEmptyHandles) {
  Bitmap bm = {0};
  BitmapRanks ranks;
  memset(&ranks, 0xff, sizeof ranks);
  assert_status(BitmapRanksInit(&ranks, &bm), BLOOM_NULL_ARGUMENT);
  assert_status(BitmapRanksInit(&ranks, NULL), BLOOM_NULL_ARGUMENT);
  AssertNoAnswers(&ranks, BLOOM_NULL_ARGUMENT);
  AssertNoAnswers(NULL, BLOOM_NULL_ARGUMENT);
  assert_int_equal(BitmapRanksByteSize(&ranks) + BitmapRanksByteSize(NULL), 0);
  BitmapRanksDestroy(&ranks);
  BitmapRanksDestroy(NULL);

  uint64_t number = 0;
  assert_ok(BitmapInit(&bm, 10));
  assert_status(BitmapRanksInit(NULL, &bm), BLOOM_NULL_ARGUMENT);
  assert_ok(BitmapRanksInit(&ranks, &bm));
  const Batch batches[] = {BitmapRankMany, BitmapSelectMany};
  FOR_EACH(Batch, batch, batches) {
    assert_ok((*batch)(&ranks, NULL, 0, NULL));
    assert_status((*batch)(&ranks, NULL, 1, &number), BLOOM_NULL_ARGUMENT);
    assert_status((*batch)(&ranks, &number, 1, NULL), BLOOM_NULL_ARGUMENT);
  }
  BitmapRanksDestroy(&ranks);
  BitmapDestroy(&bm);
}
