// The few things that each compiler spells its own way.
#pragma once

#include <cstdint>

#if defined(_MSC_VER) && !defined(__clang__)
#include <intrin.h>
#define BLOOMKIT_INLINE __forceinline
#define BLOOMKIT_INLINE_LAMBDA
#define BLOOMKIT_NOINLINE __declspec(noinline)
#define BLOOMKIT_FLATTEN
#define BLOOMKIT_UNROLL
#else
#define BLOOMKIT_INLINE inline __attribute__((always_inline))
#define BLOOMKIT_INLINE_LAMBDA __attribute__((always_inline))
#define BLOOMKIT_NOINLINE __attribute__((noinline))
#define BLOOMKIT_FLATTEN __attribute__((flatten))
#define BLOOMKIT_UNROLL _Pragma("GCC unroll 8")
#endif

// Returns from the enclosing function unless `call` gives BLOOM_OK.
#define BLOOMKIT_TRY(call)                                                       \
  do {                                                                           \
    if (const BloomStatus failure = (call); failure != BLOOM_OK) return failure; \
  } while (false)

namespace bloomkit::core {

BLOOMKIT_INLINE void Prefetch(const void *address) {
#if defined(__GNUC__) || defined(__clang__)
  __builtin_prefetch(address);
#elif defined(_M_ARM64)
  __prefetch(address);
#else
  _mm_prefetch(static_cast<const char *>(address), _MM_HINT_T0);
#endif
}

// As a number, since it may lie outside the object, where a pointer may not point.
BLOOMKIT_INLINE void PrefetchPast(const void *address, uintptr_t bytes) {
  // NOLINTNEXTLINE(performance-no-int-to-ptr)
  Prefetch(reinterpret_cast<const void *>(reinterpret_cast<uintptr_t>(address) + bytes));
}

// The top half of the 128-bit product: scales a hash to [0, range).
BLOOMKIT_INLINE uint64_t MultiplyHigh(uint64_t hash, uint32_t range) {
#ifdef __SIZEOF_INT128__
  return static_cast<uint64_t>((static_cast<__uint128_t>(hash) * range) >> 64);
#else
  return ((hash >> 32) * range + (((hash & UINT32_MAX) * range) >> 32)) >> 32;
#endif
}

// Likewise, for any two numbers.
BLOOMKIT_INLINE uint64_t MultiplyHigh64(uint64_t a, uint64_t b) {
#ifdef __SIZEOF_INT128__
  return static_cast<uint64_t>((static_cast<__uint128_t>(a) * b) >> 64);
#else
  const uint64_t first = (a >> 32) * (b & UINT32_MAX) + ((a & UINT32_MAX) * (b & UINT32_MAX) >> 32);
  const uint64_t second = (a & UINT32_MAX) * (b >> 32) + (first & UINT32_MAX);
  return (a >> 32) * (b >> 32) + (first >> 32) + (second >> 32);
#endif
}

}  // namespace bloomkit::core
