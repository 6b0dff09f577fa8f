// Sorting a ribbon's keys by their hashes, in place.
#pragma once

#include <bloomkit/status.h>

#include <cstddef>
#include <cstdint>
#include <span>
#include <tuple>

namespace bloomkit::core::ribbon {

// The two layouts of a KeySpan's keys.
struct NarrowKey {
  uint64_t hash;

  bool operator==(const NarrowKey &) const = default;
  bool operator<(const NarrowKey &other) const { return hash < other.hash; }
};

struct WideKey {
  uint64_t hash;
  uint64_t high;

  bool operator==(const WideKey &) const = default;
  bool operator<(const WideKey &other) const {
    return std::tie(hash, high) < std::tie(other.hash, other.high);
  }
};

// Sorts the keys and shortens the span to the distinct ones. After a failure they are untouched.
template <class Key>
[[nodiscard]] BloomStatus SortDistinct(std::span<Key> &keys, size_t threads);

}  // namespace bloomkit::core::ribbon
