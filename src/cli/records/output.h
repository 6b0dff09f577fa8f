// Standard output. Nothing is held back, so lines in a live pipe go out as they come.
#pragma once

#include <string>
#include <string_view>

#include "records/record_batch.h"
#include "system/descriptor.h"

namespace bloomkit::cli {

class Output {
 public:
  // In the middle of a pipeline, the bar would be mixed with what the last command prints.
  static void HideProgressIfLive(uint64_t input_size);

  void Write(std::string_view text) const;

  // Waits until some of the text can be written, and returns how much that was.
  size_t WriteSome(std::string_view text) const;

  // The records whose answer is `wanted`, end to end. Valid until the next call.
  std::string_view Gather(const RecordBatch &batch, uint8_t wanted);

  // Writes the batch's header, and the records whose answer is `wanted`.
  void WriteRecords(const RecordBatch &batch, uint8_t wanted);

  // Returns once what was written to a file is on its disk.
  void Sync() const;

 private:
  const std::string name_ = "standard output";
  const bool is_terminal_ = isatty(STDOUT_FILENO) != 0;
  bool widened_ = false;
  std::string buffer_;
};

}  // namespace bloomkit::cli
