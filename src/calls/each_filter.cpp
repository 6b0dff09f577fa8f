#include "calls/each_filter.h"

#include <algorithm>

namespace bloomkit::core {
namespace {

bool HashAlike(const Filter &a, const Filter &b) {
  return a.hasher == b.hasher && a.key_type == b.key_type;
}

// One key's digests under the latest few hashes that have come up.
template <Given kGiven, class Key>
class DigestCache {
 public:
  struct Entry {
    const Filter *filter;  // one that hashes this way
    BloomStatus status;
    Digest digest;
  };

  explicit DigestCache(Key key) : key_(key) {}

  const Entry &For(const Filter &filter) {
    for (const Entry &entry : std::span(entries_.data(), std::min(made_, entries_.size()))) {
      if (HashAlike(*entry.filter, filter)) return entry;
    }
    Entry &entry = entries_[made_++ % entries_.size()];
    entry.filter = &filter;
    entry.digest = {};
    entry.status = DigestOf<kGiven>(filter, key_, entry.digest);
    return entry;
  }

 private:
  Key key_;
  size_t made_ = 0;
  std::array<Entry, 8> entries_;  // searching more would cost as much as hashing
};

}  // namespace

template <Given kGiven, class Key>
void TestInEach(std::span<const BloomFilter> filters, Key key, uint8_t *results) {
  constexpr size_t kAhead = 32;  // filters between a prefetch and its look-up
  DigestCache<kGiven, Key> cache(key);
  std::array<Digest, kAhead> digests;
  constexpr uint8_t kUnanswered = 2;
  for (size_t i = 0; i < filters.size() + kAhead; ++i) {
    Digest &digest = digests[i % kAhead];
    if (i >= kAhead && results[i - kAhead] == kUnanswered) {
      const Filter &filter = *FilterIn(filters[i - kAhead]);
      results[i - kAhead] = static_cast<uint8_t>(filter.route().digest.test(filter, digest));
    }
    if (i >= filters.size()) continue;
    const Filter &filter = *FilterIn(filters[i]);
    if (!filter.hasher.makes_digests()) [[unlikely]] {
      results[i] = static_cast<uint8_t>(CallsFor<kGiven>(filter).test(filter, key));
    } else if (const auto &known = cache.For(filter); known.status != BLOOM_OK) [[unlikely]] {
      results[i] = static_cast<uint8_t>(AnswerWithoutDigest(known.status));
    } else {
      digest = known.digest;
      filter.route().digest.prefetch(filter, digest);
      results[i] = kUnanswered;
    }
  }
}

template void TestInEach<Given::kText>(std::span<const BloomFilter>, BloomSlice, uint8_t *);
template void TestInEach<Given::kBytes>(std::span<const BloomFilter>, BloomSlice, uint8_t *);
template void TestInEach<Given::kInteger>(std::span<const BloomFilter>, uint64_t, uint8_t *);

}  // namespace bloomkit::core
