/* Rank and select over a bitmap. Conventions: see bloom.h. */
#ifndef BLOOMKIT_RANKS_H
#define BLOOMKIT_RANKS_H

#include <stddef.h>
#include <stdint.h>

#include "bitmap.h"
#include "status.h"

BLOOM_BEGIN_DECLS

/* An index of a bitmap's set bits. It is a handle, as a Bitmap is. */
typedef struct BitmapRanks {
  struct BitmapRanksImpl *impl;
} BitmapRanks;

/* Indexes a bitmap, a mapped one too, in one pass. The index takes at most 4% of capacity / 8
 * bytes, plus 400, and copies no bits. Its answers are always for the bitmap as it is now: the
 * first query after a change or a resize makes that pass again, so make your changes first. Once
 * the bitmap is destroyed, every rank is 0, every select is BITMAP_NONE, and batches give
 * BLOOM_INCOMPATIBLE.
 *
 * For threads, Init and the queries count as readers of the bitmap. A shared bitmap, or a mapping
 * or view of a live file, gives BLOOM_UNSUPPORTED: index a BitmapCopy. */
BLOOM_API BloomStatus BitmapRanksInit(BitmapRanks *ranks, const Bitmap *bm);
BLOOM_API void BitmapRanksDestroy(BitmapRanks *ranks);
BLOOM_API uint64_t BitmapRanksByteSize(const BitmapRanks *ranks);

/* How many set bits lie below `index`. From the capacity on, that is all of them. */
BLOOM_API uint64_t BitmapRank(const BitmapRanks *ranks, uint64_t index);

/* Where set bit number `rank` is, counting from 0. BITMAP_NONE past the last, or if the handle is
 * NULL or empty. */
BLOOM_API uint64_t BitmapSelect(const BitmapRanks *ranks, uint64_t rank);

/* results[i] is what the single call gives for indexes[i] or numbers[i], which may be in any
 * order. Batches are faster, most of all on a bitmap that is larger than the caches. */
BLOOM_API BloomStatus BitmapRankMany(const BitmapRanks *ranks, const uint64_t *indexes,
                                     size_t count, uint64_t *results);
BLOOM_API BloomStatus BitmapSelectMany(const BitmapRanks *ranks, const uint64_t *numbers,
                                       size_t count, uint64_t *results);

BLOOM_END_DECLS

#endif
