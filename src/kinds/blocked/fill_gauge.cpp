#include "kinds/blocked/fill_gauge.h"

#include <algorithm>

namespace bloomkit::core {

FillGauge::FillGauge(const BlockTable &table, uint64_t capacity, bool wide_hash) : table_(table) {
  most_used_cells_.fill(UINT16_MAX);
  if (capacity == 0) return;
  const Design design = table.design(wide_hash);
  most_keys_ = OverfullFrom(design, capacity);
  for (size_t i = 0; i < most_used_cells_.size(); ++i) {
    most_used_cells_[i] = static_cast<uint16_t>(MostUsedCells(design, capacity, 1U << 2 * i));
  }
}

// The sample holds over 10,000 probes when the table is full, for an error under 1%.
double FillGauge::SampleKeys() const {
  const uint64_t sample = std::min<uint64_t>(table_.blocks().count, 2048);
  return table_.KeysFor(table_.UsedCells(0, sample), sample);
}

bool FillGauge::IsCrowdedAt(uint64_t block) const {
  const uint32_t blocks = std::min(kRunBlocks, table_.blocks().count);
  const uint64_t first =
      std::min(block - block % kRunBlocks, uint64_t{table_.blocks().count} - blocks);
  std::array<uint16_t, kRunBlocks> used{};  // the cells in use in each part of the run
  table_.CountEachBlock(first, {used.data(), blocks});
  bool crowded = false;
  size_t parts = used.size();
  BLOOMKIT_UNROLL
  for (const uint16_t limit : most_used_cells_) {
    for (size_t i = 0; i < parts; ++i) crowded |= used[i] > limit;
    parts /= 4;
    for (size_t i = 0; i < parts; ++i) {
      used[i] =
          static_cast<uint16_t>(used[4 * i] + used[4 * i + 1] + used[4 * i + 2] + used[4 * i + 3]);
    }
  }
  return crowded;
}

bool FillGauge::IsCrowdedAnywhere(uint64_t blocks_apart) const {
  for (uint64_t block = 0; block < table_.blocks().count; block += blocks_apart) {
    if (IsCrowdedAt(block)) return true;
  }
  return false;
}

}  // namespace bloomkit::core
