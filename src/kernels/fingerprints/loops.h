// The loops on a table of fingerprints, built from an Isa like the one in scalar.h.
#pragma once

#include "kernels/fingerprints/scalar.h"

namespace bloomkit::core {
namespace {

template <class Isa, bool kChecked>
struct Fingerprints {
  static constexpr int kUnsure = 2;

  // A look-up that has met an empty slot needs no check. It reads row 0's, which stay in the cache,
  // since a branch would often be mispredicted.
  template <bool kAdds>
  static BLOOMKIT_INLINE CheckRow ChecksFor(const FingerprintView &view, uint32_t row,
                                            uint16_t stored) {
    return view.Checks(kAdds ? row : row & (0 - uint32_t{stored != 0}));
  }

  // Whether the key was present, or kUnsure. If not, and kAdds, it is afterwards. No branch depends
  // on whether it was, since new keys and repeats may come in any mix.
  template <bool kAdds>
  static BLOOMKIT_INLINE int Probe(const FingerprintView &view, uint8_t *bucket,
                                   uint32_t candidates, uint32_t row, uint16_t slot,
                                   uint64_t check) {
    if (candidates == 0) [[unlikely]]
      return kUnsure;
    const auto i = static_cast<uint32_t>(std::countr_zero(candidates));
    const uint16_t stored = SlotAt(bucket, i);
    if constexpr (kChecked) {
      const CheckRow checks = ChecksFor<kAdds>(view, row, stored);
      const uint64_t stored_check = checks.Get(i);
      if (((stored_check ^ check) & (0 - uint64_t{stored != 0})) != 0) [[unlikely]] {
        // The stored check may be a shorter one. Another thread may just have filled the slot.
        return CheckCovers(stored_check, check) && SlotCovers(stored, slot) ? 1 : kUnsure;
      }
      if (kAdds) checks.Set(i, check);
    }
    if (kAdds) Isa::PutIfEmpty(bucket, i, slot);
    return stored != 0 ? 1 : 0;
  }

  template <bool kAdds>
  static BLOOMKIT_NOINLINE int One(const FingerprintView &view, Digest digest) {
    const Fingerprint key = view.FingerprintOf(digest, kChecked);
    const uint32_t row = RowOf(key.node);
    uint8_t *const bucket = view.Slots(row);
    const int present =
        Probe<kAdds>(view, bucket, Isa::Candidates(bucket, key.slot), row, key.slot, key.check);
    return present == kUnsure ? view.search_fully(view, digest, kAdds) : present;
  }

  template <bool kAdds>
  static BLOOMKIT_INLINE void PrefetchCheck(const FingerprintView &view, const uint8_t *bucket,
                                            uint32_t candidates, uint32_t row) {
    const auto i = static_cast<uint32_t>(std::countr_zero(candidates | 1U << 31));
    const uint8_t *const word = ChecksFor<kAdds>(view, row, SlotAt(bucket, i)).WordOf(i);
    Prefetch(word);
    Prefetch(word + 7);
  }

  // Each step prefetches one key's bucket, looks in an earlier key's and prefetches the check that
  // it needs, and probes a still earlier key. So the cache misses of many keys overlap.
  template <bool kAdds>
  static BLOOMKIT_INLINE size_t Many(const FingerprintView &table, Digests digests, size_t count,
                                     uint8_t *found, uint64_t &room) {
    constexpr size_t kFar = kChecked ? 80 : 64;
    constexpr size_t kNear = kChecked ? 40 : 8;
    const FingerprintView view = table;  // a copy, which no store to the table can change
    RunPlaces places;
    std::array<uint8_t *, kRunKeys> buckets;
    std::array<uint32_t, kAdds ? 1 : kRunKeys> seen;  // each key's candidates
    Isa::template Locate<kChecked>(view, digests, count, places);
    const auto fetch = [&](size_t i) { Prefetch(buckets[i] = view.Slots(places.rows[i])); };
    const auto look = [&](size_t i) {
      const uint32_t candidates = Isa::Candidates(buckets[i], places.slots[i]);
      if (!kAdds) seen[i] = candidates;
      if (kChecked) PrefetchCheck<kAdds>(view, buckets[i], candidates, places.rows[i]);
    };
    for (size_t i = 0; i < std::min(kFar, count); ++i) fetch(i);
    for (size_t i = 0; i < std::min(kNear, count); ++i) look(i);
    for (size_t i = 0; i < count; ++i) {
      if (i + kFar < count) fetch(i + kFar);
      if (i + kNear < count) look(i + kNear);
      if (kAdds && found[i] != 0) continue;
      int present = 1;
      if (kAdds && room == 0) [[unlikely]] {
        if (One<false>(table, digests[i]) == 0) return i;
      } else {
        // An insert looks again, since the keys in between may have changed the bucket.
        const uint32_t candidates = kAdds ? Isa::Candidates(buckets[i], places.slots[i]) : seen[i];
        present = Probe<kAdds>(view, buckets[i], candidates, places.rows[i], places.slots[i],
                               kChecked ? places.checks[i] : 0);
      }
      if (present == kUnsure) [[unlikely]]
        present = view.search_fully(table, digests[i], kAdds);
      found[i] |= static_cast<uint8_t>(present);
      room += static_cast<uint64_t>(present) - 1;
    }
    return count;
  }

  static BLOOMKIT_FLATTEN void FindMany(const FingerprintView &view, Digests digests, size_t count,
                                        uint8_t *found) {
    uint64_t unused = 0;
    Many<false>(view, digests, count, found, unused);
  }

  static BLOOMKIT_FLATTEN size_t AddMany(const FingerprintView &view, Digests digests, size_t count,
                                         uint8_t *found, uint64_t &room) {
    uint64_t left = room;  // in a register
    const size_t done = Many<true>(view, digests, count, found, left);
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
