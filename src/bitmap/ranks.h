// Rank and select: owns the index that kernels/bitmap/loops.h describes.
#pragma once

#include "bitmap/bits.h"
#include "kernels/bitmap/loops.h"

namespace bloomkit::core {

class Ranks {
 public:
  Ranks() = default;
  Ranks(const Ranks &) = delete;
  Ranks &operator=(const Ranks &) = delete;
  ~Ranks();

  [[nodiscard]] BloomStatus Build(const Bits &bits);

  // False once the bitmap was resized or destroyed. No query may be made then.
  bool has_bitmap() const { return lease_->valid; }
  uint64_t byte_size() const { return sizeof *this + ranks_.size() + samples_.size(); }

  uint64_t Rank(uint64_t position) const { return loops_.rank(index_, position); }
  uint64_t Select(uint64_t number) const { return loops_.select(index_, number); }
  void RankMany(std::span<const uint64_t> positions, uint64_t *results) const {
    loops_.rank_many(index_, positions, results);
  }
  void SelectMany(std::span<const uint64_t> numbers, uint64_t *results) const {
    loops_.select_many(index_, numbers, results);
  }

 private:
  [[nodiscard]] BloomStatus RankLines(const Bits &bits);
  void RankEmptyLines(size_t begin, size_t end);
  [[nodiscard]] BloomStatus TakeSamples();

  RankIndex index_{};
  const BitmapLoops &loops_ = ActiveLoops<BitmapLoops>();
  Lease *lease_ = nullptr;
  Storage ranks_;
  Storage samples_;
};

}  // namespace bloomkit::core
