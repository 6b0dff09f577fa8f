/* The reference reader: bare filters, with their writer, since that is frozen too. */
#ifndef TESTS_FILES_REFERENCE_BARE_H
#define TESTS_FILES_REFERENCE_BARE_H

#include "files/reference/blocks.h"

enum { kMostScattered = 1152 };

static const uint64_t kScatteredProbes[16] = {1,  2,  3,  4,  5,  6,  7,  8,
                                              10, 12, 14, 16, 20, 24, 28, 32};

/* 0 if the ending is not understood. */
static inline uint64_t BareProbes(const uint8_t *bytes, size_t size) {
  if (size < 2) return 0;
  const uint64_t tag = bytes[size - 1];
  if (size <= kMostScattered) {
    return tag >= 0x80 && tag % 8 == size % 8 ? kScatteredProbes[(tag - 0x80) / 8] : 0;
  }
  const bool known = InRange(tag, 0x41, 0x48) || tag == 0x50 || tag == 0x58 || tag == 0x60;
  return known && Little(bytes + size - 5, 4) == (uint32_t)size ? tag - 0x40 : 0;
}

static inline uint64_t BareBits(uint64_t size, uint64_t probes) {
  const uint64_t lanes = probes < 8 ? probes : 8;
  return size <= kMostScattered ? 8 * (size - 1) : (size - 5) / (4 * lanes) * 32 * lanes;
}

static inline uint64_t BareBit(uint64_t size, uint64_t probes, uint64_t hash, uint64_t probe) {
  const uint64_t lanes = probes < 8 ? probes : 8;
  const uint64_t bits = BareBits(size, probes);
  for (uint64_t round = 0; round <= probe / 8; ++round) hash = Next(hash, (Digest){0, 0});
  const uint64_t x = (uint32_t)((uint32_t)hash * kSalts[probe % 8]);
  if (size <= kMostScattered) return x * bits >> 32;
  return 32 * (lanes * MultiplyHigh(hash, bits / 32 / lanes) + probe % 8) + (x >> 27);
}

static inline bool BareHas(const uint8_t *bytes, size_t size, uint64_t hash) {
  const uint64_t probes = BareProbes(bytes, size);
  for (uint64_t i = 0; i < probes; ++i) {
    if (!Bit(bytes, BareBit(size, probes, hash, i))) return false;
  }
  return true;
}

static inline uint64_t BareChoice(uint64_t size, uint64_t keys) {
  static const uint64_t kScatteredFrom[16] = {0,   34,  57,  81,  104, 127, 150, 173,
                                              207, 254, 300, 346, 414, 507, 599, 692};
  static const uint64_t kBlockedProbes[9] = {1, 2, 3, 4, 5, 8, 16, 24, 32};
  static const uint64_t kBlockedFrom[9] = {0, 35, 59, 84, 109, 156, 242, 414, 584};
  const bool scattered = size <= kMostScattered;
  size_t i = scattered ? 15 : 8;
  while ((scattered ? kScatteredFrom : kBlockedFrom)[i] * keys > 128 * (size - 1)) --i;
  return (scattered ? kScatteredProbes : kBlockedProbes)[i];
}

/* Returns how many bits are set. */
static inline uint64_t BareFill(uint8_t *bytes, size_t size, uint64_t probes,
                                const uint64_t *hashes, size_t count) {
  uint64_t set = 0;
  memset(bytes, 0, size);
  for (uint64_t i = 0; i < count * probes; ++i) {
    const uint64_t bit = BareBit(size, probes, hashes[i / probes], i % probes);
    set += !Bit(bytes, bit);
    bytes[bit / 8] |= (uint8_t)(1 << bit % 8);
  }
  return set;
}

static inline void BareWrite(uint8_t *bytes, size_t size, const uint64_t *hashes, size_t count) {
  memset(bytes, 0, size);
  if (size < 2) return;
  uint64_t probes = BareChoice(size, count);
  const uint64_t set = BareFill(bytes, size, probes, hashes, count);
  const uint64_t fill = 65536 * set / BareBits(size, probes);
  const uint64_t distinct = set * (393216 - fill) / ((393216 - 4 * fill) * probes);
  const uint64_t again = BareChoice(size, distinct + distinct / 16 + 2);
  if (fill < 32768 && again > probes) BareFill(bytes, size, probes = again, hashes, count);

  if (size > kMostScattered) {
    for (size_t i = 0; i < 4; ++i) bytes[size - 5 + i] = (uint8_t)(size >> 8 * i);
    bytes[size - 1] = (uint8_t)(0x40 + probes);
  }
  for (size_t i = 0; size <= kMostScattered && i < 16; ++i) {
    if (kScatteredProbes[i] == probes) bytes[size - 1] = (uint8_t)(0x80 + 8 * i + size % 8);
  }
}

#endif
