// A growing filter's table of fingerprints: where a key goes in it, and each kernel's loops on it.
//
// A key is a point on a line, and a bucket is a stretch of that line. Buckets are numbered as the
// nodes of a binary tree: a table of n has nodes n to 2n - 1, and grows by splitting node n into 2n
// and 2n + 1. Points are denser at the start of the line, so that node n is always the fullest and
// memory grows evenly. That is Martin's "spiral storage", 1979.
//
// A bucket is one cache line of 32 slots, filled in order. A slot holds the next bits of a key's
// point, then a 1, then zeros; 0 is empty. A split uses up each slot's top bit. See Pagh, Segev and
// Wieder, "How to Approximate a Set Without Knowing Its Size in Advance", 2013.
//
// For low rates each slot also has a check, in a second array: zeros, a 1, then more bits of the
// key's hash. A check of 0 matches every key.
#pragma once

#include <algorithm>
#include <bit>
#include <tuple>

#include "kernels/hash/next_hash.h"
#include "kernels/kernel.h"
#include "platform/bytes.h"

namespace bloomkit::core {

inline constexpr uint32_t kLineSlots = 32;
inline constexpr uint32_t kSlotBits = 15;      // of the point, in a new slot
inline constexpr uint16_t kVoidSlot = 0x8000;  // has no bits left, and so matches every key

// A batch is hashed a run at a time, and each table then takes the whole run.
inline constexpr size_t kRunKeys = 384;

// Rows lie in chunks that never move, so that growing copies nothing.
inline constexpr uint32_t kChunkRows = 1 << 15;

// Callers' digests may come sorted, or share their top bits. Mixing them again spreads them out.
BLOOMKIT_INLINE Digest Remix(Digest digest) {
  return {NextHash(digest.low, digest.high), digest.high};
}

// 1 + 2x/3 + x^2/3 for x in [0, 1), which is near enough to 2^x. The top bit is the leading 1.
BLOOMKIT_INLINE uint64_t PointOf(Digest digest) {
  const uint64_t x = Remix(digest).low;
  return uint64_t{1} << 63 | MultiplyHigh64(x, UINT64_MAX / 3 + x / 6);
}

// Whether `stored` is `check`, or the start of it.
BLOOMKIT_INLINE bool CheckCovers(uint64_t stored, uint64_t check) {
  if (stored == 0) return true;
  const int extra = std::countl_zero(stored) - std::countl_zero(check);
  return extra >= 0 && stored == check >> extra;
}

// A split leaves the even child in its parent's row, and the odd one in a new row at the end.
BLOOMKIT_INLINE uint32_t RowOf(uint32_t node) { return node >> 1 >> std::countr_zero(node); }

BLOOMKIT_INLINE uint16_t SlotAt(const uint8_t *bucket, uint32_t i) {
  return LoadLittle<uint16_t>(bucket + 2 * i);
}

// One bucket's checks, of `width` bits each. Each access stays within the row.
struct CheckRow {
  uint8_t *bytes;
  uint32_t width;

  static constexpr uint32_t BytesFor(uint32_t width) { return kLineSlots * width / 8; }

  BLOOMKIT_INLINE uint8_t *WordOf(uint32_t i) const {
    return bytes + std::min(i * width / 8, BytesFor(width) - 8);
  }
  BLOOMKIT_INLINE uint32_t ShiftOf(uint32_t i) const {
    return i * width - 8 * static_cast<uint32_t>(WordOf(i) - bytes);
  }
  BLOOMKIT_INLINE uint64_t Get(uint32_t i) const {
    return LoadLittle(WordOf(i)) >> ShiftOf(i) & UINT64_MAX >> (64 - width);
  }
  BLOOMKIT_INLINE void Set(uint32_t i, uint64_t check) const {
    StoreLittle(WordOf(i), LoadLittle(WordOf(i)) ^ (Get(i) ^ check) << ShiftOf(i));
  }
};

// What the table holds for one key.
struct Fingerprint {
  uint32_t node;
  uint16_t slot;
  uint64_t check;

