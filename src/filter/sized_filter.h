// A filter of one table: blocked, counting or Parquet's.
#pragma once

#include <atomic>

#include "filter/filter.h"

namespace bloomkit::core {

class SizedFilter : public Filter {
 public:
  SizedFilter(const Blueprint &blueprint, const Settings &settings, std::span<Bits> tables);

  static size_t table_count() { return 1; }
  TableShape Shape(size_t /*table*/) const;
  const Bits &TableBits(size_t /*table*/) const { return table_.bits(); }
  Survey TakeSurvey(size_t /*table*/) const { return table_.TakeSurvey(hasher.wide()); }
  bool IsOverfull() const { return Room() < 0; }

  int Test(Digest digest) const { return table_.Test(digest); }

  BloomStatus Insert(Digest digest) {
    if (CountQuietInsert()) [[likely]]
      return table_.Insert(digest);
    return InsertAndCount(digest);
  }

  BloomStatus InsertIsNew(Digest digest, int &is_new) {
    is_new = table_.InsertIsNew(digest);
    return CountQuietInsert() ? BLOOM_OK : CountInserts(1);
  }

  void TestMany(const KeyBatch &batch, uint8_t *results) const {
    table_.TestMany({batch, hasher}, results, threads);
  }
  BloomStatus InsertMany(const KeyBatch &batch, uint8_t *is_new);

  // For counters only. `removed` may be null.
  BloomStatus RemoveMany(const KeyBatch &batch, uint8_t *removed);
  uint64_t Occurrences(Digest digest) const;

  void Clear();
  void Fill();
  BloomStatus Merge(const Bits &other);
  void Intersect(const Bits &other);
  double EstimateKeysWith(const Bits &other) const { return table_.EstimateKeysWith(other); }
  [[nodiscard]] BloomStatus Shrink(double new_rate);

 private:
  // Inserts cannot cheaply tell a new key from a repeat, so they only count down to the first
  // moment that the table could be overfull. Its fill is measured then, which sets a new count.
  BloomStatus CountInserts(size_t inserts);
  BloomStatus InsertAndCount(Digest digest);

  // The usual case of CountInserts(1), in which the answer is BLOOM_OK.
  bool CountQuietInsert() {
    const int64_t left = countdown_.load(std::memory_order_relaxed);
    if (left <= 0 || concurrent || status_.load(std::memory_order_relaxed) != BLOOM_OK)
      return false;
    countdown_.store(left - 1, std::memory_order_relaxed);
    return true;
  }

  BloomStatus MeasureFill();
  void ForgetFill();
  double Room() const;  // how many more keys it takes to be overfull

  Table table_;
  uint64_t capacity_;
  // Keeps concurrent inserts from taking the cache line that look-ups read.
  [[maybe_unused]] std::array<uint8_t, kCacheLine> gap_{};
  std::atomic<int64_t> countdown_ = 0;
  std::atomic<BloomStatus> status_ = BLOOM_OK;
};

}  // namespace bloomkit::core
