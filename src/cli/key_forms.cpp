#include "key_forms.h"

#include <arpa/inet.h>
#include <utf8proc.h>

#include <charconv>

#include "digits.h"
#include "text.h"

namespace bloomkit::cli {
namespace {

// Folding makes at most three characters of one, and at most three times its bytes, as of U+0390.
constexpr size_t kMaxFolding = 3;

std::string_view Trimmed(std::string_view text) {
  const auto is_space = [](char byte) { return byte == ' ' || byte == '\t' || byte == '\r'; };
  while (!text.empty() && is_space(text.front())) text.remove_prefix(1);
  while (!text.empty() && is_space(text.back())) text.remove_suffix(1);
  return text;
}

size_t TotalKeyBytes(const Batch &batch) {
  size_t total = 0;
  for (size_t i = 0; i < batch.count; ++i) total += batch.keys[i].size;
  return total;
}

// Returns false if the text is not all ASCII. The loop has no branch, so that it is vectorised.
bool FoldAscii(std::string_view text, char *to) {
  uint8_t all = 0;
  for (size_t i = 0; i < text.size(); ++i) {
    const auto byte = static_cast<uint8_t>(text[i]);
    all |= byte;
    to[i] = static_cast<char>(byte + (static_cast<uint8_t>(byte - 'A') < 26 ? 'a' - 'A' : 0));
  }
  return all < 0x80;
}

// Unicode's full case folding. Bytes that are not UTF-8 stay as they are. Returns the new size.
size_t FoldUnicode(std::string_view text, char *to) {
  auto *const folded = reinterpret_cast<utf8proc_uint8_t *>(to);
  utf8proc_ssize_t size = 0;
  while (!text.empty()) {
    utf8proc_int32_t code = 0;
    const auto *const bytes = reinterpret_cast<const utf8proc_uint8_t *>(text.data());
    const auto used = utf8proc_iterate(bytes, static_cast<utf8proc_ssize_t>(text.size()), &code);
    if (used > 0) {
      std::array<utf8proc_int32_t, kMaxFolding> codes{};
      const auto count = static_cast<size_t>(
          utf8proc_decompose_char(code, codes.data(), codes.size(), UTF8PROC_CASEFOLD, nullptr));
      for (size_t i = 0; i < std::min(count, codes.size()); ++i) {
        size += utf8proc_encode_char(codes[i], folded + size);
      }
    } else {
      folded[size++] = *bytes;
    }
    text.remove_prefix(used > 0 ? static_cast<size_t>(used) : 1);
  }
  return static_cast<size_t>(size);
}

// Each byte's value as a hexadecimal digit, or 0xFF.
constexpr std::array<uint8_t, 256> kHexValues = [] {
  std::array<uint8_t, 256> values{};
  for (uint8_t &value : values) value = 0xFF;
  for (uint8_t i = 0; i < 16; ++i) {
    values[static_cast<uint8_t>("0123456789abcdef"[i])] = i;
    values[static_cast<uint8_t>("0123456789ABCDEF"[i])] = i;
  }
  return values;
}();

bool DecodeHexPairs(std::string_view digits, char *to) {
  unsigned all = 0;
  for (size_t i = 0; i < digits.size() / 2; ++i) {
    const unsigned high = kHexValues[static_cast<uint8_t>(digits[2 * i])];
    const unsigned low = kHexValues[static_cast<uint8_t>(digits[2 * i + 1])];
    all |= high | low;
    to[i] = static_cast<char>(high << 4 | low);
  }
  return all < 16 && !digits.empty() && digits.size() % 2 == 0;
}

bool ParseInteger(std::string_view digits, uint64_t &value) {
  const auto [end, error] = std::from_chars(digits.data(), digits.data() + digits.size(), value);
  return error == std::errc{} && end == digits.data() + digits.size();
}

bool ParseAddress(std::string_view text, uint64_t &value) {
  std::array<char, INET_ADDRSTRLEN> terminated{};
  if (text.size() >= terminated.size() || text.find('\0') != text.npos) return false;
  text.copy(terminated.data(), text.size());
  in_addr address{};
  if (inet_pton(AF_INET, terminated.data(), &address) != 1) return false;
  value = ntohl(address.s_addr);
  return true;
}

}  // namespace

void KeyConverter::Convert(Batch &batch) const {
  batch.is_numeric = rules_.form == KeyForm::kU64 || rules_.form == KeyForm::kIpv4;
  switch (rules_.form) {
    case KeyForm::kText: return;
    case KeyForm::kFolded: return FoldCase(batch);
    case KeyForm::kHex: return DecodeHex(batch);
    case KeyForm::kU64: return ParseIntegers(batch);
    case KeyForm::kIpv4: return ParseAddresses(batch);
  }
}

void KeyConverter::FoldCase(Batch &batch) {
  Buffer &keys = batch.converted_bytes;
  keys.Reset(kMaxFolding * TotalKeyBytes(batch));
  for (size_t i = 0; i < batch.count; ++i) {
    const std::string_view text = batch.Key(i);
    char *const to = keys.end();
    batch.Keep(i, i, keys.Take(FoldAscii(text, to) ? text.size() : FoldUnicode(text, to)));
  }
}

void KeyConverter::DecodeHex(Batch &batch) const {
  Buffer &keys = batch.converted_bytes;
  keys.Reset(TotalKeyBytes(batch) / 2);
  size_t kept = 0;
  for (size_t i = 0; i < batch.count; ++i) {
    const std::string_view text = Trimmed(batch.Key(i));
    if (IsBlank(text)) continue;
    const std::string_view digits = text.substr(text.starts_with("0x") ? 2 : 0);
    if (!DecodeHexPairs(digits, keys.end())) {
      throw batch.ErrorIn(i, Quoted(text) + " is not pairs of hexadecimal digits");
    }
    batch.Keep(i, kept++, keys.Take(digits.size() / 2));
  }
  batch.count = kept;
}

void KeyConverter::ParseIntegers(Batch &batch) const {
  const uint64_t largest = rules_.largest;
  size_t kept = 0;
  for (size_t i = 0, count = batch.count; i < count; ++i) {
    std::string_view text = batch.Key(i);
    uint64_t value = 0;
    if (!ParseDigits(text, value) || value > largest) [[unlikely]] {
      text = Trimmed(text);
      if (IsBlank(text)) continue;
      if (!ParseInteger(text, value) || value > largest) {
        throw batch.ErrorIn(
            i, Quoted(text) + " is not an integer from 0 to " + std::to_string(largest));
      }
    }
    if (kept != i) batch.Keep(i, kept, text);
    batch.numbers[kept++] = value;
  }
  batch.count = kept;
}

void KeyConverter::ParseAddresses(Batch &batch) const {
  size_t kept = 0;
  for (size_t i = 0; i < batch.count; ++i) {
    const std::string_view text = Trimmed(batch.Key(i));
    if (IsBlank(text)) continue;
    if (!ParseAddress(text, batch.numbers[kept])) {
      throw batch.ErrorIn(i, Quoted(text) + " is not an IPv4 address, such as 192.0.2.1");
    }
    if (batch.numbers[kept] > rules_.largest) {
      throw batch.ErrorIn(i, Quoted(text) + " is past the end of the bitmap");
    }
    batch.Keep(i, kept++, text);
  }
  batch.count = kept;
}

}  // namespace bloomkit::cli
