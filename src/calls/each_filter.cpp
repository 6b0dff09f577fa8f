#include "calls/each_filter.h"

#include <algorithm>

namespace bloomkit::core {
namespace {

bool HashAlike(const Filter &a, const Filter &b) {
  return a.hasher == b.hasher && a.key_type == b.key_type;
}

// Its own fields, and the first of its kind's, which say where the table is.
void PrefetchFields(const Filter &filter) {
  for (size_t at = 0; at <= sizeof(Filter) + kCacheLine; at += kCacheLine)
    PrefetchPast(&filter, at);
}

}  // namespace

// A group at a time: all of its tables are prefetched before the first is read.
template <Given kGiven, class Key>
void TestInEach(std::span<const BloomFilter> filters, Key key, uint8_t *results) {
  constexpr size_t kGroup = 64;
  struct LookUp {
    const Filter *filter;
    uint8_t *result;
    Digest digest;
  };
  const Filter *hashed_for = nullptr;  // neighbours that hash alike share a digest
  Digest shared{};
  bool has_digest = false;
  std::array<LookUp, kGroup> look_ups;
  for (size_t first = 0; first < filters.size(); first += kGroup) {
    LookUp *end = look_ups.data();
    for (size_t i = first; i < std::min(first + kGroup, filters.size()); ++i) {
      if (i + kGroup < filters.size()) PrefetchFields(*FilterIn(filters[i + kGroup]));
      const Filter &filter = *FilterIn(filters[i]);
      if (hashed_for == nullptr || !HashAlike(*hashed_for, filter)) [[unlikely]] {
        hashed_for = &filter;
        has_digest =
            filter.hasher.makes_digests() && DigestOf<kGiven>(filter, key, shared) == BLOOM_OK;
      }
      if (has_digest) [[likely]] {
        filter.route().digest.prefetch(filter, shared);
        *end++ = {&filter, &results[i], shared};
      } else {
        results[i] = static_cast<uint8_t>(CallsFor<kGiven>(filter).test(filter, key));
      }
    }
    for (const auto &[filter, result, digest] : std::span(look_ups.data(), end)) {
      *result = static_cast<uint8_t>(filter->route().digest.test(*filter, digest));
    }
  }
}

template void TestInEach<Given::kText>(std::span<const BloomFilter>, BloomSlice, uint8_t *);
template void TestInEach<Given::kBytes>(std::span<const BloomFilter>, BloomSlice, uint8_t *);
template void TestInEach<Given::kUnsigned>(std::span<const BloomFilter>, uint64_t, uint8_t *);
template void TestInEach<Given::kSigned>(std::span<const BloomFilter>, uint64_t, uint8_t *);

}  // namespace bloomkit::core
