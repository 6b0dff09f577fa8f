#include "kinds/blocked/block_table.h"

#include <algorithm>
#include <cmath>

namespace bloomkit::core {
namespace {

// Calls `add` for each of the `blocks` at `bytes`, with every old block whose keys could fall in
// it.
void AddOverlapping(uint8_t *bytes, uint64_t blocks, uint64_t old_blocks,
                    BlockTable::AddBlock add) {
  for (uint64_t to = 0; to < blocks; ++to) {
    const uint64_t end = DivideUp((to + 1) * old_blocks, blocks);
    for (uint64_t from = to * old_blocks / blocks; from < end; ++from) add(bytes, to, from);
  }
}

// The AddBlock for tables of bits.
auto OrBlocksOf(const BlockTable &table) {
  return [old = table.blocks().bytes, size = size_t{table.geometry().bytes()}](
             uint8_t *bytes, uint64_t to, uint64_t from) {
    ActiveKernel().combine(WordOp::kOr, bytes + to * size, old + from * size, size / 8);
  };
}

}  // namespace

BlockTable::BlockTable(BlockLayout layout, Bits bits, uint32_t rounds)
    : blocks_{bits.bytes(), static_cast<uint32_t>(bits.size() / GeometryOf(layout).bits()), rounds},
      one_key_(rounds == 1 ? LoopsFor(layout).one_round : LoopsFor(layout).any_rounds),
      loops_(&LoopsFor(layout)),
      layout_(layout),
      bits_(std::move(bits)) {}

bool BlockTable::IsSound(BlockLayout layout, const TableEntry &entry) {
  const uint32_t block_bits = GeometryOf(layout).bits();
  return entry.bits > 0 && entry.bits % block_bits == 0 && entry.bits / block_bits <= UINT32_MAX &&
         entry.rounds > 0 && entry.rounds <= MostRounds(layout) && entry.capacity <= entry.bits &&
         entry.details == TableEntry{}.details;
}

uint64_t BlockTable::UsedCells(uint64_t first, uint64_t count) const {
  const uint8_t *const bytes = blocks_.bytes + first * geometry().bytes();
  const auto words = static_cast<size_t>(count * geometry().bytes() / 8);
  [[maybe_unused]] const RacyReads racy;
  return ActiveKernel().count(used_op(), bytes, bytes, words);
}

double BlockTable::KeysFor(uint64_t used_cells, uint64_t blocks) const {
  return KeysForFill(
      static_cast<double>(used_cells) / static_cast<double>(blocks * geometry().cells()),
      static_cast<double>(blocks_.count) * geometry().lane_cells, rounds());
}

double BlockTable::EstimateUnion(const BlockTable &other) const {
  [[maybe_unused]] const RacyReads racy;
  return KeysFor(bits_.Count(used_op(), other.bits_), blocks_.count);
}

BlockTable::Survey BlockTable::TakeSurvey(bool wide_hash) const {
  [[maybe_unused]] const RacyReads racy;
  Survey survey{.cells = uint64_t{blocks_.count} * geometry().cells(),
                .used_cells = UsedCells(0, blocks_.count)};
  survey.keys = KeysFor(survey.used_cells, blocks_.count);
  survey.rate = std::min(
      1.0, std::pow(loops_->pass_rate(blocks_), rounds()) + CollisionRate(survey.keys, wide_hash));
  return survey;
}

BloomStatus BlockTable::Fold(uint64_t blocks, AddBlock add) {
  Bits folded;
  BLOOMKIT_TRY(folded.Resize(blocks * geometry().bits()));
  AddOverlapping(folded.bytes(), blocks, blocks_.count, add);
  bits_ = std::move(folded);
  blocks_.bytes = bits_.bytes();
  blocks_.count = static_cast<uint32_t>(blocks);
  return BLOOM_OK;
}

BloomStatus BlockTable::FoldBits(uint64_t blocks) { return Fold(blocks, OrBlocksOf(*this)); }

void BlockTable::Overlay(const BlockTable &other) {
  AddOverlapping(blocks_.bytes, blocks_.count, other.blocks_.count, OrBlocksOf(other));
  *this = BlockTable(layout_, std::move(bits_), std::min(rounds(), other.rounds()));
}

}  // namespace bloomkit::core
