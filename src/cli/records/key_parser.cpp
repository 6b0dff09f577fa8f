#include "records/key_parser.h"

#include <charconv>
#include <numeric>

#include "system/text.h"

namespace bloomkit::cli {
namespace {

std::string Fault(std::string_view text, const KeyRules &rules) {
  const std::string start = Quoted(text) + " is not ";
  if (rules.type == BLOOM_KEYS_HEX) return start + "pairs of hexadecimal digits";
  if (rules.type == BLOOM_KEYS_IPV4) {
    return start + (rules.largest < UINT32_MAX ? "an IPv4 address within the bitmap's range"
                                               : "an IPv4 address, such as 192.0.2.1");
  }
  if (rules.largest == UINT64_MAX) return start + "an integer of 64 bits";
  return start + "an integer from 0 to " + std::to_string(rules.largest);
}

// An OR is no less than the greatest number, and far quicker to find.
bool AreSurelyInRange(const Batch &batch, const KeyRules &rules) {
  const uint64_t *const numbers = batch.numbers.data();
  return rules.largest == UINT64_MAX || std::accumulate(numbers, numbers + batch.count, uint64_t{0},
                                                        std::bit_or()) <= rules.largest;
}

// A filter decodes only if its label says hex, so for any other it is done here.
void DecodeHex(Batch &batch) {
  batch.parsed_bytes.Clear();
  for (size_t i = 0; i < batch.count; ++i) {
    const BloomSlice text = batch.keys[i];
    size_t size = text.size / 2;
    BloomConvertKey(BLOOM_KEYS_HEX, static_cast<const char *>(text.data), text.size,
                    batch.parsed_bytes.Reserve(size), size, &size);
    batch.Keep(i, i, batch.parsed_bytes.Take(size));
  }
}

// A filter of text holds an integer as its digits, with any sign.
void SpellIntegers(Batch &batch) {
  constexpr size_t kMaxDigits = 20;
  batch.is_numeric = false;
  batch.parsed_bytes.Clear();
  for (size_t i = 0; i < batch.count; ++i) {
    const uint64_t number = batch.numbers[i];
    char *const start = batch.parsed_bytes.Reserve(kMaxDigits);
    const auto [end, error] =
        batch.Key(i).find('-') == std::string_view::npos
            ? std::to_chars(start, start + kMaxDigits, number)
            : std::to_chars(start, start + kMaxDigits, static_cast<int64_t>(number));
    batch.Keep(i, i, batch.parsed_bytes.Take(static_cast<size_t>(end - start)));
  }
}

}  // namespace

void ParseKeys(Batch &batch, const KeyRules &rules, bool keys_are_fields) {
  batch.is_numeric = IsNumeric(rules.type);
  if (!IsParsed(rules.type)) return;
  size_t kept = 0;
  for (size_t i = 0; i < batch.count; ++i) {
    size_t parsed = 0;
    BloomParseKeys(rules.type, &batch.keys[i], batch.count - i, &batch.numbers[i], &parsed);
    if (parsed == batch.count && AreSurelyInRange(batch, rules)) {
      kept = parsed;
      break;
    }
    for (const size_t end = i + parsed; i < end; ++i) {
      if (!batch.is_numeric || batch.numbers[i] <= rules.largest ||
          batch.Reject(i, Fault(batch.Key(i), rules))) {
        batch.Move(i, kept++);
      }
    }
    if (i == batch.count) break;
    const bool is_blank = batch.Key(i).find_first_not_of(" \t\r") == std::string_view::npos;
    if (!is_blank || keys_are_fields) batch.Reject(i, Fault(batch.Key(i), rules));
  }
  batch.count = kept;
  if (rules.type == BLOOM_KEYS_HEX && rules.set_type != rules.type) DecodeHex(batch);
  if (rules.set_type == BLOOM_KEYS_TEXT || rules.set_type == BLOOM_KEYS_CASEFOLD) {
    SpellIntegers(batch);
  }
}

}  // namespace bloomkit::cli
