// Where keys come from: files, standard input or the command line.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "input/stream.h"
#include "system/descriptor.h"

namespace bloomkit::cli {

// A named file is open only while it is read, so there can be any number of them.
class Input {
 public:
  static Input OfPath(const std::string &path);  // "-" is standard input
  static Input OfText(const std::string &name, std::string text);

  const std::string &name() const { return name_; }
  const FileStatus &status() const { return status_; }
  uint64_t size() const { return size_; }  // 0 where it is unknown

  // Visits the input itself, or the members of a regular file that is an archive, and unpacks what
  // is compressed. Adds the input's own bytes to `bytes_read` as they are read.
  void ForEachFile(uint64_t &bytes_read, const FileVisitor &visit) const;

  bool IsPacked() const { return size_ > 0 && !text_ && Packing(OpenFile()) != nullptr; }

  // Whether the input gives the same bytes each time that it is read.
  bool is_repeatable() const { return text_.has_value() || S_ISREG(status_.st_mode); }
  // Makes a pipe repeatable, by copying all of it to a temporary file.
  void MakeRepeatable();

  // From samples of a regular file; 0 for a pipe or a packed file. Takes nothing from the input.
  double EstimateRecords(char terminator) const;

 private:
  explicit Input(std::string name) : name_(std::move(name)) {}

  Descriptor OpenFile() const;
  size_t ReadAt(const Descriptor &file, uint64_t offset, std::string &buffer) const;
  const Signature *Packing(const Descriptor &file) const;

  std::string name_;
  std::optional<std::string> text_;
  Descriptor held_;  // standard input or a temporary file, which have no path
  FileStatus status_{};
  off_t start_ = 0;  // standard input may have been partly read
  uint64_t size_ = 0;
};

using Inputs = std::vector<Input>;

bool AreRepeatable(const Inputs &inputs);
uint64_t TotalSize(const Inputs &inputs);  // 0 if any is unknown

}  // namespace bloomkit::cli
