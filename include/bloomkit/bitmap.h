/* An exact set of integers from 0 to capacity - 1, at one bit each. Conventions: see bloom.h. */
#ifndef BLOOMKIT_BITMAP_H
#define BLOOMKIT_BITMAP_H

#include <stddef.h>
#include <stdint.h>

#include "status.h"

/* What a search returns when it finds no bit. */
#define BITMAP_NONE UINT64_MAX

BLOOM_BEGIN_DECLS

typedef struct Bitmap {
  struct BitmapImpl *impl;
} Bitmap;

/* ---- Life cycle ---- */

/* Bits 0 .. capacity - 1, all clear; capacity is 0 to 2^40.
 *
 * From 2^25 bits on, a bitmap takes memory only for the 4 KiB pages that are written, so it may be
 * larger than memory. Copies and loaded files take only the pages that hold bits, and counts and
 * searches skip the rest. On Linux, a 2 MiB region takes a whole huge page once 32 of its pages are
 * written, which makes it faster; before Linux 6.1 it does so at once, unless the bitmap is larger
 * than memory. Windows, and Linux with overcommit off, give BLOOM_NO_MEMORY for a capacity that
 * they could not fill. */
BLOOM_API BloomStatus BitmapInit(Bitmap *bm, uint64_t capacity);

/* Makes `copy` a new, writable bitmap equal to `from`, which must be another handle, or
 * BLOOM_INCOMPATIBLE. */
BLOOM_API BloomStatus BitmapCopy(Bitmap *copy, const Bitmap *from);

/* A read-only bitmap over your (capacity + 7) / 8 bytes, at any address, in Arrow's order: bit i
 * is bit i % 8 of byte i / 8. Bits past the capacity are ignored. The bytes must outlive it,
 * and must not change while it has a BitmapRanks. */
BLOOM_API BloomStatus BitmapViewBits(Bitmap *bm, const void *bits, uint64_t capacity);

BLOOM_API void BitmapDestroy(Bitmap *bm);

/* Keeps the bits below the new capacity; added bits are clear. */
BLOOM_API BloomStatus BitmapResize(Bitmap *bm, uint64_t capacity);

BLOOM_API uint64_t BitmapCapacity(const Bitmap *bm);

/* ---- One bit ---- */

BLOOM_API BloomStatus BitmapSet(Bitmap *bm, uint64_t index);
BLOOM_API BloomStatus BitmapUnset(Bitmap *bm, uint64_t index);
BLOOM_API BloomStatus BitmapFlip(Bitmap *bm, uint64_t index);
BLOOM_API int BitmapTest(const Bitmap *bm, uint64_t index);
BLOOM_API BloomStatus BitmapTestAndSet(Bitmap *bm, uint64_t index, int *was_set);

/* Lock-free and sequentially consistent. Any threads may mix these four on one bitmap, while no
 * other call runs on it. Of threads that race to test and set a clear bit, exactly one gets 0. */
BLOOM_API BloomStatus BitmapAtomicSet(Bitmap *bm, uint64_t index);
BLOOM_API BloomStatus BitmapAtomicUnset(Bitmap *bm, uint64_t index);
BLOOM_API int BitmapAtomicTest(const Bitmap *bm, uint64_t index);
BLOOM_API BloomStatus BitmapAtomicTestAndSet(Bitmap *bm, uint64_t index, int *was_set);

/* ---- Batches ----
 * A batch does what the single calls would, in order, and writes 0 or 1 to each result. One index
 * out of range fails a batch that sets, before any bit changes; in a test it gives 0. */

BLOOM_API BloomStatus BitmapSetMany(Bitmap *bm, const uint64_t *indexes, size_t count);
BLOOM_API BloomStatus BitmapSetManyU32(Bitmap *bm, const uint32_t *indexes, size_t count);
BLOOM_API BloomStatus BitmapTestMany(const Bitmap *bm, const uint64_t *indexes, size_t count,
                                     uint8_t *results);
BLOOM_API BloomStatus BitmapTestManyU32(const Bitmap *bm, const uint32_t *indexes, size_t count,
                                        uint8_t *results);
