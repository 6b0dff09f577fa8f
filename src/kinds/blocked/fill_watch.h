// Notices when a table of fixed size has lost its rate, by deciding when to read its FillGauge.
//
// An insert cannot cheaply tell a new key from a repeat, so inserts are only counted, in a Tally.
// The count sets off two checks. A *spot check* comes at regular intervals, and tests the blocks
// around the latest key, in case the keys crowd into one part of the table. A *measurement*
// estimates the whole table's fill, and comes once enough inserts have passed to overfill it.
//
// Single inserts seldom write to the tally. A sole writer counts down the *quiet* inserts that
// remain before the next check. Concurrent writers sample: one key in n adds n to the tally.
#pragma once

#include <atomic>
#include <optional>

#include "filter/filter.h"
#include "kinds/blocked/fill_gauge.h"

namespace bloomkit::core {

// The count of inserts, which only goes up. Once the table is overfull it reads kOverfull or more.
// A live file has it as a little-endian word, which all of the file's writers share.
class Tally {
 public:
  static constexpr uint64_t kOverfull = uint64_t{1} << 63;

  void Share(uint8_t *aligned_word) { word_ = &AtomicWord(aligned_word); }
  void ResetOwn() { own_word_ = 0; }

  uint64_t Read() const { return LittleEndian(word_->load(std::memory_order_acquire)); }
  uint64_t Add(uint64_t inserts);  // returns the count before
  BloomStatus MarkOverfull();

 private:
  std::atomic<uint64_t> own_word_ = 0;
  std::atomic<uint64_t> *word_ = &own_word_;
};

class FillWatch {
 public:
  FillWatch(const Filter &filter, const BlockTable &table) : filter_(filter), table_(table) {}

  // For a table that is new or has been changed wholesale. A capacity of 0 promises nothing.
  void Start(uint64_t capacity);
  void ShareTally(uint8_t *aligned_word) { tally_.Share(aligned_word); }  // after Start
  uint64_t capacity() const { return capacity_; }

  // So many more inserts need no check, and give BLOOM_OK. Always 0 in a concurrent filter.
  uint64_t quiet_inserts() const { return quiet_left_; }
  // Uses up one quiet insert, or returns false if none is left.
  bool CountQuietInsert() {
    if (quiet_left_ == 0) return false;
    --quiet_left_;
    return true;
  }

  // Call these after changing the table.
  BloomStatus CountInsert(Digest digest);
  BloomStatus CountInserts(const Keys &keys);
  void CountRemovals(size_t count);
  BloomStatus MeasureAfterMerge();

  // The exact answer, which reads the whole table. Safe beside inserts.
  bool IsOverfull(const BlockTable::Survey &survey) const;

 private:
  using HashOfInsert = FunctionRef<uint64_t(size_t)>;

  BloomStatus CountAndCheck(uint64_t inserts, HashOfInsert hash_of);
  void EndQuietInserts();
  uint64_t InsertsBetweenSpotChecks() const;
  uint64_t InsertsUntilSpotCheck(uint64_t tally) const;
  bool FindsCrowding(uint64_t tally_before, uint64_t inserts, HashOfInsert hash_of) const;
  BloomStatus MeasureIfDue(uint64_t tally);
  BloomStatus PlanNextMeasurement(uint64_t tally, double keys);

  uint64_t quiet_left_ = 0;
  uint64_t quiet_granted_ = 0;  // they join the tally at the next check
  const Filter &filter_;
  const BlockTable &table_;
  uint64_t capacity_ = 0;
  std::optional<FillGauge> gauge_;  // empty in a read-only filter, which then opens sooner
  Tally tally_;
  std::atomic<uint64_t> measure_at_ = 0;  // the tally at this process's next measurement
  uint64_t removals_ = 0;                 // since the table was last found overfull
};

}  // namespace bloomkit::core
