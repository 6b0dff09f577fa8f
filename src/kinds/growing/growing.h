// The growing filter, which is the default. It keeps its rate however many keys come.
//
//   set.h                most of the class. It is one set of keys, and a window filter has five.
//   stages.h             a set's blocked tables
//   fingerprint_table.h  a set's table that grows
//   budget.h             how much of the rate a set has spent
//   set_entries.h        how a plan or a file describes a set
#pragma once

#include "filter/filter.h"
#include "kinds/growing/set.h"

namespace bloomkit::core {

class GrowingFilter : public Filter, public GrowingSet {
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

  GrowingFilter(const Blueprint &blueprint, const Settings &settings)
      : Filter(blueprint, settings), GrowingSet(hasher, rate) {}

  BloomStatus Init(const Blueprint &blueprint) {
    return Open(SetEntries(blueprint.tables.all()), nullptr);
  }
  BloomStatus Read(const Blueprint &blueprint, TableSource &source) {
    return Open(SetEntries(blueprint.tables.all()), &source);
  }
  void Survey(BloomFilterStats &stats) const {
    SurveyAll({static_cast<const GrowingSet *>(this), 1}, stats);
  }

  BloomStatus SetRate(double new_rate) {
    BLOOMKIT_TRY(GrowingSet::SetRate(new_rate));
    rate = new_rate;
    return BLOOM_OK;
  }
  static bool Matches(const GrowingFilter & /*other*/) { return true; }
};

}  // namespace bloomkit::core