  // The order of a file.
  bool operator<(const Fingerprint &other) const {
    return std::tie(node, check, slot) < std::tie(other.node, other.check, other.slot);
  }
};

// Whether every key that matches `slot` matches `stored` too.
BLOOMKIT_INLINE bool SlotCovers(uint16_t stored, uint16_t slot) {
  const auto unknown = static_cast<uint32_t>(stored ^ (stored - 1));
  return ((stored ^ slot) & ~unknown) == 0 && (slot & unknown) != 0;
}

// Calls visit(child) for the child that an entry goes to in a split, or for both if it is void.
template <class Visitor>
BLOOMKIT_INLINE void ForEachChild(Fingerprint entry, const Visitor &visit) {
  const auto rest = static_cast<uint16_t>(entry.slot == kVoidSlot ? kVoidSlot : entry.slot << 1);
  if (entry.slot <= kVoidSlot) visit(Fingerprint{2 * entry.node, rest, entry.check});
  if (entry.slot >= kVoidSlot) visit(Fingerprint{2 * entry.node + 1, rest, entry.check});
}

// All that the loops need of a table, at one size.
struct FingerprintView {
  uint8_t *const *slot_chunks = nullptr;
  uint8_t *const *check_chunks = nullptr;
  uint32_t check_width = 0;  // 0, or from 2 to 57
  uint32_t shift = 0;        // leaves a point's node, and the 16 bits after it
  uint64_t split_below = 0;  // the points before this are one level deeper in the tree

  // Searches all of a bucket and its overflow, for the few keys that one look does not settle.
  // Returns whether the key is there. If it is not, and `adds`, it is afterwards.
  int (*search_fully)(const FingerprintView &, Digest, bool adds) = nullptr;
  const void *table = nullptr;  // for that function

  void SetCount(uint32_t count) {
    const int zeros = std::countl_zero(uint64_t{count});
    shift = static_cast<uint32_t>(zeros - 16);
    split_below = uint64_t{count} << zeros;
  }

  BLOOMKIT_INLINE Fingerprint FingerprintOf(Digest digest, bool checked) const {
    const uint64_t point = PointOf(digest);
    const uint64_t bits = point >> (shift - (point < split_below ? 1 : 0));
    const uint64_t check = uint64_t{1} << 63 | Remix(Remix(digest)).low >> 1;
    return {static_cast<uint32_t>(bits >> 16), static_cast<uint16_t>(bits | 1),
            checked ? check >> (64 - check_width) : 0};
  }
  BLOOMKIT_INLINE uint8_t *Slots(uint32_t row) const {
    return slot_chunks[row / kChunkRows] + row % kChunkRows * kCacheLine;
  }
  BLOOMKIT_INLINE void PrefetchBucket(Digest digest) const {
    Prefetch(Slots(RowOf(FingerprintOf(digest, false).node)));
  }
  BLOOMKIT_INLINE CheckRow Checks(uint32_t row) const {
    return {check_chunks[row / kChunkRows] + row % kChunkRows * CheckRow::BytesFor(check_width),
            check_width};
  }
  BLOOMKIT_INLINE uint64_t CheckAt(uint32_t row, uint32_t i) const {
    return check_width == 0 ? 0 : Checks(row).Get(i);
  }
};

// Which slots of a split bucket went to each child, a bit for each.
struct SplitSlots {
  uint32_t even;
  uint32_t odd;
};

struct FingerprintLoops {
  // Each of the calls that follow, without checks and with them.
  struct Calls {
    int (*test)(const FingerprintView &, Digest);
    // Likewise returns whether the key was present, and adds it if not.
    int (*add)(const FingerprintView &, Digest);

    // Sets `found` for the keys of a run that are present, and leaves it for the others.
    void (*find_many)(const FingerprintView &, Digests, size_t count, uint8_t *found);
    // Likewise, and adds the keys that are not found. Each takes 1 from `room`. It returns how
    // many keys it has done, which is all of them unless the next is new and `room` is 0.
    size_t (*add_many)(const FingerprintView &, Digests, size_t count, uint8_t *found,
                       uint64_t &room);
  };

  Calls plain;
  Calls checked;

  // A bit for each slot that matches, and for the first empty one. Later bits mean nothing.
  uint32_t (*candidates)(const uint8_t *bucket, uint16_t slot);
  SplitSlots (*split)(uint8_t *bucket, uint8_t *odd_child);

  static const FingerprintLoops kPortable;
  static const FingerprintLoops kAvx2;
  static const FingerprintLoops kAvx512;
  static const FingerprintLoops kNeon;
};

}  // namespace bloomkit::core
