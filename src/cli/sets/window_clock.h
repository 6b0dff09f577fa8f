// The time of `dedupe --window`, in milliseconds. It goes on steadily whatever is done to the
// system's clock, so that lines are forgotten neither early nor never.
//
// Within a run it follows a clock that cannot be set. Between runs there is only the system's, so a
// state file records its lead over that, which is 0 until someone sets the system's clock.
#pragma once

#include <cstdint>

namespace bloomkit::cli {

class WindowClock {
 public:
  // Resumes from a state's time and its lead in seconds.
  WindowClock(uint64_t saved_time, int64_t lead);

  uint64_t Now() const;
  int64_t Lead() const;

 private:
  uint64_t offset_;  // from the steady clock
};

}  // namespace bloomkit::cli
