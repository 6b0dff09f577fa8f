#include "filter/table.h"

#include <algorithm>
#include <bit>
#include <cmath>

namespace bloomkit::core {

Table::Table(Layout layout, Bits bits, uint32_t rounds)
    : blocks_{bits.bytes(), static_cast<uint32_t>(bits.size() / GeometryOf(layout).bits()), rounds},
      one_key_(rounds == 1 ? LoopsFor(layout).one_round : LoopsFor(layout).any_rounds),
      loops_(&LoopsFor(layout)),
      layout_(layout),
      bits_(std::move(bits)) {}

double Table::KeysFor(uint64_t used_cells, uint64_t blocks) const {
  const Geometry geometry = GeometryOf(layout_);
  return KeysForFill(
      static_cast<double>(used_cells) / static_cast<double>(blocks * geometry.cells()),
      static_cast<double>(blocks_.count) * geometry.lane_cells, rounds());
}

double Table::EstimateKeysWith(const Bits &other) const {
  return KeysFor(bits_.Count(used_op(), other), blocks_.count);
}

double Table::SampleKeys() const {
  // They hold over 10,000 probes when the table is full, for an error under 1%.
  constexpr uint32_t kSampleBlocks = 2048;
  const uint32_t blocks = std::min(blocks_.count, kSampleBlocks);
  const size_t words = size_t{blocks} * GeometryOf(layout_).bytes() / 8;
  if (layout_ != Layout::kAtomicBits) {
    return KeysFor(ActiveKernel().count(used_op(), blocks_.bytes, blocks_.bytes, words), blocks);
  }
  uint64_t used = 0;
  for (size_t i = 0; i < words; ++i) {
    used += static_cast<uint64_t>(std::popcount(AtomicWord(blocks_.bytes + 8 * i).load()));
  }
  return KeysFor(used, blocks);
}

Survey Table::TakeSurvey(bool wide_hash) const {
  Survey survey{.cells = uint64_t{blocks_.count} * GeometryOf(layout_).cells(),
                .used_cells = bits_.Count(used_op(), bits_),
                .stuck_counters = counts() ? bits_.Count(WordOp::kStuckCounters, bits_) : 0};
  survey.keys = KeysFor(survey.used_cells, blocks_.count);
  survey.rate = std::min(
      1.0, std::pow(loops_->pass_rate(blocks_), rounds()) + CollisionRate(survey.keys, wide_hash));
  return survey;
}

BloomStatus Table::Fold(uint64_t blocks) {
  const size_t block_bytes = GeometryOf(layout_).bytes();
  Bits folded;
  BLOOMKIT_TRY(folded.Resize(blocks * block_bytes * 8));
  const Kernel &kernel = ActiveKernel();
  const uint8_t *from = blocks_.bytes;
  for (size_t block = 0; block < blocks; ++block) {
    for (uint64_t i = 0; i < blocks_.count / blocks; ++i, from += block_bytes) {
      kernel.combine(union_op(), folded.bytes() + block * block_bytes, from, block_bytes / 8);
    }
  }
  *this = Table(layout_, std::move(folded), rounds());
  return BLOOM_OK;
}

}  // namespace bloomkit::core
