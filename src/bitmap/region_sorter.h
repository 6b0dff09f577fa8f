#pragma once

#include <array>
#include <span>

#include "bitmap/scheduler.h"
#include "platform/bytes.h"
#include "platform/storage.h"

namespace bloomkit::core {

// Sorts part of a batch into one bucket for each region, a pass at a time. A pass ends early when
// a bucket fills, so skewed keys need no more room than even ones.
class RegionSorter {
 public:
  [[nodiscard]] BloomStatus Prepare(const LargeBatch &batch, size_t first, size_t count,
                                    size_t scratch_probes);

  // Faults the scratch in, but gives up once that is on course to take longer. Where a virtual
  // machine hands free memory back to its host, fresh pages cost fifty times the usual.
  bool TouchScratchWithin(double nanoseconds);

  bool done() const { return next_ == end_; }

  void SortPass();
  void RunRegion(size_t region);
  // For reads, once every region has run: puts the pass's answers in the order of its keys.
  void RestoreOrder();

 private:
  template <bool kNoteRegions>
  void SortSome(size_t count);

  size_t BucketStart(size_t region) const { return region * bucket_stride_; }
  uint64_t *probes() { return reinterpret_cast<uint64_t *>(scratch_.data()); }
  uint8_t *answers() { return scratch_.data() + BucketStart(batch_->regions) * sizeof(uint64_t); }

  const LargeBatch *batch_ = nullptr;
  size_t pass_first_ = 0;
  size_t next_ = 0;
  size_t end_ = 0;
  size_t bucket_limit_ = 0;
  size_t bucket_stride_ = 0;
  std::array<uint32_t, kMaxRegions> bucket_ends_{};
  Storage scratch_;
};

}  // namespace bloomkit::core
