// The size of a cuckoo table: its rate for a number of keys, and the best size for a job.
#pragma once

#include <bloomkit/status.h>

#include <cstdint>

#include "kernels/cuckoo/buckets.h"

namespace bloomkit::core {

struct CuckooShape {
  uint32_t buckets = 0;
  uint32_t width = 0;  // of a print, in bits

  bool operator==(const CuckooShape &) const = default;

  uint64_t slots() const { return uint64_t{buckets} * kBucketSlots; }
  uint64_t bits() const { return slots() * width + Buckets::kPaddingBits; }
  uint64_t bytes() const { return RoundUp(bits(), 8 * kCacheLine) / 8; }

  // How many different spots (see Spot) there are. Those with print 1 are twice as likely as the
  // others, and this is the number of equally likely ones that would collide as often.
  double spots() const;

  // The distinct keys that leave this many spots taken.
  double KeysFor(double taken_spots) const;

  // A false-positive rate that all but the unluckiest sets of `keys` stay under.
  double RateBound(uint64_t keys, bool wide_hash) const;
};

struct CuckooPlan {
  CuckooShape shape{};
  uint64_t keys = 0;
  double rate = 0;  // the bound with that many keys
  bool wide_hash = false;
};

// Each finds the third of keys, rate and bytes. A caller's hash may not be widened.
[[nodiscard]] BloomStatus SmallestCuckoo(uint64_t keys, double rate, bool may_widen_hash,
                                         CuckooPlan &plan);
[[nodiscard]] BloomStatus RoomiestCuckoo(uint64_t bytes, double rate, bool may_widen_hash,
                                         CuckooPlan &plan);
[[nodiscard]] BloomStatus StrictestCuckoo(uint64_t bytes, uint64_t keys, bool may_widen_hash,
                                          CuckooPlan &plan);

}  // namespace bloomkit::core
