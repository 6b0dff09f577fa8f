// From a Roaring container's 65,536 plain bits to its other forms. Part of generic.h.
//
// Each loop first finds what is not zero, without branches, and then visits only that.
#pragma once

#include "kernels/bitmap/scalar.h"
#include "kernels/isa/vectors.h"

namespace bloomkit::core {
namespace {

template <class Isa>
BLOOMKIT_INLINE uint64_t FindUsedLines(const uint8_t *lines) {
  using Words = typename Isa::Words;
  uint64_t used = 0;
  BLOOMKIT_UNROLL
  for (size_t line = 0; line < 64; ++line) {
    Words any{};
    BLOOMKIT_UNROLL
    for (size_t at = 0; at < kCacheLine; at += sizeof(Words)) {
      any |= Load<Words>(lines + kCacheLine * line + at);
    }
    used |= uint64_t{Isa::AnySet(any)} << line;
  }
  return used;
}

// Calls visit(offset) for each line, with its offset in bytes.
template <class Visit>
BLOOMKIT_INLINE void ForEachLine(const UsedLines &used, const Visit &visit) {
  for (size_t part = 0; part < used.size(); ++part) {
    for (uint64_t rest = used[part]; rest != 0; rest &= rest - 1) {
      visit(kCacheLine * (64 * part + static_cast<size_t>(std::countr_zero(rest))));
    }
  }
}

// A run starts at each set bit whose lower neighbour is clear.
template <class Isa>
BLOOMKIT_FLATTEN Census TakeCensus(const uint8_t *words, UsedLines &used) {
  using Words = typename Isa::Words;
  used = {FindUsedLines<Isa>(words), FindUsedLines<Isa>(words + 64 * kCacheLine)};
  std::array<uint8_t, sizeof(Words)> before_first{};
  std::copy_n(words, sizeof(Words) - 8, before_first.data() + 8);
  Words values{};
  Words runs{};
  ForEachLine(used, [&](size_t line) {
    BLOOMKIT_UNROLL
    for (size_t i = 0; i < kCacheLine; i += sizeof(Words)) {
      const size_t at = line + i;
      const auto word = LoadTable<Words>(words + at);
      const auto before = LoadTable<Words>(at == 0 ? before_first.data() : words + at - 8);
      values += Isa::PopCount(word);
      runs += Isa::PopCount(word & ~(word << 1 | before >> 63));
    }
  });
  return {static_cast<uint32_t>(Isa::Sum(values)), static_cast<uint32_t>(Isa::Sum(runs))};
}

// Writes four places at a time whether they exist or not, as Scalar::Decode does.
BLOOMKIT_FLATTEN inline size_t ListBits(const uint8_t *words, const UsedLines &used, uint8_t *to,
                                        size_t room) {
  std::array<uint16_t, kContainerWords> offsets;
  size_t found = 0;
  ForEachLine(used, [&](size_t line) {
    BLOOMKIT_UNROLL
    for (size_t i = 0; i < kCacheLine; i += 8) {
      offsets[found] = static_cast<uint16_t>(line + i);
      found += Scalar::AnySet(Load<uint64_t>(words + line + i));
    }
  });
  size_t listed = 0;
  for (size_t i = 0; i < found && listed < room; ++i) {
    uint64_t word = LoadLittle(words + offsets[i]);
    const int base = 8 * offsets[i];
    uint8_t *next = to + 2 * listed;
    listed += static_cast<size_t>(std::popcount(word));
    do {
      BLOOMKIT_UNROLL
      for (int j = 0; j < 4; ++j, next += 2, word &= word - 1) {
        StoreLittle(next, static_cast<uint16_t>(base + std::countr_zero(word)));
      }
    } while (word != 0);
  }
  return listed;
}

}  // namespace
}  // namespace bloomkit::core
