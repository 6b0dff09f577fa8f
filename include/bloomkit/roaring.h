/* Roaring's portable format, in and out. Conventions: see bloom.h. */
#ifndef BLOOMKIT_ROARING_H
#define BLOOMKIT_ROARING_H

#include <stddef.h>
#include <stdint.h>

#include "bitmap.h"
#include "status.h"

BLOOM_BEGIN_DECLS

BLOOM_API BloomStatus BitmapFromRoaring(Bitmap *bm, const void *bytes, size_t size,
                                        uint64_t max_capacity);
BLOOM_API uint64_t BitmapRoaringSize(const Bitmap *bm);
BLOOM_API BloomStatus BitmapToRoaring(const Bitmap *bm, void *buffer, size_t size);

BLOOM_API BloomStatus BitmapFromRoaring64(Bitmap *bm, const void *bytes, size_t size,
                                          uint64_t max_capacity);
BLOOM_API uint64_t BitmapRoaringSize64(const Bitmap *bm);
BLOOM_API BloomStatus BitmapToRoaring64(const Bitmap *bm, void *buffer, size_t size);

BLOOM_END_DECLS

#endif
