// One file's bytes, as UTF-8 if a byte-order mark says that they are UTF-16 or UTF-32.
#pragma once

#include <iconv.h>

#include <memory>
#include <string>
#include <type_traits>

#include "input/stream.h"

namespace bloomkit::cli {

class Decoder {
 public:
  // Unless `is_text`, nothing is converted.
  Decoder(Stream &stream, std::string name, bool is_text);

  // As Stream::Read, into a buffer of at least kMaxSignatureBytes. Throws if the file starts as one
  // of ours does, or is still packed.
  size_t Read(char *buffer, size_t size);

 private:
  struct Close {
    void operator()(iconv_t converter) const { iconv_close(converter); }
  };

  size_t ReadBytes(char *buffer, size_t size);
  size_t ReadFirst(char *buffer, size_t size);
  size_t Convert(char *buffer, size_t size);

  Stream &stream_;
  std::string name_;
  bool is_text_;
  bool started_ = false;
  bool ended_ = false;
  std::unique_ptr<std::remove_pointer_t<iconv_t>, Close> converter_;
  const char *encoding_ = nullptr;
  std::string unconverted_;
  uint64_t converted_bytes_ = 0;
};

}  // namespace bloomkit::cli
