// Where keys come from: a file, or standard input.
#pragma once

#include <cstdint>
#include <string>

#include "descriptor.h"

namespace bloomkit::cli {

class Input {
 public:
  explicit Input(const std::string &path);  // "-" is standard input

  const std::string &name() const { return name_; }
  FileStatus status() const { return StatusOf(file_.number()); }
  uint64_t size() const { return size_; }  // 0 where it is unknown

  // Waits for some bytes, not for all. Returns 0 at the end.
  size_t Read(char *buffer, size_t size) const;

  // From samples of a large file, with a margin; 0 for a pipe. Takes nothing from the input.
  uint64_t EstimateKeys() const;

  // Lets Rewind work on a pipe too, by moving all of it into a temporary file.
  void MakeRewindable();
  void Rewind() const;

 private:
  std::string name_;
  Descriptor file_;
  off_t start_ = 0;  // standard input may have been partly read
  uint64_t size_ = 0;
};

}  // namespace bloomkit::cli
