#include "sets/window_set.h"

#include "sets/label.h"

namespace bloomkit::cli {

WindowSet::WindowSet(const std::string &name, BloomFilter adopted)
    : FilterSet(name, adopted),
      clock_(Stats().time, ClockLeadIn(BloomFilterGetLabel(&filter_)).value_or(0)) {}

void WindowSet::CatchUp() { Check(BloomFilterAdvance(&filter_, clock_.Now()), name()); }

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
  CatchUp();
  const std::string word = std::string(kClockWord) + std::to_string(clock_.Lead());
  Check(BloomFilterSetLabel(&filter_, word.c_str()), name());  // which keeps the key type
  FilterSet::Save(path);
}

}  // namespace bloomkit::cli
