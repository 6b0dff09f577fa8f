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
  if constexpr (kGiven == Given::kUnsigned) return filter.route().unsigned_integer;
  if constexpr (kGiven == Given::kSigned) return filter.route().signed_integer;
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
  const bool converts = Converts(filter.key_type, kGiven);
  if constexpr (std::is_same_v<Key, BloomSlice>) {
    if (converts) return HashConverted(filter.key_type, filter.hasher, key, digest);
  } else if constexpr (std::is_same_v<Key, uint64_t>) {
    if (converts) {
      digest = HashDigits(filter.hasher, key, kGiven == Given::kSigned);
      return BLOOM_OK;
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
extern template struct AnyKey<Given::kUnsigned, uint64_t>;
extern template struct AnyKey<Given::kSigned, uint64_t>;
extern template struct AnyKey<Given::kBytes, BloomSlice>;
extern template struct AnyKey<Given::kText, BloomSlice>;

// The routes that end in the same four routines on a digest. route_making.h makes them.
struct Routes {
  // These three hash with XXH3-64 in line, any key that their type does not convert.
  Route untyped;
  Route text;
  Route parsed;  // hex, u64 and ipv4
  Route any;

  const Route &For(const Filter &filter) const {
    const KeyType type = filter.key_type;
    if (filter.hasher.function != HashFunction::kXxh3 || type == KeyType::kCasefold) return any;
    if (type == KeyType::kUntyped) return untyped;
    return type == KeyType::kText ? text : parsed;
  }
};

// The routes that go straight to the filter's table, and not through the queue.
const Route &DirectRoute(const Filter &filter);

// For a blocked filter of one round, with the probe in line too: see calls/blocked.
struct BlockedRoutes : Routes {
  static const BlockedRoutes kPortable, kAvx2, kAvx512, kNeon;
};

}  // namespace bloomkit::core
