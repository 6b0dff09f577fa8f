// The counting filter: blocks of 4-bit counters in place of bits, so that keys can be removed.
#pragma once

#include "kinds/blocked/sized_filter.h"
#include "kinds/counting/exact_counts.h"
#include "platform/spin_lock.h"

namespace bloomkit::core {

class CountingFilter : public SizedFilter {
 public:
  static constexpr Traits kTraits{.name = "counting",
                                  .options = kTakesKeysAndRate | kTakesMaxBytes | kTakesSeedAndHash,
                                  .abilities = kFill | kRemove | kMerge | kIntersect |
                                               kEstimateUnion | kShrink | kQueueInserts};

  static BloomStatus Plan(const BloomFilterOptions &options, Blueprint &blueprint) {
    return SizedFilter::Plan({BlockLayout::kCounters, 5}, options, blueprint);
  }
  static BloomStatus Summarize(const Blueprint &blueprint, BloomFilterPlan &plan) {
    return SizedFilter::Summarize(BlockLayout::kCounters, blueprint, plan);
  }
  static bool IsSound(const Blueprint &blueprint);

  CountingFilter(const Blueprint &blueprint, const Settings &settings)
      : SizedFilter(blueprint, settings, BlockLayout::kCounters) {}

  BloomStatus Init(const Blueprint &blueprint);
  BloomStatus Read(const Blueprint &blueprint, TableSource &source);
  BloomStatus CopyFrom(const CountingFilter &other);
  BloomStatus Describe(Directory &tables) const;
  BloomStatus Write(TableSink &sink) const;

  uint64_t ByteSize() const { return SizedFilter::ByteSize() + counts_.entries().byte_size(); }
  void Survey(BloomFilterStats &stats) const;
  void Clear();
  void Fill();

  BloomStatus Remove(Digest digest);
  BloomStatus RemoveMany(const Keys &keys, uint8_t *removed);
  uint64_t Occurrences(Digest digest) const;

  BloomStatus Merge(const CountingFilter &other);
  BloomStatus Intersect(const CountingFilter &other);
  BloomStatus Shrink(double new_rate);

  // The kernels' HighCounters.
  void operator()(uint8_t *block, uint64_t hash, bool adds) const;

 private:
  void StartCounting();

  // The kernels reach these through the const operator above, from all of a batch's threads.
  mutable ExactCounts counts_;
  mutable SpinLock counts_lock_;
  HighCounters high_counters_{*this};
};

}  // namespace bloomkit::core
