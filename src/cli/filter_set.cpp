#include "filter_set.h"

#include <cmath>
#include <span>

#include "text.h"

namespace bloomkit::cli {
namespace {

std::string Summary(const BloomFilterStats &stats) {
  return std::string(KindName(stats.kind)) + ", for " + CountText(stats.capacity) +
         " keys at rate " + NumberText(stats.promised_rate);
}

// The library's own warning waits until it is sure of the count, by when the rate is well past.
// A rare set of keys that fits is a little over the rate by chance; that is no overfilling.
bool IsOverfilled(const BloomFilterStats &stats, uint64_t most_keys) {
  if (most_keys <= stats.capacity) return false;
  return (stats.flags & BLOOM_FLAG_OVERFULL) != 0 ||
         (stats.promised_rate > 0 && stats.present_rate > stats.promised_rate &&
          stats.estimated_keys > static_cast<double>(stats.capacity));
}

}  // namespace

BloomFilterOptions FilterOptions(uint32_t kind, uint64_t keys, double rate) {
  BloomFilterOptions options{};
  options.struct_size = sizeof options;
  options.kind = kind;
  options.keys = keys;
  options.rate = rate;
  return options;
}

const char *KindName(uint32_t kind) {
  switch (kind) {
    case BLOOM_KIND_BLOCKED: return "blocked";
    case BLOOM_KIND_GROWING: return "growing";
    case BLOOM_KIND_COUNTING: return "counting";
    case BLOOM_KIND_PARQUET: return "parquet";
    default: return "other";
  }
}

FilterSet::FilterSet(const std::string &name, const BloomFilterOptions &options)
    : KeySet(name), most_keys_(0) {
  Check(BloomFilterInitWithOptions(&filter_, &options), name);
}

BloomFilterStats FilterSet::Stats() const {
  BloomFilterStats stats{};
  stats.struct_size = sizeof stats;
  Check(BloomFilterGetStats(&filter_, &stats), name());
  return stats;
}

Error FilterSet::OverfullError(const std::string &path) const {
  const BloomFilterStats stats = Stats();
  if (stats.kind == BLOOM_KIND_GROWING) return {path, "out of memory: the filter cannot grow"};
  return {path,
          "not written: these keys would overfill the filter (" + Summary(stats) +
              "); build it with a larger --keys" +
              (stats.kind == BLOOM_KIND_COUNTING ? "" : ", or without --keys so that it grows")};
}

void FilterSet::CheckInserted(BloomStatus status) {
  if (status == BLOOM_OVERFULL) throw OverfullError(name());
  Check(status, name());
  gained_keys_ = true;
}

void FilterSet::Insert(Batch &batch) {
  CheckInserted(BloomFilterInsertManySlices(&filter_, batch.keys.data(), batch.count));
  most_keys_ += batch.count;
}

// An absent key shows that the list holds strangers. Those of them that are false positives would
// take counts from real keys, so none of the list may be removed.
void FilterSet::Remove(Batch &batch) {
  const BloomStatus status =
      BloomFilterRemoveManySlices(&filter_, batch.keys.data(), batch.count, batch.answers.data());
  if (status != BLOOM_NOT_FOUND) return Check(status, name());
  size_t absent = 0;
  while (batch.answers[absent] != 0) ++absent;
  const std::string_view key = batch.Key(absent);
  throw batch.ErrorAt(key.data(), Quoted(key) + " is not in " + name() +
                                      ", so nothing was removed; list only keys that were added, "
                                      "and no more often, or others could be lost");
}

void FilterSet::Test(Batch &batch) {
  Check(
      BloomFilterIsExistManySlices(&filter_, batch.keys.data(), batch.count, batch.answers.data()),
      name());
}

void FilterSet::TestAndInsert(Batch &batch) {
  CheckInserted(BloomFilterInsertIsNewManySlices(&filter_, batch.keys.data(), batch.count,
                                                 batch.answers.data()));
  for (uint8_t &answer : std::span(batch.answers).first(batch.count)) answer ^= 1;
}

// Keys that the filter has are dropped; a small filter of its own finds repeats among the rest.
void FilterSet::Rehearse(Batch &batch) {
  if (!rehearsed_) {
    rehearsed_ = std::make_unique<FilterSet>(
        name(), FilterOptions(BLOOM_KIND_BLOCKED, Batch::kMaxKeys, BLOOM_MIN_RATE));
  }
  Test(batch);
  size_t absent = 0;
  for (size_t i = 0; i < batch.count; ++i) {
    batch.keys[absent] = batch.keys[i];
    absent += batch.answers[i] ^ 1U;
  }
  batch.count = absent;
  Check(BloomFilterClear(&rehearsed_->filter_), name());
  rehearsed_->TestAndInsert(batch);
}

void FilterSet::RequireRemovable() const {
  const uint32_t kind = Stats().kind;
  if (kind == BLOOM_KIND_COUNTING) return;
  throw Error(name(), std::string("a ") + KindName(kind) +
                          " filter cannot remove keys; build it with --counting");
}

void FilterSet::RequireFitForDedupe(double rate) const {
  const BloomFilterStats stats = Stats();
  if (stats.kind != BLOOM_KIND_GROWING) {
    throw Error(name(),
                "a filter of fixed size could fill up and drop lines; use a new state "
                "file, or one built without --keys and --counting");
  }
  constexpr double kRoundingAllowance = 1 + 1e-9;  // 0.07% is not quite 0.0007
  if (stats.promised_rate > rate * kRoundingAllowance) {
    const std::string its_rate = NumberText(stats.promised_rate, 12);
    throw Error(name(), "its rate of " + its_rate + " would drop more lines than " +
                            NumberText(rate) + "; accept that with --rate " + its_rate +
                            ", or use a new state file");
  }
}

void FilterSet::Merge(KeySet &other) {
  const FilterSet &peer = Peer<FilterSet>(other);
  const BloomStatus status = BloomFilterMerge(&filter_, &peer.filter_);
  if (status == BLOOM_UNSUPPORTED) {
    throw Error(peer.name(), "a growing filter cannot be merged; build it and " + name() +
                                 " with the same --keys and --rate");
  }
  if (status == BLOOM_INCOMPATIBLE) {
    throw Error(peer.name(), "this filter (" + Summary(peer.Stats()) + ") cannot be merged with " +
                                 name() + " (" + Summary(Stats()) +
                                 "); build both with the same --keys and --rate");
  }
  if (status != BLOOM_OVERFULL) Check(status, name());  // Save tells of that, by the output's name
  gained_keys_ = true;
}

void FilterSet::Describe(Report &report) const {
  const BloomFilterStats stats = Stats();
  report.AddText("kind", KindName(stats.kind));
  report.AddSize("size", stats.byte_size);
  report.AddShare("fill", stats.fill);
  report.AddCount("estimated_keys", static_cast<uint64_t>(std::round(stats.estimated_keys)));
  report.AddCount("capacity", stats.capacity);
  report.AddNumber("present_rate", stats.present_rate);
  if (stats.promised_rate > 0) report.AddNumber("promised_rate", stats.promised_rate);
  if (stats.kind == BLOOM_KIND_GROWING) report.AddCount("stages", stats.stages);
  if (stats.kind == BLOOM_KIND_COUNTING) report.AddCount("stuck_counters", stats.stuck_counters);
}

void FilterSet::Save(const std::string &path) {
  if (gained_keys_) {
    const BloomFilterStats stats = Stats();
    if (stats.kind != BLOOM_KIND_GROWING && IsOverfilled(stats, most_keys_))
      throw OverfullError(path);
  }
  Store(filter_, path, BloomFilterSave, BloomFilterSaveStream);
}

}  // namespace bloomkit::cli
