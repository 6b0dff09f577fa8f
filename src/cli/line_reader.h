// Cuts the input into batches of keys.
#pragma once

#include <memory>

#include "batch.h"
#include "input.h"
#include "progress.h"

namespace bloomkit::cli {

class LineReader {
 public:
  static constexpr size_t kMaxKeyBytes = size_t{16} << 20;

  explicit LineReader(const Input &input);

  // Valid until the next call, and null at the end. It never waits while it has a whole line.
  Batch *Next();

 private:
  bool Fill();
  void Split();
  size_t Inspect(std::string_view line, uint64_t number);  // returns the size of its mark
  void RequireText(std::string_view head) const;
  Error TooLongError(const char *line) const;

  const Input &input_;
  Progress progress_;
  std::unique_ptr<char[]> buffer_;
  std::unique_ptr<Batch> batch_;
  char *next_;       // the first line not yet given out
  char *whole_end_;  // the end of the last whole line
  char *end_;        // the end of what has been read
  uint64_t bytes_read_ = 0;
  uint64_t lines_ = 0;
  uint64_t after_hint_ = UINT64_MAX;  // the line after the last that hinted at wide text
  bool ended_ = false;
};

}  // namespace bloomkit::cli
