// Reads the usual decimal key, of 1 to 16 digits, several times as fast as from_chars.
#pragma once

#include <bit>
#include <cstdint>
#include <cstring>
#include <string_view>

namespace bloomkit::cli {

// The value of 1 to 8 digits, all in one word. Sets bits of `faults` if any byte is no digit.
inline uint64_t ParseWord(const char *digits, size_t count, uint64_t &faults) {
  constexpr uint64_t kEachByte = 0x0101010101010101;
  uint64_t word = 0;
  std::memcpy(&word, digits, sizeof word);
  if constexpr (std::endian::native == std::endian::big) word = __builtin_bswap64(word);
  word = (word ^ '0' * kEachByte) << (64 - 8 * count);  // drops the bytes after the digits
  faults |= (word | (word + 6 * kEachByte)) & 0xF0 * kEachByte;
  word = (word * 10 + (word >> 8)) & 0x00FF00FF00FF00FF;
  word = (word * 100 + (word >> 16)) & 0x0000FFFF0000FFFF;
  return (word * 10'000 + (word >> 32)) & 0xFFFFFFFF;
}

// False for any other text. It reads up to 7 bytes past the end.
inline bool ParseDigits(std::string_view text, uint64_t &value) {
  if (text.empty() || text.size() > 16) return false;
  uint64_t faults = 0;
  if (text.size() <= 8) {
    value = ParseWord(text.data(), text.size(), faults);
  } else {
    const size_t lead = text.size() - 8;
    value = ParseWord(text.data(), lead, faults) * 100'000'000;
    value += ParseWord(text.data() + lead, 8, faults);
  }
  return faults == 0;
}

}  // namespace bloomkit::cli
