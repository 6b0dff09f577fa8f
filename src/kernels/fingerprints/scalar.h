// The primitives that loops.h builds on, in plain integers. See FingerprintLoops for what they
// do, and kernels/isa/prelude.h for how a kernel's file includes these.
#pragma once

#include "kernels/fingerprints/buckets.h"
#include "kernels/isa/prelude.h"

namespace bloomkit::core {

// Where the keys of a run go.
struct RunPlaces {
  std::array<uint32_t, kRunKeys> rows;
  std::array<uint16_t, kRunKeys> slots;
  std::array<uint64_t, kRunKeys> checks;
};

struct ScalarBuckets {
  template <bool kChecked>
  static BLOOMKIT_INLINE void Locate(const FingerprintView &view, Digests digests, size_t count,
                                     RunPlaces &places) {
    for (size_t i = 0; i < count; ++i) {
      const Fingerprint key = view.FingerprintOf(digests[i], kChecked);
      places.rows[i] = RowOf(key.node);
      places.slots[i] = key.slot;
      if (kChecked) places.checks[i] = key.check;
    }
  }

  // Four slots at a time. slot ^ (slot - 1) covers the bits that are not the point's. An empty slot
  // borrows from the next, but those after it mean nothing.
  static BLOOMKIT_INLINE uint32_t Candidates(const uint8_t *bucket, uint16_t slot) {
    constexpr uint64_t kOnes = 0x0001000100010001;
    constexpr uint64_t kTops = kOnes << 15;
    uint32_t candidates = 0;
    BLOOMKIT_UNROLL
    for (uint32_t i = 0; i < kLineSlots; i += 4) {
      const uint64_t slots = LoadLittle(bucket + 2 * i);
      const uint64_t wrong = (slots ^ slot * kOnes) & ~(slots ^ (slots - kOnes));
      const uint64_t zero = (kTops - (wrong >> 1 & ~kTops)) & kTops;
      candidates |= static_cast<uint32_t>(zero * 0x0000200040008001 >> 60) << i;
    }
    return candidates;
  }

  static BLOOMKIT_INLINE void PutIfEmpty(uint8_t *bucket, uint32_t i, uint16_t slot) {
    const uint32_t old = SlotAt(bucket, i);
    StoreLittle(bucket + 2 * i, static_cast<uint16_t>(old | (slot & (old - 1) >> 16)));
  }

  // Every slot is written to both children, and only the right one's count moves on.
  static BLOOMKIT_INLINE SplitSlots Split(uint8_t *bucket, uint8_t *odd_child) {
    SplitSlots went{};
    uint32_t evens = 0;
    uint32_t odds = 0;
    for (uint32_t i = 0; i < kLineSlots; ++i) {
      const uint16_t slot = SlotAt(bucket, i);
      const auto rest = static_cast<uint16_t>(slot == kVoidSlot ? slot : slot << 1);
      const uint32_t is_even = static_cast<uint16_t>(slot - 1) < kVoidSlot ? 1 : 0;
      const uint32_t is_odd = slot >> 15U;
      StoreLittle(bucket + 2 * evens, rest);
      StoreLittle(odd_child + 2 * odds, rest);
      evens += is_even;
      odds += is_odd;
      went.even |= is_even << i;
      went.odd |= is_odd << i;
    }
    std::fill(bucket + 2 * evens, bucket + kCacheLine, 0);
    std::fill(odd_child + 2 * odds, odd_child + kCacheLine, 0);
    return went;
  }
};

}  // namespace bloomkit::core
