/* The reference reader: cuckoo filters. */
#ifndef TESTS_FILES_REFERENCE_CUCKOO_H
#define TESTS_FILES_REFERENCE_CUCKOO_H

#include "files/reference/fields.h"

static inline bool AreFurtherCopies(const Table *side, uint64_t buckets, uint64_t width) {
  if (!IsSideTable(side) || SideCount(side) == 0) return false;
  for (uint64_t i = 0; i < SideCount(side); ++i) {
    const SideEntry entry = SideAt(side, i);
    const uint64_t print = entry.place ^ entry.tag << 32;
    if (entry.tag % 2 != 0 || entry.tag >= buckets) return false;
    if (!InRange(print, 1, UINT64_MAX >> (64 - width))) return false;
    if (i == 0) continue;
    const SideEntry previous = SideAt(side, i - 1);
    if (previous.place == entry.place && previous.tag == entry.tag) return false;
  }
  return true;
}

static inline bool IsCuckoo(const Directory *d) {
  const Table *t = d->tables;
  const uint64_t width = t->rounds;
  const uint64_t buckets = t->details[0];
  const uint64_t slots = 4 * buckets;
  if (!InRange(width, 5, 57) && width != 64) return false;
  if (buckets % 2 != 0 || !InRange(buckets, 2, UINT32_MAX - 1)) return false;
  if (d->count > 2 || (d->count == 2 && !AreFurtherCopies(&t[1], buckets, width))) return false;
  return t->layout == kMain && t->bits == slots * width + 64 && InRange(t->capacity, 1, slots) &&
         t->keys <= slots + (d->count == 2 ? SideCount(&t[1]) : 0) && t->details[1] <= slots &&
         NoDetailsFrom(t, 3);
}

static inline bool CuckooHas(const Directory *d, Digest digest) {
  const Table *t = d->tables;
  const uint64_t width = t->rounds;
  const uint64_t buckets = t->details[0];
  const uint64_t stuck = t->details[2];

  const uint64_t h = digest.low * GOLDEN_RATIO;
  const uint64_t first = MultiplyHigh(h, buckets);
  const uint64_t top_bits = (h * buckets + digest.high) >> (64 - width);
  const uint64_t print = top_bits == 0 ? 1 : top_bits;
  const uint64_t x = ((print ^ print >> 32) & UINT32_MAX) * 0x85ebca6b;
  const uint64_t y = (x ^ x >> 16) * 0xc2b2ae35 & UINT32_MAX;
  const uint64_t second = ((y * buckets >> 32 | 1) + buckets - first) % buckets;
  const uint64_t even = first % 2 == 0 ? first : second;

  if ((stuck >> (even / 2 + print) % 64 & 1) != 0) return true;
  for (uint64_t j = 0; j < 4; ++j) {
    if (Bits(t->bytes, (4 * first + j) * width, width) == print) return true;
    if (Bits(t->bytes, (4 * second + j) * width, width) == print) return true;
  }
  for (uint64_t i = 0; d->count == 2 && i < SideCount(&t[1]); ++i) {
    const SideEntry entry = SideAt(&t[1], i);
    if (entry.tag == even && entry.place == (print ^ even << 32)) return true;
  }
  return false;
}

#endif
