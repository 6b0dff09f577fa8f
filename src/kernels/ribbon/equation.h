// From a digest to its equation. `Words` is one key's integer, or a vector of several.
#pragma once

#include "kernels/isa/prelude.h"
#include "kernels/ribbon/loops.h"

namespace bloomkit::core::ribbon {
namespace {

inline constexpr uint64_t kGoldenRatio = 0x9e3779b97f4a7c15;

template <class Words>
BLOOMKIT_INLINE Words Stir(Words hash, Words high) {
  hash += high + kGoldenRatio;
  return hash ^ hash >> 32;
}

// Mixing a digest's low half gives its hash in the first layer. Mixing that gives its coefficients,
// which are also its hash in the next layer. The step can be undone, so distinct digests stay
// distinct; and it spreads out digests that share their top bits.
template <class Words>
BLOOMKIT_INLINE Words Mix(Words hash, Words high) {
  return Stir(hash, high) * kGoldenRatio;
}

// `high` comes in again so that two digests whose coefficients collide still differ here.
template <class Words>
BLOOMKIT_INLINE Words FingerprintOf(Words hash, Words high, uint32_t columns) {
  return (Stir(hash, high) + high) * 0xd6e8feb86659fd93 >> (64 - columns);
}

// The bucket times kRanks, plus the rank. It rises with the hash.
template <class Isa, class Words>
BLOOMKIT_INLINE Words PositionOf(Words hash, uint32_t buckets) {
  const Words range = Words{} + buckets;
  return (Isa::MultiplyHalves(hash >> 32, range) + (Isa::MultiplyHalves(hash, range) >> 32)) >> 24;
}

template <class Words>
BLOOMKIT_INLINE Words BlockOf(Words bucket) {
  return bucket + (bucket >> kSegmentShift);
}

// `levels` is the byte that holds the bucket's level.
template <class Words>
BLOOMKIT_INLINE Words RankLimitOf(Words bucket, Words levels) {
  constexpr uint64_t kLimits =
      kRankLimits[0] | kRankLimits[1] << 16 | kRankLimits[2] << 32 | kRankLimits[3] << 48;
  const Words level = levels >> (bucket % 4 * 2) & 3;
  return (Words{} + kLimits) >> (level * 16) & UINT16_MAX;
}

}  // namespace
}  // namespace bloomkit::core::ribbon
