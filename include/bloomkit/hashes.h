/* Hash functions that a caller can give to a filter. */
#ifndef BLOOMKIT_HASHES_H
#define BLOOMKIT_HASHES_H

#include <stddef.h>
#include <stdint.h>

#include "export.h"

BLOOM_BEGIN_DECLS

/* Replaces XXH3 in any filter but a classic or Parquet one; use a keyed one, such as SipHash, when
 * keys are secret or hostile. The result is mixed again, so it only has to collide rarely. It must
 * depend on its arguments alone, and be thread-safe if the filter is used from several threads or
 * has `threads` over 1. It is also called on a few fixed keys, to recognise it when filters are
 * merged or reopened. */
typedef uint64_t (*BloomKeyHash)(const void *key, size_t size, void *context);

/* One of a classic filter's functions: see BloomFilterInitWithHashes. */
typedef uint64_t (*BloomHash)(const char *key);

/* Three classic BloomHash functions. Each starts from h = 0, reads bytes as unsigned, works modulo
 * 2^64 and returns 0 for NULL. */
BLOOM_API uint64_t BKDRHash(const char *str); /* h = h * 131 + byte */
BLOOM_API uint64_t SDBMHash(const char *str); /* h = h * 65599 + byte */
BLOOM_API uint64_t RSHash(const char *str);   /* h = h * a + byte; a = 63689, then a *= 378551 */

BLOOM_END_DECLS

#endif
