#include "filter/growing_filter.h"

#include <algorithm>
#include <numeric>

#include "filter/planner.h"
#include "platform/threads.h"

namespace bloomkit::core {

// Some keys of a batch, hashed once for all the stages.
class GrowingFilter::Chunk {
 public:
  static constexpr size_t kMaxKeys = 2048;

  explicit Chunk(Keys keys) : hasher_(keys.hasher), count_(keys.count) {
    keys.batch.Hash(hasher_, keys.first, count_, lows_.data(), highs_.data());
  }

  size_t count() const { return count_; }

  // Sets `found` for the keys that any of the stages has. Their digests become 0, so that they
  // cost no more cache misses.
  void Find(std::span<const Stage> stages, uint8_t *__restrict found) {
    std::fill_n(found, count_, 0);
    for (size_t stage = stages.size(); stage-- > 0;) {
      stages[stage].table.TestMany({First(count_), hasher_}, answers_.data());
      uint8_t any = 0;
      for (size_t i = 0; i < count_; ++i) any |= answers_[i], found[i] |= answers_[i];
      if (any == 0 || !stages[stage].table.prefetches()) continue;
      for (size_t i = 0; i < count_; ++i) lows_[i] &= uint64_t{found[i]} - 1;
    }
  }

  void DropFound(std::span<const Stage> stages) {
    if (stages.empty()) return;
    std::array<uint8_t, kMaxKeys> found;
    Find(stages, found.data());
    Keep([&](size_t i) { return found[i] == 0; });
  }

  // Inserts and drops the first `some` keys. Returns how many were new, and marks them in
  // `is_new`, unless that is null.
  size_t MoveInto(Table &table, size_t some, uint8_t *is_new) {
    table.InsertIsNewMany({First(some), hasher_}, answers_.data());
    for (size_t i = 0; is_new != nullptr && i < some; ++i) is_new[Position(i)] = answers_[i];
    if (some == count_) {
      count_ = 0;
    } else {
      Keep([&](size_t i) { return i >= some; });
    }
    return std::accumulate(answers_.begin(), answers_.begin() + some, 0U);
  }

 private:
  size_t Position(size_t i) const { return moved_ ? positions_[i] : i; }

  KeyBatch First(size_t some) const {
    return {Digests{lows_.data(), hasher_.wide() ? highs_.data() : nullptr}, some};
  }

  template <class Wanted>
  void Keep(const Wanted &wanted) {
    size_t kept = 0;
    for (size_t i = 0, count = count_; i < count; ++i) {
      lows_[kept] = lows_[i];
      if (hasher_.wide()) highs_[kept] = highs_[i];
      positions_[kept] = static_cast<uint16_t>(Position(i));
      kept += wanted(i) ? 1U : 0U;
    }
    count_ = kept;
    moved_ = true;
  }

