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

bool CanRemove(uint32_t kind) { return kind == BLOOM_KIND_COUNTING || kind == BLOOM_KIND_CUCKOO; }

// The library says BLOOM_OVERFULL only once it is sure, which can be well past the rate, so the
// rate is checked too. It can be a little over by chance, which is fine while the keys are within
// capacity.
bool IsOverfilled(const BloomFilterStats &stats, uint64_t most_keys) {
  if (most_keys <= stats.capacity) return false;
  return (stats.flags & BLOOM_FLAG_OVERFULL) != 0 ||
         (stats.promised_rate > 0 && stats.present_rate > stats.promised_rate &&
          stats.estimated_keys > static_cast<double>(stats.capacity));
}

// Makes whichever of the two batch calls suits the keys.
template <class OfSlices, class OfNumbers, class... Results>
BloomStatus OnKeys(OfSlices of_slices, OfNumbers of_numbers, BloomFilter &filter,
                   const Batch &batch, Results... results) {
  return batch.is_numeric ? of_numbers(&filter, batch.numbers.data(), batch.count, results...)
                          : of_slices(&filter, batch.keys.data(), batch.count, results...);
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

uint32_t FixedKind(const Options &options) {
  if (options.is_static) return BLOOM_KIND_STATIC;
  if (options.cuckoo) return BLOOM_KIND_CUCKOO;
  return options.counting ? BLOOM_KIND_COUNTING : BLOOM_KIND_BLOCKED;
}

const char *KindName(uint32_t kind) {
  switch (kind) {
    case BLOOM_KIND_BLOCKED: return "blocked";
    case BLOOM_KIND_GROWING: return "growing";
    case BLOOM_KIND_COUNTING: return "counting";
    case BLOOM_KIND_PARQUET: return "parquet";
    case BLOOM_KIND_WINDOW: return "window";
    case BLOOM_KIND_STATIC: return "static";
    case BLOOM_KIND_CUCKOO: return "cuckoo";
    default: return "other";
  }
}

// Both delegate, so that the filter is destroyed if they throw.
FilterSet::FilterSet(const std::string &name, const BloomFilterOptions &options, KeyForm form)
    : FilterSet(name) {
  most_keys_ = 0;
  Check(BloomFilterInitWithOptions(&filter_, &options), name);
  label_.form = form;
  Check(BloomFilterSetLabel(&filter_, label_.ToString().c_str()), name);
}

FilterSet::FilterSet(const std::string &name, BloomFilter adopted) : FilterSet(name) {
  filter_ = adopted;
  label_ = Label::Parse(BloomFilterGetLabel(&filter_), name);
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
  return {path, "not written: these keys would overfill the filter (" + Summary(stats) +
                    "); build it with a larger --keys" +
                    (CanRemove(stats.kind) ? "" : ", or without --keys so that it grows")};
}

void FilterSet::CheckInserted(BloomStatus status) {
  if (status == BLOOM_OVERFULL) throw OverfullError(name());
  Check(status, name());
  gained_keys_ = true;
}

void FilterSet::Insert(Batch &batch) {
  CheckInserted(OnKeys(BloomFilterInsertManySlices, BloomFilterInsertManyU64, filter_, batch));
  most_keys_ += batch.count;
}

// If one key is absent, the list was not all added, so remove nothing: another key of it could be a
// false positive, and removing that would lose real keys.
void FilterSet::Remove(Batch &batch) {
  const BloomStatus status = OnKeys(BloomFilterRemoveManySlices, BloomFilterRemoveManyU64, filter_,
                                    batch, batch.answers.data());
  if (status != BLOOM_NOT_FOUND) return Check(status, name());
  size_t absent = 0;
  while (batch.answers[absent] != 0) ++absent;
  const std::string_view record = batch.Record(absent);
  throw batch.ErrorIn(absent, Quoted(record.substr(0, record.find_first_of("\r\n\0", 0, 3))) +
                                  " is not in " + name() +
                                  ", so nothing was removed; list only keys that were added, "
                                  "and no more often, or others could be lost");
}

void FilterSet::Test(Batch &batch) {
  Check(OnKeys(BloomFilterIsExistManySlices, BloomFilterIsExistManyU64, filter_, batch,
               batch.answers.data()),
        name());
}

void FilterSet::TestAndInsert(Batch &batch) {
  CheckInserted(OnKeys(BloomFilterInsertIsNewManySlices, BloomFilterInsertIsNewManyU64, filter_,
                       batch, batch.answers.data()));
  for (uint8_t &answer : std::span(batch.answers).first(batch.count)) answer ^= 1;
}

void FilterSet::Freeze() {
  Check(BloomFilterFreeze(&filter_), name());
  gained_keys_ = false;  // it is as large as they need
}

void FilterSet::RequireRemovable() const {
  const uint32_t kind = Stats().kind;
  if (CanRemove(kind)) return;
  throw Error(name(), std::string("a ") + KindName(kind) +
                          " filter cannot remove keys; build it with --cuckoo or --counting");
}

void FilterSet::RequireFitForDedupe(double rate) const {
  const BloomFilterStats stats = Stats();
  if (stats.kind != BLOOM_KIND_GROWING) {
    throw Error(name(),
                "a filter of fixed size could fill up and drop lines; use a new state "
                "file, or one built with no --keys or kind");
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
  if (status == BLOOM_UNSUPPORTED || status == BLOOM_READ_ONLY) {
    throw Error(peer.name(), "this filter (" + Summary(peer.Stats()) + ") cannot be merged with " +
                                 name() + " (" + Summary(Stats()) +
                                 "); build both with the same --keys and --rate");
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
  DescribeKeys(report);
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
