#include "integers.h"

#include <bit>
#include <charconv>
#include <optional>

#include "text.h"

namespace bloomkit::cli {
namespace {

constexpr uint64_t kEachByte = 0x0101010101010101;

// The value of 1 to 8 digits, all in one word. Sets bits of `faults` if any byte is no digit.
uint64_t ParseWord(const char *digits, size_t count, uint64_t &faults) {
  uint64_t word = 0;
  std::memcpy(&word, digits, sizeof word);
  if constexpr (std::endian::native == std::endian::big) word = __builtin_bswap64(word);
  word = (word ^ '0' * kEachByte) << (64 - 8 * count);  // what follows gives way to leading zeros
  faults |= (word | (word + 6 * kEachByte)) & 0xF0 * kEachByte;
  word = (word * 10 + (word >> 8)) & 0x00FF00FF00FF00FF;
  word = (word * 100 + (word >> 16)) & 0x0000FFFF0000FFFF;
  return (word * 10'000 + (word >> 32)) & 0xFFFFFFFF;
}

// The usual line, of up to 16 digits and nothing else, several times as fast as from_chars.
bool ParseDigits(std::string_view line, uint64_t &value) {
  if (line.size() > 16) return false;
  uint64_t faults = 0;
  if (line.size() <= 8) {
    value = ParseWord(line.data(), line.size(), faults);
  } else {
    const size_t lead = line.size() - 8;
    value = ParseWord(line.data(), lead, faults) * 100'000'000;
    value += ParseWord(line.data() + lead, 8, faults);
  }
  return faults == 0;
}

// Any line. Gives nothing for one of spaces.
std::optional<uint64_t> ParseLine(const Batch &batch, std::string_view line, uint64_t most) {
  constexpr std::string_view kSpaces = " \t\r";
  const size_t first = line.find_first_not_of(kSpaces);
  if (first == line.npos) return {};
  const std::string_view digits = line.substr(first, line.find_last_not_of(kSpaces) + 1 - first);
  uint64_t value = 0;
  const auto [end, error] = std::from_chars(digits.data(), digits.data() + digits.size(), value);
  if (error == std::errc{} && end == digits.data() + digits.size() && value <= most) return value;
  throw batch.ErrorAt(line.data(),
                      Quoted(digits) + " is not an integer from 0 to " + std::to_string(most));
}

}  // namespace

uint64_t ParseIntegers(Batch &batch, uint64_t most, uint64_t *values) {
  uint64_t bound = 0;
  size_t kept = 0;
  for (size_t i = 0, count = batch.count; i < count; ++i) {
    uint64_t value = 0;
    if (!ParseDigits(batch.Key(i), value) || value > most) [[unlikely]] {
      const std::optional<uint64_t> parsed = ParseLine(batch, batch.Key(i), most);
      if (!parsed) continue;
      value = *parsed;
    }
    bound = std::max(bound, value + 1);
    batch.keys[kept] = batch.keys[i];
    values[kept++] = value;
  }
  batch.count = kept;
  return bound;
}

}  // namespace bloomkit::cli
