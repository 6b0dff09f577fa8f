/* What the cuckoo filter's tests share. */
#ifndef TESTS_CUCKOO_H
#define TESTS_CUCKOO_H

#include "core/fixtures/filters.h"

#define CUCKOO_OPTIONS(...) OPTIONS(.kind = BLOOM_KIND_CUCKOO, __VA_ARGS__)
#define CUCKOO(...) MakeFilter(CUCKOO_OPTIONS(__VA_ARGS__))

static inline uint64_t OccurrencesOf(const BloomFilter *bf, uint64_t number) {
  uint64_t at_most = 0;
  assert_ok(BloomFilterOccurrencesU64(bf, KeyNumber(number), &at_most));
  return at_most;
}

static inline bool IsOverfull(const BloomFilter *bf) {
  return (StatsOf(bf).flags & BLOOM_FLAG_OVERFULL) != 0;
}

#endif
