#pragma once

#include <cstddef>
#include <cstdint>

namespace bloomkit::core {

// A key's hash. `low` is its first probe, and `high`, which is 0 for a 64-bit hash, is mixed into
// the later ones.
struct Digest {
  uint64_t low;
  uint64_t high;
};

// Those of several keys. `highs` is null for a 64-bit hash.
struct Digests {
  const uint64_t *lows;
  const uint64_t *highs;

  Digest operator[](size_t i) const { return {lows[i], highs == nullptr ? 0 : highs[i]}; }
  Digests From(size_t i) const { return {lows + i, highs == nullptr ? nullptr : highs + i}; }
};

}  // namespace bloomkit::core
