// The rows of the smallest table of fingerprints, without their empty slots. That table takes
// 14 KiB, however few keys it has. Packed, it takes about 1 KiB and two bytes for each key.
//
// The rows lie end to end, so lengthening one moves all that follow. Each has at least one slot,
// which may be empty, so that FingerprintTable::Put can saturate any row without allocating.
#pragma once

#include "kernels/fingerprints/buckets.h"
#include "platform/storage.h"

namespace bloomkit::core {

class PackedRows {
 public:
  static constexpr uint32_t kRows = 224;

  [[nodiscard]] BloomStatus Init(uint32_t check_width);
  uint64_t byte_size() const { return sizeof starts_ + bytes_.size(); }

  uint32_t Length(uint32_t row) const { return uint32_t{starts_[row + 1]} - starts_[row]; }
  // A whole cache line can be read from here, whatever the row's length.
  const uint8_t *Slots(uint32_t row) const { return bytes_.data() + 2 * starts_[row]; }
  uint64_t CheckAt(uint32_t row, uint32_t i) const {
    if (check_bytes_ == 0) return 0;
    return LoadLittle(bytes_.data() + CheckOffset(starts_[row] + i)) &
           UINT64_MAX >> (64 - 8 * check_bytes_);
  }

  // Sets slot `i` and its check. If `i` is the row's length, the row gets one more slot first.
  [[nodiscard]] BloomStatus Set(uint32_t row, uint32_t i, uint16_t slot, uint64_t check);

 private:
  size_t CheckOffset(uint32_t place) const {
    return 2 * size_t{capacity_} + size_t{place} * check_bytes_;
  }
  BloomStatus Reserve(uint32_t slots);
  BloomStatus Lengthen(uint32_t row);

  Storage bytes_;  // the slots up to the capacity, then their checks, then a spare cache line
  uint16_t capacity_ = 0;
  uint16_t check_bytes_ = 0;
  std::array<uint16_t, kRows + 1> starts_{};  // the last is where the slots end
};

}  // namespace bloomkit::core
