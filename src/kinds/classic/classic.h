// The textbook filter over the caller's C-string functions: function i sets bit hash_i(key) % bits.
#pragma once

#include "filter/filter.h"

namespace bloomkit::core {

class ClassicFilter : public Filter {
 public:
  static constexpr Traits kTraits{.name = "classic",
                                  .options = kTakesStringHashes,
                                  .abilities = kFill | kMerge | kIntersect | kEstimateUnion};

  static BloomStatus Plan(const BloomFilterOptions &options, Blueprint &blueprint);
  static BloomStatus Summarize(const Blueprint & /*blueprint*/, BloomFilterPlan & /*plan*/) {
    return BLOOM_UNSUPPORTED;
  }
  static bool IsSound(const Blueprint &blueprint);

  ClassicFilter(const Blueprint &blueprint, const Settings &settings);

  BloomStatus Init(const Blueprint &blueprint) { return bits_.Resize(blueprint.tables[0].bits); }
  BloomStatus Read(const Blueprint &blueprint, TableSource &source) {
    return source.Take(blueprint.tables[0], bits_);
  }
  BloomStatus CopyFrom(const ClassicFilter &other);
  BloomStatus Describe(Directory &tables) const;
  BloomStatus Write(TableSink &sink) const { return sink.Put(bits_); }

  uint64_t ByteSize() const { return Bits::BytesFor(bits_.size()); }
  void Survey(BloomFilterStats &stats) const;
  void Clear() { bits_.Clear(); }
  void Fill() { bits_.Fill(); }

  // A key that could not have been inserted is absent. Without the memory to copy a long one,
  // the safe answer is "present".
  BloomStatus TestMany(const Keys &keys, uint8_t *results) const;
  BloomStatus InsertMany(const Keys &keys) { return InsertIsNewMany(keys, nullptr); }
  BloomStatus InsertIsNewMany(const Keys &keys, uint8_t *is_new);

  bool Matches(const ClassicFilter &other) const {
    return bits_.size() == other.bits_.size() && hash_count_ == other.hash_count_;
  }
  BloomStatus Merge(const ClassicFilter &other);
  BloomStatus Intersect(const ClassicFilter &other);
  double EstimateUnion(const ClassicFilter &other) const;

 private:
  std::span<const BloomHash> hashes() const { return {hashes_.data(), hash_count_}; }
  bool Has(const char *str) const;

  Bits bits_;
  uint32_t hash_count_;
  std::array<BloomHash, BLOOM_MAX_STRING_HASHES> hashes_{};
};

}  // namespace bloomkit::core
