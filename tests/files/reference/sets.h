/* The reference reader: growing and window filters, and the sets that they are made of. */
#ifndef TESTS_FILES_REFERENCE_SETS_H
#define TESTS_FILES_REFERENCE_SETS_H

#include "files/reference/blocks.h"

static inline uint64_t RowOf(uint64_t node) {
  while (node % 2 == 0) node /= 2;
  return node >> 1;
}

/* ---- Validity ---- */

/* `t` is three tables: the fingerprints, their checks and their side table. */
static inline bool AreFingerprints(const Table *t) {
  const uint64_t rows = t[0].bits / 512;
  const uint64_t width = t[1].rounds;
  if (!IsUncounted(&t[0], kFingerprints) || t[0].rounds != 0 || !NoDetailsFrom(&t[0], 0)) {
    return false;
  }
  if (t[0].bits % 512 != 0 || !InRange(rows, 224, INT32_MAX)) return false;
  if (!IsUncounted(&t[1], kChecks) || !NoDetailsFrom(&t[1], 0)) return false;
  if (width == 1 || width > 57 || t[1].bits != 32 * rows * width) return false;
  if (!IsSideTable(&t[2])) return false;
  for (uint64_t i = 0; i < SideCount(&t[2]); ++i) {
    const SideEntry entry = SideAt(&t[2], i);
    if (!InRange(entry.place, rows, 2 * rows - 1)) return false;
    if (entry.tag >> width != 0 || entry.value > 65535) return false;
    if (Little(t[0].bytes + 64 * RowOf(entry.place) + 62, 2) == 0) return false;
  }
  return true;
}

/* `prints` is NULL if the set has no fingerprints. */
static inline bool IsSummary(const Table *t, const Table *prints) {
  const uint64_t rows = prints == NULL ? 0 : prints[0].bits / 512;
  const uint64_t most_keys = prints == NULL ? 0 : 32 * rows + prints[2].bits;
  const bool spent_in_range = t->details[0] <= DOUBLE_ONE || t->details[0] == MINUS_ZERO;
  return t->layout == kSummary && t->bits == 0 && t->rounds == 0 && t->keys <= most_keys &&
         t->capacity <= most_keys && spent_in_range &&
         InRange(t->details[1], prints == NULL ? 0 : 224, rows) && NoDetailsFrom(t, 2);
}

/* How many tables make up the set that starts at number `first`; 0 if it is not valid. */
static inline size_t SetLength(const Directory *d, size_t first, size_t most_blocked) {
  const Table *t = d->tables;
  if (first >= d->count) return 0;
  size_t end = first + 1;
  for (; end < d->count && (t[end].layout == kMain || t[end].layout == kRemixed); ++end) {
    if (!IsBlocks(&t[end]) || end - first > most_blocked) return 0;
  }
  const Table *prints = NULL;
  if (end < d->count && t[end].layout == kFingerprints) {
    prints = &t[end];
    end += 3;
    if (end > d->count || !AreFingerprints(prints)) return 0;
  }
  return IsSummary(&t[first], prints) ? end - first : 0;
}

static inline bool IsGrowing(const Directory *d) {
  if (d->tables[0].layout == kSummary) return d->count > 1 && SetLength(d, 0, 34) == d->count;
  for (size_t i = 0; i < d->count; ++i) {
    if (!IsSizedBlocks(&d->tables[i])) return false;
  }
  return d->count <= 32;
}

static inline bool IsWindow(const Directory *d) {
  const Table *clock = &d->tables[0];
  if (!IsUncounted(clock, kClock) || clock->bits != 0 || clock->rounds != 0) return false;
  if (clock->details[0] == 0 || !NoDetailsFrom(clock, 2)) return false;
  size_t end = 1;
  size_t length = 0;
  for (int set = 0; set < 5; ++set, end += length) {
    length = SetLength(d, end, 1);
    if (length == 0) return false;
  }
  return length > 1 && end == d->count;
}

/* ---- Look-ups ---- */

/* Of a number that is not 0. */
static inline unsigned LeadingZeros(uint64_t value) {
  unsigned zeros = 0;
  for (; value >> 63 == 0; value <<= 1) ++zeros;
  return zeros;
}

typedef struct Fingerprint {
  uint64_t node, row, tail, check;
} Fingerprint;

static inline Fingerprint FingerprintOf(Digest digest, uint64_t rows) {
  const uint64_t top = UINT64_C(1) << 63;
  const uint64_t x = Next(digest.low, digest);
  const uint64_t point = top + MultiplyHigh(x, 0x5555555555555555 + x / 6);
  const unsigned z = LeadingZeros(rows);
  const uint64_t t = point >> (point < rows << z ? z - 17 : z - 16);
  return (Fingerprint){t >> 16, RowOf(t >> 16), t % 65536, top + (Next(x, digest) >> 1)};
}

static inline bool SlotMatches(uint64_t slot, uint64_t check, Fingerprint key) {
  const uint64_t unknown = slot ^ (slot - 1); /* the lowest set bit, and those below it */
  return (slot | unknown) == (key.tail | unknown) &&
         (check == 0 || check == key.check >> LeadingZeros(check));
}

static inline bool FingerprintsHave(const Table *t, Digest digest) {
  const Fingerprint key = FingerprintOf(digest, t[0].bits / 512);
  const uint64_t width = t[1].rounds;
  for (uint64_t i = 32 * key.row; i < 32 * (key.row + 1); ++i) {
    const uint64_t slot = Little(t[0].bytes + 2 * i, 2);
    if (slot == 0) return false;
    if (SlotMatches(slot, Bits(t[1].bytes, width * i, width), key)) return true;
  }
  for (uint64_t i = 0; i < SideCount(&t[2]); ++i) {
    const SideEntry entry = SideAt(&t[2], i);
    if (entry.place == key.node && SlotMatches(entry.value, entry.tag, key)) return true;
  }
  return false;
}

/* For both kinds and both forms: any table will do, whichever set it is in. */
static inline bool SetsHave(const Directory *d, Digest digest) {
  for (const Table *t = d->tables; t < d->tables + d->count; ++t) {
    const bool blocked = t->layout == kMain || t->layout == kRemixed;
    if (blocked && BlocksHave(t, kBlockedBits, digest)) return true;
    if (t->layout == kFingerprints && FingerprintsHave(t, digest)) return true;
  }
  return false;
}

#endif
