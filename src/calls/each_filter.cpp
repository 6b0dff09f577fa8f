#include "calls/each_filter.h"

#include <algorithm>

namespace bloomkit::core {
namespace {

// One key's digests under the latest few hashes that have come up.
template <Given kGiven, class Key>
class DigestCache {
 public:
  struct Entry {
    KeyHasher hasher;
    KeyType type;
    BloomStatus status;
    Digest digest;

    bool Serves(const Filter &filter) const {
      return hasher == filter.hasher && type == filter.key_type;
    }
  };

  explicit DigestCache(Key key) : key_(key) {}

  BLOOMKIT_INLINE const Entry &For(const Filter &filter) {
    if (latest_ == nullptr || !latest_->Serves(filter)) [[unlikely]]
      latest_ = &FindOrMake(filter);
    return *latest_;
  }

 private:
  BLOOMKIT_NOINLINE const Entry &FindOrMake(const Filter &filter) {
    for (const Entry &entry : std::span(entries_.data(), std::min(made_, entries_.size()))) {
      if (entry.Serves(filter)) return entry;
    }
    Entry &entry = entries_[made_++ % entries_.size()];
    entry = {filter.hasher, filter.key_type, BLOOM_UNSUPPORTED, {}};
    if (filter.hasher.makes_digests()) entry.status = DigestOf<kGiven>(filter, key_, entry.digest);
    return entry;
  }

  Key key_;
  const Entry *latest_ = nullptr;
  size_t made_ = 0;
  std::array<Entry, 8> entries_;  // searching more would cost as much as hashing
};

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
  DigestCache<kGiven, Key> cache(key);
  std::array<LookUp, kGroup> look_ups;
  for (size_t first = 0; first < filters.size(); first += kGroup) {
    LookUp *end = look_ups.data();
    for (size_t i = first; i < std::min(first + kGroup, filters.size()); ++i) {
      if (i + kGroup < filters.size()) PrefetchFields(*FilterIn(filters[i + kGroup]));
      const Filter &filter = *FilterIn(filters[i]);
      if (const auto &known = cache.For(filter); known.status == BLOOM_OK) [[likely]] {
        filter.route().digest.prefetch(filter, known.digest);
        *end++ = {&filter, &results[i], known.digest};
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
