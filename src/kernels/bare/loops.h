// The loops of layout.h, for any instruction set.
#pragma once

#include "kernels/bare/layout.h"
#include "kernels/blocked/layouts.h"
#include "kernels/hash/next_hash.h"

namespace bloomkit::core::bare {
namespace {

// Even the first round mixes the hash, since an engine may have shared its keys out among filters
// by some bits of it.
BLOOMKIT_INLINE uint64_t NextRound(uint64_t hash) { return NextHash<uint64_t>(hash, 0); }

// ---- Scattered bits ----

template <class Visit>
BLOOMKIT_INLINE void ForEachScatteredBit(Layout layout, uint64_t hash, const Visit &visit) {
  const uint64_t bits = layout.scattered_bits();
  for (uint32_t done = 0; done < layout.probes; done += Layout::kRoundProbes) {
    hash = NextRound(hash);
    const uint32_t count = std::min(layout.probes - done, Layout::kRoundProbes);
    BLOOMKIT_UNROLL
    for (uint32_t i = 0; i < count; ++i) {
      visit(static_cast<size_t>(static_cast<uint32_t>(hash) * kSalts[i] * bits >> 32));
    }
  }
}

// A bit from each of 32 bytes that are 0 or 0x80. An Isa may offer its own.
template <class Isa>
BLOOMKIT_INLINE uint32_t TopBits(const uint8_t *bytes) {
  if constexpr (requires { Isa::TopBits(bytes); }) return Isa::TopBits(bytes);
  uint64_t bits = 0;
  for (size_t at = 0; at < 32; at += 8)
    bits |= LoadLittle(bytes + at) * 0x0002040810204081 >> 56 << at;
  return static_cast<uint32_t>(bits);
}

// Each bit has a byte to itself at first, so that no probe waits for an earlier one's store.
template <class Isa>
BLOOMKIT_INLINE uint64_t InsertScattered(uint8_t *bytes, Layout layout,
                                         std::span<const uint64_t> hashes) {
  std::array<uint8_t, 8 * Layout::kMostScatteredBytes> spread;
  std::fill_n(spread.begin(), RoundUp(8 * layout.size, 32), 0);
  for (const uint64_t hash : hashes) {
    ForEachScatteredBit(layout, hash, [&](size_t bit) { spread[bit] = 0x80; });
  }
  uint64_t set = 0;
  size_t at = 0;
  for (; at + 4 <= layout.size; at += 4) {
    const uint32_t word = TopBits<Isa>(&spread[8 * at]);
    StoreLittle(bytes + at, word);
    set += Scalar::PopCount(word);
  }
  if (at == layout.size) return set;
  uint32_t rest = TopBits<Isa>(&spread[8 * at]);
  set += Scalar::PopCount(rest);
  for (; at < layout.size; ++at, rest >>= 8) bytes[at] = static_cast<uint8_t>(rest);
  return set;
}

// It reads every bit, since a branch on each would be mispredicted half of the time. An Isa may
// offer HasScatteredRound(bytes, layout, the round's hash, the probes left), for 4 bytes or more.
template <class Isa>
BLOOMKIT_INLINE int TestScattered(const uint8_t *bytes, Layout layout, uint64_t hash) {
  int all = 1;
  if constexpr (requires { Isa::HasScatteredRound(bytes, layout, hash, 1); }) {
    if (layout.size >= 4) {
      for (uint32_t done = 0; done < layout.probes; done += Layout::kRoundProbes) {
        hash = NextRound(hash);
        all &= Isa::HasScatteredRound(bytes, layout, hash, layout.probes - done);
      }
      return all;
    }
  }
  ForEachScatteredBit(layout, hash, [&](size_t bit) { all &= bytes[bit / 8] >> bit % 8; });
  return all;
}

// ---- Blocks ----

// Blocks of all eight lanes, which Parquet's probe serves.
template <class Isa>
struct WholeBlocks {
  using Probe = BitProber<Isa, ParquetLayout<Isa>>;

  explicit BLOOMKIT_INLINE WholeBlocks(Layout layout)
      : count((layout.size - Layout::kBlockedEndingBytes) / Probe::kBytes),
        rounds(layout.probes / Layout::kRoundProbes) {}

  static BLOOMKIT_INLINE bool Has(const uint8_t *block, uint64_t hash) {
    return Probe::Test(block, hash) == 0;
  }
  static BLOOMKIT_INLINE void Insert(uint8_t *block, uint64_t hash) {
    Probe::Insert(block, hash, nullptr);
  }

