// A cuckoo filter's buckets, and the loops over them that each kernel offers.
//
// A key is a fingerprint, or "print", in either of two buckets of four slots. See Fan, Andersen,
// Kaminsky and Mitzenmacher, "Cuckoo Filter: Practically Better Than Bloom", 2014.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>

#include "kernels/kernel.h"
#include "platform/bytes.h"

namespace bloomkit::core {

inline constexpr uint32_t kBucketSlots = 4;

// Slots are packed end to end, and 0 is an empty one. A bucket goes by the number of its first bit.
struct Buckets {
  // Slots are read eight bytes at a time, so this much must follow the last.
  static constexpr uint32_t kPaddingBits = 64;

  // A print that starts anywhere in a byte must fit in eight bytes, which rules out 58 to 63.
  static constexpr bool IsValidWidth(uint64_t bits) {
    return (bits >= kLeastWidth && bits <= 57) || bits == 64;
  }
  static constexpr uint32_t kLeastWidth = 5;

  Buckets() = default;
  Buckets(uint8_t *table, uint32_t buckets, uint32_t print_bits)
      : bytes(table), count(buckets), width(print_bits), print_mask(UINT64_MAX >> (64 - width)) {
    for (uint32_t bit = 0; bit < kBucketSlots / words() * width; bit += width) {
      ones |= uint64_t{1} << bit;
    }
    tops = ones << (width - 1);
  }

  // A bucket is compared in this many words, each with an equal share of its slots.
  uint32_t words() const { return width <= 16 ? 1 : width <= 30 ? 2 : 4; }
  uint32_t bucket_bits() const { return kBucketSlots * width; }
  uint64_t slots() const { return uint64_t{count} * kBucketSlots; }
  uint64_t bits() const { return slots() * width; }

  // The slots from `bit` on, and then whatever follows them.
  BLOOMKIT_INLINE uint64_t WordAt(uint64_t bit) const {
    return LoadLittle(bytes + bit / 8) >> bit % 8;
  }
  BLOOMKIT_INLINE uint64_t PrintAt(uint64_t bit) const { return WordAt(bit) & print_mask; }

  // Puts a print into an empty slot, or takes it out again.
  BLOOMKIT_INLINE void Toggle(uint64_t bit, uint64_t print) const {
    StoreLittle(bytes + bit / 8, LoadLittle(bytes + bit / 8) ^ print << bit % 8);
  }

  uint8_t *bytes = nullptr;
  uint32_t count = 0;  // even
  uint32_t width = 0;  // of a print
  uint64_t print_mask = 0;
  uint64_t ones = 0;  // the lowest bit of each slot in a word
  uint64_t tops = 0;  // and the highest
};

// Where a key belongs. Keys with the same print and buckets cannot be told apart.
struct Spot {
  uint64_t first;
  uint64_t second;
  uint64_t print;
};

// Those of some keys of a batch. The entries past the last key are valid too, so that loops can
// take whole vectors.
struct Spots {
  static constexpr size_t kKeys = 32;

  Spot operator[](size_t i) const { return {firsts[i], seconds[i], prints[i]}; }
  void Set(size_t i, Spot spot) {
    firsts[i] = spot.first;
    seconds[i] = spot.second;
    prints[i] = spot.print;
  }

  alignas(kCacheLine) std::array<uint64_t, kKeys> firsts;
  std::array<uint64_t, kKeys> seconds;
  std::array<uint64_t, kKeys> prints;
};

// The loops for buckets of one number of words. Those on Spots prefetch the buckets of `later`,
// unless it is null.
struct BucketLoops {
  Spot (*locate)(const Buckets &, Digest);
  uint64_t (*other_bucket)(const Buckets &, uint64_t bucket, uint64_t print);
  int (*test)(const Buckets &, Digest);
  // How many slots hold the print.
  uint32_t (*count)(const Buckets &, const Spot &);
  // Adds the print, moving up to `moves` others (at least 1) to make room. On failure one print is
  // left without a slot, and `spot` becomes that one's; with one move, nothing has changed.
  bool (*place)(const Buckets &, Spot &spot, uint32_t moves);
  // Takes out one copy, if there is one. Returns how many there were.
  uint32_t (*take)(const Buckets &, const Spot &);

  // Places the usual key, which is absent and needs at most one move, in two thirds of the time.
  // For any other key it returns false and changes nothing.
  bool (*place_one)(const Buckets &, Digest);

  // Reads Spots::kKeys digests.
  void (*locate_many)(const Buckets &, Digests, Spots &);
  // Writes Spots::kKeys results.
  void (*test_many)(const Buckets &, const Spots &, const Spots *later, uint8_t *results);
  // Prefetches where the prints would move to, for each key whose buckets are both full.
  void (*prefetch_moves)(const Buckets &, const Spots &);
  // These do the usual keys from `begin`, and return the index of the first other one, or `end`.
  // The usual key to take has just one copy. That makes a batch of removes half as fast again.
  size_t (*place_many)(const Buckets &, const Spots &, const Spots *later, size_t begin,
                       size_t end);
  size_t (*take_many)(const Buckets &, const Spots &, const Spots *later, size_t begin, size_t end);
};

struct CuckooLoops {
  const BucketLoops &For(const Buckets &buckets) const { return by_words[buckets.words() / 2]; }

  std::array<BucketLoops, 3> by_words;  // 1, 2 and 4

  static const CuckooLoops kPortable;
  static const CuckooLoops kAvx2;
  static const CuckooLoops kNeon;
};

}  // namespace bloomkit::core
