// Lines, in a Bloom filter of any kind.
#pragma once

#include "key_set.h"
#include "verbs.h"

namespace bloomkit::cli {

// A zero means the library's default.
BloomFilterOptions FilterOptions(uint32_t kind, uint64_t keys, double rate);

// The kind that the options name, or else the blocked one.
uint32_t FixedKind(const Options &options);

const char *KindName(uint32_t kind);

class FilterSet : public KeySet {
 public:
  FilterSet(const std::string &name, const BloomFilterOptions &options, KeyForm form);
  FilterSet(const std::string &name, BloomFilter adopted);
  ~FilterSet() override { BloomFilterDestroy(&filter_); }

  void Insert(Batch &batch) override;
  void Remove(Batch &batch) override;
  void Test(Batch &batch) override;
  void TestAndInsert(Batch &batch) override;
  void RequireRemovable() const override;
  void RequireFitForDedupe(double rate, uint64_t window) const override;
  void Merge(KeySet &other) override;
  void Describe(Report &report) const override;
  void Save(const std::string &path) override;

  void Freeze();  // a static filter, once it has all its keys
  // Throws if merges have broken a growing filter's rate, unless `new_rate` is given and met.
  void SettleRate(double new_rate, const std::string &path);

 protected:
  BloomFilterStats Stats() const;
  void RequireRate(const BloomFilterStats &stats, double rate) const;
  void StoreLabel();

  BloomFilter filter_{};

 private:
  explicit FilterSet(const std::string &name) : KeySet(name) {}

  void CheckInserted(BloomStatus status);
  Error OverfullError(const std::string &path) const;

  bool merged_past_rate_ = false;
  bool gained_keys_ = false;
  uint64_t most_keys_ = INT64_MAX;  // that it may hold; known only for a filter made here
};

}  // namespace bloomkit::cli
