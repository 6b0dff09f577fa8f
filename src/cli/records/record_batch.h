// Some records of the input, in place where they were read, and their keys.
#pragma once

#include <bloomkit/bloom.h>

#include <algorithm>
#include <array>
#include <memory>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "records/buffer.h"
#include "system/error.h"

namespace bloomkit::cli {

inline constexpr std::string_view kByteOrderMark = "\xEF\xBB\xBF";
inline constexpr std::string_view kBeforeComment = " \t\xEF\xBB\xBF";

struct RecordBatch {
  static constexpr size_t kMaxKeys = 8192;

  struct Span {
    bool operator<(const Span &other) const { return start < other.start; }

    uint32_t start;  // within `text`
    uint32_t size;
  };

  std::string_view Key(size_t i) const {
    return {static_cast<const char *>(keys[i].data), keys[i].size};
  }

  // As it came, with its line ending and any byte-order mark.
  std::string_view Record(size_t i) const {
    return {text.data() + records[i].start, records[i].size};
  }

  // Keeps record `from` as record `to`, with a new key. This is how records are dropped in place.
  void Keep(size_t from, size_t to, std::string_view key) {
    records[to] = records[from];
    keys[to] = {key.data(), key.size()};
  }

  void Move(size_t from, size_t to) {
    Keep(from, to, Key(from));
    numbers[to] = numbers[from];
  }

  // Drops each record `i` for which `is_good(i)` is false. The keys must not be numbers yet.
  template <class IsGood>
  void KeepIf(const IsGood &is_good) {
    const size_t all = std::exchange(count, 0);
    for (size_t i = 0; i < all; ++i) {
      if (is_good(i)) Keep(i, count++, Key(i));
    }
  }

  // An error in the line that holds `place`.
  Error ErrorAt(const char *place, const std::string &cause) const {
    const auto before = static_cast<uint64_t>(std::count(text.data(), place, terminator));
    const char *const unit = terminator == '\n' ? ": line " : ": record ";
    return {source + unit + std::to_string(first_line + before), cause};
  }

  Error ErrorIn(size_t i, const std::string &cause) const {
    return ErrorAt(Record(i).data(), cause);
  }

  bool IsComment(size_t i) const {
    const size_t start = has_comments ? Record(i).find_first_not_of(kBeforeComment) : text.npos;
    return start != text.npos && (Record(i)[start] == '#' || Record(i)[start] == ';');
  }

  // For a record with no readable key, which the caller then drops. Throws, unless it is a comment
  // or such records are set aside. Returns false.
  bool Reject(size_t i, const std::string &cause) {
    if (IsComment(i)) return false;
    if (!sets_aside) throw ErrorIn(i, cause);
    if (bad.empty()) fault = ErrorIn(i, cause).what();
    bad.push_back(records[i]);
    return false;
  }

  // Once a set has answered, puts the `keyless` records back in their places.
  void RestoreKeyless() {
    size_t from = count;
    count += keyless.size();
    for (size_t to = count; !keyless.empty();) {
      --to;
      if (from > 0 && keyless.back() < records[from - 1]) {
        Move(--from, to);
        answers[to] = answers[from];
      } else {
        records[to] = keyless.back();
        keyless.pop_back();
        keys[to] = {nullptr, 0};
        answers[to] = keyless.size() < absent_keyless ? 0 : 1;
      }
    }
  }

  bool HasKey(size_t i) const { return keys[i].data != nullptr; }

  std::string source;
  std::string_view text;    // all the records, blank ones too
  std::string_view header;  // a CSV header, to be printed before them
  char terminator = '\n';
  uint64_t first_line = 1;
  size_t count = 0;
  bool is_numeric = false;  // the keys are `numbers`, and `keys` only has their text
  std::array<Span, kMaxKeys> records;
  std::array<BloomSlice, kMaxKeys> keys;
  std::array<uint64_t, kMaxKeys> numbers;
  std::array<uint8_t, kMaxKeys> answers{};  // 0 or 1 for each key, from a KeySet
  uint64_t input_bytes = 0;                 // read so far, for the progress bar

  std::vector<Span> keyless;         // records whose key is empty, where that is no key
  size_t absent_keyless = SIZE_MAX;  // how many of the first of those test absent
  bool has_comments = false;
  bool sets_aside = false;
  std::vector<Span> bad;
  std::string fault;  // what is wrong with the first bad record

  std::shared_ptr<Buffer> storage;  // of `text`; one read may give several batches
  Buffer field_bytes;               // this and the next hold keys that are not in `text`
  Buffer parsed_bytes;
};

// Where records end, within the text that is to be a batch's.
using RecordEnds = std::array<uint32_t, RecordBatch::kMaxKeys>;

}  // namespace bloomkit::cli
