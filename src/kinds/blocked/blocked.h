// The blocked filter: a fixed size, in which a key sets eight bits of a cache line each round.
//
// It has one writer; or threads, which take its lock; or processes, which use atomic instructions
// instead, since one that is killed would never unlock. Look-ups never take a lock: bits are only
// ever set, so any mix of a block's old and new bytes holds every key whose insert has returned.
#pragma once

#include "kinds/blocked/sized_filter.h"
#include "platform/file.h"

namespace bloomkit::core {

class BlockedFilter : public SizedFilter {
 public:
  static constexpr Traits kTraits{
      .name = "blocked",
      .options = kTakesKeysAndRate | kTakesMaxBytes | kTakesSeedAndHash | kTakesPreferSpeed,
      .abilities = kFill | kMerge | kIntersect | kEstimateUnion | kShrink | kQueueInserts,
      .concurrent = true};

  static BloomStatus Plan(const BloomFilterOptions &options, Blueprint &blueprint) {
    return SizedFilter::Plan({BlockLayout::kBits, 1.12}, options, blueprint);
  }
  static BloomStatus Summarize(const Blueprint &blueprint, BloomFilterPlan &plan) {
    return SizedFilter::Summarize(BlockLayout::kBits, blueprint, plan);
  }
  static bool IsSound(const Blueprint &blueprint) {
    return blueprint.HasUsualHashAndRate() && blueprint.tables.size() == 1 &&
           IsFirstTableSound(BlockLayout::kBits, blueprint);
  }

  BlockedFilter(const Blueprint &blueprint, const Settings &settings)
      : SizedFilter(blueprint, settings, BlockLayout::kBits) {}

  // In place of Init: takes a live table, its tally, and the file that they are in, if any.
  void Share(const Blueprint &blueprint, Bits bits, uint8_t *tally, File file);
  // For a read-only view of a live table, which its writers may change.
  void MarkLive() { live_ = true; }

  bool shared() const { return table_.bits().shared(); }
  const File &file() const { return file_; }

  BloomStatus Write(TableSink &sink) const;
  void Survey(BloomFilterStats &stats) const;

  BloomStatus InsertMany(const Keys &keys);
  BloomStatus InsertIsNewMany(const Keys &keys, uint8_t *is_new);

  void Fill();

  // A shared filter's bits are never cleared, so it refuses these. core::Clear refuses it too.
  BloomStatus Intersect(const BlockedFilter &other) {
    return shared() ? BLOOM_UNSUPPORTED : SizedFilter::Intersect(other);
  }
  BloomStatus Shrink(double new_rate) {
    return shared() ? BLOOM_UNSUPPORTED : SizedFilter::Shrink(new_rate);
  }

 private:
  BloomStatus InsertBesideOthers(const Keys &keys, uint8_t *is_new_or_null);

  File file_;
  bool live_ = false;
};

inline bool IsShared(const Filter &filter) {
  return filter.kind == Kind::kBlocked && As<BlockedFilter>(filter).shared();
}

}  // namespace bloomkit::core
