#include "bitmap/region_sorter.h"

#include <algorithm>

#include "platform/system.h"

namespace bloomkit::core {
namespace {

// Buckets are checked for fullness only this often, and have this much slack.
constexpr size_t kProbesPerCheck = 4 * LargeBatch::kProbesAtOnce;

constexpr size_t kProbesPerLine = kCacheLine / sizeof(uint64_t);

}  // namespace

BloomStatus RegionSorter::Prepare(const LargeBatch &batch, size_t first, size_t count,
                                  size_t scratch_probes) {
  batch_ = &batch;
  next_ = first;
  end_ = first + count;
  // Passes of equal length, with a margin so that chance does not leave a short one over.
  const uint64_t total = uint64_t{count} * batch.probes_per_key;
  const auto even = static_cast<size_t>(total / DivideUp(total, scratch_probes) / batch.regions);
  bucket_limit_ = even + even / 32 + 1;
  // An odd number of cache lines, so that the buckets' ends fall in different cache sets.
  const auto lines = static_cast<size_t>(DivideUp(bucket_limit_ + kProbesPerCheck, kProbesPerLine));
  bucket_stride_ = (lines | 1) * kProbesPerLine;
  const size_t per_probe = sizeof(uint64_t) + (batch.results == nullptr ? 0 : 1);
  return scratch_.Resize(BucketStart(batch.regions) * per_probe);
}

bool RegionSorter::TouchScratchWithin(double nanoseconds) {
  constexpr size_t kPage = 4096;
  constexpr size_t kSteps = 16;
  const size_t step_bytes = scratch_.size() / kSteps;
  const uint64_t start = MonotonicNanoseconds();
  for (size_t step = 1, at = 0; step <= kSteps; ++step) {
    for (; at < step * step_bytes; at += kPage) scratch_.data()[at] = 0;
    const auto spent = static_cast<double>(MonotonicNanoseconds() - start);
    if (spent > nanoseconds * static_cast<double>(step) / kSteps) return false;
  }
  return true;
}

// A read keeps each key's region in its result, until RestoreOrder swaps in the answer.
template <bool kNoteRegions>
void RegionSorter::SortSome(size_t count) {
  alignas(kCacheLine) std::array<uint64_t, LargeBatch::kProbesAtOnce> fresh;
  batch_->make_probes(next_, count, fresh.data());
  uint64_t *const buckets = probes();
  uint8_t *const notes = kNoteRegions ? batch_->results + next_ : nullptr;
  const unsigned shift = batch_->region_shift;
  const size_t total = count * batch_->probes_per_key;
  BLOOMKIT_UNROLL
  for (size_t i = 0; i < total; ++i) {
    const auto region = static_cast<size_t>(fresh[i] >> shift);
    uint64_t *const slot = buckets + bucket_ends_[region]++;
    *slot = fresh[i];
    Prefetch(slot + 2 * kProbesPerLine);  // more streams than the hardware follows
    if constexpr (kNoteRegions) notes[i] = static_cast<uint8_t>(region);
  }
  next_ += count;
}

void RegionSorter::SortPass() {
  pass_first_ = next_;
  for (size_t region = 0; region < batch_->regions; ++region) {
    bucket_ends_[region] = static_cast<uint32_t>(BucketStart(region));
  }
  const size_t step = LargeBatch::kProbesAtOnce / batch_->probes_per_key;
  for (bool full = false; !full && !done();) {
    for (size_t i = 0; i < kProbesPerCheck && !done(); i += LargeBatch::kProbesAtOnce) {
      const size_t count = std::min(step, end_ - next_);
      batch_->results == nullptr ? SortSome<false>(count) : SortSome<true>(count);
    }
    for (size_t region = 0; region < batch_->regions; ++region) {
      full |= bucket_ends_[region] > BucketStart(region) + bucket_limit_;
    }
  }
}

void RegionSorter::RunRegion(size_t region) {
  const size_t start = BucketStart(region);
  batch_->run_probes(probes() + start, bucket_ends_[region] - start,
                     batch_->results == nullptr ? nullptr : answers() + start);
}

void RegionSorter::RestoreOrder() {
  std::array<const uint8_t *, kMaxRegions> next_answer{};
  for (size_t region = 0; region < batch_->regions; ++region) {
    next_answer[region] = answers() + BucketStart(region);
  }
  for (uint8_t &result : std::span(batch_->results + pass_first_, next_ - pass_first_)) {
    result = *next_answer[result]++;
  }
}

}  // namespace bloomkit::core
