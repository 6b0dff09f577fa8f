/* Roaring's portable format, in which databases and search engines pass sets of integers around.
 * Conventions: see bloom.h. */
#ifndef BLOOMKIT_ROARING_H
#define BLOOMKIT_ROARING_H

#include <stddef.h>
#include <stdint.h>

#include "bitmap.h"
#include "status.h"

BLOOM_BEGIN_DECLS

/* Makes a bitmap of the set in exactly these `size` bytes, which may lie at any address. The format
 * stores no capacity, so that is the largest value + 1, or 0; BitmapResize changes it.
 *
 * A few bytes can name a huge value, so give the largest capacity that you accept. A value of
 * `max_capacity` or more, or of 2^40 or more, is BLOOM_TOO_LARGE. Bytes that are malformed, cut
 * short or followed by others are BLOOM_DAMAGED. Both are found before anything is allocated. */
BLOOM_API BloomStatus BitmapFromRoaring(Bitmap *bm, const void *bytes, size_t size,
                                        uint64_t max_capacity);

/* How many bytes BitmapToRoaring writes, found by reading the bitmap. 0 if a value is 2^32 or more:
 * use the 64-bit form then. */
BLOOM_API uint64_t BitmapRoaringSize(const Bitmap *bm);

/* Writes the set, with each container in its smallest form, and borrows about as much memory as it
 * writes. BLOOM_TOO_LARGE if a value is 2^32 or more; BLOOM_BUFFER_TOO_SMALL if `size` is less than
 * BitmapRoaringSize. A shared bitmap, or a mapping or view of a live file, gives BLOOM_UNSUPPORTED
 * and a size of 0: write a BitmapCopy. */
BLOOM_API BloomStatus BitmapToRoaring(const Bitmap *bm, void *buffer, size_t size);

/* The same for the 64-bit form, that of CRoaring's roaring64_bitmap_portable_serialize. It has no
 * magic number of its own, so you must know which form you have. */
BLOOM_API BloomStatus BitmapFromRoaring64(Bitmap *bm, const void *bytes, size_t size,
                                          uint64_t max_capacity);
BLOOM_API uint64_t BitmapRoaringSize64(const Bitmap *bm);
BLOOM_API BloomStatus BitmapToRoaring64(const Bitmap *bm, void *buffer, size_t size);

BLOOM_END_DECLS

#endif
