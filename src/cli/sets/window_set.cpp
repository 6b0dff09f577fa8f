#include "sets/window_set.h"

#include <ctime>

#include "sets/label.h"

namespace bloomkit::cli {
namespace {

uint64_t Milliseconds(clockid_t clock) {
  timespec now{};
  clock_gettime(clock, &now);
  return static_cast<uint64_t>(now.tv_sec) * 1000 + static_cast<uint64_t>(now.tv_nsec) / 1'000'000;
}

// Keeps a lead within the ten digits that a label has room for, which is three centuries.
int64_t Limited(int64_t lead) { return std::clamp<int64_t>(lead, -9'999'999'999, 9'999'999'999); }

}  // namespace

// From a steady clock that also counts while the machine sleeps.
uint64_t WindowSet::SteadyTime() {
#ifdef CLOCK_BOOTTIME
  return Milliseconds(CLOCK_BOOTTIME);
#else
  return Milliseconds(CLOCK_MONOTONIC);
#endif
}

uint64_t WindowSet::ResumedTime() const {
  const int64_t lead = Limited(ClockLeadIn(BloomFilterGetLabel(&filter_)).value_or(0));
  const int64_t now = static_cast<int64_t>(Milliseconds(CLOCK_REALTIME)) + 1000 * lead;
  return std::max(Stats().time, static_cast<uint64_t>(std::max<int64_t>(now, 0)));
}

uint64_t WindowSet::CatchUp() {
  const uint64_t now = offset_ + SteadyTime();
  Check(BloomFilterAdvance(&filter_, now), name());
  return now;
}

void WindowSet::Insert(RecordBatch &batch) {
  CatchUp();
  FilterSet::Insert(batch);
}

void WindowSet::Test(RecordBatch &batch) {
  CatchUp();
  FilterSet::Test(batch);
}

void WindowSet::TestAndInsert(RecordBatch &batch) {
  Test(batch);
  TestAndInsertAbsent(batch);
}

void WindowSet::Save(const std::string &path) {
  const uint64_t now = CatchUp();
  const int64_t lead = Limited(static_cast<int64_t>(now - Milliseconds(CLOCK_REALTIME)) / 1000);
  const std::string word = std::string(kClockWord) + std::to_string(lead);
  Check(BloomFilterSetLabel(&filter_, word.c_str()), name());  // which keeps the key type
  FilterSet::Save(path);
}

}  // namespace bloomkit::cli
