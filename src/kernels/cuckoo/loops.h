// The loops of buckets.h, for any instruction set. Besides prelude.h's Words, MultiplyHalves and
// NonZeroLanes, an Isa gives Gather(bytes, bits): the eight bytes at each lane's bytes + bits / 8.
#pragma once

#include "kernels/cuckoo/buckets.h"
#include "kernels/isa/vectors.h"

namespace bloomkit::core {
namespace {

struct OneLane : Scalar {
  static BLOOMKIT_INLINE Words Gather(const uint8_t *bytes, const uint64_t *bits) {
    return LoadLittle(bytes + *bits / 8);
  }
};

template <class Isa, class Words = typename Isa::Words>
BLOOMKIT_INLINE Words Broadcast(uint64_t value) {
  return Words{} + value;
}

// All ones in the lanes whose top bit is set.
template <class Words>
BLOOMKIT_INLINE Words IfNegative(Words words) {
  return -(words >> 63);
}

// The two buckets of a print add up to its hash, modulo the table, so each leads to the other. The
// sum is odd and the number of buckets even, so the two always differ.
template <class Isa, class Words = typename Isa::Words>
BLOOMKIT_INLINE Words OtherBucket(const Buckets &table, Words bucket, Words print) {
  Words hash = Isa::MultiplyHalves(print ^ print >> 32, Broadcast<Isa>(0x85ebca6b));
  hash = Isa::MultiplyHalves(hash ^ hash >> 16, Broadcast<Isa>(0xc2b2ae35));
  const Words sum = Isa::MultiplyHalves(hash, Broadcast<Isa>(table.count)) >> 32 | 1;
  const Words other = Isa::MultiplyHalves(sum, Broadcast<Isa>(table.bucket_bits())) - bucket;
  return other + (IfNegative(other) & table.bits());
}

// The hash times the number of buckets gives the bucket in its whole part, and the print in its
// fraction. The first multiplication spreads digests that share their top bits over the table.
template <class Isa, class Words = typename Isa::Words>
BLOOMKIT_INLINE void FirstBucketAndPrint(const Buckets &table, Words low, Words high, Words &bucket,
                                         Words &print) {
  const Words hash = low * 0x9e3779b97f4a7c15;
  const Words count = Broadcast<Isa>(table.count);
  const Words lower = Isa::MultiplyHalves(hash, count);
  const Words upper = Isa::MultiplyHalves(hash >> 32, count);
  bucket = Isa::MultiplyHalves((upper + (lower >> 32)) >> 32, Broadcast<Isa>(table.bucket_bits()));
  print = ((upper << 32) + lower + high) >> (64 - table.width);
  print += Words(print == 0) & 1;
}

template <class Isa>
void LocateMany(const Buckets &buckets, Digests digests, Spots &spots) {
  using Words = typename Isa::Words;
  const Buckets table = buckets;  // a copy, which stores cannot change, stays in registers
  for (size_t i = 0; i < Spots::kKeys; i += kWordsIn<Words>) {
    const Words high = digests.highs == nullptr ? Words{} : Load<Words>(digests.highs + i);
    Words first;
    Words print;
    FirstBucketAndPrint<Isa>(table, Load<Words>(digests.lows + i), high, first, print);
    Store(&spots.firsts[i], first);
    Store(&spots.seconds[i], OtherBucket<Isa>(table, first, print));
    Store(&spots.prints[i], print);
  }
}

template <class Isa, uint32_t kWords>
struct BucketsOf {
  using Words = typename Isa::Words;
  static constexpr size_t kLanes = kWordsIn<Words>;
  static constexpr uint32_t kWordSlots = kBucketSlots / kWords;

  static BLOOMKIT_INLINE Spot Locate(const Buckets &table, Digest digest) {
    Spot spot{};
    FirstBucketAndPrint<OneLane>(table, digest.low, digest.high, spot.first, spot.print);
    spot.second = OtherBucket<OneLane>(table, spot.first, spot.print);
    return spot;
  }