  const KeyHasher &hasher_;
  size_t count_;
  bool moved_ = false;
  alignas(kCacheLine) std::array<uint64_t, kMaxKeys> lows_;
  std::array<uint64_t, kMaxKeys> highs_;
  std::array<uint16_t, kMaxKeys> positions_;  // where each key was at first, once any has moved
  std::array<uint8_t, kMaxKeys> answers_;
};

GrowingFilter::GrowingFilter(const Blueprint &blueprint, const Settings &settings,
                             std::span<Bits> tables)
    : Filter(blueprint, settings, tables[0].writable()) {
  for (size_t i = 0; i < blueprint.table_count; ++i) {
    AddStage(std::move(tables[i]), blueprint.shapes[i]);
  }
}

TableShape GrowingFilter::Shape(size_t table) const {
  const Stage &stage = stages_[table];
  return {stage.table.bits().size(), stage.capacity, stage.keys, stage.table.rounds()};
}

void GrowingFilter::AddStage(Bits bits, const TableShape &shape) {
  Stage &stage = stages_[stage_count_];
  stage = {Table(Layout::kBits, std::move(bits), shape.rounds), shape.capacity, shape.keys};
  blocks_[stage_count_++] = stage.table.blocks();
  if (shape.keys > shape.capacity) status_ = BLOOM_OVERFULL;
}

BloomStatus GrowingFilter::Grow() {
  TableShape shape;
  BLOOMKIT_TRY(PlanNextStage(rate, hasher.function, stage_count_, newest().capacity, shape));
  Bits bits;
  BLOOMKIT_TRY(bits.Resize(shape.bits));
  AddStage(std::move(bits), shape);
  return BLOOM_OK;
}

// A stage passes its capacity only if growth failed, and later stages cannot make up for that.
void GrowingFilter::CountNewKeys(uint64_t keys) {
  newest().keys = std::min(newest().keys + keys, newest().table.bits().size());  // as in files
  if (newest().keys > newest().capacity) status_ = BLOOM_OVERFULL;
}

BloomStatus GrowingFilter::Insert(Digest digest) {
  int is_new = 0;
  return InsertIsNew(digest, is_new);
}

BloomStatus GrowingFilter::InsertIsNew(Digest digest, int &is_new) {
  const bool full = newest().room() == 0;
  is_new = 1 - IsInFirst(full ? stage_count_ : stage_count_ - 1, digest);
  if (is_new == 0) return status_;
  // After a failure, asking again for every key would make each a system call.
  constexpr uint64_t kKeysBetweenAttempts = 1024;
  if (full && (newest().keys - newest().capacity) % kKeysBetweenAttempts == 0) Grow();
  is_new = newest().table.InsertIsNew(digest);
  CountNewKeys(static_cast<uint64_t>(is_new));
  return status_;
}

void GrowingFilter::TestMany(const KeyBatch &batch, uint8_t *results) const {
  if (stage_count_ == 1) return stages_[0].table.TestMany({batch, hasher}, results, threads);
  const auto test = [&](size_t first, size_t count) {
    for (const size_t end = first + count; first < end; first += Chunk::kMaxKeys) {
      Chunk chunk({batch, hasher, first, std::min(Chunk::kMaxKeys, end - first)});
      chunk.Find({stages_.data(), stage_count_}, results + first);
    }
  };
  SplitAmongThreads(batch.count, UsefulThreads(batch.count, threads), test);
}

// Stops at the very key where single calls would grow, so that both give the same stages.
void GrowingFilter::InsertChunk(Chunk &chunk, uint8_t *is_new) {
  while (chunk.count() > 0) {
    const bool may_fill = newest().room() < chunk.count();
    chunk.DropFound({stages_.data(), may_fill ? stage_count_ : stage_count_ - 1});
    if (chunk.count() == 0) return;
    const bool has_room = newest().room() > 0 || Grow() == BLOOM_OK;
    const uint64_t some =
        std::min<uint64_t>(chunk.count(), has_room ? newest().room() : UINT64_MAX);
    CountNewKeys(chunk.MoveInto(newest().table, static_cast<size_t>(some), is_new));
  }
}

BloomStatus GrowingFilter::InsertMany(const KeyBatch &batch, uint8_t *is_new) {
  if (is_new != nullptr) std::fill_n(is_new, batch.count, 0);
  for (size_t first = 0; first < batch.count; first += Chunk::kMaxKeys) {
    Chunk chunk({batch, hasher, first, std::min(Chunk::kMaxKeys, batch.count - first)});
    InsertChunk(chunk, is_new == nullptr ? nullptr : is_new + first);
  }
  return status_;
}

void GrowingFilter::Clear() {
  while (stage_count_ > 1) stages_[--stage_count_] = {};
  newest().table.bits().Clear();
  newest().keys = 0;
  status_ = BLOOM_OK;
}

void GrowingFilter::Fill() {
  Clear();
  newest().table.bits().Fill();
  CountNewKeys(newest().table.bits().size());
}

}  // namespace bloomkit::core
