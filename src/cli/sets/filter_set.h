// Lines, in a Bloom filter of any kind.
#pragma once

#include "sets/key_set.h"

namespace bloomkit::cli {

// A zero means the library's default.
BloomFilterOptions FilterOptions(uint32_t kind, uint64_t keys, double rate, uint64_t seed = 0);

class FilterSet : public KeySet {
 public:
  FilterSet(const std::string &name, BloomFilterOptions options, uint32_t type);
  FilterSet(const std::string &name, BloomFilter adopted);
  ~FilterSet() override { BloomFilterDestroy(&filter_); }

  void Insert(RecordBatch &batch) override;
  void Remove(RecordBatch &batch) override;
  void Test(RecordBatch &batch) override;
  void TestAndInsert(RecordBatch &batch) override;
  void RequireAble(Use use) const override;
  void Describe(Report &report) const override;
  void Save(const std::string &path) override;

  // As TestAndInsert, for only the keys whose answer is 0.
  void TestAndInsertAbsent(RecordBatch &batch);
  void Merge(const FilterSet &peer);
  void Clear();
  void Freeze();  // a static filter, once it has all its keys
  // Throws if merges have broken a growing filter's rate, unless `new_rate` is given and met.
  void SettleRate(double new_rate, const std::string &path);

  uint64_t bytes() const { return BloomFilterByteSize(&filter_); }
  BloomFilterStats Stats() const;
  void RequireNotOverfull(const std::string &path) const;

 protected:
  BloomFilter filter_{};

 private:
  // Some of a batch's keys, and the place in it of each.
  struct Selection : RecordBatch {
    std::array<uint16_t, kMaxKeys> places;
  };

  explicit FilterSet(const std::string &name) : KeySet(name) {}

  uint32_t Interpret(uint32_t type) const override {
    return type == BLOOM_KEYS_UNTYPED ? uint32_t{BLOOM_KEYS_TEXT} : type;
  }
  BloomStatus RecordType(uint32_t type) override;
  bool TakesAnyType() const { return type_ == BLOOM_KEYS_UNTYPED && Stats().fill == 0; }
  size_t FindIntegers(const RecordBatch &batch);
  void RepeatOnIntegers(void (FilterSet::*operation)(RecordBatch &), RecordBatch &batch);
  void CheckInserted(BloomStatus status);
  Error OverfullError(const std::string &path) const;

  bool gained_keys_ = false;
  bool has_warned_of_integers_ = false;
  std::unique_ptr<Selection> absent_{new Selection};
  std::unique_ptr<Selection> integers_{new Selection};
};

}  // namespace bloomkit::cli
