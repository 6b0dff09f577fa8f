// Tables are little-endian in memory as on disk, and may lie at any address. That is what lets
// every machine map a file, or view a caller's bytes, without copying.
#pragma once

#include <algorithm>
#include <array>
#include <atomic>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <cstring>

#include "platform/compiler.h"

namespace bloomkit::core {

inline constexpr size_t kCacheLine = 64;

constexpr uint64_t DivideUp(uint64_t value, uint64_t unit) { return (value + unit - 1) / unit; }
constexpr uint64_t RoundUp(uint64_t value, uint64_t unit) { return DivideUp(value, unit) * unit; }

// Converts in either direction.
template <class T>
BLOOMKIT_INLINE T LittleEndian(T value) {
  if constexpr (std::endian::native == std::endian::little) {
    return value;
  } else {
    auto bytes = std::bit_cast<std::array<uint8_t, sizeof(T)>>(value);
    std::reverse(bytes.begin(), bytes.end());
    return std::bit_cast<T>(bytes);
  }
}

template <class T = uint64_t>
BLOOMKIT_INLINE T LoadLittle(const uint8_t *bytes) {
  T value;
  std::memcpy(&value, bytes, sizeof value);
  return LittleEndian(value);
}

template <class T>
BLOOMKIT_INLINE void StoreLittle(uint8_t *bytes, T value) {
  value = LittleEndian(value);
  std::memcpy(bytes, &value, sizeof value);
}

// The aligned word at `bytes`, in table byte order. Older libc++ has no std::atomic_ref.
BLOOMKIT_INLINE std::atomic<uint64_t> &AtomicWord(const uint8_t *bytes) {
  static_assert(sizeof(std::atomic<uint64_t>) == sizeof(uint64_t));
  void *word = const_cast<uint8_t *>(bytes);
  return *static_cast<std::atomic<uint64_t> *>(word);
}

}  // namespace bloomkit::core
