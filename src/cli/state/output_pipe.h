// How far the reader of standard output has got. A file, a socket or a terminal counts as having
// taken whatever was written to it.
#pragma once

#include <cstdint>

#include "system/descriptor.h"

namespace bloomkit::cli {

class OutputPipe {
 public:
  // The number of bytes still in the pipe, or more where that cannot be known.
  uint64_t UnreadBytes() const;

  bool HasReader() const;

  // How many bytes one write will deliver whole or not at all, even if the process is killed. It
  // tries to make that at least `wanted`.
  size_t WholeWriteBytes(size_t wanted) const;

 private:
  const bool is_pipe_ = S_ISFIFO(StatusOf(STDOUT_FILENO).st_mode);
};

}  // namespace bloomkit::cli
