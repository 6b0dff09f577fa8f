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

bool Grows(uint32_t kind) { return kind == BLOOM_KIND_GROWING || kind == BLOOM_KIND_WINDOW; }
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

const char *MergeAdvice(uint32_t kind, uint32_t other_kind) {
  for (const uint32_t each : {kind, other_kind}) {
    if (each == BLOOM_KIND_STATIC || each == BLOOM_KIND_WINDOW)
      return "static and window filters never merge";
  }
  return kind == BLOOM_KIND_GROWING && other_kind == kind
             ? "build both with the same --rate"
             : "build both as one kind, with the same --keys and --rate";
}

// To two digits, and always upwards, so that the printed rate is one that can be promised.
double RoundedUp(double rate) {
  const double step = std::pow(10, std::floor(std::log10(rate)) - 1);
  return (std::floor(rate / step * (1 + 1e-9)) + 1) * step;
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
  StoreLabel();
}

FilterSet::FilterSet(const std::string &name, BloomFilter adopted) : FilterSet(name) {
  filter_ = adopted;
  label_ = Label::Parse(BloomFilterGetLabel(&filter_), name);
}

void FilterSet::StoreLabel() {
  Check(BloomFilterSetLabel(&filter_, label_.ToString().c_str()), name());
}

BloomFilterStats FilterSet::Stats() const {
  BloomFilterStats stats{};
  stats.struct_size = sizeof stats;
  Check(BloomFilterGetStats(&filter_, &stats), name());
  return stats;
}

Error FilterSet::OverfullError(const std::string &path) const {
  const BloomFilterStats stats = Stats();
  if (Grows(stats.kind)) return {path, "out of memory: the filter cannot grow"};
  if (is_live_) {
    return {path, "all the keys were added, but they overfill this live filter (" + Summary(stats) +
                      "), whose rate is now " + NumberText(stats.present_rate)};
  }
  return {path, "not written: these keys would overfill the filter (" + Summary(stats) +
                    "); build it with a larger --keys" +
                    (CanRemove(stats.kind) ? "" : ", or without --keys so that it grows")};
}

void FilterSet::CheckInserted(BloomStatus status) {
  // Keys cannot be taken back out of a live filter, so it gets them all, and Save complains.
  if (status == BLOOM_OVERFULL && !is_live_) throw OverfullError(name());
  if (status != BLOOM_OVERFULL) Check(status, name());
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

void FilterSet::RequireFitForDedupe(double rate, uint64_t window) const {
  const BloomFilterStats stats = Stats();
  if (stats.kind == BLOOM_KIND_WINDOW) {
    throw Error(name(),
                "this window filter counts time as its own program does; use a new state file");
  }
  if (stats.kind != BLOOM_KIND_GROWING) {
    throw Error(name(),
                "a filter of fixed size could fill up and drop lines; use a new state "
                "file, or one built with no --keys or kind");
  }
  KeySet::RequireFitForDedupe(rate, window);
  RequireRate(stats, rate);
}

void FilterSet::RequireRate(const BloomFilterStats &stats, double rate) const {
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
  if (status == BLOOM_UNSUPPORTED || status == BLOOM_READ_ONLY || status == BLOOM_INCOMPATIBLE) {
    const BloomFilterStats ours = Stats();
    const BloomFilterStats theirs = peer.Stats();
    throw Error(peer.name(), "this filter (" + Summary(theirs) + ") cannot be merged with " +
                                 name() + " (" + Summary(ours) + "); " +
                                 MergeAdvice(ours.kind, theirs.kind));
  }
  if (status != BLOOM_OVERFULL) Check(status, name());  // that is reported after the last merge
  merged_past_rate_ = merged_past_rate_ || status == BLOOM_OVERFULL;
  gained_keys_ = true;
}

void FilterSet::SettleRate(double new_rate, const std::string &path) {
  if (new_rate == 0 && !merged_past_rate_) return;
  const BloomFilterStats stats = Stats();
  if (stats.kind != BLOOM_KIND_GROWING) {
    if (new_rate == 0) return;  // Save refuses a fixed size that is overfull
    throw Error("--rate", "only growing filters can be given a new rate");
  }
  if (new_rate != 0) {
    const BloomStatus status = BloomFilterSetRate(&filter_, new_rate);
    if (status != BLOOM_RATE_UNREACHABLE) return Check(status, path);
  }
  const double asked = new_rate != 0 ? new_rate : stats.promised_rate;
  const double reached = RoundedUp(std::max(stats.present_rate, asked));
  throw Error(path,
              "not written: the merged filter would have a rate of " + NumberText(reached) +
                  ", not " + NumberText(asked) + "; " +
                  (reached < 1 ? "accept that with --rate " + NumberText(reached) + ", or " : "") +
                  "build one filter from all the keys");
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
  if (stats.kind == BLOOM_KIND_WINDOW) {
    report.AddCount("window", stats.window);
    report.AddCount("time", stats.time);
  }
  if (stats.kind == BLOOM_KIND_COUNTING) report.AddCount("stuck_counters", stats.stuck_counters);
}

void FilterSet::Save(const std::string &path) {
  if (is_live_) Check(BloomFilterSync(&filter_), path);
  if (gained_keys_) {
    const BloomFilterStats stats = Stats();
    if (!Grows(stats.kind) && IsOverfilled(stats, most_keys_)) throw OverfullError(path);
  }
  if (!is_live_) Store(filter_, path, BloomFilterSave, BloomFilterSaveStream);
}

}  // namespace bloomkit::cli
