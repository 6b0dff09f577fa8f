// The growing filter, which is the default: one set that keeps its rate however many keys come.
#pragma once

#include "kinds/growing/generations.h"

namespace bloomkit::core {

class GrowingFilter : public Generations {
 public:
  static constexpr Traits kTraits{.name = "growing",
                                  .options = kTakesKeysAndRate | kTakesSeedAndHash,
                                  .abilities = kFill | kMerge | kSetRate | kQueueInserts,
                                  .concurrent = true,
                                  .grows = true};

  static BloomStatus Plan(const BloomFilterOptions &options, Blueprint &blueprint);
  static BloomStatus Summarize(const Blueprint &blueprint, BloomFilterPlan &plan);
  static bool IsSound(const Blueprint &blueprint);

  GrowingFilter(const Blueprint &blueprint, const Settings &settings)
      : Generations(blueprint, settings, 1) {}

  BloomStatus Init(const Blueprint &blueprint);
  BloomStatus Read(const Blueprint &blueprint, TableSource &source);
  BloomStatus CopyFrom(const GrowingFilter &other);
  BloomStatus Describe(Directory &tables) const;

  void Clear();
  void Fill();

  // The same as those of Generations, in fewer steps.
  int Test(Digest digest) const { return sets_[0]->Test(digest); }
  BloomStatus Insert(Digest digest);
  BloomStatus InsertIsNew(Digest digest, int &is_new);

  static bool Matches(const GrowingFilter & /*other*/) { return true; }
  BloomStatus Merge(const GrowingFilter &other);
  BloomStatus SetRate(double new_rate);
};

}  // namespace bloomkit::core
