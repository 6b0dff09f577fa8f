// What a file says that it is, by its first bytes. Nothing is guessed from what follows them.
#pragma once

#include <string_view>

namespace bloomkit::cli {

enum class Content { kGzip, kBzip2, kXz, kZstd, kLz4, kZip, kEmptyZip, k7z, kWideText, kBloomkit };

inline bool HasMembers(Content content) {
  return content == Content::kZip || content == Content::kEmptyZip || content == Content::k7z;
}

struct Signature {
  bool is_packed() const { return content != Content::kWideText && content != Content::kBloomkit; }

  std::string_view magic;  // a '#' stands for any digit
  Content content;
  const char *name;  // the tool that unpacks it, or iconv's name for the encoding
};

inline constexpr size_t kMaxSignatureBytes = 10;

// Null if `head` starts with none.
const Signature *FindSignature(std::string_view head);

// Whether more bytes could change what FindSignature says.
bool MayBecomeSignature(std::string_view head);

}  // namespace bloomkit::cli
