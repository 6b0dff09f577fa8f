// A static filter's inner loops, and the layout that they work on.
//
// The filter is a bumped ribbon: see Dillinger, Hübschle-Schneider, Sanders and Walzer, "Fast
// Succinct Retrieval and Approximate Membership using Ribbon", 2022. A layer is a row of slots, and
// each key is an equation: the XOR of some slots, chosen from 64 neighbours, must be its
// fingerprint. A layer gets a few more keys than it has slots, and bumps the excess to the next.
//
// Unlike the paper's, our 64 slots are always two whole blocks of 32. So a look-up reads half as
// many bytes and shifts nothing, and the builder solves a block's equations together, in vectors.
#pragma once

#include <array>
#include <span>

#include "kernels/kernel.h"
#include "platform/bytes.h"

namespace bloomkit::core::ribbon {

inline constexpr size_t kBlockSlots = 32;
inline constexpr size_t kMaxColumns = 64;

// The keys of a bucket start in the same block. A segment of buckets has one block more, so no
// equation reaches into the next segment, and threads can solve them apart.
inline constexpr unsigned kSegmentShift = 9;
inline constexpr size_t kSegmentBuckets = size_t{1} << kSegmentShift;

// A key has a rank from 0 to 255 in its bucket, and the bucket has a level from 0 to 3. The key is
// bumped unless its rank is under the level's limit.
inline constexpr unsigned kRanks = 256;
inline constexpr std::array<uint64_t, 4> kRankLimits{kRanks, 208, 160, 0};

// A layer's table holds its blocks, then 2 bits for each bucket's level, then padding. A block is
// a 32-bit word for each column, and a column is one bit of the fingerprints.
struct Shape {
  // A look-up loads eight columns at a time, whether they exist or not.
  static constexpr uint64_t kPaddingBytes = 32;

  uint32_t buckets;
  uint32_t columns;
  uint32_t short_blocks;  // this many come first and lack the last column, for rates between two

  uint64_t segments() const { return DivideUp(buckets, kSegmentBuckets); }
  uint64_t blocks() const { return buckets + segments(); }
  uint32_t ColumnsOf(uint64_t block) const { return columns - (block < short_blocks ? 1 : 0); }
  uint64_t OffsetOf(uint64_t block) const {
    return 4 * (block * columns - std::min<uint64_t>(block, short_blocks));
  }
  uint64_t levels_offset() const { return OffsetOf(blocks()); }
  uint64_t bytes() const {
    return RoundUp(levels_offset() + DivideUp(buckets, 4) + kPaddingBytes, kCacheLine);
  }
};

struct Layer {
  Shape shape;
  const uint8_t *blocks;
  const uint8_t *levels;
  uint64_t keys;  // those that it does not bump

  std::span<const uint8_t> table() const { return {blocks, static_cast<size_t>(shape.bytes())}; }
};

// The keys of a batch that a layer has bumped, with their digests as the next layer takes them.
struct Bumped {
  static constexpr size_t kCapacity = 384;

  size_t count;
  std::array<uint64_t, kCapacity> lows;
  std::array<uint64_t, kCapacity> highs;
  std::array<uint16_t, kCapacity> indexes;
};

// Some keys on their way through one layer.
struct LookUps {
  static constexpr size_t kKeysAtOnce = 64;
  static constexpr size_t kMaxKeys = size_t{UINT16_MAX} + 1;

  size_t keys;
  bool wide;  // whether the digests have high halves
  // Asked for the digests in order, kKeysAtOnce at a time. They may lie in the Bumped being filled.
  FunctionRef<Digests(size_t first, size_t count)> hash;
  uint8_t *results;  // 0 for a bumped key
};

// The equations that meet in one block, as up to 64 numbered rows. A set of rows is a word.
struct Rows {
  uint64_t carried;  // those that the block before could not solve
  uint64_t fresh;    // those of this block's bucket, which are in the arrays
  alignas(kCacheLine) std::array<uint64_t, 64> coefficients;
  std::array<uint64_t, 64> fingerprints;
};

// A block's matrix lists sets of rows: for each slot of this block and the next, those that use it;
// then for each column, those whose fingerprint has that bit.
inline constexpr size_t kFingerprintsAt = 2 * kBlockSlots;
constexpr size_t MatrixWords(size_t columns) {
  return kFingerprintsAt + static_cast<size_t>(RoundUp(columns, 8));
}

struct Loops {
  int (*test)(std::span<const Layer>, Digest);
  // Stops early when `bumped` might overflow, and returns how many keys it took.
  size_t (*test_many)(const Layer &, const LookUps &, Bumped &bumped);

  // Fills `matrix` from the rows and the previous block's matrix, and reduces it until each of this
  // block's slots is used by at most one row. Returns those rows. Scrambles the arrays of `rows`.
  uint64_t (*eliminate)(Rows &rows, const uint64_t *previous, size_t columns, uint64_t *matrix);
  // Turns `solution`, which has a word for each column, from the next block's into this one's.
  void (*substitute)(const uint64_t *matrix, size_t columns, uint64_t *solution);

  static const Loops kPortable;
  static const Loops kAvx2;
  static const Loops kAvx512;
  static const Loops kNeon;
};

}  // namespace bloomkit::core::ribbon
