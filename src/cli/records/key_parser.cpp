#include "records/key_parser.h"

#include <numeric>

#include "system/text.h"

namespace bloomkit::cli {
namespace {

bool Parses(std::string_view text, const KeyRules &rules) {
  const BloomSlice slice{text.data(), text.size()};
  size_t parsed = 0;
  return BloomParseKeys(rules.type, &slice, 1, nullptr, &parsed) == BLOOM_OK;
}

// A semicolon needs a blank before it, since "1;2" is more likely a row of two fields.
std::string_view BeforeComment(std::string_view text) {
  return text.substr(0, std::min({text.find('#'), text.find(" ;"), text.find("\t;")}));
}

std::string Fault(std::string_view text, const KeyRules &rules) {
  const std::string start = Quoted(text) + " is not ";
  if (rules.type == BLOOM_KEYS_IPV4 && !Parses(text, rules) &&
      BeforeComment(text).find_first_not_of("0123456789./- \t") == text.npos &&
      Parses(text.substr(0, text.find_first_of("/-")), rules)) {
    return Quoted(text) +
           " is a range, and bloomkit holds single addresses; for ranges, use grepcidr";
  }
  if (rules.type == BLOOM_KEYS_HEX) return start + "pairs of hexadecimal digits";
  if (rules.type == BLOOM_KEYS_IPV4) {
    return start + (rules.largest < UINT32_MAX ? "an IPv4 address within the bitmap's range"
                                               : "an IPv4 address, such as 192.0.2.1");
  }
  if (rules.largest == UINT64_MAX) return start + "an integer of 64 bits";
  return start + "an integer from 0 to " + std::to_string(rules.largest);
}

// A list of colours or ticket numbers, such as #ff0000, would be passed over whole without a word.
void RequireNoKeyAsFirstComment(const RecordBatch &batch, size_t i, const KeyRules &rules) {
  if (batch.first_line > 1 || batch.records[i].start > 0 || !batch.IsComment(i)) return;
  const std::string_view text = batch.Key(i);
  if (!text.starts_with('#') || text.starts_with("# ") || !Parses(text.substr(1), rules)) return;
  throw batch.ErrorIn(
      i, Quoted(text) +
             " could be a key or a comment; remove each key's #, or put a space after a comment's");
}

// The OR of the numbers is at least their greatest. Checking only that saves 15% of the time.
bool AreSurelyInRange(const RecordBatch &batch, const KeyRules &rules) {
  const uint64_t *const numbers = batch.numbers.data();
  return rules.largest == UINT64_MAX || std::accumulate(numbers, numbers + batch.count, uint64_t{0},
                                                        std::bit_or()) <= rules.largest;
}

// Folding text in another encoding could make two keys one: a byte of a Shift_JIS letter may look
// like a capital.
void RejectOtherEncodings(RecordBatch &batch, const RecordFormat &format) {
  const bool are_joined = format.has_fields() && format.fields.size() != 1;
  const char *const or_else =
      format.csv ? "" : ", or if each letter is one byte, use --binary to fold A to Z";
  batch.KeepIf([&](size_t i) {
    std::string text(batch.Key(i));
    if (are_joined) std::replace(text.begin(), text.end(), '\xFF', ' ');  // BloomJoinFields's mark
    if (IsUtf8(text)) return true;
    return batch.Reject(
        i, Quoted(text) + " is not UTF-8, which -i needs; convert the file with iconv" + or_else);
  });
}

// The library decodes hex only for a filter of that type, which a live one cannot be given.
void DecodeHex(RecordBatch &batch) {
  batch.parsed_bytes.Clear();
  for (size_t i = 0; i < batch.count; ++i) {
    const BloomSlice text = batch.keys[i];
    size_t size = text.size / 2;
    BloomConvertKey(BLOOM_KEYS_HEX, static_cast<const char *>(text.data), text.size,
                    batch.parsed_bytes.Reserve(size), size, &size);
    batch.Keep(i, i, batch.parsed_bytes.Take(size));
  }
}

}  // namespace

void ParseKeys(RecordBatch &batch, const KeyRules &rules, const RecordFormat &format) {
  batch.is_numeric = IsNumeric(rules.type);
  if (rules.type == BLOOM_KEYS_CASEFOLD && !format.binary && !IsUtf8(batch.text))
    RejectOtherEncodings(batch, format);
  if (!IsParsed(rules.type)) return;
  size_t kept = 0;
  for (size_t i = 0; i < batch.count;) {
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
    const std::string_view text = batch.Key(i);
    RequireNoKeyAsFirstComment(batch, i, rules);
    if (batch.has_comments && Parses(BeforeComment(text), rules)) {
      batch.Keep(i, i, BeforeComment(text));  // to be parsed again
      continue;
    }
    const bool is_blank = text.find_first_not_of(" \t\r") == text.npos;
    if (!is_blank || format.has_fields()) batch.Reject(i, Fault(text, rules));
    ++i;
  }
  batch.count = kept;
  if (rules.type == BLOOM_KEYS_HEX && rules.set_type != rules.type) DecodeHex(batch);
}

}  // namespace bloomkit::cli
