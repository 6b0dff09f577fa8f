// Lines that are forgotten after a time: a window filter, moved on by the clock.
#pragma once

#include "filter_set.h"
#include "window_clock.h"

namespace bloomkit::cli {

class WindowSet final : public FilterSet {
 public:
  WindowSet(const std::string &name, uint64_t milliseconds, double rate, KeyForm form);
  WindowSet(const std::string &name, BloomFilter adopted);

  void Insert(Batch &batch) override;
  void Test(Batch &batch) override;
  // Inserts only the absent keys, so a line that keeps coming is still printed once a window.
  void TestAndInsert(Batch &batch) override;
  void RequireFitForDedupe(double rate, uint64_t window) const override;
  void Save(const std::string &path) override;

 private:
  void CatchUp();

  WindowClock clock_;
  std::unique_ptr<Batch> absent_{new Batch};
};

}  // namespace bloomkit::cli
