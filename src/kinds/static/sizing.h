// How large a ribbon's layers are. All in integers, so that every machine builds the same bytes.
#pragma once

#include <bloomkit/status.h>

#include "kernels/ribbon/loops.h"

namespace bloomkit::core::ribbon {

// The most buckets whose blocks can be numbered in 32 bits, rounded down.
inline constexpr uint32_t kMaxBuckets = 4'000'000'000;
inline constexpr uint64_t kMaxKeys = uint64_t{kMaxBuckets} * kBlockSlots;

// The share of a rate that is left for fingerprints, once absent keys that have a member's very
// digest have taken theirs.
class FingerprintBudget {
 public:
  FingerprintBudget(double rate, uint64_t keys, bool wide);

  // False if those collisions take over half of the rate. The fingerprints then still get half.
  bool holds() const { return holds_; }
  uint32_t columns() const;

  // BLOOM_TOO_LARGE if it would be over BLOOM_MAX_TABLE_BYTES.
  [[nodiscard]] BloomStatus ShapeFor(uint64_t keys, bool first_layer, Shape &shape) const;

 private:
  uint64_t chances_;  // out of 2^64
  bool holds_;
};

// Whether look-ups in such a layer stay within its bytes.
bool IsSound(const Shape &shape);

// What so many keys take on average.
[[nodiscard]] BloomStatus ExpectedBytes(const FingerprintBudget &budget, uint64_t keys,
                                        uint64_t &bytes);

}  // namespace bloomkit::core::ribbon
