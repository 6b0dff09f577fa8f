#include "pending_keys.h"

#include <functional>

namespace bloomkit::cli {
namespace {

constexpr size_t kSlots = size_t{1} << 16;
constexpr size_t kMostEntries = kSlots / 2;
constexpr size_t kMostBytes = size_t{1} << 20;

}  // namespace

PendingKeys::PendingKeys() : slots_(kSlots), moving_(new Batch) {}

bool PendingKeys::Add(const Batch &batch, size_t i, uint64_t line_end) {
  is_numeric_ = batch.is_numeric;
  const std::string_view key =
      is_numeric_ ? std::string_view(reinterpret_cast<const char *>(&batch.numbers[i]), 8)
                  : batch.Key(i);
  size_t slot = std::hash<std::string_view>()(key) % kSlots;
  for (; slots_[slot] != 0; slot = (slot + 1) % kSlots) {
    if (slots_[slot] > moved_ && KeyOf(entries_[slots_[slot] - 1U]) == key) return false;
  }
  entries_.push_back(
      {line_end, static_cast<uint32_t>(bytes_.size()), static_cast<uint32_t>(key.size())});
  bytes_ += key;
  slots_[slot] = static_cast<uint16_t>(entries_.size());
  return true;
}

bool PendingKeys::MoveTaken(uint64_t taken, KeySet &set) {
  const auto has_more = [&] {
    return moved_ < entries_.size() && entries_[moved_].line_end <= taken;
  };
  const bool had_any = has_more();
  Batch &batch = *moving_;
  batch.is_numeric = is_numeric_;
  while (has_more()) {
    for (batch.count = 0; batch.count < Batch::kMaxKeys && has_more(); ++batch.count) {
      const std::string_view key = KeyOf(entries_[moved_++]);
      batch.keys[batch.count] = {key.data(), key.size()};
      if (is_numeric_) std::memcpy(&batch.numbers[batch.count], key.data(), sizeof(uint64_t));
    }
    set.Insert(batch);
  }
  return had_any;
}

bool PendingKeys::is_full() const {
  return entries_.size() + Batch::kMaxKeys > kMostEntries || bytes_.size() > kMostBytes;
}

void PendingKeys::Clear() {
  entries_.clear();
  moved_ = 0;
  bytes_.clear();
  std::fill(slots_.begin(), slots_.end(), uint16_t{0});
}

}  // namespace bloomkit::cli