BLOOM_API BloomStatus BitmapTestAndSetMany(Bitmap *bm, const uint64_t *indexes, size_t count,
                                           uint8_t *was_set);
BLOOM_API BloomStatus BitmapTestAndSetManyU32(Bitmap *bm, const uint32_t *indexes, size_t count,
                                              uint8_t *was_set);

/* ---- All bits, and ranges: the `length` bits from `first`, all within the capacity ---- */

BLOOM_API BloomStatus BitmapFill(Bitmap *bm);
BLOOM_API BloomStatus BitmapClear(Bitmap *bm);
BLOOM_API BloomStatus BitmapNot(Bitmap *bm);
BLOOM_API uint64_t BitmapCount(const Bitmap *bm); /* the set bits, counted afresh */

BLOOM_API BloomStatus BitmapSetRange(Bitmap *bm, uint64_t first, uint64_t length);
BLOOM_API BloomStatus BitmapUnsetRange(Bitmap *bm, uint64_t first, uint64_t length);
BLOOM_API BloomStatus BitmapCountRange(const Bitmap *bm, uint64_t first, uint64_t length,
                                       uint64_t *count);

/* ---- Searching ---- */

/* The nearest such bit at or after `from` (Next), or at or before it (Previous). Any `from` will
 * do. BITMAP_NONE if there is none, or the handle is NULL or empty. */
BLOOM_API uint64_t BitmapNextSet(const Bitmap *bm, uint64_t from);
BLOOM_API uint64_t BitmapNextClear(const Bitmap *bm, uint64_t from);
BLOOM_API uint64_t BitmapPreviousSet(const Bitmap *bm, uint64_t from);
BLOOM_API uint64_t BitmapPreviousClear(const Bitmap *bm, uint64_t from);

/* Lists the set bits at or after *cursor, ascending, until `room` are written or none is left;
 * stores how many in *count, and moves *cursor on. Start at 0, and repeat until *count is 0.
 * Entries from *count up to `room` may be overwritten. BLOOM_BUFFER_TOO_SMALL if `room` is 0. */
BLOOM_API BloomStatus BitmapDecode(const Bitmap *bm, uint64_t *cursor, uint64_t *indexes,
                                   size_t room, size_t *count);

/* ---- Two bitmaps ---- */

/* into = into OP from. The capacities must be equal, or BLOOM_INCOMPATIBLE. */
BLOOM_API BloomStatus BitmapAnd(Bitmap *into, const Bitmap *from);
BLOOM_API BloomStatus BitmapOr(Bitmap *into, const Bitmap *from);
BLOOM_API BloomStatus BitmapXor(Bitmap *into, const Bitmap *from);
BLOOM_API BloomStatus BitmapAndNot(Bitmap *into, const Bitmap *from);

/* The set bits of a OP b, without building it. The capacities must be equal here too. */
BLOOM_API BloomStatus BitmapAndCount(const Bitmap *a, const Bitmap *b, uint64_t *count);
BLOOM_API BloomStatus BitmapOrCount(const Bitmap *a, const Bitmap *b, uint64_t *count);
BLOOM_API BloomStatus BitmapXorCount(const Bitmap *a, const Bitmap *b, uint64_t *count);
BLOOM_API BloomStatus BitmapAndNotCount(const Bitmap *a, const Bitmap *b, uint64_t *count);

/* Equal: the same capacity and bits. The other two compare the sets, whatever the capacities. */
BLOOM_API int BitmapIsEqual(const Bitmap *a, const Bitmap *b);
BLOOM_API int BitmapIsSubset(const Bitmap *a, const Bitmap *b); /* every bit of a is in b */
BLOOM_API int BitmapIntersects(const Bitmap *a, const Bitmap *b);

/* ---- Words ----
 * Bit i is bit i % 64 of word i / 64, and there are (capacity + 63) / 64 words. Both calls copy
 * `count` words from number `first_word`. Import drops bits past the capacity. */

BLOOM_API BloomStatus BitmapImportWords(Bitmap *bm, uint64_t first_word, const uint64_t *words,
                                        size_t count);
BLOOM_API BloomStatus BitmapExportWords(const Bitmap *bm, uint64_t first_word, uint64_t *words,
                                        size_t count);

BLOOM_END_DECLS

#endif
