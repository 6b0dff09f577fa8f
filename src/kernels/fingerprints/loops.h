// The loops on a table of fingerprints, built from an Isa like the one in scalar.h.
#pragma once

#include "kernels/fingerprints/scalar.h"

namespace bloomkit::core {
namespace {

template <class Isa, bool kChecked>
struct Fingerprints {
  static constexpr int kUnsure = 2;

  // A look-up that has met an empty slot needs no check. It is sent to the bucket, which is in the
  // cache by now, since a branch would often be mispredicted.
  template <bool kAdds>
  static BLOOMKIT_INLINE const uint8_t *CheckWord(const uint8_t *bucket, CheckRow checks,
                                                  uint32_t i, uint16_t stored) {
    if constexpr (kAdds) return checks.WordOf(i);
    return std::array<const uint8_t *, 2>{bucket, checks.WordOf(i)}[stored != 0 ? 1 : 0];
  }

  // Whether the key was present, or kUnsure. If not, and kAdds, it is afterwards. No branch depends
  // on whether it was, since new keys and repeats may come in any mix.
  template <bool kAdds>
  static BLOOMKIT_INLINE int Probe(uint8_t *bucket, CheckRow checks, uint16_t slot,
                                   uint64_t check) {
    const uint32_t candidates = Isa::Candidates(bucket, slot);
    if (candidates == 0) [[unlikely]]
      return kUnsure;
    const auto i = static_cast<uint32_t>(std::countr_zero(candidates));
    const uint16_t stored = SlotAt(bucket, i);
    if constexpr (kChecked) {
      const uint64_t word = LoadLittle(CheckWord<kAdds>(bucket, checks, i, stored));
      const uint64_t difference = checks.Extract(word, i) ^ check;
      if ((difference & (0 - uint64_t{stored != 0})) != 0) [[unlikely]] {
        // The stored check may be a shorter one. Another thread may just have filled the slot.
        return CheckCovers(difference ^ check, check) && SlotCovers(stored, slot) ? 1 : kUnsure;
      }
      if (kAdds) StoreLittle(checks.WordOf(i), word ^ difference << checks.ShiftOf(i));
    }
    if (kAdds) Isa::PutIfEmpty(bucket, i, slot);
    return stored != 0 ? 1 : 0;
  }

  template <bool kAdds>
  static BLOOMKIT_NOINLINE int One(const FingerprintView &view, Digest digest) {
    const Fingerprint key = view.FingerprintOf(digest, kChecked);
    const uint32_t row = RowOf(key.node);
    const CheckRow checks = kChecked ? view.Checks(row) : CheckRow{};
    const int present = Probe<kAdds>(view.Slots(row), checks, key.slot, key.check);
    return present == kUnsure ? view.search_fully(view, digest, kAdds) : present;
  }

  // Which part of a row of checks a key needs is only known once its bucket has come.
  template <bool kAdds>
  static BLOOMKIT_INLINE void PrefetchCheck(const uint8_t *bucket, CheckRow checks, uint16_t slot) {
    const auto i =
        static_cast<uint32_t>(std::countr_zero(Isa::Candidates(bucket, slot) | 1U << 31));
    const uint8_t *const word = CheckWord<kAdds>(bucket, checks, i, SlotAt(bucket, i));
    Prefetch(word);
    Prefetch(word + 7);
  }

  // Each step prefetches one key's bucket and an earlier key's check, and probes a still earlier
  // key. So the cache misses of many keys overlap.
  template <bool kAdds>
  static BLOOMKIT_INLINE size_t Many(const FingerprintView &table, Digests digests, size_t count,
                                     uint8_t *found, uint64_t &room) {
    constexpr size_t kChecksAhead = kChecked ? 40 : 0;
    constexpr size_t kBucketsAhead = kChecked ? 80 : 64;
    const FingerprintView view = table;  // a copy, which no store to the table can change
    RunPlaces places;
    std::array<uint8_t *, kRunKeys> buckets;
    Isa::template Locate<kChecked>(view, digests, count, places);
    const auto checks_of = [&](size_t i) {
      return kChecked ? view.Checks(places.rows[i]) : CheckRow{};
    };
    const auto prefetch = [&](size_t bucket, size_t check) {
      if (bucket < count) Prefetch(buckets[bucket] = view.Slots(places.rows[bucket]));
      if (kChecked && check < count)
        PrefetchCheck<kAdds>(buckets[check], checks_of(check), places.slots[check]);
    };
    // Here the second number starts below 0, and so wraps around.
    for (size_t i = 0; i < kBucketsAhead; ++i) prefetch(i, i + kChecksAhead - kBucketsAhead);
    for (size_t i = 0; i < count; ++i) {
      prefetch(i + kBucketsAhead, i + kChecksAhead);
      if (kAdds && found[i] != 0) continue;
      const bool is_full = kAdds && room == 0;
      int present = is_full ? One<false>(table, digests[i])
                            : Probe<kAdds>(buckets[i], checks_of(i), places.slots[i],
                                           kChecked ? places.checks[i] : 0);
      if (is_full && present == 0) return i;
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
