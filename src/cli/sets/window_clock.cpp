#include "sets/window_clock.h"

#include <algorithm>
#include <ctime>

namespace bloomkit::cli {
namespace {

// A steady clock that also counts while the machine sleeps.
#ifdef CLOCK_BOOTTIME
constexpr clockid_t kSteadyClock = CLOCK_BOOTTIME;
#else
constexpr clockid_t kSteadyClock = CLOCK_MONOTONIC;
#endif

uint64_t Milliseconds(clockid_t clock) {
  timespec now{};
  clock_gettime(clock, &now);
  return static_cast<uint64_t>(now.tv_sec) * 1000 + static_cast<uint64_t>(now.tv_nsec) / 1'000'000;
}

// Keeps a lead within the ten digits that a label has room for, which is three centuries.
int64_t Limited(int64_t lead) { return std::clamp<int64_t>(lead, -9'999'999'999, 9'999'999'999); }

}  // namespace

WindowClock::WindowClock(uint64_t saved_time, int64_t lead) {
  const int64_t now = static_cast<int64_t>(Milliseconds(CLOCK_REALTIME)) + 1000 * Limited(lead);
  const uint64_t start = std::max(saved_time, static_cast<uint64_t>(std::max<int64_t>(now, 0)));
  offset_ = start - Milliseconds(kSteadyClock);
}

uint64_t WindowClock::Now() const { return offset_ + Milliseconds(kSteadyClock); }

int64_t WindowClock::Lead() const {
  return Limited(static_cast<int64_t>(Now() - Milliseconds(CLOCK_REALTIME)) / 1000);
}

}  // namespace bloomkit::cli
