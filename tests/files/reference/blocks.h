/* The reference reader: blocked, counting and Parquet tables. */
#ifndef TESTS_FILES_REFERENCE_BLOCKS_H
#define TESTS_FILES_REFERENCE_BLOCKS_H

#include "files/reference/fields.h"

typedef enum Cells { kBlockedBits, kCounters, kParquetBits } Cells;

/* Leaves the layout, and whether `capacity` and `keys` may be 0, to the caller. */
static inline bool IsBlocks(const Table *t) {
  return t->bits > 0 && t->bits % 512 == 0 && InRange(t->rounds, 1, 16) && t->capacity <= t->bits &&
         t->keys <= t->bits && NoDetailsFrom(t, 0);
}

static inline bool IsSizedBlocks(const Table *t) {
  return IsBlocks(t) && t->layout == kMain && t->capacity > 0;
}

static inline uint64_t Counter(const Table *t, uint64_t number) {
  return Bits(t->bytes, 4 * number, 4);
}

static inline bool AreExactCounts(const Table *side, const Table *counters) {
  if (!IsSideTable(side) || SideCount(side) == 0) return false;
  for (uint64_t i = 0; i < SideCount(side); ++i) {
    const SideEntry entry = SideAt(side, i);
    if (entry.place >= counters->bits / 4 || Counter(counters, entry.place) != 15) return false;
    if (entry.tag != 0 || !InRange(entry.value, 15, UINT64_MAX - 1)) return false;
    if (i > 0 && SideAt(side, i - 1).place == entry.place) return false;
  }
  return true;
}

static const uint32_t kSalts[8] = {0x47b6137b, 0x44974d91, 0x8824ad5b, 0xa2b7289d,
                                   0x705495c7, 0x2df1424b, 0x9efc4947, 0x5c6bfb31};

static inline bool RoundPasses(const Table *t, Cells cells, uint64_t h) {
  const uint64_t block =
      cells == kParquetBits ? (h >> 32) * (t->bits / 256) >> 32 : MultiplyHigh(h, t->bits / 512);
  for (uint64_t j = 0; j < (cells == kCounters ? 4 : 8); ++j) {
    const uint32_t x = (uint32_t)h * kSalts[j];
    if (cells == kBlockedBits && !Bit(t->bytes, 512 * block + 64 * j + (x >> 26))) return false;
    if (cells == kCounters && Counter(t, 128 * block + 32 * j + (x >> 27)) == 0) return false;
    if (cells == kParquetBits && !Bit(t->bytes, 256 * block + 32 * j + (x >> 27))) return false;
  }
  return true;
}

static inline bool BlocksHave(const Table *t, Cells cells, Digest digest) {
  uint64_t h = t->layout == kRemixed ? Next(digest.low, digest) : digest.low;
  for (uint64_t round = 0; round < t->rounds; ++round, h = Next(h, digest)) {
    if (!RoundPasses(t, cells, h)) return false;
  }
  return true;
}

#endif
