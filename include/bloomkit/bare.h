/* Bare filters, for storage engines that keep a small filter for each block or table inside their
 * own files. Conventions: see bloom.h.
 *
 * A bare filter is only bytes of yours, at any address: it has no handle, and no call allocates. It
 * is built once, from all its keys, and then read in place by any number of threads. The bytes are
 * the same on every machine and in every release. They have no checksum, so keep them under your
 * own. */
#ifndef BLOOMKIT_BARE_H
#define BLOOMKIT_BARE_H

#include <stddef.h>
#include <stdint.h>

#include "keys.h"
#include "status.h"

BLOOM_BEGIN_DECLS

/* A key's hash, which is XXH3-64 with seed 0. Any other good 64-bit hash serves the calls below
 * too, if you always use the same one. */
BLOOM_API uint64_t BloomBareHash(const void *key, size_t size);

/* The bytes that hold `rate` for that many distinct keys, which may be 0; more bytes or fewer keys
 * hold it too. It is the rate on average over sets of keys, as a filter of a few dozen is luckier
 * or unluckier than that. 0 if there is no such filter: the rate is not from 1e-9 up to, but
 * excluding, 1; or the filter would be too large, for BLOOM_MAX_TABLE_BYTES or for a 64-bit hash.
 * It takes up to some microseconds, so keep the answer if you build many filters of one size.
 */
BLOOM_API size_t BloomBareSize(uint64_t keys, double rate);

/* Overwrites all `size` bytes with a filter of these hashes, which may repeat and come in any
 * order. Any size up to BLOOM_MAX_TABLE_BYTES will do, and gets the number of probes that suits it:
 * 10 bits a key give about 1%. With fewer than 2 bytes every key tests present. */
BLOOM_API BloomStatus BloomBareBuild(void *bytes, size_t size, const uint64_t *hashes,
                                     size_t count);

/* 0 if the key is certainly absent. It never reads outside the bytes, whatever they hold. Unlike
 * other predicates it gives 1, "may be present", for what it cannot understand: NULL, no bytes, a
 * later release's layout, or a size that their ending does not fit. */
BLOOM_API int BloomBareIsExist(const void *bytes, size_t size, uint64_t hash);

/* results[i] is that answer from filters[i]. No probe waits for another, so their cache misses
 * overlap. */
BLOOM_API BloomStatus BloomBareIsExistInEach(const BloomSlice *filters, size_t count, uint64_t hash,
                                             uint8_t *results);

BLOOM_END_DECLS

#endif
