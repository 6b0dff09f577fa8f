// What a file says that it is, by its first bytes. Nothing is guessed from what follows them.
#pragma once

#include <string_view>

#include "input/codecs.h"

namespace bloomkit::cli {

enum class Content { kCompressed, kArchive, kWideText, kBloomkit, kUnreadable };

struct Signature {
  std::string_view magic;  // a '?' stands for any byte from '0' to '_'
  Content content;
  const char *name;  // of the format; for wide text, as iconv has it
  std::unique_ptr<Codec> (*make_codec)() = nullptr;
};

inline constexpr size_t kMaxSignatureBytes = 10;

// Null if `head` starts with none.
const Signature *FindSignature(std::string_view head);

// Whether more bytes could change what FindSignature says. No signature of a list goes on past a
// line's end, so waiting for them never holds back a line of a live pipe.
bool MayBecomeSignature(std::string_view head);

}  // namespace bloomkit::cli
