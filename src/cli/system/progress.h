// A progress bar on standard error, for long work at a terminal. There is one at a time.
#pragma once

#include <chrono>
#include <cstdint>

namespace bloomkit::cli {

class Progress {
 public:
  // A total of 0 is unknown, which leaves out the bar and the time left.
  explicit Progress(uint64_t total_bytes) : total_(total_bytes) {}
  Progress(const Progress &) = delete;
  Progress &operator=(const Progress &) = delete;
  ~Progress() { Erase(); }

  void Show(uint64_t done_bytes);

  static void Erase();    // until the next update, to make way for other text
  static void Disable();  // for the rest of the process

 private:
  using Clock = std::chrono::steady_clock;

  uint64_t total_;
  Clock::time_point start_ = Clock::now();
  double next_update_ = 0.5;  // in seconds from the start, so that short work shows no bar
};

}  // namespace bloomkit::cli
