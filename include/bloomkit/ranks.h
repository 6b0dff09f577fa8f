/* Rank and select over a bitmap. Conventions: see bloom.h. */
#ifndef BLOOMKIT_RANKS_H
#define BLOOMKIT_RANKS_H

#include <stddef.h>
#include <stdint.h>

#include "bitmap.h"
#include "status.h"

BLOOM_BEGIN_DECLS

typedef struct BitmapRanks {
  struct BitmapRanksImpl *impl;
} BitmapRanks;

BLOOM_API BloomStatus BitmapRanksInit(BitmapRanks *ranks, const Bitmap *bm);
BLOOM_API void BitmapRanksDestroy(BitmapRanks *ranks);
BLOOM_API uint64_t BitmapRanksByteSize(const BitmapRanks *ranks);

/* The set bits below `index`. */
BLOOM_API uint64_t BitmapRank(const BitmapRanks *ranks, uint64_t index);
/* Where set bit number `rank` is, counting from 0; BITMAP_NONE past the last. */
BLOOM_API uint64_t BitmapSelect(const BitmapRanks *ranks, uint64_t rank);

BLOOM_API BloomStatus BitmapRankMany(const BitmapRanks *ranks, const uint64_t *indexes,
                                     size_t count, uint64_t *results);
BLOOM_API BloomStatus BitmapSelectMany(const BitmapRanks *ranks, const uint64_t *numbers,
                                       size_t count, uint64_t *results);

BLOOM_END_DECLS

#endif
