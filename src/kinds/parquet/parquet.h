// Parquet's split-block filter. format/parquet.h has its framing inside a Parquet file.
#pragma once

#include "kinds/blocked/sized_filter.h"

namespace bloomkit::core {

class ParquetFilter : public SizedFilter {
 public:
  static constexpr Traits kTraits{
      .name = "parquet",
      .options = kTakesKeysAndRate | kTakesMaxBytes,
      .abilities = kFill | kMerge | kIntersect | kEstimateUnion | kShrink | kQueueInserts};

  static BloomStatus Plan(const BloomFilterOptions &options, Blueprint &blueprint) {
    blueprint.hash = HashFunction::kXxh64;
    return SizedFilter::Plan({BlockLayout::kParquet, 1.12}, options, blueprint);
  }
  static BloomStatus Summarize(const Blueprint &blueprint, BloomFilterPlan &plan) {
    return SizedFilter::Summarize(BlockLayout::kParquet, blueprint, plan);
  }
  static bool IsSound(const Blueprint &blueprint) {
    return blueprint.hash == HashFunction::kXxh64 && blueprint.seed == 0 &&
           blueprint.hash_check == 0 && (blueprint.rate == 0 || IsValidRate(blueprint.rate)) &&
           blueprint.tables.size() == 1 && IsFirstTableSound(BlockLayout::kParquet, blueprint);
  }

  ParquetFilter(const Blueprint &blueprint, const Settings &settings)
      : SizedFilter(blueprint, settings, BlockLayout::kParquet) {}

  // A filter of a bitset from a Parquet file, which records no rate.
  explicit ParquetFilter(Bits bitset)
      : ParquetFilter({.kind = Kind::kParquet, .hash = HashFunction::kXxh64, .tables = {}}, {}) {
    writable = bitset.writable();
    Adopt(std::move(bitset), 1, 0);
  }

  const Bits &bitset() const { return table_.bits(); }
};

}  // namespace bloomkit::core
