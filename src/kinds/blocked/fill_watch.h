// Notices when a table of fixed size has lost its rate.
//
// Inserts cannot cheaply tell a new key from a repeat, so they only count down. Every few hundred
// or thousand, the blocks around the latest key are looked at, in case the keys crowd into one part
// of the table. The fill as a whole is measured only at the first moment that it could be too high.
// This counts for one writer, and FillTally for many.
#pragma once

#include <optional>

#include "kinds/blocked/block_table.h"

namespace bloomkit::core {

class FillWatch {
 public:
  explicit FillWatch(const BlockTable &table) : table_(table) {}

  // For a table that is new or has been changed wholesale. A capacity of 0 promises nothing.
  void Start(uint64_t capacity);
  uint64_t capacity() const { return capacity_; }

  // The usual case of counting one insert, whose status is then BLOOM_OK. After Start it is false
  // until one of the next three has been called.
  bool CountQuietInsert() {
    if (until_look_ <= 0 || overfull_) return false;
    --until_look_;
    return true;
  }

  uint64_t quiet_inserts() const { return overfull_ ? 0 : static_cast<uint64_t>(until_look_); }

  // After `count` inserts; hash_of(i) is the first probe of one of them.
  BloomStatus CountInserts(size_t count, FunctionRef<uint64_t(size_t)> hash_of);
  // Removals bring nearer the next measurement, which may lift the warning.
  void CountRemovals(size_t count);
  BloomStatus MeasureAfterMerge();

  // These only read the table, and are safe beside inserts.
  bool IsOverfull() const;  // reads all of it
  double Room() const;      // how many more keys it takes to be overfull
  bool IsCrowdedAt(uint64_t block) const;
  std::optional<uint64_t> FindCrowdedBlock() const;  // looks in 64 places
  int64_t InsertsBetweenLooks() const;

 private:
  static constexpr std::array<uint64_t, 4> kSpans{1, 4, 16, 64};  // in blocks
  static constexpr uint64_t kNowhere = UINT64_MAX;

  bool IsCrowded(size_t span, uint64_t block) const;
  void LookAt(uint64_t block);
  BloomStatus Measure();
  BloomStatus status() const { return overfull_ ? BLOOM_OVERFULL : BLOOM_OK; }

  const BlockTable &table_;
  uint64_t capacity_ = 0;
  std::array<uint64_t, kSpans.size()> most_used_cells_{};
  int64_t until_look_ = 0;
  int64_t until_measurement_ = 0;  // counted from the next look
  uint64_t crowded_block_ = kNowhere;
  bool overfull_ = false;
};

}  // namespace bloomkit::core
