#include "sets.h"

/* Stretches of set bits and gaps take turns, with random lengths from 1 up to these. */
typedef struct Lengths {
  uint64_t stretch;
  uint64_t gap;
} Lengths;

static const Lengths kLengths[kShapeCount - 1] = {{0, 1000},  {1000, 0},      {1, 1},   {3, 3},
                                                  {1, 29},    {1, 100000},    {1, 600}, {60, 2},
                                                  {300, 900}, {40000, 200000}};

static uint64_t LengthUpTo(uint64_t most, uint64_t *seed) {
  return most == 0 ? 0 : 1 + RandomBelow(seed, most);
}

Set MakeSet(uint64_t capacity, int shape, uint64_t seed) {
  uint64_t *values = NEW_ARRAY(uint64_t, capacity);
  size_t count = 0;
  for (uint64_t at = 0; at < capacity;) {
    uint64_t zone = at / 50000 + capacity;
    const Lengths lengths =
        kLengths[shape < kShapeCount - 1 ? (uint64_t)shape : RandomBelow(&zone, kShapeCount - 1)];
    at += LengthUpTo(lengths.gap, &seed);
    for (const uint64_t end = at + LengthUpTo(lengths.stretch, &seed); at < end && at < capacity;
         ++at) {
      values[count++] = at;
    }
  }
  const Set set = SetOf(capacity, values, count);
  free(values);
  return set;
}

Set SetOf(uint64_t capacity, const uint64_t *values, size_t count) {
  Set set = {.values = NEW_ARRAY(uint64_t, count), .count = count};
  if (count > 0) memcpy(set.values, values, count * sizeof *values);
  assert_ok(BitmapInit(&set.bm, capacity));
  assert_ok(BitmapSetMany(&set.bm, values, count));
  return set;
}

void FreeSet(Set *set) {
  BitmapDestroy(&set->bm);
  free(set->values);
}

void AssertHolds(const Bitmap *bm, const uint64_t *values, size_t count) {
  uint64_t *listed = NEW_ARRAY(uint64_t, count + 1);
  uint64_t cursor = 0;
  size_t found = 0;
  assert_ok(BitmapDecode(bm, &cursor, listed, count + 1, &found));
  assert_int_equal(found, count);
  if (count > 0) assert_same_bytes(listed, values, count * sizeof *values);
  assert_int_equal(BitmapCount(bm), count);
  free(listed);
}