  // A bucket may straddle two cache lines.
  static BLOOMKIT_INLINE void PrefetchBucket(const Buckets &table, uint64_t bucket) {
    const uint8_t *const start = table.bytes + bucket / 8;
    Prefetch(start);
    PrefetchPast(start, 7 + (kWords - 1) * kWordSlots * table.width / 8);
  }

  static BLOOMKIT_INLINE void PrefetchKey(const Buckets &table, const Spots *spots, size_t i) {
    if (spots == nullptr) return;
    PrefetchBucket(table, spots->firsts[i]);
    PrefetchBucket(table, spots->seconds[i]);
  }

  // ---- One key ----

  // A bit, or "mark", for each slot of the bucket that holds `print`.
  static BLOOMKIT_INLINE uint64_t Find(const Buckets &table, uint64_t bucket, uint64_t print) {
    const uint64_t rest = table.tops - table.ones;
    uint64_t marks = 0;
    BLOOMKIT_UNROLL
    for (uint32_t j = 0; j < kWords; ++j) {
      const uint64_t word = table.WordAt(bucket + j * kWordSlots * table.width);
      if constexpr (kWords == 4) {
        marks |= uint64_t{(word & table.print_mask) == print} << j;
      } else {
        // Adding carries into a slot's top bit unless the rest of it is 0.
        const uint64_t differences = word ^ print * table.ones;
        marks |= (~(((differences & rest) + rest) | differences) & table.tops) << j;
      }
    }
    return marks;
  }

  // Where in its bucket one of the marked slots starts.
  static BLOOMKIT_INLINE uint32_t MarkedSlot(const Buckets &table, uint64_t marks) {
    const auto mark = static_cast<uint32_t>(std::countr_zero(marks));
    if constexpr (kWords == 4) return mark * table.width;
    const uint32_t bit = mark + 1 - table.width;
    if constexpr (kWords == 1) return bit;
    // The second word's marks are one bit higher than the first's.
    return bit == 0 || bit == table.width ? bit : bit - 1 + 2 * table.width;
  }

  static BLOOMKIT_INLINE uint32_t CountMarks(uint64_t marks) {
    return static_cast<uint32_t>(std::popcount(marks));
  }

  static uint32_t Count(const Buckets &table, const Spot &spot) {
    return CountMarks(Find(table, spot.first, spot.print)) +
           CountMarks(Find(table, spot.second, spot.print));
  }

  // Into the emptier bucket, which puts off the time when both are full.
  static BLOOMKIT_INLINE bool PlaceIfRoom(const Buckets &table, Spot spot) {
    const uint64_t first = Find(table, spot.first, 0);
    const uint64_t second = Find(table, spot.second, 0);
    if ((first | second) == 0) return false;
    const uint64_t to_second = IfNegative(uint64_t{CountMarks(first)} - CountMarks(second));
    table.Toggle(Choose(to_second, spot.second, spot.first) +
                     MarkedSlot(table, Choose(to_second, second, first)),
                 spot.print);
    return true;
  }

  // Without a branch, which would be mispredicted half of the time.
  static BLOOMKIT_INLINE uint64_t Choose(uint64_t mask, uint64_t if_set, uint64_t if_clear) {
    return if_clear ^ ((if_set ^ if_clear) & mask);
  }

  // The prints of a full bucket, and where each could move to.
  struct Residents {
    BLOOMKIT_INLINE Residents(const Buckets &table, uint64_t bucket) {
      BLOOMKIT_UNROLL
      for (uint32_t i = 0; i < kBucketSlots; ++i) {
        prints[i] = table.PrintAt(bucket + i * table.width);
        others[i] = OtherBucket<OneLane>(table, bucket, prints[i]);
      }
    }

    std::array<uint64_t, kBucketSlots> prints;
    std::array<uint64_t, kBucketSlots> others;
  };

