// Notices when a table of fixed size has lost its rate.
//
// An insert cannot cheaply tell a new key from a repeat, so inserts are only counted, in a word
// called the tally. Now and then the blocks around the latest key are checked, in case the keys
// crowd into one part of the table. The whole table's fill is measured only at the first moment
// that it could be too high. The tally only goes up, and its top bit says "overfull".
//
// Single inserts seldom touch the tally. A sole writer adds those up to the next check in advance,
// and counts them down. Where there are several, one key in many counts for the others.
#pragma once

#include <atomic>

#include "filter/filter.h"
#include "kinds/blocked/block_table.h"

namespace bloomkit::core {

class FillWatch {
 public:
  FillWatch(const Filter &filter, const BlockTable &table) : filter_(filter), table_(table) {}

  // For a table that is new or has been changed wholesale. A capacity of 0 promises nothing.
  void Start(uint64_t capacity);
  // After Start, to count in a live file's tally, which is little-endian and aligned.
  void ShareTally(uint8_t *word) { tally_ = &AtomicWord(word); }
  uint64_t capacity() const { return capacity_; }

  // So many more inserts need no check, and give BLOOM_OK. Always 0 in a concurrent filter.
  uint64_t quiet_inserts() const { return quiet_inserts_; }
  // Counts one of those, if there is one.
  bool CountQuietInsert() {
    if (quiet_inserts_ == 0) return false;
    --quiet_inserts_;
    return true;
  }

  // These come after the change to the table.
  BloomStatus CountInsert(Digest digest);
  BloomStatus CountInserts(const Keys &keys);
  void CountRemovals(size_t count);
  BloomStatus MeasureAfterMerge();

  // The exact answer, which reads the whole table. Safe beside inserts.
  bool IsOverfull(const BlockTable::Survey &survey) const;

 private:
  static constexpr uint64_t kOverfull = uint64_t{1} << 63;
  // Crowding is looked for in a run of this many blocks, and in its parts of 1, 4 and 16.
  static constexpr uint32_t kRunBlocks = 64;

  struct Limits {
    double keys;                         // in the whole table
    std::array<uint16_t, 4> used_cells;  // in 1, 4, 16 and 64 blocks
  };

  Limits FindLimits() const;
  double SampleKeys() const;
  uint64_t InsertsBetweenLooks() const;
  bool IsCrowdedAt(uint64_t block, const Limits &limits) const;
  bool IsCrowdedAnywhere(uint64_t blocks_apart, const Limits &limits) const;

  uint64_t tally() const { return LittleEndian(tally_->load(std::memory_order_acquire)); }
  uint64_t AddToTally(uint64_t count);
  BloomStatus Count(uint64_t inserts, FunctionRef<uint64_t(size_t)> hash_of);
  BloomStatus MeasureIfDue(uint64_t tally);
  BloomStatus PlanNextMeasurement(uint64_t tally, double keys);
  BloomStatus MarkOverfull();

  uint64_t quiet_inserts_ = 0;
  const Filter &filter_;
  const BlockTable &table_;
  uint64_t capacity_ = 0;
  Limits limits_{};  // only a writable filter works them out
  std::atomic<uint64_t> own_tally_ = 0;
  std::atomic<uint64_t> *tally_ = &own_tally_;
  std::atomic<uint64_t> measure_at_ =
      0;                   // a tally, never above kOverfull; each process has its own
  uint64_t removals_ = 0;  // since it was last found to be overfull
};

}  // namespace bloomkit::core
