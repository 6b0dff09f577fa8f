/* Seeded sets of every shape, each with the sorted list of its values as a model. */
#ifndef TESTS_BITMAPS_SETS_H
#define TESTS_BITMAPS_SETS_H

#include "core/fixtures/basics.h"

typedef struct Set {
  Bitmap bm;
  uint64_t *values;
  size_t count;
} Set;

/* Empty, full, and from lone bits to long runs. The last changes its shape as it goes. */
enum { kShapeCount = 11 };

Set MakeSet(uint64_t capacity, int shape, uint64_t seed);
/* From ascending values. */
Set SetOf(uint64_t capacity, const uint64_t *values, size_t count);
void FreeSet(Set *set);

/* Fails unless the bitmap holds just these ascending values. */
void AssertHolds(const Bitmap *bm, const uint64_t *values, size_t count);

#endif
