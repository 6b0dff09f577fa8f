// The compressed formats, each through its own library. libarchive reads them too, but it skips
// gzip's checksum, misreads some LZ4 and refuses some zstd.
#pragma once

#include <memory>
#include <span>
#include <stdexcept>
#include <string>
#include <string_view>

namespace bloomkit::cli {

struct CodecError : std::runtime_error {
  explicit CodecError(const std::string &cause, bool sound = false)
      : std::runtime_error(cause), is_sound(sound) {}

  bool is_sound;  // the data needs something that the library lacks
};

class Codec {
 public:
  Codec() = default;
  Codec(const Codec &) = delete;
  Codec &operator=(const Codec &) = delete;
  virtual ~Codec() = default;

  // Unpacks what it can, and drops what it has used from the start of `packed` and of `room`.
  // Returns true at the end of its one frame (gzip's "member", xz's "stream").
  virtual bool Unpack(std::string_view &packed, std::span<char> &room) = 0;
};

std::unique_ptr<Codec> MakeGzip();
std::unique_ptr<Codec> MakeBzip2();
std::unique_ptr<Codec> MakeXz();
std::unique_ptr<Codec> MakeZstd();
std::unique_ptr<Codec> MakeLz4();

}  // namespace bloomkit::cli
