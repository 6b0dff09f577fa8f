// Lines that are forgotten after a time: a window filter, moved on by the clock.
#pragma once

#include "sets/filter_set.h"
#include "sets/window_clock.h"

namespace bloomkit::cli {

class WindowSet final : public FilterSet {
 public:
  WindowSet(const std::string &name, const BloomFilterOptions &options, uint32_t type)
      : FilterSet(name, options, type), clock_(0, 0) {}
  WindowSet(const std::string &name, BloomFilter adopted);

  void Insert(RecordBatch &batch) override;
  void InsertAsTested(RecordBatch &batch) override { FilterSet::Insert(batch); }
  void Test(RecordBatch &batch) override;
  // Inserts only the absent keys, so a line that keeps coming is still printed once a window.
  void TestAndInsert(RecordBatch &batch) override;
  void Save(const std::string &path) override;

 private:
  void CatchUp();

  WindowClock clock_;
};

}  // namespace bloomkit::cli
