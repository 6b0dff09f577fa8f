// Choosing a table's blocks and rounds, by the model.
#pragma once

#include <bloomkit/status.h>

#include <optional>

#include "kinds/blocked/model.h"

namespace bloomkit::core {

// What a design must stay within.
struct Sizing {
  BlockLayout layout;
  // Fewer rounds are faster, and more are smaller, up to a point. A design takes the fewest that
  // need at most this many times the textbook optimum of bits.
  double space_allowed;

  // The smallest design that holds `keys` at `rate`.
  [[nodiscard]] BloomStatus ForKeys(uint64_t keys, double rate, bool wide_hash,
                                    Design &design) const;

  // The largest design within `bytes`, suited to `rate`, or else with the best rate for `keys`.
  [[nodiscard]] BloomStatus ForMemory(uint64_t bytes, uint64_t keys, double rate,
                                      bool may_widen_hash, Design &design) const;
};

// The fewest rounds that take at most a quarter more bits a key than `design`: by more blocks,
// within `max_bytes` unless that is 0, or by holding fewer keys.
Design FasterForKeys(const Design &design, uint64_t keys, double rate, uint64_t max_bytes);
Design FasterInSameMemory(const Design &design, double rate);

// Whether the design keeps its promises, of the rate and of noticing too many keys.
bool Holds(const Design &design, uint64_t keys, double rate);

// The most keys that it holds, which may be 0.
uint64_t CapacityOf(const Design &design, double rate);

// The smallest divisor of the design's blocks that holds `keys`, short of all of them.
std::optional<uint64_t> FewestBlocksByFolding(Design design, uint64_t keys, double rate);

}  // namespace bloomkit::core
