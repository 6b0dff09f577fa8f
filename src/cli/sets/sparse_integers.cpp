#include "sets/sparse_integers.h"

#include <bit>

namespace bloomkit::cli {

// Two rounds of SplitMix64's mixer, whose top bits pick the slot.
size_t SparseIntegers::HomeOf(uint64_t number) const {
  uint64_t hash = (number ^ seed_) * 0xbf58476d1ce4e5b9;
  hash = (hash ^ hash >> 27) * 0x94d049bb133111eb;
  return static_cast<size_t>((hash >> 32) * slots_.size() >> 32);
}

bool SparseIntegers::TestAndPut(uint32_t number) {
  if (number == 0) return std::exchange(has_zero_, true);
  size_t slot = HomeOf(number);
  while (slots_[slot] != 0 && slots_[slot] != number) slot = (slot + 1) & (slots_.size() - 1);
  return std::exchange(slots_[slot], number) != 0;
}

void SparseIntegers::TestAndInsert(RecordBatch &batch) {
  constexpr size_t kPrefetchAhead = 16;
  if (batch.count == 0) return;
  if (!is_dense_) MakeRoom(batch);
  if (is_dense_) return bitmap_.TestAndInsert(batch);
  for (size_t i = 0; i < batch.count; ++i) {
    __builtin_prefetch(
        &slots_[HomeOf(batch.numbers[std::min(i + kPrefetchAhead, batch.count - 1)])]);
    const bool was_there = TestAndPut(static_cast<uint32_t>(batch.numbers[i]));
    batch.answers[i] = was_there ? 1 : 0;
    count_ += was_there ? 0 : 1;
  }
}

void SparseIntegers::MakeRoom(const RecordBatch &batch) {
  for (size_t i = 0; i < batch.count; ++i) largest_ = std::max(largest_, batch.numbers[i]);
  const size_t needed = std::bit_ceil(2 * (count_ + batch.count));
  if (needed <= slots_.size()) return;
  constexpr uint64_t kLeastSaving = 16;
  if (needed * sizeof(uint32_t) * kLeastSaving > largest_ / 8 + 1) return MoveToBitmap();
  for (const uint32_t number : std::exchange(slots_, std::vector<uint32_t>(needed))) {
    if (number != 0) TestAndPut(number);
  }
}

void SparseIntegers::MoveToBitmap() {
  is_dense_ = true;
  std::erase(slots_, 0);
  if (has_zero_) slots_.push_back(0);
  const std::unique_ptr<RecordBatch> batch(new RecordBatch);
  for (size_t first = 0; first < slots_.size(); first += batch->count) {
    batch->count = std::min(slots_.size() - first, RecordBatch::kMaxKeys);
    std::copy_n(&slots_[first], batch->count, batch->numbers.data());
    bitmap_.Insert(*batch);
  }
  slots_ = std::vector<uint32_t>();
}

}  // namespace bloomkit::cli
