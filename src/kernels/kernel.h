// What a kernel offers, and which one runs. A kernel is the loops that generic.h gathers,
// compiled for one instruction set; all of them give the same bits.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <span>

#include "platform/function_ref.h"

#if defined(__GNUC__) && defined(__x86_64__)
#define BLOOMKIT_X86_KERNELS
#elif defined(__GNUC__) && defined(__aarch64__) && defined(__AARCH64EL__)
#define BLOOMKIT_NEON_KERNEL
#endif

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

  uint64_t begin;
  uint64_t size;
  uint8_t *spare;  // null for the whole table
};

// The work for one run of a kernel's loop.
struct Batch {
  static constexpr size_t kKeysAtOnce = 64;
  static constexpr size_t kMaxLookahead = 256;

  Blocks blocks;
  Share share{};
  size_t keys;
  size_t lookahead;  // how many probes before its turn a block is prefetched; 0 for never
  uint8_t *results;  // 0 or 1 for each key

  // If not null, the loop hashes these itself, with XXH3-64, in the time that it waits for memory.
  const uint64_t *integers;
  uint64_t seed;
  bool remixes;  // whether their hashes then go through NextHash
};

// Gives the digests of keys that are not such integers. It is asked in order, kKeysAtOnce at a
// time.
using DigestSource = FunctionRef<Digests(size_t first, size_t count)>;
using BatchLoop = void (*)(const Batch &, DigestSource);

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

  BatchLoop insert;  // writes no results
  BatchLoop insert_is_new;
  BatchLoop test;

  // The chance that a random probe passes.
  double (*pass_rate)(const Blocks &);

  BatchLoop remove;  // for counters only
};

// A function of two words, a and b.
enum class WordOp : uint8_t {
  kFirst,
  kNot,
  kAnd,
  kOr,
  kXor,
  kAndNot,
  kAdd,
  // On words of sixteen 4-bit counters:
  kLeastCounters,  // the smaller of each pair
  kUsedCounters,   // a bit for each counter that is not 0 in a or b
  kFullCounters,   // a bit for each of a's counters that is 15
  kHighSums,       // a bit for each pair whose sum is 15 or more
};

// Up to VectorHashes::kMostKeys of a batch in Arrow's layout. The bytes of the whole batch, from
// offset `begin` to offset `end`, may be read.
struct PackedKeys {
  const uint8_t *data;
  const uint64_t *offsets;
  size_t count;
  uint64_t begin;
  uint64_t end;
};

struct ShortKeys;

// XXH3_64bits_withSeed on several keys of any bytes at once, as far as vectors can do it. Each call
// returns a bit for each key that it has hashed, and may overwrite the others' hashes. All is 0 in
// a kernel whose vectors multiply no faster than plain code.
struct VectorHashes {
  static constexpr size_t kMostKeys = 64;

  uint64_t (*of_short)(const ShortKeys &, size_t count, uint64_t seed, uint64_t *hashes);
  uint64_t (*of_packed)(const PackedKeys &, uint64_t seed, uint64_t *hashes);
  size_t most_packed_bytes;  // in a key that of_packed hashes
};

// All that XXH3 reads of short keys: the first 8 bytes and the last 8. Of a key of up to 8 bytes it
// reads only the outer 4 of each.
struct ShortKeys {
  static constexpr size_t kFewestBytes = 4;
  static constexpr size_t kMostBytes = 16;

  std::array<std::array<uint8_t, 8>, VectorHashes::kMostKeys> firsts, lasts;
  std::array<uint64_t, VectorHashes::kMostKeys> sizes;
};

// Random probes crowd the hardware's prefetches out, so the keys to come are asked for by hand.
inline constexpr uintptr_t kKeyBytesAhead = 4096;

struct Kernel {
  const char *name;

  // The set bits in op(a, b), over `words` words.
  uint64_t (*count)(WordOp, const uint8_t *a, const uint8_t *b, size_t words);
  // a = op(a, b)
  void (*combine)(WordOp, uint8_t *a, const uint8_t *b, size_t words);
  // Lists the set bits of whole words, from `word` up to `end`, while `room` has 64 entries left.
  // Moves `word` on, and returns how many it listed.
  size_t (*decode)(const uint8_t *bytes, size_t &word, size_t end, uint64_t *indexes, size_t room);

  bool (*offsets_ascend)(const uint64_t *offsets, size_t keys);

  // XXH3_64bits_withSeed of each key's eight little-endian bytes.
  void (*hash_integers)(const uint64_t *keys, size_t count, uint64_t seed, uint64_t *hashes);
  VectorHashes hash_bytes;
  // The probes that follow `from.lows`.
  void (*next_probes)(Digests from, size_t count, uint64_t *next);

  // XXH3_64bits_update, on this kernel's vectors.
  void (*update_checksum)(void *xxh3_state, const uint8_t *bytes, size_t size);

  BlockLoops bits;
  BlockLoops counters;
  BlockLoops parquet;
};

extern const Kernel kPortableKernel;
extern const Kernel kAvx2Kernel;
extern const Kernel kAvx512Kernel;
extern const Kernel kNeonKernel;

// Inserts into the layout kBits that need no lock, and are the same on every kernel.
struct AtomicInserts {
  int (*one_key)(const Blocks &, Digest);  // whether it is new
  BatchLoop insert;
  BatchLoop insert_is_new;
};
extern const AtomicInserts kAtomicInserts;

// The kernels that this CPU runs, best first; null past the last.
const Kernel *AvailableKernel(size_t index);

const Kernel &ActiveKernel();
void SelectKernel(const Kernel &kernel);
const BlockLoops &LoopsFor(BlockLayout layout);

// The active kernel's version of a family of loops that has a folder of its own here. The family's
// struct declares kPortable, kAvx2 and kNeon, and the AVX-512 kernel runs the AVX2 ones.
template <class Loops>
const Loops &ActiveLoops() {
#if defined(BLOOMKIT_X86_KERNELS)
  if (&ActiveKernel() != &kPortableKernel) return Loops::kAvx2;
#elif defined(BLOOMKIT_NEON_KERNEL)
  if (&ActiveKernel() != &kPortableKernel) return Loops::kNeon;
#endif
  return Loops::kPortable;
}

}  // namespace bloomkit::core