  // Gives `print` the slot of a resident that has room in its other bucket. All four are read
  // before any is chosen, so that their cache misses overlap.
  static BLOOMKIT_NOINLINE bool MoveOne(const Buckets &buckets, uint64_t bucket, uint64_t print) {
    const Buckets table = buckets;
    const Residents residents(table, bucket);
    std::array<uint64_t, kBucketSlots> room;
    uint32_t movable = 0;
    BLOOMKIT_UNROLL
    for (uint32_t i = 0; i < kBucketSlots; ++i) {
      room[i] = Find(table, residents.others[i], 0);
      movable |= uint32_t{room[i] != 0} << i;
    }
    if (movable == 0) return false;
    const auto i = static_cast<uint32_t>(std::countr_zero(movable));
    table.Toggle(residents.others[i] + MarkedSlot(table, room[i]), residents.prints[i]);
    table.Toggle(bucket + i * table.width, residents.prints[i] ^ print);
    return true;
  }

  static BLOOMKIT_INLINE bool PlaceByOneMove(Buckets table, Spot spot) {
    return MoveOne(table, spot.first, spot.print) || MoveOne(table, spot.second, spot.print);
  }

  static bool Place(const Buckets &buckets, Spot &spot, uint32_t moves) {
    if (PlaceIfRoom(buckets, spot) || PlaceByOneMove(buckets, spot)) return true;

    // A random walk through full buckets, which depends only on the key and the table.
    const Buckets table = buckets;
    uint64_t random = spot.first + spot.print;
    for (uint32_t move = 1; move < moves; ++move) {
      random = random * 0x5851f42d4c957f2d + 1;
      const uint64_t slot = spot.first + (random >> 62) * table.width;
      const uint64_t evicted = table.PrintAt(slot);
      table.Toggle(slot, evicted ^ spot.print);
      spot = {OtherBucket<OneLane>(table, spot.first, evicted), spot.first, evicted};
      if (MoveOne(buckets, spot.first, spot.print)) return true;
    }
    return false;
  }

  static BLOOMKIT_INLINE void TakeMarked(const Buckets &table, Spot spot, uint64_t first,
                                         uint64_t second) {
    const uint64_t from_second = -uint64_t{first == 0};
    table.Toggle(Choose(from_second, spot.second, spot.first) +
                     MarkedSlot(table, Choose(from_second, second, first)),
                 spot.print);
  }

  static uint32_t Take(const Buckets &table, const Spot &spot) {
    const uint64_t first = Find(table, spot.first, spot.print);
    const uint64_t second = Find(table, spot.second, spot.print);
    const uint32_t copies = CountMarks(first) + CountMarks(second);
    if (copies != 0) TakeMarked(table, spot, first, second);
    return copies;
  }

  // ---- Any number of lanes ----

  // Not 0 in the lanes whose bucket has `print`. It is cheaper than Find, since a borrow may spoil
  // the slots above a match.
  template <class Lanes, class Vector = typename Lanes::Words>
  static BLOOMKIT_INLINE Vector Holds(const Buckets &table, const uint64_t *buckets, Vector print) {
    if constexpr (std::is_integral_v<Vector>) {
      print *= table.ones;
    } else {
      if constexpr (kWordSlots >= 2) print |= print << table.width;
      if constexpr (kWordSlots == 4) print |= print << 2 * table.width;
    }
    Vector found{};
    BLOOMKIT_UNROLL
    for (uint32_t j = 0; j < kWords; ++j) {
      const Vector starts = Load<Vector>(buckets) + j * kWordSlots * table.width;
      std::array<uint64_t, kWordsIn<Vector>> bits;
      Store(bits.data(), starts);
      const Vector word = Lanes::Gather(table.bytes, j == 0 ? buckets : bits.data());
      const Vector differences = (word >> (starts & 7)) ^ print;
      found |= (differences - table.ones) & ~differences;
    }
    return found & table.tops;
  }

  // A bit for each lane from key `i`, set if either of its buckets has `print`.
  static BLOOMKIT_INLINE uint32_t EitherHolds(const Buckets &table, const Spots &spots, size_t i,
                                              Words print) {
    return Isa::NonZeroLanes(Holds<Isa>(table, &spots.firsts[i], print) |
                             Holds<Isa>(table, &spots.seconds[i], print));
  }

