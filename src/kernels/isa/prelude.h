// What a kernel's file includes before it switches instruction set.
//
// It then defines an `Isa` and includes generic.h, between BLOOMKIT_TARGET_BEGIN and _END. Code in
// there has internal linkage, and everything shared is included out here, so no AVX copy of a
// common inline function can leak into baseline code, as it could with a per-file -mavx2.
//
// An Isa gives these, or inherits Scalar's:
//   Words, HalfWords      vectors of 64-bit and of 32-bit lanes, which may be plain integers
//   Salt(hash, salts)     hash * salts, where the low half of each salt is 0
//   MultiplyHalves(a, b)  the 64-bit products of the lanes' low halves
//   PopCount(words)       for each lane
//   AnySet(vector)        a byte that is 0 only if all lanes are
//   NonZeroLanes(words)   a bit for each lane
//   Decode(word, base, indexes)  base plus each set bit's position; may write all 64 entries
// and, if its vectors multiply faster than plain code:
//   LoadPairs(data, offsets, shift)  the two words at each lane's data + offset + shift
//   LanesWithin(words, least, most)  a bit for each such lane; all are below 2^63
//   IfAbove(words, limit, a, b)      a in the lanes that are above it, and b in the others
//   LanesAbove(words, limit)         a bit for each of those
//   SwapBytes(words)
// It may also have faster ways for the helpers in vectors.h, and for BitLayout::Positions.
#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <cstdlib>
#include <cstring>
#include <type_traits>

#ifdef _MSC_VER
#include <intrin.h>  // xxhash.h would include it after the switch
#endif

#include "kernels/kernel.h"
#include "platform/bytes.h"
#include "platform/compiler.h"

// The features that dispatch.cpp checks for before it picks each kernel.
#define BLOOMKIT_AVX2 "avx2,bmi,bmi2,popcnt"
#define BLOOMKIT_AVX512 \
  "avx512f,avx512dq,avx512bw,avx512vl,avx512vbmi2,avx512vpopcntdq,bmi,bmi2,popcnt"

#define BLOOMKIT_PRAGMA(text) _Pragma(#text)

#ifdef __GNUC__
#define BLOOMKIT_NO_UNROLL BLOOMKIT_PRAGMA(GCC unroll 1)
#else
#define BLOOMKIT_NO_UNROLL
#endif

#ifdef __clang__
#define BLOOMKIT_TARGET_BEGIN(features) \
  BLOOMKIT_PRAGMA(clang attribute push(__attribute__((target(features))), apply_to = function))
#define BLOOMKIT_TARGET_END BLOOMKIT_PRAGMA(clang attribute pop)
#else
#define BLOOMKIT_TARGET_BEGIN(features) \
  BLOOMKIT_PRAGMA(GCC push_options) BLOOMKIT_PRAGMA(GCC target(features))
#define BLOOMKIT_TARGET_END BLOOMKIT_PRAGMA(GCC pop_options)
#endif

namespace bloomkit::core {

// The portable Isa. Every kernel also uses it for the words after the last whole vector.
struct Scalar {
  using Words = uint64_t;
  using HalfWords = uint32_t;

  static BLOOMKIT_INLINE Words Salt(uint64_t hash, Words salts) { return hash * salts; }

  static BLOOMKIT_INLINE Words MultiplyHalves(Words a, Words b) {
    return (a & UINT32_MAX) * (b & UINT32_MAX);
  }

  static BLOOMKIT_INLINE Words PopCount(Words word) {
    return static_cast<Words>(std::popcount(word));
  }

  static BLOOMKIT_INLINE uint8_t AnySet(Words word) { return word != 0 ? 1 : 0; }

  static BLOOMKIT_INLINE uint8_t NonZeroLanes(Words word) { return AnySet(word); }

  // Writes four at a time whether they exist or not, as the exact count is unpredictable. See
  // Langdale and Lemire, "Parsing Gigabytes of JSON per Second", 2019.
  static BLOOMKIT_INLINE void Decode(uint64_t word, uint64_t base, uint64_t *indexes) {
    do {
      BLOOMKIT_UNROLL
      for (int i = 0; i < 4; ++i) {
        *indexes++ = base + static_cast<uint64_t>(std::countr_zero(word));
        word &= word - 1;
      }
    } while (word != 0);
  }
};

}  // namespace bloomkit::core
