// The true counts of a table's 4-bit counters. One that reads 15 has its count in a side table. If
// it has no entry there, it is stuck: its count is lost, and it never changes again.
#pragma once

#include "filter/side_table.h"

namespace bloomkit::core {

class ExactCounts {
 public:
  static constexpr uint64_t kStuck = BLOOM_UNBOUNDED;

  explicit ExactCounts(uint64_t counters = 0);

  uint64_t Get(const uint8_t *table, uint64_t counter) const {
    const uint64_t count = Nibble(table, counter);
    return count < kTop ? count : HighCount(counter);
  }
  // Adds 1, or takes 1 away down to 0.
  void Step(uint8_t *table, uint64_t counter, bool adds) {
    const uint64_t count = Nibble(table, counter);
    if (count >= kTop - 1) return StepHigh(table, counter, adds);
    const int change = (adds ? 1 : count > 0 ? -1 : 0) * (1 << counter % 2 * 4);
    table[counter / 2] = static_cast<uint8_t>(table[counter / 2] + change);
  }

  // Adds `words` words of another table's counters, from its word `from_word`, to ours.
  void Add(uint8_t *table, uint64_t word, const ExactCounts &from, const uint8_t *from_table,
           uint64_t from_word, size_t words);
  // Leaves in each counter the smaller of its count and the other table's.
  void KeepLeast(Bits &table, const ExactCounts &other, const Bits &other_table);

  [[nodiscard]] BloomStatus Read(const TableEntry &entry, TableSource &source, const Bits &table);

  SideTable &entries() { return entries_; }
  const SideTable &entries() const { return entries_; }

 private:
  static constexpr uint64_t kTop = 15;

  static uint64_t Nibble(const uint8_t *table, uint64_t counter) {
    return table[counter / 2] >> counter % 2 * 4 & kTop;
  }
  uint64_t HighCount(uint64_t counter) const;
  void StepHigh(uint8_t *table, uint64_t counter, bool adds);
  // The counter sticks if its count needs an entry and none can be added.
  void Set(uint8_t *table, uint64_t counter, uint64_t count);

  SideTable entries_;
  uint64_t most_entries_;
};

}  // namespace bloomkit::core
