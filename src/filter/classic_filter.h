// The textbook filter over the caller's C-string functions: function i sets bit hash_i(key) % bits.
#pragma once

#include "filter/filter.h"

namespace bloomkit::core {

class ClassicFilter : public Filter {
 public:
  ClassicFilter(const Blueprint &blueprint, const Settings &settings, std::span<Bits> tables);

  static size_t table_count() { return 1; }
  TableShape Shape(size_t /*table*/) const { return {.bits = bits_.size(), .rounds = hash_count_}; }
  const Bits &TableBits(size_t /*table*/) const { return bits_; }
  Survey TakeSurvey(size_t /*table*/) const;
  static bool IsOverfull() { return false; }
  std::span<const BloomHash> hashes() const { return {hashes_.data(), hash_count_}; }

  // A key that could not have been inserted is absent. Without the memory to copy a long one,
  // the safe answer is "present".
  void TestMany(const KeyBatch &batch, uint8_t *results) const;
  BloomStatus InsertMany(const KeyBatch &batch, uint8_t *is_new);

  void Clear() { bits_.Clear(); }
  void Fill() { bits_.Fill(); }
  BloomStatus Merge(const Bits &other);
  void Intersect(const Bits &other) { bits_.Combine(WordOp::kAnd, other); }
  double EstimateKeysWith(const Bits &other) const;

 private:
  bool Test(const char *str) const;
  bool InsertIsNew(const char *str);

  Bits bits_;
  uint32_t hash_count_;
  std::array<BloomHash, BLOOM_MAX_STRING_HASHES> hashes_{};
};

}  // namespace bloomkit::core
