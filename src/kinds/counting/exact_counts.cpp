#include "kinds/counting/exact_counts.h"

#include <algorithm>

namespace bloomkit::core {

// The limit keeps the entries to about twice the memory of the counters themselves.
ExactCounts::ExactCounts(uint64_t counters)
    : most_entries_(std::max<uint64_t>(65536, counters / 64)) {}

uint64_t ExactCounts::HighCount(uint64_t counter) const {
  const SideTable::Entry *const entry = entries_.Find(counter);
  return entry == nullptr ? kStuck : entry->value;
}

void ExactCounts::StepHigh(uint8_t *table, uint64_t counter, bool adds) {
  const uint64_t count = Get(table, counter);
  if (count != kStuck) Set(table, counter, adds ? count + 1 : count - 1);
}

void ExactCounts::Set(uint8_t *table, uint64_t counter, uint64_t count) {
  const bool needs_entry = count >= kTop && count != kStuck;
  SideTable::Entry *const entry = Nibble(table, counter) == kTop ? entries_.Find(counter) : nullptr;
  if (entry != nullptr && needs_entry) {
    entry->value = count;
  } else if (entry != nullptr) {
    entries_.Erase(entry);
    entries_.Trim();
  } else if (needs_entry && entries_.size() < most_entries_) {
    static_cast<void>(entries_.Add({counter, 0, count}));
  }
  const uint64_t shift = counter % 2 * 4;
  uint8_t &pair = table[counter / 2];
  pair = static_cast<uint8_t>((pair & ~(kTop << shift)) | std::min(count, kTop) << shift);
}

// Vectors add the runs in which no sum reaches 15, which is nearly all of them.
void ExactCounts::Add(uint8_t *table, uint64_t word, const ExactCounts &from,
                      const uint8_t *from_table, uint64_t from_word, size_t words) {
  constexpr uint64_t kCountersInWord = 16;
  constexpr size_t kRun = 128;
  const Kernel &kernel = ActiveKernel();
  for (size_t done = 0; done < words; done += kRun) {
    const size_t run = std::min(kRun, words - done);
    uint8_t *const ours = table + 8 * (word + done);
    const uint8_t *const theirs = from_table + 8 * (from_word + done);
    if (kernel.count(WordOp::kHighSums, ours, theirs, run) == 0) {
      kernel.combine(WordOp::kAdd, ours, theirs, run);
      continue;
    }
    for (uint64_t i = done * kCountersInWord; i < (done + run) * kCountersInWord; ++i) {
      const uint64_t counter = word * kCountersInWord + i;
      if (const uint64_t more = from.Get(from_table, from_word * kCountersInWord + i); more > 0) {
        Set(table, counter, AddCounts(Get(table, counter), more));
      }
    }
  }
}

// Only a counter that has an entry on one side can have one afterwards.
void ExactCounts::KeepLeast(Bits &table, const ExactCounts &other, const Bits &other_table) {
  SideTable kept;
  const auto keep = [&](uint64_t counter) {
    const uint64_t least =
        std::min(Get(table.bytes(), counter), other.Get(other_table.bytes(), counter));
    if (least >= kTop && kept.Find(counter) == nullptr) {
      static_cast<void>(kept.Add({counter, 0, least}));
    }
  };
  entries_.ForEachInOrder([&](const SideTable::Entry &entry) { keep(entry.place); });
  other.entries_.ForEachInOrder([&](const SideTable::Entry &entry) { keep(entry.place); });
  table.Combine(WordOp::kLeastCounters, other_table);
  entries_ = std::move(kept);
}

BloomStatus ExactCounts::Read(const TableEntry &entry, TableSource &source, const Bits &table) {
  return entries_.Read(entry, source, [&](const SideTable::Entry &high) {
    return high.place < table.size() / 4 && Nibble(table.bytes(), high.place) == kTop &&
           high.tag == 0 && high.value >= kTop && high.value != kStuck;
  });
}

}  // namespace bloomkit::core
