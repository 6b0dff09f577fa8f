/* The reference reader: the fields of a file, and the arithmetic that every kind uses. */
#ifndef TESTS_FILES_REFERENCE_FIELDS_H
#define TESTS_FILES_REFERENCE_FIELDS_H

#include <string.h>

#include "files/reference_reader.h"

#define MOST_BITS (UINT64_C(1) << 40)
#define GOLDEN_RATIO UINT64_C(0x9e3779b97f4a7c15)
#define DOUBLE_ONE UINT64_C(0x3ff0000000000000) /* positive doubles order as their bits do */
#define MINUS_ZERO (UINT64_C(1) << 63)

enum { kMain, kSide, kRemixed, kFingerprints, kChecks, kSummary, kClock }; /* layouts */

typedef struct Table {
  uint64_t bits, capacity, keys, rounds, layout, details[4];
  const uint8_t *bytes;
} Table;

enum { kMostTables = 40 };

typedef struct Directory {
  size_t count;
  Table tables[kMostTables];
} Directory;

typedef struct Digest {
  uint64_t low, high;
} Digest;

static inline uint64_t Little(const uint8_t *bytes, size_t size) {
  uint64_t value = 0;
  while (size-- > 0) value = value << 8 | bytes[size];
  return value;
}

static inline bool Bit(const uint8_t *bytes, uint64_t i) {
  return (bytes[i / 8] >> i % 8 & 1) != 0;
}

static inline uint64_t Bits(const uint8_t *bytes, uint64_t first, uint64_t count) {
  uint64_t value = 0;
  while (count-- > 0) value = value << 1 | Bit(bytes, first + count);
  return value;
}

static inline bool InRange(uint64_t value, uint64_t least, uint64_t most) {
  return value >= least && value <= most;
}

static inline uint64_t DivideUp(uint64_t a, uint64_t b) { return a / b + (a % b != 0); }

/* The high half of the 128-bit product. */
static inline uint64_t MultiplyHigh(uint64_t a, uint64_t b) {
  const uint64_t lower = (a >> 32) * (b & UINT32_MAX) + ((a & UINT32_MAX) * (b & UINT32_MAX) >> 32);
  const uint64_t upper = (a & UINT32_MAX) * (b >> 32) + (lower & UINT32_MAX);
  return (a >> 32) * (b >> 32) + (lower >> 32) + (upper >> 32);
}

static inline uint64_t Next(uint64_t h, Digest digest) {
  return (h ^ h >> 32) * GOLDEN_RATIO + digest.high;
}

/* Whether the details from number `first` on are zero. */
static inline bool NoDetailsFrom(const Table *t, size_t first) {
  while (first < 4 && t->details[first] == 0) ++first;
  return first == 4;
}

/* Whether it has this layout, and neither a capacity nor keys. */
static inline bool IsUncounted(const Table *t, uint64_t layout) {
  return t->layout == layout && t->capacity == 0 && t->keys == 0;
}

/* ---- Side tables ---- */

typedef struct SideEntry {
  uint64_t place, tag, value;
} SideEntry;

static inline uint64_t SideCount(const Table *side) { return side->bits / 192; }

static inline SideEntry SideAt(const Table *side, uint64_t i) {
  const uint8_t *entry = side->bytes + 24 * i;
  return (SideEntry){Little(entry, 8), Little(entry + 8, 8), Little(entry + 16, 8)};
}

static inline bool Descends(SideEntry a, SideEntry b) {
  if (a.place != b.place) return a.place > b.place;
  return a.tag != b.tag ? a.tag > b.tag : a.value > b.value;
}

static inline bool IsSideTable(const Table *t) {
  if (!IsUncounted(t, kSide) || t->bits % 192 != 0 || t->rounds != 0 || !NoDetailsFrom(t, 0)) {
    return false;
  }
  for (uint64_t i = 0; i < SideCount(t); ++i) {
    if (SideAt(t, i).value == 0 || (i > 0 && Descends(SideAt(t, i - 1), SideAt(t, i))))
      return false;
  }
  return true;
}

#endif
