// Sorting a ribbon's keys by their hashes, in place.
#pragma once

#include <bloomkit/status.h>

#include <compare>
#include <cstddef>
#include <cstdint>
#include <span>

namespace bloomkit::core::ribbon {

// The two layouts of a KeySpan's keys.
struct NarrowKey {
  uint64_t hash;
  auto operator<=>(const NarrowKey &) const = default;
};

struct WideKey {
  uint64_t hash;
  uint64_t high;
  auto operator<=>(const WideKey &) const = default;
};

// Sorts the keys and shortens the span to the distinct ones. After a failure they are untouched.
template <class Key>
[[nodiscard]] BloomStatus SortDistinct(std::span<Key> &keys, size_t threads);

}  // namespace bloomkit::core::ribbon
