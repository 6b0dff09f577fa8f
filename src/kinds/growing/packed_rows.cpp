#include "kinds/growing/packed_rows.h"

#include <numeric>

namespace bloomkit::core {

BloomStatus PackedRows::Init(uint32_t check_width) {
  check_bytes_ = static_cast<uint16_t>(DivideUp(check_width, 8));
  BLOOMKIT_TRY(Reserve(kRows));
  std::iota(starts_.begin(), starts_.end(), uint16_t{0});
  return BLOOM_OK;
}

// The capacity grows in equal steps, so a filter takes the same memory after a save and a load.
BloomStatus PackedRows::Reserve(uint32_t slots) {
  constexpr uint32_t kSlotsInStep = 64;
  if (slots <= capacity_) return BLOOM_OK;
  const auto capacity = static_cast<uint16_t>(RoundUp(slots, kSlotsInStep));
  BLOOMKIT_TRY(bytes_.Resize(uint64_t{capacity} * (2U + check_bytes_) + kCacheLine));
  const uint8_t *const old_checks = bytes_.data() + CheckOffset(0);
  capacity_ = capacity;
  std::memmove(bytes_.data() + CheckOffset(0), old_checks, size_t{starts_.back()} * check_bytes_);
  return BLOOM_OK;
}

BloomStatus PackedRows::Lengthen(uint32_t row) {
  BLOOMKIT_TRY(Reserve(starts_.back() + 1U));
  const uint32_t place = starts_[row + 1];
  const auto open_gap = [&](size_t offset, size_t bytes) {
    uint8_t *const gap = bytes_.data() + offset;
    std::memmove(gap + bytes, gap, (starts_.back() - place) * bytes);
  };
  open_gap(2 * size_t{place}, 2);
  open_gap(CheckOffset(place), check_bytes_);
  // This row and all later ones end one slot later. Looping over every row vectorises best.
  const auto first = static_cast<uint16_t>(row);
  uint16_t *const ends = &starts_[1];
  for (uint16_t i = 0; i < kRows; ++i) ends[i] = static_cast<uint16_t>(ends[i] + (i >= first));
  return BLOOM_OK;
}

BloomStatus PackedRows::Set(uint32_t row, uint32_t i, uint16_t slot, uint64_t check) {
  if (i == Length(row)) BLOOMKIT_TRY(Lengthen(row));
  const uint32_t place = starts_[row] + i;
  StoreLittle(bytes_.data() + 2 * size_t{place}, slot);
  check = LittleEndian(check);
  std::memcpy(bytes_.data() + CheckOffset(place), &check, check_bytes_);
  return BLOOM_OK;
}

}  // namespace bloomkit::core
