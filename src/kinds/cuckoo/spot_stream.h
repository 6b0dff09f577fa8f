// Takes a batch through a cuckoo table a group of keys at a time, locating each group early enough
// for its buckets to be in the cache by its turn.
#pragma once

#include <algorithm>
#include <array>

#include "kernels/cuckoo/buckets.h"

namespace bloomkit::core {

struct SpotGroup {
  size_t first;  // its place in the batch
  size_t count;
  const Spots &spots;
  // These are null near the end of the batch, and in a table that needs no prefetching.
  const Spots *next;   // their buckets have been prefetched
  const Spots *later;  // theirs are to be prefetched now
};

inline void PrefetchBuckets(const Buckets &buckets, Spot spot) {
  Prefetch(buckets.bytes + spot.first / 8);
  Prefetch(buckets.bytes + spot.second / 8);
}

// Calls locate(first, count, Spots &) and later visit(SpotGroup) for each group, in order.
template <class Locate, class Visit>
void StreamSpots(const Buckets &buckets, size_t keys, const Locate &locate, const Visit &visit) {
  constexpr size_t kGroupsAhead = 3;
  constexpr uint64_t kPrefetchFromBytes = 256 << 10;
  const bool prefetch = buckets.bits() / 8 >= kPrefetchFromBytes;

  std::array<Spots, kGroupsAhead + 1> ring;
  const auto at = [&](size_t first) -> Spots & { return ring[first / Spots::kKeys % ring.size()]; };
  const auto count = [&](size_t first) { return std::min(Spots::kKeys, keys - first); };

  size_t located = 0;
  for (; located < std::min(keys, kGroupsAhead * Spots::kKeys); located += Spots::kKeys) {
    locate(located, count(located), at(located));
    for (size_t i = 0; prefetch && i < count(located); ++i) {
      PrefetchBuckets(buckets, at(located)[i]);
    }
  }
  for (size_t first = 0; first < keys; first += Spots::kKeys, located += Spots::kKeys) {
    if (located < keys) locate(located, count(located), at(located));
    const size_t next = first + Spots::kKeys;
    visit(SpotGroup{first, count(first), at(first), prefetch && next < keys ? &at(next) : nullptr,
                    prefetch && located < keys ? &at(located) : nullptr});
  }
}

}  // namespace bloomkit::core
