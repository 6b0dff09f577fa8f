#include "window_set.h"

#include "text.h"

namespace bloomkit::cli {
namespace {

BloomFilterOptions WindowOptions(uint64_t milliseconds, double rate) {
  BloomFilterOptions options = FilterOptions(BLOOM_KIND_WINDOW, 0, rate);
  options.window = milliseconds;
  return options;
}

}  // namespace

WindowSet::WindowSet(const std::string &name, uint64_t milliseconds, double rate, KeyForm form)
    : FilterSet(name, WindowOptions(milliseconds, rate), form), clock_(0, 0) {}

WindowSet::WindowSet(const std::string &name, BloomFilter adopted)
    : FilterSet(name, adopted), clock_(Stats().time, label_.clock_lead.value_or(0)) {}

void WindowSet::CatchUp() { Check(BloomFilterAdvance(&filter_, clock_.Now()), name()); }

void WindowSet::Insert(Batch &batch) {
  CatchUp();
  FilterSet::Insert(batch);
}

void WindowSet::Test(Batch &batch) {
  CatchUp();
  FilterSet::Test(batch);
}

void WindowSet::TestAndInsert(Batch &batch) {
  Test(batch);
  Batch &absent = *absent_;
  absent.is_numeric = batch.is_numeric;
  absent.count = 0;
  for (size_t i = 0; i < batch.count; ++i) {
    absent.keys[absent.count] = batch.keys[i];
    if (batch.is_numeric) absent.numbers[absent.count] = batch.numbers[i];
    absent.count += batch.answers[i] ^ 1U;
  }
  FilterSet::TestAndInsert(absent);  // which finds the repeats among them
  for (size_t i = 0, next = 0; i < batch.count; ++i) {
    if (batch.answers[i] == 0) batch.answers[i] = absent.answers[next++];
  }
}

void WindowSet::RequireFitForDedupe(double rate, uint64_t window) const {
  const BloomFilterStats stats = Stats();
  if (window != 0 && window != stats.window) {
    throw Error(name(), "its window is " + DurationText(stats.window) +
                            "; keep to that, or use a new state file");
  }
  RequireRate(stats, rate);
}

void WindowSet::Save(const std::string &path) {
  CatchUp();
  label_.clock_lead = clock_.Lead();
  StoreLabel();
  FilterSet::Save(path);
}

}  // namespace bloomkit::cli
