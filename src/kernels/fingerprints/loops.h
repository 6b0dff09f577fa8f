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
        // The stored check may be a shorter one.
        return CheckCovers(stored_check, check) ? 1 : kUnsure;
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

  // The three steps of each key of a run.
  template <bool kAdds>
  struct Pipeline {
    BLOOMKIT_INLINE void Fetch(const FingerprintView &view, size_t key) {
      Prefetch(buckets[key] = view.Slots(places.rows[key]));
    }

    // Which check a key needs is only known once its bucket has come.
    BLOOMKIT_INLINE void Look(const FingerprintView &view, size_t key) {
      const uint32_t candidates = Isa::Candidates(buckets[key], places.slots[key]);
      if constexpr (!kAdds) seen[key] = candidates;
      if constexpr (kChecked) {
        const auto i = static_cast<uint32_t>(std::countr_zero(candidates | 1U << 31));
        const CheckRow checks = ChecksFor<kAdds>(view, places.rows[key], SlotAt(buckets[key], i));
        Prefetch(checks.WordOf(i));
        Prefetch(checks.WordOf(i) + 7);
      }
    }

    // An insert looks again, since the keys in between may have changed the bucket.
    BLOOMKIT_INLINE int Finish(const FingerprintView &view, size_t key) {
      const uint16_t slot = places.slots[key];
      const uint32_t candidates = kAdds ? Isa::Candidates(buckets[key], slot) : seen[key];
      return Probe<kAdds>(view, buckets[key], candidates, places.rows[key], slot,
                          kChecked ? places.checks[key] : 0);
    }

    RunPlaces places;
    std::array<uint8_t *, kRunKeys> buckets;
    std::array<uint32_t, kAdds ? 1 : kRunKeys> seen;  // the candidates that Look found
  };

  // Each turn takes a step of three different keys, so that many keys' cache misses overlap.
  template <bool kAdds>
  static BLOOMKIT_INLINE size_t Many(const FingerprintView &table, Digests digests, size_t count,
                                     uint8_t *found, uint64_t &room) {
    constexpr size_t kFetchAhead = kChecked ? 80 : 64;
    constexpr size_t kLookAhead = kChecked ? 40 : 8;
    const FingerprintView view = table;  // a copy, which no store to the table can change
    Pipeline<kAdds> keys;
    Isa::template Locate<kChecked>(view, digests, count, keys.places);
    for (size_t i = 0; i < std::min(kFetchAhead, count); ++i) keys.Fetch(view, i);
    for (size_t i = 0; i < std::min(kLookAhead, count); ++i) keys.Look(view, i);
    for (size_t i = 0; i < count; ++i) {
      if (i + kFetchAhead < count) keys.Fetch(view, i + kFetchAhead);
      if (i + kLookAhead < count) keys.Look(view, i + kLookAhead);
      if (kAdds && found[i] != 0) continue;
      if (kAdds && room == 0) [[unlikely]] {
        if (One<false>(table, digests[i]) == 0) return i;
        found[i] = 1;
        continue;
      }
      int present = keys.Finish(view, i);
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
