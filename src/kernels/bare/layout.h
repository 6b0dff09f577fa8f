// A bare filter's bytes, as docs/format.md lays them out, and the loops that each kernel offers.
//
// In a small filter a key's bits are scattered anywhere, so that any number of bytes will do and
// none is lost to blocks that fill unevenly. In a large one they fall in blocks, as in Parquet's.
#pragma once

#include <span>

#include "kernels/kernel.h"
#include "platform/bytes.h"

namespace bloomkit::core::bare {

struct Layout {
  static constexpr size_t kFewestBytes = 2;
  static constexpr size_t kMostScatteredBytes = 1152;
  static constexpr uint32_t kRoundProbes = 8;  // a key's further probes take another hash

  // The last byte, or tag, gives the number of probes. The ending also repeats some of the size, so
  // that bytes which were cut short or run on are seldom taken for a filter.
  static constexpr std::array<uint8_t, 16> kScatteredProbes{1,  2,  3,  4,  5,  6,  7,  8,
                                                            10, 12, 14, 16, 20, 24, 28, 32};
  static constexpr uint32_t kScatteredTag = 0x80;  // plus 8 * index in that array, plus size % 8
  static constexpr uint32_t kBlockedTag = 0x40;    // plus the probes; size % 2^32 comes before it
  static constexpr size_t kBlockedEndingBytes = 5;

  size_t size;
  uint32_t probes;  // for each key; 0 if the bytes are not understood

  bool scattered() const { return size <= kMostScatteredBytes; }

  // A block has a 32-bit lane for each probe of a round.
  uint32_t lanes() const { return std::min(probes, kRoundProbes); }
  uint32_t rounds() const { return (probes + kRoundProbes - 1) / kRoundProbes; }
  uint64_t blocks() const { return (size - kBlockedEndingBytes) / (4 * lanes()); }
  uint64_t scattered_bits() const { return 8 * uint64_t{size - 1}; }
  uint64_t bits() const { return scattered() ? scattered_bits() : 32 * lanes() * blocks(); }

  static BLOOMKIT_INLINE Layout Read(const uint8_t *bytes, size_t size) {
    if (bytes == nullptr || size < kFewestBytes) return {size, 0};
    const uint32_t tag = bytes[size - 1];
    if (size <= kMostScatteredBytes) {
      const bool fits = tag >= kScatteredTag && tag % 8 == size % 8;
      return {size, fits ? kScatteredProbes[tag / 8 % 16] : 0U};
    }
    const uint32_t probes = tag - kBlockedTag;
    const bool fits =
        probes <= 32 && (probes < kRoundProbes || probes % kRoundProbes == 0) &&
        LoadLittle<uint32_t>(bytes + size - kBlockedEndingBytes) == static_cast<uint32_t>(size);
    return {size, fits ? probes : 0};
  }

  // The usual layout of 1,000 keys or more, told from its whole ending in one comparison.
  static BLOOMKIT_INLINE bool IsOneRoundOfBlocks(const uint8_t *bytes, size_t size) {
    const uint64_t ending =
        uint64_t{kBlockedTag + kRoundProbes} << 32 | static_cast<uint32_t>(size);
    return size > kMostScatteredBytes && bytes != nullptr &&
           LoadLittle(bytes + size - 8) >> 8 * (8 - kBlockedEndingBytes) == ending;
  }

  void WriteEnding(uint8_t *bytes) const {
    if (scattered()) {
      size_t index = 0;
      while (kScatteredProbes[index] != probes) ++index;
      bytes[size - 1] = static_cast<uint8_t>(kScatteredTag + 8 * index + size % 8);
    } else {
      StoreLittle(bytes + size - kBlockedEndingBytes, static_cast<uint32_t>(size));
      bytes[size - 1] = static_cast<uint8_t>(kBlockedTag + probes);
    }
  }
};

struct Loops {
  // Writes all the bytes, with zeros for the ending, and returns how many bits are set.
  uint64_t (*insert)(uint8_t *bytes, Layout, std::span<const uint64_t> hashes);
  int (*test)(const uint8_t *bytes, size_t size, uint64_t hash);

  static const Loops kPortable;
  static const Loops kAvx2;
  static const Loops kNeon;
};

}  // namespace bloomkit::core::bare
