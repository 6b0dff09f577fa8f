// A table of blocks, and the loops that each kernel has for one.
#pragma once

#include <array>
#include <span>

#include "kernels/hash/digest.h"
#include "platform/function_ref.h"

namespace bloomkit::core {

enum class BlockLayout : uint8_t { kBits, kCounters, kParquet };

// A block is split into lanes, and a probe takes one cell in each.
struct Geometry {
  uint32_t lanes;
  uint32_t lane_cells;
  uint32_t cell_bits;

  constexpr uint32_t cells() const { return lanes * lane_cells; }
  constexpr uint32_t bits() const { return cells() * cell_bits; }
  constexpr uint32_t bytes() const { return bits() / 8; }
};

constexpr Geometry GeometryOf(BlockLayout layout) {
  switch (layout) {
    // Eight lanes of 16 counters would need more than 5 times the textbook bits at some rates.
    case BlockLayout::kCounters: return {4, 32, 4};
    case BlockLayout::kParquet: return {8, 32, 1};
    case BlockLayout::kBits: break;
  }
  return {8, 64, 1};
}

inline constexpr uint32_t kMaxRounds = 16;

constexpr uint32_t MostRounds(BlockLayout layout) {
  return layout == BlockLayout::kParquet ? 1 : kMaxRounds;
}

// Adds or removes one probe in the kernel's place, when it would take a counter to or from 15.
using HighCounters = FunctionRef<void(uint8_t *block, uint64_t hash, bool adds)>;

// A filter's table. A key probes `rounds` of its blocks.
struct Blocks {
  uint8_t *bytes;
  uint32_t count;
  uint32_t rounds;
  const HighCounters *high_counters = nullptr;
};

// The part of a table that one thread inserts into, in bytes. The probes that fall outside it land
// on `spare` instead, which costs less than a branch or sorting them out.
struct Share {
  static constexpr size_t kSpareBytes = 4096;

  bool is_whole_table() const { return size == UINT64_MAX; }

  uint64_t begin = 0;
  uint64_t size = UINT64_MAX;
  uint8_t *spare = nullptr;
};

// What a batch does with each key. All but the first answer for it.
enum class BlockOp : uint8_t { kInsert, kInsertIsNew, kTest, kRemove };

constexpr bool Inserts(BlockOp op) { return op <= BlockOp::kInsertIsNew; }

// The work for one run of a kernel's loop.
struct BlockJob {
  static constexpr size_t kKeysAtOnce = 64;
  static constexpr size_t kMaxLookahead = 256;

  Blocks blocks;
  Share share{};
  size_t keys;
  size_t lookahead;  // how many probes before its turn a block is prefetched; 0 for never
  uint8_t *results;  // 0 or 1 for each key
};

// Gives a batch's digests. It is asked in order, for at most kKeysAtOnce at a time.
using DigestSource = FunctionRef<Digests(size_t first, size_t count)>;

// Keys that a loop hashes itself, with XXH3-64, while it waits for memory.
struct Integers {
  const uint64_t *values;
  uint64_t seed;
  bool remixed;  // whether their hashes then go through NextHash
};

// The loops for one BlockOp.
struct BatchLoops {
  void (*of_digests)(const BlockJob &, DigestSource);
  void (*of_integers)(const BlockJob &, Integers) = nullptr;
  uint32_t integer_rounds = 0;  // the most that a table may have for of_integers
};

// They answer 0 or 1 in an int, as the C API does, so that it can jump to them and need not return.
struct OneKeyCalls {
  int (*insert)(const Blocks &, Digest);  // always 0
  int (*insert_is_new)(const Blocks &, Digest);
  int (*test)(const Blocks &, Digest);
};

// The loops for one layout of a block.
struct BlockLoops {
  OneKeyCalls one_round;
  OneKeyCalls any_rounds;

  std::array<BatchLoops, 4> batches;  // by BlockOp; only counters have kRemove

  // The chance that a random probe passes.
  double (*pass_rate)(const Blocks &);
  // How many cells are in use in each of the blocks from `first`.
  void (*count_each)(const uint8_t *first, std::span<uint16_t> used_cells);
};

// Inserts into the layout kBits that need no lock, and are the same on every kernel.
struct AtomicInserts {
  OneKeyCalls one_key;  // but for `test`
  std::array<BatchLoops, 2> batches;
};
extern const AtomicInserts kAtomicInserts;

}  // namespace bloomkit::core