  static constexpr size_t bytes = Probe::kBytes;
  uint64_t count;
  uint32_t rounds;
};

// With so few bits for each key that eight probes would be too many, a block has fewer lanes.
struct ShortBlocks {
  using Probe = BitProber<Scalar, ParquetLayout<Scalar>>;

  explicit ShortBlocks(Layout layout) : bytes(4 * size_t{layout.probes}), count(layout.blocks()) {}

  bool Has(const uint8_t *block, uint64_t hash) const {
    uint32_t missing = 0;
    for (size_t at = 0; at < bytes; at += 4) {
      missing |= Probe::Cells(hash, at) & ~LoadLittle<uint32_t>(block + at);
    }
    return missing == 0;
  }
  void Insert(uint8_t *block, uint64_t hash) const {
    for (size_t at = 0; at < bytes; at += 4) {
      StoreLittle(block + at, LoadLittle<uint32_t>(block + at) | Probe::Cells(hash, at));
    }
  }

  size_t bytes;
  uint64_t count;
  static constexpr uint32_t rounds = 1;
};

// Calls visit(the block's offset, the round's hash) for each round.
template <class Blocks, class Visit>
BLOOMKIT_INLINE void ForEachBlock(const Blocks &blocks, uint64_t hash, const Visit &visit) {
  uint32_t left = blocks.rounds;
  do {
    hash = NextRound(hash);
    visit(static_cast<size_t>(MultiplyHigh64(hash, blocks.count) * blocks.bytes), hash);
  } while (--left > 0);
}

template <class Blocks>
void InsertInBlocks(uint8_t *bytes, Layout layout, std::span<const uint64_t> hashes) {
  constexpr size_t kPrefetchFromBytes = 1 << 20;
  constexpr size_t kKeysAhead = 32;
  const Blocks blocks(layout);
  const bool prefetches = layout.size >= kPrefetchFromBytes;
  for (size_t i = 0; i < hashes.size(); ++i) {
    if (prefetches && i + kKeysAhead < hashes.size()) {
      ForEachBlock(blocks, hashes[i + kKeysAhead], [&](size_t at, uint64_t /*round*/) {
        Prefetch(bytes + at);
        Prefetch(bytes + at + blocks.bytes - 1);  // it may straddle two cache lines
      });
    }
    ForEachBlock(blocks, hashes[i],
                 [&](size_t at, uint64_t round) { blocks.Insert(bytes + at, round); });
  }
}

template <class Isa>
uint64_t Insert(uint8_t *bytes, Layout layout, std::span<const uint64_t> hashes) {
  if (layout.scattered()) return InsertScattered<Isa>(bytes, layout, hashes);
  std::fill_n(bytes, layout.size, 0);
  const bool whole = layout.probes >= Layout::kRoundProbes;
  (whole ? InsertInBlocks<WholeBlocks<Isa>> : InsertInBlocks<ShortBlocks>)(bytes, layout, hashes);
  // The last lane may lie in a word with some of the ending, which is still zero.
  return ActiveKernel().count(WordOp::kFirst, bytes, bytes, layout.size / 8);
}

template <class Blocks>
BLOOMKIT_INLINE int TestBlocks(const Blocks &blocks, const uint8_t *bytes, uint64_t hash) {
  bool all = true;
  ForEachBlock(blocks, hash,
               [&](size_t at, uint64_t round) { all &= blocks.Has(bytes + at, round); });
  return all ? 1 : 0;
}

template <class Isa>
int Test(const uint8_t *bytes, size_t size, uint64_t hash) {
  if (Layout::IsOneRoundOfBlocks(bytes, size)) [[likely]]  // a straight path saves 10 to 20%
    return TestBlocks(WholeBlocks<Isa>({size, Layout::kRoundProbes}), bytes, hash);
  const Layout layout = Layout::Read(bytes, size);
  if (layout.probes == 0) return 1;
  if (layout.scattered()) return TestScattered<Isa>(bytes, layout, hash);
  if (layout.probes < Layout::kRoundProbes) return TestBlocks(ShortBlocks(layout), bytes, hash);
  return TestBlocks(WholeBlocks<Isa>(layout), bytes, hash);
}

template <class Isa>
constexpr Loops MakeLoops() {
  return {.insert = Insert<Isa>, .test = Test<Isa>};
}

}  // namespace
}  // namespace bloomkit::core::bare
