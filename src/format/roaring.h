// Roaring's portable format, as RoaringBitmap/RoaringFormatSpec gives it.
//
// A 32-bit bitmap is a header, then a container for each 65,536 values of which some are set. The
// 64-bit form is a count of buckets, then for each its values' high half and a 32-bit bitmap.
#pragma once

#include <span>

#include "bitmap/bits.h"
#include "kernels/bitmap/loops.h"

namespace bloomkit::core::roaring {

enum class Width : uint8_t { k32, k64 };

// Into empty bits, which end after the largest value. Nothing is allocated for bytes it refuses.
[[nodiscard]] BloomStatus Read(Width width, std::span<const uint8_t> bytes, uint64_t max_capacity,
                               Bits &bits);

// 0 if a value is too large for the width.
uint64_t Size(Width width, const Bits &bits);
[[nodiscard]] BloomStatus Write(Width width, const Bits &bits, std::span<uint8_t> buffer);

// ---- What reading and writing share ----

inline constexpr uint32_t kPlainCookie = 12346;
inline constexpr uint16_t kRunsCookie = 12347;
inline constexpr uint32_t kContainerBits = 64 * kContainerWords;
inline constexpr uint32_t kBitsetBytes = 8 * kContainerWords;

enum class Form : uint8_t {
  kArray,   // sorted u16 values
  kBitset,  // as our own words
  kRuns,    // a u16 count, then pairs of u16 start and u16 length - 1
};

// Of a container that is not flagged as runs.
constexpr Form PlainForm(uint32_t values) { return values <= 4096 ? Form::kArray : Form::kBitset; }

constexpr uint32_t BytesOf(Form form, Census census) {
  if (form == Form::kRuns) return 2 + 4 * census.runs;
  return form == Form::kArray ? 2 * census.values : kBitsetBytes;
}

// Where the parts of a 32-bit bitmap's header lie.
struct Header {
  static constexpr size_t kFlagsAt = 4;  // a bit for each container, set for runs

  size_t containers;
  bool has_flags;

  bool has_offsets() const { return !has_flags || containers >= 4; }
  // For each container, a u16 key and a u16 count of values - 1.
  size_t keys_at() const { return has_flags ? kFlagsAt + (containers + 7) / 8 : 8; }
  size_t offsets_at() const { return keys_at() + 4 * containers; }
  size_t size() const { return offsets_at() + (has_offsets() ? 4 * containers : 0); }
};

}  // namespace bloomkit::core::roaring
