#include "state/pending_keys.h"

namespace bloomkit::cli {
namespace {

constexpr size_t kMostEntries = 4 * RecordBatch::kMaxKeys;
constexpr size_t kMostBytes = size_t{1} << 20;

}  // namespace

PendingKeys::PendingKeys(uint32_t key_type)
    : index_("dedupe",
             FilterOptions(BLOOM_KIND_BLOCKED, kMostEntries, BLOOM_MIN_RATE, RandomSeed()),
             key_type) {}

void PendingKeys::MarkRepeats(RecordBatch &batch) {
  if (std::exchange(is_index_stale_, false)) {
    index_.Clear();
    Record(moved_, entries_.size(), index_);
  }
  index_.TestAndInsertAbsent(batch);
}

void PendingKeys::AddAbsent(const RecordBatch &batch, uint64_t written) {
  moving_->is_numeric = batch.is_numeric;
  for (size_t i = 0; i < batch.count; ++i) {
    if (batch.answers[i] != 0) continue;
    written += batch.records[i].size;
    if (!batch.HasKey(i)) continue;
    Entry &entry = entries_.emplace_back();
    entry.line_end = written;
    if (batch.is_numeric) {
      entry.number = batch.numbers[i];
    } else {
      entry.text = texts_.Copy(batch.Key(i));
      text_bytes_ += batch.keys[i].size;
    }
  }
}

bool PendingKeys::MoveTaken(uint64_t taken, KeySet &set) {
  const size_t first = moved_;
  while (moved_ < entries_.size() && entries_[moved_].line_end <= taken) ++moved_;
  if (moved_ == first) return false;
  Record(first, moved_, set);
  is_index_stale_ = true;
  if (moved_ == entries_.size()) {
    entries_.clear();
    texts_.Clear();
    moved_ = text_bytes_ = 0;
  }
  return true;
}

void PendingKeys::Record(size_t first, size_t end, KeySet &set) {
  RecordBatch &batch = *moving_;
  while (first < end) {
    for (batch.count = 0; batch.count < RecordBatch::kMaxKeys && first < end; ++batch.count) {
      const Entry &entry = entries_[first++];
      batch.keys[batch.count] = {entry.text.data(), entry.text.size()};
      batch.numbers[batch.count] = entry.number;
    }
    set.InsertAsTested(batch);
  }
}

bool PendingKeys::is_full() const {
  return entries_.size() + RecordBatch::kMaxKeys > kMostEntries || text_bytes_ > kMostBytes;
}

}  // namespace bloomkit::cli
