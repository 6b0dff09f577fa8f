// The loops on a table of fingerprints, built from an Isa like the one in scalar.h.
#pragma once

#include "kernels/fingerprints/scalar.h"

namespace bloomkit::core {
namespace {

template <class Isa, bool kChecked>
struct Fingerprints {
  static BLOOMKIT_INLINE uint64_t CheckFor(const FingerprintView &buckets, Digest digest) {
    return kChecked ? CheckOf(digest) >> (64 - buckets.check_width) : 0;
  }

  // The slot that has the key, or else the first empty one, or else kLineSlots.
  static BLOOMKIT_INLINE uint32_t Search(const FingerprintView &buckets, const uint8_t *bucket,
                                         NodeSlot spot, uint64_t check) {
    for (uint64_t rest = Isa::Candidates(bucket, spot.slot) | uint64_t{1} << kLineSlots;;) {
      const auto i = static_cast<uint32_t>(std::countr_zero(rest));
      if (!kChecked || i == kLineSlots || SlotAt(bucket, i) == 0) return i;
      if (CheckCovers(buckets.Checks(RowOf(spot.node)).Get(i), check)) return i;
      rest &= rest - 1;
    }
  }

  // Out of line, so that the usual path saves no registers for it.
  static BLOOMKIT_NOINLINE int AskOverflow(const FingerprintView &buckets, NodeSlot spot,
                                           uint64_t check, bool may_add) {
    return (*buckets.overflow)(spot, check, may_add) ? 1 : 0;
  }

  // Whether the key was present. With `adds`, it is afterwards.
  static BLOOMKIT_INLINE int Probe(const FingerprintView &buckets, uint8_t *bucket, NodeSlot spot,
                                   uint64_t check, bool adds) {
    const uint32_t i = Search(buckets, bucket, spot, check);
    if (i == kLineSlots) [[unlikely]]
      return AskOverflow(buckets, spot, check, adds);
    const uint16_t old = SlotAt(bucket, i);
    if (adds && kChecked) {
      if (old != 0) return 1;
      buckets.Checks(RowOf(spot.node)).Set(i, check);
    }
    // Without a branch, since new keys and repeats may come in any mix.
    if (adds) Isa::PutIfEmpty(bucket, i, spot.slot);
    return old != 0 ? 1 : 0;
  }

  template <bool kAdds>
  static int One(const FingerprintView &buckets, Digest digest) {
    const NodeSlot spot = buckets.SpotOf(PointOf(digest));
    const int present =
        Probe(buckets, buckets.Slots(RowOf(spot.node)), spot, CheckFor(buckets, digest), kAdds);
    return kAdds ? 1 - present : present;
  }

  struct Located {
    uint8_t *bucket;
    NodeSlot spot;
  };

  // The check to read or write is only known once the bucket has come.
  template <bool kAdds>
  static BLOOMKIT_INLINE void PrefetchCheck(const FingerprintView &buckets, const Located &key) {
    const uint32_t candidates = Isa::Candidates(key.bucket, key.spot.slot) | 1U << 31;
    const auto i = static_cast<uint32_t>(std::countr_zero(candidates));
    const uint8_t *const word = buckets.Checks(RowOf(key.spot.node)).WordOf(i);
    Prefetch(kAdds || SlotAt(key.bucket, i) != 0 ? word : key.bucket);
  }

  // Each step locates and prefetches one key, and probes one that it did that for earlier.
  template <bool kAdds>
  static BLOOMKIT_INLINE size_t Many(const FingerprintView &table, Digests digests, size_t count,
                                     uint8_t *found, uint64_t &room) {
    constexpr size_t kLookahead = 32;
    const FingerprintView buckets = table;  // a copy, which no store to the table can change
    std::array<Located, kLookahead> ring;
    const auto locate = [&](size_t i) {
      const NodeSlot spot = buckets.SpotOf(PointOf(digests[i]));
      Prefetch((ring[i % kLookahead] = {buckets.Slots(RowOf(spot.node)), spot}).bucket);
    };
    // False if the key needs room, and there is none.
    const auto probe = [&](size_t i) {
      if (kChecked && i + kLookahead / 2 < count) {
        PrefetchCheck<kAdds>(buckets, ring[(i + kLookahead / 2) % kLookahead]);
      }
      if (kAdds && found[i] != 0) return true;
      const Located &key = ring[i % kLookahead];
      const uint64_t check = CheckFor(buckets, digests[i]);
      if (kAdds && room == 0) [[unlikely]] {
        found[i] = static_cast<uint8_t>(Probe(table, key.bucket, key.spot, check, false));
        return found[i] != 0;
      }
      const int present = Probe(table, key.bucket, key.spot, check, kAdds);
      found[i] = static_cast<uint8_t>(kAdds ? present : present | found[i]);
      room += static_cast<uint64_t>(present) - 1;
      return true;
    };
    size_t i = 0;
    for (size_t first = 0; first < std::min(kLookahead, count); ++first) locate(first);
    for (; i + kLookahead < count; ++i) {
      if (!probe(i)) return i;
      locate(i + kLookahead);
    }
    while (i < count && probe(i)) ++i;
    return i;
  }

  static BLOOMKIT_FLATTEN void FindMany(const FingerprintView &buckets, Digests digests,
                                        size_t count, uint8_t *found) {
    uint64_t unused = 0;
    Many<false>(buckets, digests, count, found, unused);
  }

  static BLOOMKIT_FLATTEN size_t AddMany(const FingerprintView &buckets, Digests digests,
                                         size_t count, uint8_t *found, uint64_t &room) {
    uint64_t left = room;  // in a register
    const size_t done = Many<true>(buckets, digests, count, found, left);
    room = left;
    return done;
  }

  static constexpr FingerprintLoops::Calls kCalls{One<false>, One<true>, FindMany, AddMany};
};

template <class Isa>
constexpr FingerprintLoops MakeFingerprintLoops() {
  return {Fingerprints<Isa, false>::kCalls, Fingerprints<Isa, true>::kCalls, Isa::Candidates,
          Isa::Split};
}

}  // namespace
}  // namespace bloomkit::core
