// The growing filter, which is the default. It keeps its rate however many keys come.
//
//   set.h                its keys. A window filter has five such sets, and this has one.
//   stages.h             a set's blocked tables
//   fingerprint_table.h  a set's table that grows
//   budget.h             how much of the rate a set has spent
//   set_entries.h        how a plan or a file describes a set
#pragma once

#include "filter/filter.h"
#include "kinds/growing/set.h"

namespace bloomkit::core {

class GrowingFilter : public Filter {
 public:
  static constexpr Traits kTraits{.name = "growing",
                                  .options = kTakesKeysAndRate | kTakesSeedAndHash,
                                  .abilities = kFill | kMerge | kSetRate | kQueueInserts,
                                  .concurrent = true,
                                  .grows = true};

  static BloomStatus Plan(const BloomFilterOptions &options, Blueprint &blueprint) {
    blueprint.WidenHashFor(GrowthBudget::kKeysToHashFor);
    return SetEntries::Plan(options.keys, blueprint.rate, blueprint.wide_hash(), blueprint.tables);
  }
  static BloomStatus Summarize(const Blueprint &blueprint, BloomFilterPlan &plan) {
    SetEntries(blueprint.tables.all()).Summarize(plan);
    plan.rate = blueprint.rate;
    return BLOOM_OK;
  }
  static bool IsSound(const Blueprint &blueprint) {
    const SetEntries set(blueprint.tables.all());
    return blueprint.HasUsualHashAndRate() && set.rest.empty() && set.has_table() &&
           (set.IsSound() || set.IsOfRelease1());
  }

  using Filter::Filter;

  BloomStatus Init(const Blueprint &blueprint) {
    return set_.Open(SetEntries(blueprint.tables.all()), nullptr);
  }
  BloomStatus Read(const Blueprint &blueprint, TableSource &source) {
    return set_.Open(SetEntries(blueprint.tables.all()), &source);
  }
  BloomStatus CopyFrom(const GrowingFilter &other) { return set_.CopyFrom(other.set_); }
  BloomStatus Describe(Directory &tables) const {
    set_.Describe(tables);
    return BLOOM_OK;
  }
  BloomStatus Write(TableSink &sink) const { return set_.Write(sink); }
  uint64_t ByteSize() const { return set_.ByteSize(); }
  void Survey(BloomFilterStats &stats) const { GrowingSet::Survey({&set_, 1}, stats); }

  int Test(Digest digest) const { return set_.Test(digest); }
  BloomStatus Insert(Digest digest) {
    set_.Add(digest);
    return set_.status();
  }
  BloomStatus InsertIsNew(Digest digest, int &is_new) {
    is_new = set_.Add(digest);
    return set_.status();
  }
  void Prefetch(Digest digest) const { set_.Prefetch(digest); }
  uint64_t SafeInserts() const { return set_.SafeInserts(); }

  BloomStatus TestMany(const Keys &keys, uint8_t *results) const {
    set_.TestMany(keys, results);
    return BLOOM_OK;
  }
  BloomStatus InsertMany(const Keys &keys) {
    set_.InsertMany(keys);
    return set_.status();
  }
  BloomStatus InsertIsNewMany(const Keys &keys, uint8_t *is_new) {
    set_.InsertIsNewMany(keys, is_new);
    return set_.status();
  }

  void Clear() { set_.Clear(); }
  void Fill() { set_.Fill(); }
  BloomStatus SetRate(double new_rate) {
    BLOOMKIT_TRY(set_.SetRate(new_rate));
    rate = new_rate;
    return BLOOM_OK;
  }
  static bool Matches(const GrowingFilter & /*other*/) { return true; }
  BloomStatus Merge(const GrowingFilter &other) { return set_.Merge(other.set_); }

 private:
  GrowingSet set_{hasher, rate};
};

}  // namespace bloomkit::core
