#include "kinds/blocked/fill_tally.h"

#include <algorithm>

namespace bloomkit::core {

void FillTally::Start(uint8_t *word) {
  constexpr uint64_t kPicksWhenFull = 4096;
  word_ = &AtomicWord(word);
  weight_ = std::max<uint64_t>(1, watch_.capacity() / kPicksWhenFull);
  picked_up_to_ = UINT64_MAX / weight_;
  measure_at_ = 0;
}

BloomStatus FillTally::CountPicked(uint64_t hash) {
  return CountInserts(static_cast<size_t>(weight_), [=](size_t /*key*/) { return hash; });
}

// Returns the tally before. Not fetch_add, since the word is little-endian on every machine.
uint64_t FillTally::Add(uint64_t count) {
  uint64_t stored = word_->load();
  while (LittleEndian(stored) < kOverfull &&
         !word_->compare_exchange_weak(stored, LittleEndian(LittleEndian(stored) + count))) {
  }
  return LittleEndian(stored);
}

BloomStatus FillTally::CountInserts(size_t count, FunctionRef<uint64_t(size_t)> hash_of) {
  const uint64_t before = Add(count);
  if (before >= kOverfull) return BLOOM_OVERFULL;
  const auto between = static_cast<uint64_t>(watch_.InsertsBetweenLooks());
  for (uint64_t i = between - 1 - before % between; i < count; i += between) {
    const uint64_t block = MultiplyHigh(hash_of(static_cast<size_t>(i)), table_.blocks().count);
    if (watch_.IsCrowdedAt(block)) return MarkOverfull();
  }
  return Check(before + count);
}

// Only a third of the inserts that could pass are allowed to. Those hold 128 picks or more on
// average, and under a third of that less than once in 10^16 times. The margin also covers inserts
// that a killed process never counted.
BloomStatus FillTally::Measure() {
  const uint64_t tally = Load();
  if (tally >= kOverfull) return BLOOM_OVERFULL;
  const double room = watch_.Room();
  if (room < 0) return MarkOverfull();
  const uint64_t inserts =
      std::max(static_cast<uint64_t>(room), InsertsBetweenChecks(watch_.capacity()));
  measure_at_.store(std::min(kOverfull, tally + inserts / 3 + 1), std::memory_order_relaxed);
  return BLOOM_OK;
}

BloomStatus FillTally::MarkOverfull() {
  word_->fetch_or(LittleEndian(kOverfull));
  return BLOOM_OVERFULL;
}

// Counting a whole capacity makes the other processes measure too.
BloomStatus FillTally::MeasureAfterMerge() {
  if (watch_.FindCrowdedBlock()) return MarkOverfull();
  Add(2 * watch_.capacity());
  return Measure();
}

}  // namespace bloomkit::core
