#include "kinds/blocked/fill_watch.h"

#include <algorithm>

namespace bloomkit::core {

void FillWatch::Start(uint64_t capacity) {
  capacity_ = capacity;
  for (size_t i = 0; i < kSpans.size(); ++i) {
    most_used_cells_[i] = MostUsedCells(table_.design(false), capacity, kSpans[i]);
  }
  until_look_ = 0;
  until_measurement_ = 0;
  crowded_block_ = kNowhere;
  overfull_ = false;
}

// Often enough to notice keys that crowd into a sixteenth of the table, at little cost for each.
int64_t FillWatch::InsertsBetweenLooks() const {
  if (capacity_ == 0) return INT32_MAX;
  return static_cast<int64_t>(
      std::max({capacity_ / 256, std::min<uint64_t>(capacity_ / 8, 1024), uint64_t{1}}));
}

double FillWatch::Room() const {
  constexpr double kPlenty = 0x1p60;
  if (capacity_ == 0) return kPlenty;
  // They hold over 10,000 probes when the table is full, for an error under 1%.
  const uint64_t sample = std::min<uint64_t>(table_.blocks().count, 2048);
  const double keys = table_.KeysFor(table_.UsedCells(0, sample), sample);
  return std::min(kPlenty, OverfullFrom(table_.design(false), capacity_) - keys);
}

bool FillWatch::IsCrowded(size_t span, uint64_t block) const {
  const uint64_t blocks = kSpans[span];
  if (capacity_ == 0 || blocks > table_.blocks().count) return false;
  const uint64_t first = std::min(block / blocks * blocks, table_.blocks().count - blocks);
  return table_.UsedCells(first, blocks) > most_used_cells_[span];
}

bool FillWatch::IsCrowdedAt(uint64_t block) const {
  for (size_t span = 0; span < kSpans.size(); ++span) {
    if (IsCrowded(span, block)) return true;
  }
  return false;
}

void FillWatch::LookAt(uint64_t block) {
  if (overfull_ || !IsCrowdedAt(block)) return;
  crowded_block_ = block;
  overfull_ = true;
}

BloomStatus FillWatch::Measure() {
  const double room = Room();
  const auto inserts =
      std::max(static_cast<int64_t>(room), static_cast<int64_t>(InsertsBetweenChecks(capacity_)));
  until_look_ = std::min(inserts, InsertsBetweenLooks());
  until_measurement_ = inserts - until_look_;
  overfull_ = room < 0 || (crowded_block_ != kNowhere && IsCrowdedAt(crowded_block_));
  return status();
}

BloomStatus FillWatch::CountInserts(size_t count, FunctionRef<uint64_t(size_t)> hash_of) {
  const int64_t before = until_look_;
  const int64_t left = before - static_cast<int64_t>(count);
  if (left >= 0) {
    until_look_ = left;
    return status();
  }
  const int64_t between = InsertsBetweenLooks();
  for (auto i = static_cast<int64_t>(count) - 1; i >= before && !overfull_; i -= between) {
    LookAt(MultiplyHigh(hash_of(static_cast<size_t>(i)), table_.blocks().count));
  }
  const int64_t inserts = until_measurement_ + left;
  if (inserts < 0) return Measure();
  until_look_ = std::min(inserts, between);
  until_measurement_ = inserts - until_look_;
  return status();
}

void FillWatch::CountRemovals(size_t count) {
  if (overfull_) CountInserts(count, [](size_t /*key*/) { return uint64_t{0}; });
}

std::optional<uint64_t> FillWatch::FindCrowdedBlock() const {
  const uint64_t blocks = table_.blocks().count;
  const uint64_t step = std::max(kSpans.back(), blocks / 64);
  for (uint64_t block = 0; block < blocks; block += step) {
    if (IsCrowdedAt(block)) return block;
  }
  return {};
}

BloomStatus FillWatch::MeasureAfterMerge() {
  if (const auto block = FindCrowdedBlock()) LookAt(*block);
  return Measure();
}

bool FillWatch::IsOverfull() const {
  for (size_t span = 0; span < kSpans.size(); ++span) {
    for (uint64_t block = 0; block < table_.blocks().count; block += kSpans[span]) {
      if (IsCrowded(span, block)) return true;
    }
  }
  return Room() < 0;
}

}  // namespace bloomkit::core
