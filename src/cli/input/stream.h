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

  // Waits for some bytes, not for all. Returns 0 at the file's end.
  virtual size_t Read(char *buffer, size_t size) = 0;

  // How many of the input's own bytes have been read.
  virtual uint64_t position() const = 0;
};

class OneFileStream : public Stream {
 public:
  explicit OneFileStream(std::string name) : name_(std::move(name)) {}

  std::optional<std::string> NextFile() final {
    if (std::exchange(started_, true)) return {};
    return name_;
  }

 protected:
  const std::string &name() const { return name_; }

 private:
  std::string name_;
  bool started_ = false;
};

// gzip.cpp and archive.cpp: unpack a regular file, from its start.
std::unique_ptr<Stream> OpenGzip(Descriptor file, const std::string &name);
std::unique_ptr<Stream> OpenArchive(Descriptor file, const std::string &name, Content content);

// threaded_stream.cpp: the same files, read ahead by a thread.
std::unique_ptr<Stream> OnOwnThread(std::unique_ptr<Stream> source);

}  // namespace bloomkit::cli
