/* What the tests of static filters share. */
#ifndef TESTS_STATIC_H
#define TESTS_STATIC_H

#include "core/fixtures/filters.h"

#define STATIC(...) FILTER(.kind = BLOOM_KIND_STATIC, __VA_ARGS__)

/* Inserts the keys numbered 0 to count - 1, and freezes the filter. */
static inline BloomFilter Frozen(BloomFilter bf, size_t count) {
  assert_ok(InsertRange(&bf, 0, count));
  assert_ok(BloomFilterFreeze(&bf));
  return bf;
}

#endif
