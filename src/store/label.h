// The caller's note on a bitmap or a filter, which its file keeps.
#pragma once

#include <bloomkit/file.h>

#include <algorithm>
#include <array>
#include <string_view>

namespace bloomkit::core {

// Text from a file may be printed, so it must hold no control characters.
inline bool IsPrintable(std::string_view text) {
  return std::all_of(text.begin(), text.end(), [](char c) { return c >= ' ' && c <= '~'; });
}

class Label {
 public:
  [[nodiscard]] BloomStatus Set(std::string_view text) {
    if (text.size() > BLOOM_MAX_LABEL_BYTES || !IsPrintable(text)) return BLOOM_INVALID_LABEL;
    Label fresh;  // `text` may be our own
    std::copy(text.begin(), text.end(), fresh.text_.begin());
    *this = fresh;
    return BLOOM_OK;
  }

  const char *c_str() const { return text_.data(); }
  bool empty() const { return text_[0] == '\0'; }

 private:
  std::array<char, BLOOM_MAX_LABEL_BYTES + 1> text_{};
};

}  // namespace bloomkit::core
