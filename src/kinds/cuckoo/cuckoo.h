// The cuckoo filter: a fingerprint for each key, so that keys can be removed. It takes a quarter of
// a counting filter's memory.
#pragma once

#include "filter/filter.h"
#include "kinds/cuckoo/table.h"

namespace bloomkit::core {

class CuckooFilter : public Filter {
 public:
  static constexpr Traits kTraits{
      .name = "cuckoo",
      .options = kTakesKeysAndRate | kTakesMaxBytes | kTakesSeedAndHash,
      .abilities = kFill | kRemove | kMerge | kEstimateUnion | kQueueInserts};

  static BloomStatus Plan(const BloomFilterOptions &options, Blueprint &blueprint);
  static BloomStatus Summarize(const Blueprint &blueprint, BloomFilterPlan &plan);
  static bool IsSound(const Blueprint &blueprint);

  using Filter::Filter;

  BloomStatus Init(const Blueprint &blueprint);
  BloomStatus Read(const Blueprint &blueprint, TableSource &source);
  BloomStatus CopyFrom(const CuckooFilter &other) { return table_.CopyFrom(other.table_); }
  BloomStatus Describe(Directory &tables) const;
  BloomStatus Write(TableSink &sink) const;

  uint64_t ByteSize() const { return table_.shape().bytes() + table_.side().byte_size(); }
  void Survey(BloomFilterStats &stats) const;
  void Clear() { table_.Clear(); }
  void Fill() { table_.Fill(); }

  void Prefetch(Digest digest) const { table_.Prefetch(digest); }
  uint64_t SafeInserts() const { return table_.Room(); }

  int Test(Digest digest) const { return table_.Test(digest); }
  uint64_t Occurrences(Digest digest) const { return table_.Occurrences(digest); }
  BloomStatus Insert(Digest digest) {
    table_.Insert(digest);
    return Fullness();
  }
  BloomStatus InsertIsNew(Digest digest, int &is_new) {
    is_new = table_.Insert(digest) ? 1 : 0;
    return Fullness();
  }
  BloomStatus Remove(Digest digest) { return table_.Remove(digest) ? BLOOM_OK : BLOOM_NOT_FOUND; }

  BloomStatus TestMany(const Keys &keys, uint8_t *results) const;
  BloomStatus InsertMany(const Keys &keys) { return InsertIsNewMany(keys, nullptr); }
  BloomStatus InsertIsNewMany(const Keys &keys, uint8_t *is_new) {
    table_.InsertMany(keys, is_new);
    return Fullness();
  }
  BloomStatus RemoveMany(const Keys &keys, uint8_t *removed) {
    return table_.RemoveMany(keys, removed) ? BLOOM_OK : BLOOM_NOT_FOUND;
  }

  bool Matches(const CuckooFilter &other) const { return table_.shape() == other.table_.shape(); }
  BloomStatus Merge(const CuckooFilter &other);
  double EstimateUnion(const CuckooFilter &other) const;

 private:
  BloomStatus Fullness() const { return table_.IsOverfull() ? BLOOM_OVERFULL : BLOOM_OK; }

  CuckooTable table_;
};

}  // namespace bloomkit::core
