// Finds line feeds a block at a time. On short lines a call to memchr for each is far slower.
#pragma once

#ifdef __SSE2__
#include <emmintrin.h>
#endif

#include <array>
#include <bit>
#include <cstdint>
#include <cstring>
#include <string_view>

namespace bloomkit::cli {

inline constexpr size_t kBlockBytes = 64;

// Bit i says whether byte i is a line feed.
inline uint64_t LineFeedMask(const char *block) {
  uint64_t mask = 0;
#ifdef __SSE2__
  for (size_t i = 0; i < kBlockBytes; i += 16) {
    const __m128i bytes = _mm_loadu_si128(reinterpret_cast<const __m128i *>(block + i));
    mask |= static_cast<uint64_t>(_mm_movemask_epi8(_mm_cmpeq_epi8(bytes, _mm_set1_epi8('\n'))))
            << i;
  }
#else
  // Compilers vectorise the comparisons, and a multiplication gathers the bits of eight.
  constexpr uint64_t kGather =
      std::endian::native == std::endian::little ? 0x0102040810204080 : 0x8040201008040201;
  std::array<uint8_t, kBlockBytes> matches;
  for (size_t i = 0; i < kBlockBytes; ++i) matches[i] = block[i] == '\n' ? 1 : 0;
  for (size_t i = 0; i < kBlockBytes; i += 8) {
    uint64_t word = 0;
    std::memcpy(&word, &matches[i], sizeof word);
    mask |= word * kGather >> 56 << i;
  }
#endif
  return mask;
}

// Stores the offsets of the first line feeds, as many as safely fit, and returns how many. It reads
// up to a block past the text, where there must be no line feed.
template <size_t kRoom>
size_t FindLineFeeds(std::string_view text, std::array<uint32_t, kRoom> &offsets) {
  constexpr uint64_t kLastBit = uint64_t{1} << 63;
  size_t count = 0;
  for (size_t at = 0; at < text.size() && count + kBlockBytes < kRoom; at += kBlockBytes) {
    uint64_t mask = LineFeedMask(text.data() + at);
    do {
      // Storing one offset too many costs less than a branch on each.
      for (int step = 0; step < 2; ++step) {
        offsets[count] =
            static_cast<uint32_t>(at) + static_cast<uint32_t>(std::countr_zero(mask | kLastBit));
        count += mask != 0 ? 1 : 0;
        mask &= mask - 1;
      }
    } while (mask != 0);
  }
  return count;
}

}  // namespace bloomkit::cli