  static BLOOMKIT_INLINE bool HoldsKey(const Buckets &table, Spot spot) {
    return (Holds<OneLane>(table, &spot.first, spot.print) |
            Holds<OneLane>(table, &spot.second, spot.print)) != 0;
  }

  static int Test(const Buckets &table, Digest digest) {
    return HoldsKey(table, Locate(table, digest)) ? 1 : 0;
  }

  // ---- The usual insert and remove, as in buckets.h ----

  static BLOOMKIT_INLINE bool PlaceIfAbsent(const Buckets &table, Spot spot) {
    return !HoldsKey(table, spot) && (PlaceIfRoom(table, spot) || PlaceByOneMove(table, spot));
  }

  static BLOOMKIT_INLINE bool TakeIfSingle(const Buckets &table, Spot spot) {
    const uint64_t first = Find(table, spot.first, spot.print);
    const uint64_t second = Find(table, spot.second, spot.print);
    if (CountMarks(first) + CountMarks(second) != 1) return false;
    TakeMarked(table, spot, first, second);
    return true;
  }

  static bool PlaceOne(const Buckets &table, Digest digest) {
    return PlaceIfAbsent(table, Locate(table, digest));
  }

  // ---- Batches ----

  static void TestMany(const Buckets &buckets, const Spots &spots, const Spots *later,
                       uint8_t *results) {
    const Buckets table = buckets;
    for (size_t i = 0; i < Spots::kKeys; i += kLanes) {
      BLOOMKIT_UNROLL
      for (size_t lane = 0; lane < kLanes; ++lane) PrefetchKey(table, later, i + lane);
      const uint32_t found = EitherHolds(table, spots, i, Load<Words>(&spots.prints[i]));
      // The product has bit n of `found` at bit 8 * n.
      const uint32_t answers = LittleEndian(found * 0x204081 & 0x01010101);
      std::memcpy(results + i, &answers, kLanes);
    }
  }

  static void PrefetchMoves(const Buckets &buckets, const Spots &spots) {
    const Buckets table = buckets;
    uint32_t have_room = 0;
    static_assert(Spots::kKeys == 32);
    for (size_t i = 0; i < Spots::kKeys; i += kLanes) {
      have_room |= EitherHolds(table, spots, i, Words{}) << i;
    }
    for (uint32_t full = ~have_room; full != 0; full &= full - 1) {
      const Spot spot = spots[static_cast<size_t>(std::countr_zero(full))];
      for (const uint64_t other : Residents(table, spot.first).others) PrefetchBucket(table, other);
    }
  }

  static size_t PlaceMany(const Buckets &buckets, const Spots &spots, const Spots *later, size_t i,
                          size_t end) {
    const Buckets table = buckets;
    for (; i < end; ++i) {
      PrefetchKey(table, later, i);
      if (!PlaceIfAbsent(table, spots[i])) break;
    }
    return i;
  }

  static size_t TakeMany(const Buckets &buckets, const Spots &spots, const Spots *later, size_t i,
                         size_t end) {
    const Buckets table = buckets;
    for (; i < end; ++i) {
      PrefetchKey(table, later, i);
      if (!TakeIfSingle(table, spots[i])) break;
    }
    return i;
  }

  static constexpr BucketLoops kLoops{.locate = Locate,
                                      .other_bucket = OtherBucket<OneLane>,
                                      .test = Test,
                                      .count = Count,
                                      .place = Place,
                                      .take = Take,
                                      .place_one = PlaceOne,
                                      .locate_many = LocateMany<Isa>,
                                      .test_many = TestMany,
                                      .prefetch_moves = PrefetchMoves,
                                      .place_many = PlaceMany,
                                      .take_many = TakeMany};
};

template <class Isa>
constexpr CuckooLoops MakeCuckooLoops() {
  return {{BucketsOf<Isa, 1>::kLoops, BucketsOf<Isa, 2>::kLoops, BucketsOf<Isa, 4>::kLoops}};
}

}  // namespace
}  // namespace bloomkit::core
