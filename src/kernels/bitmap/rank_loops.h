// Rank and select over a RankIndex. Part of generic.h.
//
// The bits may have changed since they were counted. So only the index decides which line is read,
// and each answer is clamped.
#pragma once

#include "kernels/bitmap/scalar.h"
#include "kernels/isa/vectors.h"

namespace bloomkit::core {
namespace {

template <size_t kWords>
BLOOMKIT_INLINE uint64_t CountWords(const uint8_t *words) {
  uint64_t total = 0;
  BLOOMKIT_UNROLL
  for (size_t i = 0; i < kWords; ++i) total += Scalar::PopCount(Load<uint64_t>(words + 8 * i));
  return total;
}

// ---- Building ----

template <class Isa>
void RankLines(RankIndex &index, size_t begin, size_t end) {
  const uint8_t *words = index.Line(begin);
  uint16_t *const line_ranks = index.line_ranks;
  uint64_t count = index.count;
  for (size_t line = begin; line < end; ++line, words += kCacheLine) {
    if (line % RankIndex::kSectionLines == 0) {
      index.section_ranks[line / RankIndex::kSectionLines] = count;
    }
    line_ranks[line] = static_cast<uint16_t>(count);
    count += CountWords<8>(words);
  }
  index.count = count;
}

// How many lines after `line` set bit `number` is, up to kWindowLines. The line's rank must be at
// most the number, and within 2^15 of it.
template <class Isa>
BLOOMKIT_INLINE size_t LinesAhead(const RankIndex &index, size_t line, uint64_t number) {
  return Isa::CountAtMost(index.line_ranks + line + 1, static_cast<uint16_t>(number));
}

template <class Isa>
void TakeSamples(RankIndex &index) {
  uint32_t *sample = index.samples;
  size_t line = 0;
  for (uint64_t number = 0; number < index.count;) {
    const size_t ahead = LinesAhead<Isa>(index, line, number);
    line += ahead;
    if (ahead == RankIndex::kWindowLines) continue;
    *sample++ = static_cast<uint32_t>(line);
    number += uint64_t{1} << index.sample_shift;
  }
  *sample = static_cast<uint32_t>(index.whole_lines);
}

// ---- One query ----

inline constexpr uint64_t kHalfLineBits = RankIndex::kLineBits / 2;

// Row r is a band of 256 set bits from bit 248 + r, with zeros on each side. Any 32 bytes of it are
// a mask of either the low or the high bits of half a line.
alignas(kCacheLine) inline constexpr auto kBands = [] {
  std::array<std::array<uint8_t, 2 * kCacheLine>, 8> rows{};
  for (size_t row = 0; row < rows.size(); ++row) {
    for (size_t bit = 248 + row; bit < 248 + row + kHalfLineBits; ++bit) {
      rows[row][bit / 8] |= static_cast<uint8_t>(1U << bit % 8);
    }
  }
  return rows;
}();

// Counts the bits of `half_line` between the position and the nearer end of its line, and adds them
// to the rank there, or subtracts them.
template <class Isa>
BLOOMKIT_INLINE uint64_t RankIn(const RankIndex &index, const uint8_t *half_line,
                                uint64_t position) {
  using Words = typename Isa::Words;
  const uint8_t *const mask = &kBands[position % 8][63 - position / 8 % 64];
  Words counts{};
  BLOOMKIT_UNROLL
  for (size_t at = 0; at < kHalfLineBits / 8; at += sizeof(Words)) {
    counts += Isa::PopCount(Load<Words>(half_line + at) & Load<Words>(mask + at));
  }
  const uint64_t negate = -(position / kHalfLineBits % 2);
  const auto nearer = static_cast<size_t>((position + kHalfLineBits) / RankIndex::kLineBits);
  return std::min(index.LineRank(nearer) + ((Isa::Sum(counts) ^ negate) - negate), index.count);
}

template <class Isa>
BLOOMKIT_INLINE uint64_t RankOf(const RankIndex &index, uint64_t position) {
  const uint64_t half = position / kHalfLineBits;
  if (half < 2 * index.whole_lines) [[likely]]
    return RankIn<Isa>(index, index.bytes + half * (kHalfLineBits / 8), position);
  if (position >= index.size) return index.count;
  return RankIn<Isa>(index, &index.last_line[half % 2 * (kHalfLineBits / 8)], position);
}

template <class Isa>
uint64_t Rank(const RankIndex &index, uint64_t position) {
  return RankOf<Isa>(index, position);
}

// A binary search, for where the bits are too thin for one window to reach the next sample.
BLOOMKIT_NOINLINE inline size_t SearchLines(const RankIndex &index, size_t line, uint64_t number) {
  for (size_t left = index.samples[(number >> index.sample_shift) + 1] - line + 1; left > 1;) {
    const size_t half = left / 2;
    line += index.LineRank(line + half) <= number ? half : 0;
    left -= half;
  }
  return line;
}

// The line of set bit `number`, given that of the sample before it.
template <class Isa>
BLOOMKIT_INLINE size_t FindLine(const RankIndex &index, size_t sampled, uint64_t number) {
  const size_t ahead = LinesAhead<Isa>(index, sampled, number);
  if (ahead == RankIndex::kWindowLines) [[unlikely]]
    return SearchLines(index, sampled + ahead, number);
  return sampled + ahead;
}

// Halves the line three times, without branches, to find the word.
template <class Isa>
BLOOMKIT_INLINE uint64_t SelectInLine(const RankIndex &index, size_t line, uint64_t number) {
  const uint8_t *const words = index.Line(line);
  uint64_t rest = static_cast<uint16_t>(number - index.line_ranks[line]);
  size_t at = 0;
  const auto halve = [&](uint64_t count, size_t bytes) {
    const uint64_t past = -static_cast<uint64_t>(rest >= count);
    rest -= count & past;
    at += bytes & static_cast<size_t>(past);
  };
  halve(CountWords<4>(words), 32);
  halve(CountWords<2>(words + at), 16);
  halve(CountWords<1>(words + at), 8);
  const uint64_t bit = Isa::SelectInWord(LoadLittle(words + at), rest % 64);
  return std::min(RankIndex::kLineBits * line + 8 * at + bit, index.size - 1);
}

template <class Isa>
uint64_t Select(const RankIndex &index, uint64_t number) {
  if (number >= index.count) return UINT64_MAX;
  const size_t line = FindLine<Isa>(index, index.samples[number >> index.sample_shift], number);
  return SelectInLine<Isa>(index, line, number);
}

// ---- Batches. They copy the index, so that no store to the results can seem to change it. ----

inline constexpr size_t kQueriesAhead = 32;

template <class Isa>
BLOOMKIT_FLATTEN void RankMany(const RankIndex &original, std::span<const uint64_t> positions,
                               uint64_t *results) {
  constexpr uint64_t kPrefetchFrom = uint64_t{1} << 21;  // bits; fewer stay in the nearest caches
  const RankIndex index = original;
  size_t i = 0;
  for (; index.size >= kPrefetchFrom && i + kQueriesAhead < positions.size(); ++i) {
    const uint64_t later = positions[i + kQueriesAhead];
    PrefetchPast(index.bytes, static_cast<uintptr_t>(later / 8));
    PrefetchPast(index.line_ranks, static_cast<uintptr_t>(later / RankIndex::kLineBits * 2));
    results[i] = RankOf<Isa>(index, positions[i]);
  }
  for (; i < positions.size(); ++i) results[i] = RankOf<Isa>(index, positions[i]);
}

// A select reads a sample, then ranks, then a line, each found from the one before. So each step is
// done for several queries, and prefetches for the next, which finds its input in the results.
template <class Isa>
void SelectMany(const RankIndex &original, std::span<const uint64_t> numbers, uint64_t *results) {
  const RankIndex index = original;
  const size_t count = numbers.size();
  if (index.count == 0) return std::fill(results, results + count, UINT64_MAX);
  const auto number = [&](size_t i) { return std::min(numbers[i], index.count - 1); };
  for (size_t step = 0; step < count + 2 * kQueriesAhead; ++step) {
    if (step < count) {
      const uint32_t sampled = index.samples[number(step) >> index.sample_shift];
      Prefetch(index.line_ranks + sampled);
      Prefetch(index.line_ranks + sampled + RankIndex::kWindowLines);
      results[step] = sampled;
    }
    if (const size_t i = step - kQueriesAhead; i < count) {  // early steps wrap, and so are skipped
      const size_t line = FindLine<Isa>(index, static_cast<size_t>(results[i]), number(i));
      PrefetchPast(index.bytes, kCacheLine * line);
      results[i] = line;
    }
    if (const size_t i = step - 2 * kQueriesAhead; i < count) {
      results[i] = numbers[i] < index.count
                       ? SelectInLine<Isa>(index, static_cast<size_t>(results[i]), numbers[i])
                       : UINT64_MAX;
    }
  }
}

}  // namespace
}  // namespace bloomkit::core
