#include "key_types/parsing.h"

#include <array>
#include <charconv>

#include "platform/bytes.h"

namespace bloomkit::core {
namespace {

std::string_view Trimmed(BloomSlice slice) {
  const auto is_space = [](char byte) { return byte == ' ' || byte == '\t' || byte == '\r'; };
  std::string_view text(static_cast<const char *>(slice.data), slice.size);
  while (!text.empty() && is_space(text.front())) text.remove_prefix(1);
  while (!text.empty() && is_space(text.back())) text.remove_suffix(1);
  return text;
}

// ---- Hex ----

// Each byte's value as a digit, or 0xFF.
constexpr std::array<uint8_t, 256> kHexValues = [] {
  std::array<uint8_t, 256> values{};
  for (uint8_t &value : values) value = 0xFF;
  for (uint8_t i = 0; i < 16; ++i) {
    values[static_cast<uint8_t>("0123456789abcdef"[i])] = i;
    values[static_cast<uint8_t>("0123456789ABCDEF"[i])] = i;
  }
  return values;
}();

// Gives `put` each byte's place and value. Returns how many there are: 0 unless the text is whole
// pairs of hexadecimal digits.
template <class Put>
size_t ReadHex(BloomSlice slice, const Put &put) {
  std::string_view digits = Trimmed(slice);
  if (digits.rfind("0x", 0) == 0) digits.remove_prefix(2);
  unsigned all = 0;
  for (size_t i = 0; i < digits.size() / 2; ++i) {
    const unsigned high = kHexValues[static_cast<uint8_t>(digits[2 * i])];
    const unsigned low = kHexValues[static_cast<uint8_t>(digits[2 * i + 1])];
    all |= high | low;
    put(i, static_cast<uint8_t>(high << 4 | low));
  }
  return all < 16 && digits.size() % 2 == 0 ? digits.size() / 2 : 0;
}

// ---- Integers ----

// The value of the first `count` bytes of a word, 1 to 8. Sets bits of `faults` if one is no digit.
BLOOMKIT_INLINE uint64_t ValueOfDigits(uint64_t word, size_t count, uint64_t &faults) {
  constexpr uint64_t kEachByte = 0x0101010101010101;
  word = (word ^ '0' * kEachByte) << (64 - 8 * count);
  faults |= (word | (word + 6 * kEachByte)) & 0xF0 * kEachByte;
  word = (word * 10 + (word >> 8)) & 0x00FF00FF00FF00FF;
  word = (word * 100 + (word >> 16)) & 0x0000FFFF0000FFFF;
  return (word * 10'000 + (word >> 32)) & 0xFFFFFFFF;
}

// The usual key, 4 to 16 digits and nothing else, several times as fast as from_chars reads it.
BLOOMKIT_INLINE bool ParseUsualInteger(BloomSlice text, uint64_t &value) {
  if (text.size < 4 || text.size > 16) return false;
  const auto *const digits = static_cast<const uint8_t *>(text.data);
  uint64_t faults = 0;
  if (text.size <= 8) {
    const uint64_t last_four = LoadLittle<uint32_t>(digits + text.size - 4);
    const uint64_t word = LoadLittle<uint32_t>(digits) | last_four << 8 * (text.size - 4);
    value = ValueOfDigits(word, text.size, faults);
  } else {
    value = ValueOfDigits(LoadLittle(digits), text.size - 8, faults) * 100'000'000 +
            ValueOfDigits(LoadLittle(digits + text.size - 8), 8, faults);
  }
  return faults == 0;
}

bool ParseAnyInteger(BloomSlice slice, uint64_t &value) {
  std::string_view text = Trimmed(slice);
  const bool negative = text.starts_with('-');
  text.remove_prefix(negative ? 1 : 0);
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), value);
  if (error != std::errc{} || end != text.data() + text.size()) return false;
  if (!negative) return true;
  const bool fits = value <= uint64_t{1} << 63;
  value = 0 - value;
  return fits;
}

// ---- Addresses ----

// Some programs read a part with a leading zero as octal, so that is refused.
bool ParseAddress(BloomSlice slice, uint64_t &value) {
  const std::string_view text = Trimmed(slice);
  const char *at = text.data();
  const char *const end = at + text.size();
  value = 0;
  for (int part = 0; part < 4; ++part) {
    if (part > 0 && (at == end || *at++ != '.')) return false;
    uint8_t byte = 0;
    const auto [next, error] = std::from_chars(at, end, byte);
    if (error != std::errc{} || (*at == '0' && next - at > 1)) return false;
    value = value << 8 | byte;
    at = next;
  }
  return at == end;
}

template <class Parse>
size_t ParseEach(std::span<const BloomSlice> texts, uint64_t *values, const Parse &parse) {
  size_t parsed = 0;
  for (uint64_t value = 0; parsed < texts.size() && parse(texts[parsed], value); ++parsed) {
    if (values != nullptr) values[parsed] = value;
  }
  return parsed;
}

}  // namespace

size_t DecodeHex(BloomSlice text, uint8_t *bytes) {
  return ReadHex(text, [bytes](size_t i, uint8_t byte) { bytes[i] = byte; });
}

size_t ParseTexts(KeyType type, std::span<const BloomSlice> texts, uint64_t *values) {
  switch (type) {
    case KeyType::kHex:
      return ParseEach(texts, nullptr, [](BloomSlice text, uint64_t & /*value*/) {
        return ReadHex(text, [](size_t, uint8_t) {}) != 0;
      });
    case KeyType::kU64:
      return ParseEach(texts, values, [](BloomSlice text, uint64_t &value) {
        return ParseUsualInteger(text, value) || ParseAnyInteger(text, value);
      });
    case KeyType::kIpv4: return ParseEach(texts, values, ParseAddress);
    default: return texts.size();
  }
}

}  // namespace bloomkit::core
