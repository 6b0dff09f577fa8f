#include "kinds/blocked/sizing.h"

#include <bloomkit/bloom_filter.h>
#include <bloomkit/library.h>

#include <algorithm>

#include "filter/first_passing.h"
#include "hash/key_hasher.h"

namespace bloomkit::core {
namespace {

// Past this the table is so full that its fill no longer tells its keys; it is built to this rate.
constexpr double kWorstRate = 0.5;

constexpr double kSpaceForSpeed = 1.25;

// The block counts on offer, ascending. Ours have 8 significant bits: steps of under 1%, and many
// factors of two to shrink by. Parquet's are the powers of two up to 128 MiB.
struct Ladder {
  BlockLayout layout;

  uint64_t rungs() const { return layout == BlockLayout::kParquet ? 23 : 3200; }

  uint64_t Blocks(uint64_t rung) const {
    if (layout == BlockLayout::kParquet) return uint64_t{1} << rung;
    ++rung;
    return rung < 256 ? rung : (128 + rung % 128) << (rung / 128 - 1);
  }

  // At least one block.
  uint64_t MostBlocksIn(double bits) const {
    const double limit = bits / GeometryOf(layout).bits();
    const auto too_large = [&](uint64_t rung) { return static_cast<double>(Blocks(rung)) > limit; };
    return Blocks(FirstPassing(1, rungs(), too_large) - 1);
  }
};

// The fewest rounds that reach `rate`, or else those that come closest.
uint32_t ChooseRounds(Design design, double keys, double rate) {
  design.rounds = 1;
  double bound = RateBound(design, keys);
  while (bound > rate && design.rounds < MostRounds(design.layout)) {
    ++design.rounds;
    const double next = RateBound(design, keys);
    if (next >= bound) return design.rounds - 1;
    bound = next;
  }
  return design.rounds;
}

// Gives the design the fewest blocks that hold `keys` in its rounds, if any number does.
bool FitBlocks(Design &design, uint64_t keys, double rate) {
  const Ladder ladder{design.layout};
  const uint64_t rung = FirstPassing(0, ladder.rungs(), [&](uint64_t candidate) {
    return Holds({design.layout, ladder.Blocks(candidate), design.rounds, design.wide_hash}, keys,
                 rate);
  });
  if (rung == ladder.rungs()) return false;
  design.blocks = ladder.Blocks(rung);
  return true;
}

}  // namespace

BloomStatus Sizing::ForKeys(uint64_t keys, double rate, bool wide_hash, Design &design) const {
  const auto count = static_cast<double>(keys);
  const double optimum = count * OptimalBitsPerKey(std::min(rate, kWorstRate));
  if (optimum > 8.0 * BLOOM_MAX_TABLE_BYTES) return BLOOM_TOO_LARGE;
  if (CollisionRate(count, wide_hash) > rate / 2) return BLOOM_RATE_UNREACHABLE;

  const Ladder ladder{layout};
  design = {layout, ladder.MostBlocksIn(optimum * space_allowed), 1, wide_hash};
  design.rounds = ChooseRounds(design, count, rate);
  return FitBlocks(design, keys, rate) ? BLOOM_OK : BLOOM_TOO_LARGE;
}

BloomStatus Sizing::ForMemory(uint64_t bytes, uint64_t keys, double rate, bool may_widen_hash,
                              Design &design) const {
  const Ladder ladder{layout};
  const Geometry geometry = GeometryOf(layout);
  if (bytes < geometry.bytes()) return BLOOM_INVALID_SIZE;
  if (bytes > ladder.Blocks(ladder.rungs() - 1) * geometry.bytes()) return BLOOM_TOO_LARGE;

  const double bits = 8 * static_cast<double>(bytes);
  const double count = keys > 0
                           ? static_cast<double>(keys)
                           : bits / (space_allowed * OptimalBitsPerKey(std::min(rate, kWorstRate)));
  design = {layout, ladder.MostBlocksIn(bits), 1, may_widen_hash};
  design.rounds = ChooseRounds(design, count, keys > 0 ? BLOOM_MIN_RATE : rate);
  design.wide_hash =
      may_widen_hash && NeedsWideHash(count, keys > 0 ? RateBound(design, count) : rate);
  return BLOOM_OK;
}

Design FasterForKeys(const Design &design, uint64_t keys, double rate, uint64_t max_bytes) {
  const double most_blocks = kSpaceForSpeed * static_cast<double>(design.blocks);
  Design faster = design;
  for (faster.rounds = 1; faster.rounds < design.rounds; ++faster.rounds) {
    if (FitBlocks(faster, keys, rate) && static_cast<double>(faster.blocks) <= most_blocks &&
        (max_bytes == 0 || faster.bits() / 8 <= max_bytes)) {
      return faster;
    }
  }
  return design;
}

Design FasterInSameMemory(const Design &design, double rate) {
  const double fewest_keys = static_cast<double>(CapacityOf(design, rate)) / kSpaceForSpeed;
  Design faster = design;
  for (faster.rounds = 1; faster.rounds < design.rounds; ++faster.rounds) {
    if (static_cast<double>(CapacityOf(faster, rate)) >= fewest_keys) return faster;
  }
  return design;
}

bool Holds(const Design &design, uint64_t keys, double rate) {
  return RateBound(design, static_cast<double>(keys)) <= std::min(rate, kWorstRate) &&
         OverfillShows(design, keys);
}

uint64_t CapacityOf(const Design &design, double rate) {
  const uint64_t cells = design.blocks * GeometryOf(design.layout).cells();
  return FirstPassing(1, cells, [&](uint64_t keys) { return !Holds(design, keys, rate); }) - 1;
}

std::optional<uint64_t> FewestBlocksByFolding(Design design, uint64_t keys, double rate) {
  const uint64_t blocks = design.blocks;
  uint64_t fewest = blocks;
  for (uint64_t divisor = 1; divisor * divisor <= blocks; ++divisor) {
    if (blocks % divisor != 0) continue;
    for (const uint64_t candidate : {divisor, blocks / divisor}) {
      design.blocks = candidate;
      if (candidate < fewest && Holds(design, keys, rate)) fewest = candidate;
    }
  }
  return fewest < blocks ? std::optional(fewest) : std::nullopt;
}

}  // namespace bloomkit::core
