// Some lines of the input, in place in the reader's buffer.
#pragma once

#include <bloomkit/bloom.h>

#include <array>
#include <string>
#include <string_view>

#include "error.h"

namespace bloomkit::cli {

inline constexpr std::string_view kByteOrderMark = "\xEF\xBB\xBF";

struct Batch {
  static constexpr size_t kMaxKeys = 8192;
  static constexpr size_t kPaddingBytes = 96;  // that may be read past the end of any line

  std::string_view Key(size_t i) const {
    return {static_cast<const char *>(keys[i].data), keys[i].size};
  }

  // As it came, with its line ending and any byte-order mark.
  std::string_view Line(size_t i) const {
    const std::string_view key = Key(i);
    const char *const end = key.data() + key.size();
    const bool marked = key.data() > text && key.data()[-1] != '\n';
    return {key.data() - (marked ? kByteOrderMark.size() : 0), end + (*end == '\r' ? 2 : 1)};
  }

  // An error in the line that starts at `place`.
  Error ErrorAt(const char *place, const std::string &cause) const {
    uint64_t line = first_line;
    for (const char byte : std::string_view(text, place)) line += byte == '\n' ? 1 : 0;
    return {source + ": line " + std::to_string(line), cause};
  }

  std::string source;
  const char *text = nullptr;  // where the lines start
  uint64_t first_line = 1;
  size_t count = 0;
  std::array<BloomSlice, kMaxKeys> keys;  // blank lines have none
  std::array<uint8_t, kMaxKeys> answers;  // 0 or 1 for each key, from a KeySet
};

}  // namespace bloomkit::cli
