/* bloomkit: bitmaps and Bloom filters. This header includes the whole C API.
 * If you are new to it, start with the guide, docs/c.md. These headers are the reference:
 *
 *   bloom_filter.h  make, inspect and merge filters    bitmap.h   exact sets of integers
 *   keys.h          insert, look up and remove keys    ranks.h    rank and select in a bitmap
 *   key_types.h     what text and integers mean        roaring.h  Roaring's format
 *   file.h          save and open                      parquet.h  Parquet's filters
 *   shared.h        share between processes            bare.h     small filters in your own files
 *   status.h        errors                             hashes.h   hash functions of your own
 *   library.h       version, allocator and kernels
 *
 * Conventions, for every call:
 * - A handle (Bitmap, BloomFilter) is a struct that you declare. A constructor (Init, Copy, Load,
 *   Map, View, From, Open) never reads its old contents, and leaves it empty on failure. Destroy
 *   takes NULL or an empty handle, and may be repeated.
 * - The object acted on comes first, then inputs, then outputs.
 * - A call that fails changes nothing. A NULL pointer or an empty handle gives
 *   BLOOM_NULL_ARGUMENT; an array may be NULL when its count is 0.
 * - Predicates return 0 or 1, never a status. Given a NULL, an empty handle or an index out of
 *   range, they and the plain getters return 0.
 * - An output array must not overlap the inputs.
 * - Options and statistics structs start with `struct_size`: zero the struct, then set that field
 *   to its sizeof. A zero field means the default, and a NULL options pointer all defaults. Fields
 *   are only ever added at the end; setting one that the running library does not know gives
 *   BLOOM_INVALID_OPTIONS.
 * - An object takes many readers or one writer at a time, except where a call says otherwise.
 * - One table holds at most BLOOM_MAX_TABLE_BYTES.
 * - In an optimised build a call uses at most 24 KiB of stack, apart from your own callbacks.
 * - No call is a cancellation point or raises SIGPIPE, and one that a signal interrupts goes on.
 * - The library never prints, aborts or throws, and keeps no pointer of yours unless it says so.
 */
#ifndef BLOOMKIT_BLOOM_H
#define BLOOMKIT_BLOOM_H

#include "bare.h"
#include "bitmap.h"
#include "bloom_filter.h"
#include "file.h"
#include "hashes.h"
#include "key_types.h"
#include "keys.h"
#include "library.h"
#include "parquet.h"
#include "ranks.h"
#include "roaring.h"
#include "shared.h"
#include "status.h"

#endif
