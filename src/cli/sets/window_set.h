// Lines that are forgotten after a time: a window filter, moved on by a clock in milliseconds. That
// goes on steadily whatever is done to the system's, so lines are forgotten neither early nor
// never.
//
// Within a run it follows a clock that cannot be set. Between runs there is only the system's, so a
// state file records its lead over that, in seconds, which is 0 until someone sets that clock.
#pragma once

#include "sets/filter_set.h"

namespace bloomkit::cli {

class WindowSet final : public FilterSet {
 public:
  using FilterSet::FilterSet;

  void Insert(RecordBatch &batch) override;
  void InsertAsTested(RecordBatch &batch) override { FilterSet::Insert(batch); }
  void Test(RecordBatch &batch) override;
  // Inserts only the absent keys, so a line that keeps coming is still printed once a window.
  void TestAndInsert(RecordBatch &batch) override;
  void Save(const std::string &path) override;

 private:
  uint64_t ResumedTime() const;
  static uint64_t SteadyTime();
  uint64_t CatchUp();  // returns the time

  const uint64_t offset_ = ResumedTime() - SteadyTime();
};

}  // namespace bloomkit::cli
