// A file's bytes on their way in. Each step takes a Stream and gives another.
#pragma once

#include <cstdint>
#include <functional>
#include <string>

#include "input/signatures.h"
#include "system/descriptor.h"

namespace bloomkit::cli {

// Fills part of the buffer as soon as some bytes have come, and returns how many: 0 at the end.
using Stream = std::function<size_t(char *buffer, size_t size)>;

// Is given each file that an input holds, and must read it to its end or throw.
using FileVisitor = std::function<void(const std::string &name, const Stream &stream)>;

// decoding.cpp: the same bytes, unpacked if they are compressed.
Stream Unpacked(Stream source, const std::string &name);

// decoding.cpp: the bytes of a list of keys. If it `is_text`, they are converted to UTF-8 where a
// byte-order mark says UTF-16 or UTF-32. Throws if the file is one of ours, or is still packed.
Stream Decoded(Stream source, const std::string &name, bool is_text);

// archive.cpp: visits the members of a regular file, which stands at its start. Adds the bytes that
// it reads of that file to `bytes_read`.
void ForEachMember(const Descriptor &file, const std::string &name, const Signature &signature,
                   uint64_t &bytes_read, const FileVisitor &visit);

inline Error DamagedError(const std::string &name, const std::string &cause) {
  return {name, "cannot be unpacked, and may be cut or damaged: " + cause};
}

inline Error UnsupportedError(const std::string &name, const std::string &feature) {
  return {name, "it uses " + feature + "; unpack it first"};
}

}  // namespace bloomkit::cli
