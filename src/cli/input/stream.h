// The files that one input holds: just itself, or the members of an archive.
#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <utility>

#include "input/signatures.h"
#include "system/descriptor.h"

namespace bloomkit::cli {

class Stream {
 public:
  Stream() = default;
  Stream(const Stream &) = delete;
  Stream &operator=(const Stream &) = delete;
  virtual ~Stream() = default;

  // Moves to the first file, or on from one that was read to its end. Returns its name.
  virtual std::optional<std::string> NextFile() = 0;

  // Returns as soon as some bytes have come, and returns 0 at the file's end.
  virtual size_t Read(char *buffer, size_t size) = 0;

  // How many of the input's own bytes have been read.
  virtual uint64_t position() const = 0;
};

// unpacking_stream.cpp: the same files, unpacked if they are compressed.
std::unique_ptr<Stream> Unpacking(std::unique_ptr<Stream> source);

// archive.cpp: the members of a regular file, which stands at its start.
std::unique_ptr<Stream> OpenArchive(Descriptor file, const std::string &name,
                                    const Signature &signature);

inline Error DamagedError(const std::string &name, const std::string &cause) {
  return {name, "cannot be unpacked, and may be cut or damaged: " + cause};
}

inline Error UnsupportedError(const std::string &name, const std::string &feature) {
  return {name, "it uses " + feature + "; unpack it first"};
}

}  // namespace bloomkit::cli
