// The layouts of a block: which cells a probe touches, and what it does to them. Part of generic.h.
//
// A block is split into lanes, and a probe takes one cell in each, by the top bits of the hash's
// low half times the lane's salt. See Putze, Sanders and Singler, "Cache-, Hash- and
// Space-Efficient Bloom Filters", 2007, and Apple, "Split block Bloom filters", 2021.
#pragma once

#include "kernels/blocked/counters.h"
#include "kernels/isa/vectors.h"

namespace bloomkit::core {
namespace {

// Parquet's salts, which serve all the layouts.
inline constexpr std::array<uint32_t, 8> kSalts{0x47b6137b, 0x44974d91, 0x8824ad5b, 0xa2b7289d,
                                                0x705495c7, 0x2df1424b, 0x9efc4947, 0x5c6bfb31};

// A salt for each word of a block, in its top half, so that the product's top bits are the word's.
template <size_t kWordsPerLane>
inline constexpr std::array<uint64_t, 8> kWordSalts = [] {
  std::array<uint64_t, 8> salts{};
  for (size_t i = 0; i < salts.size(); ++i) salts[i] = uint64_t{kSalts[i / kWordsPerLane]} << 32;
  return salts;
}();

inline constexpr std::array<uint64_t, 64> kBitAt = [] {
  std::array<uint64_t, 64> bits{};
  for (size_t i = 0; i < bits.size(); ++i) bits[i] = uint64_t{1} << i;
  return bits;
}();

// Each layout handles its block a `Part` at a time, `at` bytes into it, and for bits gives the
// Positions(hash, at) that a probe takes in that part's lanes.

// A cache line of 8 lanes, each of 64 bits.
template <class Isa>
struct BitLayout {
  using Part = typename Isa::Words;
  static constexpr BlockLayout kLayout = BlockLayout::kBits;
  static constexpr size_t kBytes = GeometryOf(kLayout).bytes();
  static constexpr uint64_t kPositionBits = UINT64_MAX;

  static BLOOMKIT_INLINE Part Positions(uint64_t hash, size_t at) {
    if constexpr (std::is_integral_v<Part>) {
      return static_cast<uint32_t>(hash) * kSalts[at / 8] >> 26;
    } else if constexpr (requires { Isa::SixBitsOfSalted(hash, kSalts, 0); }) {
      return Isa::SixBitsOfSalted(hash, kSalts, at / sizeof(Part));
    } else {
      return Isa::Salt(hash, Load<Part>(&kWordSalts<1>[at / 8])) >> 58;
    }
  }

  static BLOOMKIT_INLINE double PassRate(const uint8_t *block) {
    double rate = 1;
    for (size_t at = 0; at < kBytes; at += 8) rate *= std::popcount(LoadLittle(block + at)) / 64.0;
    return rate;
  }
};

// A cache line of 4 lanes, each of 32 counters.
template <class Isa>
struct CounterLayout {
  using Part = typename Isa::Words;
  static constexpr BlockLayout kLayout = BlockLayout::kCounters;
  static constexpr size_t kBytes = GeometryOf(kLayout).bytes();
  static constexpr uint64_t kPositionBits = UINT64_MAX;

  // The lowest bit of each counter that the probe takes.
  static BLOOMKIT_INLINE Part Cells(uint64_t hash, size_t at) {
    // A lane is two words, and the product's top bit picks one.
    static constexpr std::array<uint64_t, 8> kIsFirstWord{1, 0, 1, 0, 1, 0, 1, 0};
    const Part salted = Isa::Salt(hash, Load<Part>(&kWordSalts<2>[at / 8]));
    return ((salted >> 63) ^ Load<Part>(&kIsFirstWord[at / 8])) << ((salted >> 57) & 60);
  }

  static BLOOMKIT_INLINE double PassRate(const uint8_t *block) {
    double rate = 1;
    for (size_t at = 0; at < kBytes; at += 16) {
      const uint64_t first = CountersUsed(LoadLittle(block + at)) & kCounterLowBits;
      const uint64_t second = CountersUsed(LoadLittle(block + at + 8)) & kCounterLowBits;
      rate *= std::popcount(first | second << 1) / 32.0;
    }
    return rate;
  }
};

// Parquet's 8 lanes of 32 bits. Only the hash's top half picks the block.
template <class Isa>
struct ParquetLayout {
  using Part = typename Isa::HalfWords;
  static constexpr BlockLayout kLayout = BlockLayout::kParquet;
  static constexpr size_t kBytes = GeometryOf(kLayout).bytes();
  static constexpr uint64_t kPositionBits = UINT64_MAX << 32;

  static BLOOMKIT_INLINE Part Positions(uint64_t hash, size_t at) {
    return (Load<Part>(&kSalts[at / 4]) * static_cast<uint32_t>(hash)) >> 27;
  }

  static BLOOMKIT_INLINE double PassRate(const uint8_t *block) {
    double rate = 1;
    for (size_t at = 0; at < kBytes; at += 4) {
      rate *= std::popcount(LoadLittle<uint32_t>(block + at)) / 32.0;
    }
    return rate;
  }
};

// A Prober makes one probe of one block. Test and Insert return 0 if all its cells were in use
// already. One that kIsShort takes so few instructions that its loops are worth unrolling.
template <class Isa, class Layout>
struct BitProber : Layout {
  using Part = typename Layout::Part;
  static constexpr bool kIsShort = 2 * sizeof(Part) >= Layout::kBytes;

  static BLOOMKIT_INLINE Part Cells(uint64_t hash, size_t at) {
    // Without vectors, a load is cheaper than a shift by a variable.
    if constexpr (std::is_integral_v<Part>)
      return static_cast<Part>(kBitAt[static_cast<size_t>(Layout::Positions(hash, at))]);
    return (Part{} + 1) << Layout::Positions(hash, at);
  }

  static BLOOMKIT_INLINE uint8_t Test(const uint8_t *block, uint64_t hash) {
    Part all = ~Part{};
    BLOOMKIT_UNROLL
    for (size_t at = 0; at < Layout::kBytes; at += sizeof(Part)) {
      all &= LoadTable<Part>(block + at) >> Layout::Positions(hash, at);
    }
    return AnyEven<Isa>(all);
  }

  static BLOOMKIT_INLINE uint8_t Insert(uint8_t *block, uint64_t hash,
                                        const HighCounters * /*high*/) {
    Part unused{};
    BLOOMKIT_UNROLL
    for (size_t at = 0; at < Layout::kBytes; at += sizeof(Part)) {
      const Part cells = Cells(hash, at);
      const auto part = LoadTable<Part>(block + at);
      unused |= cells & ~part;
      StoreTable(block + at, part | cells);
    }
    return Isa::AnySet(unused);
  }
};

}  // namespace
}  // namespace bloomkit::core
