// The loops that only bitmaps need: batches, rank and select, and making Roaring containers.
#pragma once

#include <array>
#include <limits>
#include <span>

#include "kernels/kernel.h"
#include "platform/bytes.h"

namespace bloomkit::core {

// The index for rank and select. A "line" is 512 bits of the bitmap, and its rank is the number of
// set bits before it. After Laws and others, "SPIDER: Improved Succinct Rank and Select
// Performance", 2024.
struct RankIndex {
  static constexpr uint64_t kLineBits = 8 * kCacheLine;
  static constexpr size_t kSectionLines = 128;  // so few that their ranks differ by under 2^16
  static constexpr size_t kWindowLines = 32;    // how many a select compares at once

  const uint8_t *bytes;
  uint64_t size;
  size_t whole_lines;
  uint64_t count;  // of set bits

  uint64_t *section_ranks;  // that of each section's first line
  uint16_t *line_ranks;     // their low 16 bits, for lines() and a window more
  uint32_t *samples;        // the line of every 2^sample_shift-th set bit, and then the last line
  unsigned sample_shift;

  // What follows the whole lines, padded with zeros: the bitmap's own bytes may end sooner.
  std::array<uint8_t, kCacheLine> last_line;

  size_t lines() const { return whole_lines + 1; }
  size_t ranked_lines() const { return lines() + kWindowLines; }

  BLOOMKIT_INLINE const uint8_t *Line(size_t line) const {
    if (line < whole_lines) [[likely]]
      return bytes + kCacheLine * line;
    return last_line.data();
  }

  BLOOMKIT_INLINE uint64_t LineRank(size_t line) const {
    const uint64_t base = section_ranks[line / kSectionLines];
    return base + static_cast<uint16_t>(line_ranks[line] - base);
  }
};

inline constexpr size_t kContainerWords = 1024;

// Of a Roaring container's 65,536 bits: how many are set, and in how many unbroken runs.
struct Census {
  uint32_t values;
  uint32_t runs;
};

// A bit for each of a container's lines, clear if the line is all zero.
using UsedLines = std::array<uint64_t, 2>;

// Set and test touch the whole 32-bit word of each index, and check nothing.
template <class Index>
struct IndexLoops {
  bool (*all_below)(std::span<const Index>, uint64_t size);
  void (*set)(uint8_t *bytes, std::span<const Index>);
  void (*test)(const uint8_t *bytes, std::span<const Index>, uint8_t *results);
};

struct BitmapLoops {
  static constexpr size_t kListSlack = 64;

  IndexLoops<uint32_t> narrow;
  IndexLoops<uint64_t> wide;

  // Fills in the ranks of lines `begin` up to `end`, and adds their set bits to the count.
  void (*rank_lines)(RankIndex &, size_t begin, size_t end);
  void (*take_samples)(RankIndex &);
  uint64_t (*rank)(const RankIndex &, uint64_t position);
  uint64_t (*select)(const RankIndex &, uint64_t number);
  void (*rank_many)(const RankIndex &, std::span<const uint64_t> positions, uint64_t *results);
  void (*select_many)(const RankIndex &, std::span<const uint64_t> numbers, uint64_t *results);

  Census (*census)(const uint8_t *words, UsedLines &);
  // Writes where a container's set bits are, as little-endian u16, and returns how many. It stops
  // once it has `room`, and may write kListSlack more.
  size_t (*list_bits)(const uint8_t *words, const UsedLines &, uint8_t *to, size_t room);

  static const BitmapLoops kPortable;
  static const BitmapLoops kAvx2;
  static const BitmapLoops kNeon;
};

}  // namespace bloomkit::core
