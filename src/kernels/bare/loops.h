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

template <class Visit>
BLOOMKIT_INLINE void ForEachScatteredBit(Layout layout, uint64_t hash, const Visit &visit) {
  const uint64_t bits = 8 * uint64_t{layout.size - 1};
  for (uint32_t left = layout.probes;;) {
    hash = NextRound(hash);
    BLOOMKIT_UNROLL
    for (const uint32_t salt : kSalts) {
      visit(static_cast<size_t>(static_cast<uint32_t>(hash) * salt * bits >> 32));
      if (--left == 0) return;
    }
  }
}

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

// The bytes may lie at any address, so a block may straddle two cache lines.
template <class Blocks>
BLOOMKIT_INLINE void PrefetchBlocks(const Blocks &blocks, const uint8_t *bytes, uint64_t hash) {
  ForEachBlock(blocks, hash, [&](size_t at, uint64_t /*round*/) {
    Prefetch(bytes + at);
    Prefetch(bytes + at + blocks.bytes - 1);
  });
}

template <class Blocks>
void InsertInBlocks(uint8_t *bytes, Layout layout, std::span<const uint64_t> hashes) {
  constexpr size_t kPrefetchFromBytes = 1 << 20;
  constexpr size_t kKeysAhead = 32;
  const Blocks blocks(layout);
  const bool prefetches = layout.size >= kPrefetchFromBytes;
  for (size_t i = 0; i < hashes.size(); ++i) {
    if (prefetches && i + kKeysAhead < hashes.size())
      PrefetchBlocks(blocks, bytes, hashes[i + kKeysAhead]);
    ForEachBlock(blocks, hashes[i],
                 [&](size_t at, uint64_t round) { blocks.Insert(bytes + at, round); });
  }
}

template <class Isa>
uint64_t Insert(uint8_t *bytes, Layout layout, std::span<const uint64_t> hashes) {
  if (layout.scattered()) {
    for (const uint64_t hash : hashes) {
      ForEachScatteredBit(
          layout, hash, [=](size_t bit) { bytes[bit / 8] |= static_cast<uint8_t>(1U << bit % 8); });
    }
  } else if (layout.probes < Layout::kRoundProbes) {
    InsertInBlocks<ShortBlocks>(bytes, layout, hashes);
  } else {
    InsertInBlocks<WholeBlocks<Isa>>(bytes, layout, hashes);
  }
  uint64_t set = 0;
  size_t at = 0;
  for (; at + 8 <= layout.size; at += 8) set += Scalar::PopCount(Load<uint64_t>(bytes + at));
  for (; at < layout.size; ++at) set += Scalar::PopCount(bytes[at]);
  return set;
}

template <class Blocks>
BLOOMKIT_INLINE int TestBlocks(const Blocks &blocks, const uint8_t *bytes, uint64_t hash) {
  bool all = true;
  ForEachBlock(blocks, hash,
               [&](size_t at, uint64_t round) { all &= blocks.Has(bytes + at, round); });
  return all ? 1 : 0;
}

// It reads every bit, since a branch on each would be mispredicted half of the time.
template <class Isa>
int Test(const uint8_t *bytes, size_t size, uint64_t hash) {
  const Layout layout = Layout::Read(bytes, size);
  if (layout.probes == 0) return 1;
  if (layout.scattered()) {
    int all = 1;
    ForEachScatteredBit(layout, hash, [&](size_t bit) { all &= bytes[bit / 8] >> bit % 8; });
    return all;
  }
  if (layout.probes < Layout::kRoundProbes) return TestBlocks(ShortBlocks(layout), bytes, hash);
  return TestBlocks(WholeBlocks<Isa>(layout), bytes, hash);
}

// A filter's layout is not known until its ending has come, so this prefetches for the usual one.
template <class Isa>
BLOOMKIT_INLINE void PrefetchFilter(BloomSlice filter, uint64_t hash) {
  const auto *const bytes = static_cast<const uint8_t *>(filter.data);
  const Layout usual{filter.size, Layout::kRoundProbes};
  if (bytes == nullptr || filter.size < Layout::kFewestBytes) return;
  Prefetch(bytes + filter.size - 1);
  if (usual.scattered()) {
    ForEachScatteredBit(usual, hash, [=](size_t bit) { Prefetch(bytes + bit / 8); });
  } else {
    PrefetchBlocks(WholeBlocks<Isa>(usual), bytes, hash);
  }
}

template <class Isa>
void TestEach(std::span<const BloomSlice> filters, uint64_t hash, uint8_t *results) {
  constexpr size_t kFiltersAhead = 16;
  for (size_t step = 0; step < filters.size() + kFiltersAhead; ++step) {
    if (step < filters.size()) PrefetchFilter<Isa>(filters[step], hash);
    if (step < kFiltersAhead) continue;
    const auto [bytes, size] = filters[step - kFiltersAhead];
    results[step - kFiltersAhead] =
        static_cast<uint8_t>(Test<Isa>(static_cast<const uint8_t *>(bytes), size, hash));
  }
}

template <class Isa>
constexpr Loops MakeLoops() {
  return {.insert = Insert<Isa>, .test = Test<Isa>, .test_each = TestEach<Isa>};
}

}  // namespace
}  // namespace bloomkit::core::bare
