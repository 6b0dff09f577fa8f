// Rank and select: owns the index that kernels/bitmap/loops.h describes.
#pragma once

#include "bitmap/bits.h"
#include "bitmap/revisions.h"
#include "kernels/bitmap/loops.h"
#include "platform/spin_lock.h"

namespace bloomkit::core {

// It follows its bitmap: the first query after a change counts the bits again. Any number of
// threads may ask at once.
class Ranks {
 public:
  Ranks(const Bits &bits, const Revisions &revisions) : bits_(bits), revisions_(revisions) {}

  // Brings the index up to date, unless memory fails.
  [[nodiscard]] BloomStatus Refresh() { return IsFresh() ? BLOOM_OK : Rebuild(); }
  uint64_t ByteSize();

  uint64_t Rank(uint64_t position) {
    return IsFresh() ? loops_.rank(index_, position) : RankAfterChange(position);
  }
  uint64_t Select(uint64_t number) {
    return IsFresh() ? loops_.select(index_, number) : SelectAfterChange(number);
  }
  // After Refresh.
  void RankMany(std::span<const uint64_t> positions, uint64_t *results) const {
    loops_.rank_many(index_, positions, results);
  }
  void SelectMany(std::span<const uint64_t> numbers, uint64_t *results) const {
    loops_.select_many(index_, numbers, results);
  }

 private:
  bool IsFresh() const { return indexed_.load(std::memory_order_acquire) == revisions_.current(); }
  uint64_t RankAfterChange(uint64_t position);
  uint64_t SelectAfterChange(uint64_t number);

  [[nodiscard]] BloomStatus Rebuild();
  [[nodiscard]] BloomStatus RankLines();
  void RankEmptyLines(size_t begin, size_t end);
  [[nodiscard]] BloomStatus TakeSamples();

  RankIndex index_{};
  const BitmapLoops &loops_ = ActiveLoops<BitmapLoops>();
  const Bits &bits_;
  const Revisions &revisions_;
  std::atomic<uint64_t> indexed_ = 0;  // the revision; none is 0
  SpinLock rebuilding_;
  Storage ranks_;
  Storage samples_;
};

}  // namespace bloomkit::core
