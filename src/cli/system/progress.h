// A progress bar on standard error, for long work at a terminal. There is one at a time.
#pragma once

#include <cstdint>

namespace bloomkit::cli {

class Progress {
 public:
  // A total of 0 is unknown, which leaves out the bar and the time left.
  explicit Progress(uint64_t total_bytes);
  Progress(const Progress &) = delete;
  Progress &operator=(const Progress &) = delete;
  ~Progress() { Erase(); }

  void Show(uint64_t done_bytes);

  static void Erase();    // until the next update, to make way for other text
  static void Disable();  // for the rest of the process

 private:
  uint64_t total_;
  double start_;
  double next_update_;
};

}  // namespace bloomkit::cli
