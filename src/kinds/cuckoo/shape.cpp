#include "kinds/cuckoo/shape.h"

#include <bloomkit/library.h>

#include <algorithm>
#include <cmath>

#include "filter/first_passing.h"
#include "hash/key_hasher.h"

namespace bloomkit::core {
namespace {

constexpr uint32_t kMostBuckets = UINT32_MAX - 1;

// Buckets of four can be filled to 98%, but the last keys would each move many others. With narrow
// prints, a lower load costs a third of a bit a key and saves about 15% of the time.
uint64_t RoomIn(CuckooShape shape) {
  constexpr uint64_t kSpareSlots = 16;  // small tables fill less evenly
  const uint64_t load_percent = shape.width <= 12 ? 89 : 92;
  return (shape.slots() - std::min(shape.slots(), kSpareSlots)) * load_percent / 100;
}

CuckooShape LargestIn(uint64_t bytes, uint32_t width) {
  const uint64_t bits = bytes / kCacheLine * kCacheLine * 8;
  const uint64_t pairs = (bits - Buckets::kPaddingBits) / (2 * kBucketSlots * width);
  return {static_cast<uint32_t>(std::min<uint64_t>(2 * pairs, kMostBuckets)), width};
}

CuckooPlan PlanFor(CuckooShape shape, uint64_t keys, double rate, bool may_widen_hash) {
  const bool wide = may_widen_hash && NeedsWideHash(static_cast<double>(keys), rate);
  return {shape, keys, shape.RateBound(keys, wide), wide};
}

bool Holds(CuckooShape shape, uint64_t keys, double rate, bool may_widen_hash) {
  return keys <= RoomIn(shape) && PlanFor(shape, keys, rate, may_widen_hash).rate <= rate;
}

template <class Visit>
void ForEachWidth(const Visit &visit) {
  for (uint32_t width = Buckets::kLeastWidth; width <= 64; ++width) {
    if (Buckets::IsValidWidth(width)) visit(width);
  }
}

BloomStatus CheckBudget(uint64_t bytes) {
  if (bytes < kCacheLine) return BLOOM_INVALID_SIZE;
  return bytes > BLOOM_MAX_TABLE_BYTES ? BLOOM_TOO_LARGE : BLOOM_OK;
}

}  // namespace

double CuckooShape::spots() const {
  const double prints = std::ldexp(1, static_cast<int>(width));
  return buckets / 2.0 * prints * prints / (prints + 2);
}

double CuckooShape::KeysFor(double taken_spots) const {
  // A full table counts as just short of full, which keeps the answer finite.
  const double nearly_full = 1 - std::max(0.5 / spots(), 0x1p-53);
  return -spots() * std::log1p(-std::min(taken_spots / spots(), nearly_full));
}

// An absent key passes only if a stored key has the same spot, however the table is arranged. So
// the rate varies only with how many keys have print 1, which is twice as likely as the others.
double CuckooShape::RateBound(uint64_t keys, bool wide_hash) const {
  constexpr double kMargin = 1.02;  // keeps a measured rate clear of the promised one
  const auto count = static_cast<double>(keys);
  const double prints = std::ldexp(1, static_cast<int>(width));
  const double expected = 2 * count / prints;
  const double twice = std::min(count, expected + 5 * std::sqrt(expected) + 2);
  return kMargin * (count + twice) / (buckets / 2.0 * prints) + CollisionRate(count, wide_hash);
}

// A narrower print in an emptier table is sometimes the smaller, so every width is tried.
BloomStatus SmallestCuckoo(uint64_t keys, double rate, bool may_widen_hash, CuckooPlan &plan) {
  if (keys > RoomIn({kMostBuckets, 64})) return BLOOM_TOO_LARGE;
  if (CollisionRate(static_cast<double>(keys), may_widen_hash) > rate / 2) {
    return BLOOM_RATE_UNREACHABLE;
  }
  constexpr uint64_t kTooManyLines = BLOOM_MAX_TABLE_BYTES / kCacheLine + 1;
  uint64_t fewest = kTooManyLines;
  ForEachWidth([&](uint32_t width) {
    const auto holds = [&](uint64_t lines) {
      return Holds(LargestIn(lines * kCacheLine, width), keys, rate, may_widen_hash);
    };
    if (fewest == 1 || !holds(fewest - 1)) return;
    fewest = FirstPassing(1, fewest, holds);
    plan = PlanFor(LargestIn(fewest * kCacheLine, width), keys, rate, may_widen_hash);
  });
  return fewest == kTooManyLines ? BLOOM_TOO_LARGE : BLOOM_OK;
}

BloomStatus RoomiestCuckoo(uint64_t bytes, double rate, bool may_widen_hash, CuckooPlan &plan) {
  BLOOMKIT_TRY(CheckBudget(bytes));
  plan = {};
  ForEachWidth([&](uint32_t width) {
    const CuckooShape shape = LargestIn(bytes, width);
    const auto too_many = [&](uint64_t keys) { return !Holds(shape, keys, rate, may_widen_hash); };
    const uint64_t keys = FirstPassing(1, RoomIn(shape) + 1, too_many) - 1;
    if (keys > plan.keys) plan = PlanFor(shape, keys, rate, may_widen_hash);
  });
  return plan.keys == 0 ? BLOOM_RATE_UNREACHABLE : BLOOM_OK;
}

BloomStatus StrictestCuckoo(uint64_t bytes, uint64_t keys, bool may_widen_hash, CuckooPlan &plan) {
  BLOOMKIT_TRY(CheckBudget(bytes));
  if (keys > RoomIn({kMostBuckets, 64})) return BLOOM_TOO_LARGE;
  plan = {.rate = 1};
  ForEachWidth([&](uint32_t width) {
    const CuckooShape shape = LargestIn(bytes, width);
    if (keys > RoomIn(shape)) return;
    const CuckooPlan next = PlanFor(shape, keys, shape.RateBound(keys, true), may_widen_hash);
    if (next.rate < plan.rate) plan = next;
  });
  return plan.keys == 0 ? BLOOM_RATE_UNREACHABLE : BLOOM_OK;
}

}  // namespace bloomkit::core
