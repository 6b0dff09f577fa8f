// Does a FillWatch's counting for many writers, who may be in different processes.
//
// They share one word, the tally: a count of inserts that only goes up, and a top bit that is set
// once the table is overfull. A measurement finds how far the count may go before the next. It
// reads the count first, and writers add to it last, so that limit holds however late it is stored.
//
// Writers seldom write the word. A batch adds its size. Of single keys, one in `weight_` is picked
// by its hash and counts for that many, which comes to 4,096 writes for a table's whole capacity.
#pragma once

#include <atomic>

#include "kinds/blocked/fill_watch.h"

namespace bloomkit::core {

class FillTally {
 public:
  FillTally(const BlockTable &table, const FillWatch &watch) : table_(table), watch_(watch) {}

  // After the watch's Start. `word` is little-endian and aligned; it is 0 for a new table.
  void Start(uint8_t *word);

  // After an insert, whose first probe is `hash`.
  BloomStatus CountInsert(uint64_t hash) {
    constexpr uint64_t kMixer = 0xd6e8feb86659fd93;  // so that the pick is unrelated to the block
    if (hash * kMixer <= picked_up_to_) [[unlikely]] {
      return CountPicked(hash);
    }
    return Check(Load());
  }

  // As FillWatch's.
  BloomStatus CountInserts(size_t count, FunctionRef<uint64_t(size_t)> hash_of);
  BloomStatus MeasureAfterMerge();

 private:
  static constexpr uint64_t kOverfull = uint64_t{1} << 63;

  uint64_t Load() const { return LittleEndian(word_->load(std::memory_order_acquire)); }
  BloomStatus Check(uint64_t tally) {
    return tally < measure_at_.load(std::memory_order_relaxed) ? BLOOM_OK : Measure();
  }
  uint64_t Add(uint64_t count);
  BloomStatus CountPicked(uint64_t hash);
  BloomStatus Measure();
  BloomStatus MarkOverfull();

  const BlockTable &table_;
  const FillWatch &watch_;
  std::atomic<uint64_t> *word_ = nullptr;
  uint64_t picked_up_to_ = 0;
  uint64_t weight_ = 1;
  std::atomic<uint64_t> measure_at_ = 0;  // this process's own, and never above kOverfull
};

}  // namespace bloomkit::core
