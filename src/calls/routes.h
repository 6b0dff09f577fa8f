// Which routines serve a filter's calls on one key.
#pragma once

#include "filter/filter.h"
#include "key_types/conversion.h"

namespace bloomkit::core {

// For a filter that is new, or has a new label.
void ChooseRoute(Filter &filter);

template <Given kGiven>
BLOOMKIT_INLINE const auto &CallsFor(const Filter &filter) {
  if constexpr (kGiven == Given::kText) return filter.route().text;
  if constexpr (kGiven == Given::kBytes) return filter.route().bytes;
  if constexpr (kGiven == Given::kInteger) return filter.route().integer;
  if constexpr (kGiven == Given::kDigest) return filter.route().digest;
}

// A key as those calls take it. A caller's digest loses its high half unless the hash has one.
template <class Key>
BLOOMKIT_INLINE auto AsRouted(const Filter &filter, Key key) {
  if constexpr (std::is_same_v<Key, BloomDigest>) {
    return filter.hasher(key);
  } else {
    return key;
  }
}

// The digest of a key, with any hash but a classic filter's, and any key type. As HashConverted.
template <Given kGiven, class Key>
[[nodiscard]] BLOOMKIT_INLINE BloomStatus DigestOf(const Filter &filter, Key key, Digest &digest) {
  if constexpr (kGiven != Given::kDigest) {
    if (Converts(filter.key_type, kGiven)) {
      return HashConverted(filter.key_type, filter.hasher, key, digest);
    }
  }
  digest = filter.hasher(key);
  return BLOOM_OK;
}

// Routines that serve every filter: they call DigestOf, and go on through the route's `digest`.
template <Given kGiven, class Key>
struct AnyKey {
  static int Test(const Filter &filter, Key key);
  static BloomStatus Insert(Filter &filter, Key key);
  static BloomStatus InsertIsNew(Filter &filter, Key key, int &is_new);
  static void Prefetch(const Filter &filter, Key key);
};
extern template struct AnyKey<Given::kInteger, uint64_t>;
extern template struct AnyKey<Given::kBytes, BloomSlice>;
extern template struct AnyKey<Given::kText, BloomSlice>;

// The routes that end in the same four routines on a digest. route_making.h makes them.
struct Routes {
  Route untyped;  // this and the next hash with XXH3-64 in line
  Route text;
  Route any;

  const Route &For(const Filter &filter) const {
    if (filter.hasher.function != HashFunction::kXxh3) return any;
    if (filter.key_type == KeyType::kUntyped) return untyped;
    return filter.key_type == KeyType::kText ? text : any;
  }
};

// The routes that go straight to the filter's table, and not through the queue.
const Route &DirectRoute(const Filter &filter);

// For a blocked filter of one round, with the probe in line too: see calls/blocked.
struct BlockedRoutes : Routes {
  static const BlockedRoutes kPortable, kAvx2, kAvx512, kNeon;
};

}  // namespace bloomkit::core
