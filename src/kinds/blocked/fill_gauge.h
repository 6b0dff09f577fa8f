// Measures whether a table holds more keys than it was made for, in all or in one part.
#pragma once

#include "kinds/blocked/block_table.h"

namespace bloomkit::core {

class FillGauge {
 public:
  // Crowding is looked for in a run of this many blocks, and in its parts of 1, 4 and 16.
  static constexpr uint32_t kRunBlocks = 64;

  // Works out the limits, which takes some microseconds. A capacity of 0 has none.
  FillGauge(const BlockTable &table, uint64_t capacity, bool wide_hash);

  double SampleKeys() const;  // an estimate of the keys in the whole table
  double most_keys() const { return most_keys_; }

  bool IsCrowdedAt(uint64_t block) const;
  bool IsCrowdedAnywhere(uint64_t blocks_apart = kRunBlocks) const;
  bool IsPastALimit() const { return SampleKeys() > most_keys_ || IsCrowdedAnywhere(); }

 private:
  const BlockTable &table_;
  double most_keys_ = 0x1p60;
  std::array<uint16_t, 4> most_used_cells_;  // in 1, 4, 16 and 64 blocks
};

}  // namespace bloomkit::core
