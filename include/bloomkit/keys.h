/* Putting keys into a filter, looking them up and removing them. Conventions: see bloom.h.
 *
 * A key is a run of bytes, and gives the same answer in whichever form it comes. A filter with a
 * key type first makes those bytes from text or an integer, as key_types.h says.
 *
 *   one key      a batch       the key
 *   (no suffix)  ManyStrings   text: a C string, without its NUL
 *   Text         ManyTexts     text with its size, as most languages have a string; it needs no NUL
 *   Bytes        ManySlices    `size` bytes; the pointer may be NULL when there are none
 *                ManyBytes     data[offsets[i] .. offsets[i + 1]), from count + 1 offsets, as in
 *                ManyBytes32   Arrow's large and plain binary arrays
 *                ManyFixed     `count` keys of `width` bytes each, end to end
 *   U64          ManyU64       an integer: its eight little-endian bytes
 *   I64          ManyI64       a signed integer: likewise, in two's complement
 *   Digest       ManyDigests   a hash that you already have, standing in for the key
 *
 * A batch does what the single calls would, in order, several times faster, and writes 0 or 1 to
 * each result. All its keys are checked before any is used. */
#ifndef BLOOMKIT_KEYS_H
#define BLOOMKIT_KEYS_H

#include <stddef.h>
#include <stdint.h>

#include "bloom_filter.h"
#include "status.h"

/* From BloomFilterOccurrences: more than the counters can tell. */
#define BLOOM_UNBOUNDED UINT64_MAX

BLOOM_BEGIN_DECLS

typedef struct BloomSlice {
  const void *data;
  size_t size;
} BloomSlice;

/* A key's hash, used as it is, so all 64 bits of `low` must look random: part of a SHA-256 will do,
 * while an ID or a weak hash belongs in the U64 calls. Only filters at very low rates read `high`;
 * with a 64-bit hash set it to 0, and keys / 2^64 adds to the rate. */
typedef struct BloomDigest {
  uint64_t low;
  uint64_t high;
} BloomDigest;

/* The digest that this filter takes for a key. It is good only for filters made from the same
 * options, as even the number of keys can change the hash: to ask others about one key, call
 * BloomFilterIsExistInEach. BLOOM_UNSUPPORTED for a classic filter. */
BLOOM_API BloomStatus BloomFilterGetDigestBytes(const BloomFilter *bf, const void *key, size_t size,
                                                BloomDigest *digest);

/* ---- Insert ----
 * A filter of fixed size returns BLOOM_OK up to its declared number of distinct keys, and
 * BLOOM_OVERFULL on every insert from 1.25 times that at the latest (a few keys later if it is
 * tiny). A growing filter returns BLOOM_OVERFULL once it has failed to grow, or once merges or
 * collisions of a caller's 64-bit hash have used up its rate. Either way the key is stored.
 *
 * In a large filter, single inserts in a row wait in a queue of 4 KiB, and go in as batches. Any
 * other call empties the queue first, so you can tell in only two ways:
 * - If memory fails while it is emptied, the keys are still stored, but their inserts have returned
 *   BLOOM_OK. BLOOM_OVERFULL then comes from the next insert, and shows in the statistics.
 * - A child that fork() makes while another thread empties it must not use the filter. */

BLOOM_API BloomStatus BloomFilterInsert(BloomFilter *bf, const char *str);
BLOOM_API BloomStatus BloomFilterInsertText(BloomFilter *bf, const char *text, size_t size);
BLOOM_API BloomStatus BloomFilterInsertBytes(BloomFilter *bf, const void *key, size_t size);
BLOOM_API BloomStatus BloomFilterInsertU64(BloomFilter *bf, uint64_t key);
BLOOM_API BloomStatus BloomFilterInsertI64(BloomFilter *bf, int64_t key);
BLOOM_API BloomStatus BloomFilterInsertDigest(BloomFilter *bf, const BloomDigest *digest);

BLOOM_API BloomStatus BloomFilterInsertManyStrings(BloomFilter *bf, const char *const *strs,
                                                   size_t count);
BLOOM_API BloomStatus BloomFilterInsertManyTexts(BloomFilter *bf, const BloomSlice *texts,
                                                 size_t count);
BLOOM_API BloomStatus BloomFilterInsertManyBytes(BloomFilter *bf, const void *data,
                                                 const uint64_t *offsets, size_t count);
BLOOM_API BloomStatus BloomFilterInsertManyBytes32(BloomFilter *bf, const void *data,
                                                   const uint32_t *offsets, size_t count);
BLOOM_API BloomStatus BloomFilterInsertManySlices(BloomFilter *bf, const BloomSlice *keys,
                                                  size_t count);
BLOOM_API BloomStatus BloomFilterInsertManyFixed(BloomFilter *bf, const void *data, size_t width,
                                                 size_t count);
BLOOM_API BloomStatus BloomFilterInsertManyU64(BloomFilter *bf, const uint64_t *keys, size_t count);
BLOOM_API BloomStatus BloomFilterInsertManyI64(BloomFilter *bf, const int64_t *keys, size_t count);
BLOOM_API BloomStatus BloomFilterInsertManyDigests(BloomFilter *bf, const BloomDigest *digests,
                                                   size_t count);

/* ---- Look up: 0 is certainly absent, 1 is probably present ---- */

BLOOM_API int BloomFilterIsExist(const BloomFilter *bf, const char *str);
BLOOM_API int BloomFilterIsExistText(const BloomFilter *bf, const char *text, size_t size);
BLOOM_API int BloomFilterIsExistBytes(const BloomFilter *bf, const void *key, size_t size);
BLOOM_API int BloomFilterIsExistU64(const BloomFilter *bf, uint64_t key);
BLOOM_API int BloomFilterIsExistI64(const BloomFilter *bf, int64_t key);
BLOOM_API int BloomFilterIsExistDigest(const BloomFilter *bf, const BloomDigest *digest);

BLOOM_API BloomStatus BloomFilterIsExistManyStrings(const BloomFilter *bf, const char *const *strs,
                                                    size_t count, uint8_t *results);
BLOOM_API BloomStatus BloomFilterIsExistManyTexts(const BloomFilter *bf, const BloomSlice *texts,
                                                  size_t count, uint8_t *results);
BLOOM_API BloomStatus BloomFilterIsExistManyBytes(const BloomFilter *bf, const void *data,
                                                  const uint64_t *offsets, size_t count,
                                                  uint8_t *results);
BLOOM_API BloomStatus BloomFilterIsExistManyBytes32(const BloomFilter *bf, const void *data,
                                                    const uint32_t *offsets, size_t count,
                                                    uint8_t *results);
BLOOM_API BloomStatus BloomFilterIsExistManySlices(const BloomFilter *bf, const BloomSlice *keys,
                                                   size_t count, uint8_t *results);
BLOOM_API BloomStatus BloomFilterIsExistManyFixed(const BloomFilter *bf, const void *data,
                                                  size_t width, size_t count, uint8_t *results);
BLOOM_API BloomStatus BloomFilterIsExistManyU64(const BloomFilter *bf, const uint64_t *keys,
                                                size_t count, uint8_t *results);
BLOOM_API BloomStatus BloomFilterIsExistManyI64(const BloomFilter *bf, const int64_t *keys,
                                                size_t count, uint8_t *results);
BLOOM_API BloomStatus BloomFilterIsExistManyDigests(const BloomFilter *bf,
                                                    const BloomDigest *digests, size_t count,
                                                    uint8_t *results);

/* Starts to fetch the memory that a look-up of the key will read, and changes nothing. In a filter
 * that is larger than the caches, call it about 16 keys before the look-up or the InsertIsNew.
 * Plain inserts do not need it. For threads it counts as a look-up, and it ignores a NULL. */
BLOOM_API void BloomFilterPrefetch(const BloomFilter *bf, const char *str);
BLOOM_API void BloomFilterPrefetchText(const BloomFilter *bf, const char *text, size_t size);
BLOOM_API void BloomFilterPrefetchBytes(const BloomFilter *bf, const void *key, size_t size);
BLOOM_API void BloomFilterPrefetchU64(const BloomFilter *bf, uint64_t key);
BLOOM_API void BloomFilterPrefetchI64(const BloomFilter *bf, int64_t key);
BLOOM_API void BloomFilterPrefetchDigest(const BloomFilter *bf, const BloomDigest *digest);

/* One key against an array of filters of any kinds, sizes, seeds and key types: results[i] is what
 * the look-up in filters[i] gives. Neighbours that hash alike share one digest, and the waits for
 * memory overlap. The array may hold copies of handles. */
BLOOM_API BloomStatus BloomFilterIsExistInEach(const BloomFilter *filters, size_t count,
                                               const char *str, uint8_t *results);
BLOOM_API BloomStatus BloomFilterIsExistInEachText(const BloomFilter *filters, size_t count,
                                                   const char *text, size_t size, uint8_t *results);
BLOOM_API BloomStatus BloomFilterIsExistInEachBytes(const BloomFilter *filters, size_t count,
                                                    const void *key, size_t size, uint8_t *results);
BLOOM_API BloomStatus BloomFilterIsExistInEachU64(const BloomFilter *filters, size_t count,
                                                  uint64_t key, uint8_t *results);
BLOOM_API BloomStatus BloomFilterIsExistInEachI64(const BloomFilter *filters, size_t count,
                                                  int64_t key, uint8_t *results);

/* ---- Insert, and say whether the key was new ----
 * Inserts as above. New means that it tested absent just before, so a key that a batch repeats is
 * new at most once, and a false positive is not new.
 *
 * Of threads that race to insert one key into a concurrent filter, exactly one is told new, false
 * positives aside. For processes, see shared.h. */

BLOOM_API BloomStatus BloomFilterInsertIsNew(BloomFilter *bf, const char *str, int *is_new);
BLOOM_API BloomStatus BloomFilterInsertIsNewText(BloomFilter *bf, const char *text, size_t size,
                                                 int *is_new);
BLOOM_API BloomStatus BloomFilterInsertIsNewBytes(BloomFilter *bf, const void *key, size_t size,
                                                  int *is_new);
BLOOM_API BloomStatus BloomFilterInsertIsNewU64(BloomFilter *bf, uint64_t key, int *is_new);
BLOOM_API BloomStatus BloomFilterInsertIsNewI64(BloomFilter *bf, int64_t key, int *is_new);
BLOOM_API BloomStatus BloomFilterInsertIsNewDigest(BloomFilter *bf, const BloomDigest *digest,
                                                   int *is_new);

BLOOM_API BloomStatus BloomFilterInsertIsNewManyStrings(BloomFilter *bf, const char *const *strs,
                                                        size_t count, uint8_t *is_new);
BLOOM_API BloomStatus BloomFilterInsertIsNewManyTexts(BloomFilter *bf, const BloomSlice *texts,
                                                      size_t count, uint8_t *is_new);
BLOOM_API BloomStatus BloomFilterInsertIsNewManyBytes(BloomFilter *bf, const void *data,
                                                      const uint64_t *offsets, size_t count,
                                                      uint8_t *is_new);
BLOOM_API BloomStatus BloomFilterInsertIsNewManyBytes32(BloomFilter *bf, const void *data,
                                                        const uint32_t *offsets, size_t count,
                                                        uint8_t *is_new);
BLOOM_API BloomStatus BloomFilterInsertIsNewManySlices(BloomFilter *bf, const BloomSlice *keys,
                                                       size_t count, uint8_t *is_new);
BLOOM_API BloomStatus BloomFilterInsertIsNewManyFixed(BloomFilter *bf, const void *data,
                                                      size_t width, size_t count, uint8_t *is_new);
BLOOM_API BloomStatus BloomFilterInsertIsNewManyU64(BloomFilter *bf, const uint64_t *keys,
                                                    size_t count, uint8_t *is_new);
BLOOM_API BloomStatus BloomFilterInsertIsNewManyI64(BloomFilter *bf, const int64_t *keys,
                                                    size_t count, uint8_t *is_new);
BLOOM_API BloomStatus BloomFilterInsertIsNewManyDigests(BloomFilter *bf, const BloomDigest *digests,
                                                        size_t count, uint8_t *is_new);

/* ---- Remove: counting and cuckoo filters; other kinds give BLOOM_UNSUPPORTED ----
 * Undoes one insert of the key. A key that tests absent gives BLOOM_NOT_FOUND and changes nothing;
 * a batch goes on with its other keys, and says which it removed in `removed`, which may be NULL.
 * Inserts and matching removes never lose another key, and hold the rate for ever. A counting
 * filter keeps counts past 15 in a side table, for up to 65,536 counters or one in 64, whichever is
 * more. Past that, or if memory fails, a counter sticks, and never goes down again.
 *
 * Remove only what you inserted. No filter can tell a false positive from a key that it holds, and
 * removing one takes counts from other keys, which may then test absent. */

BLOOM_API BloomStatus BloomFilterRemove(BloomFilter *bf, const char *str);
BLOOM_API BloomStatus BloomFilterRemoveText(BloomFilter *bf, const char *text, size_t size);
BLOOM_API BloomStatus BloomFilterRemoveBytes(BloomFilter *bf, const void *key, size_t size);
BLOOM_API BloomStatus BloomFilterRemoveU64(BloomFilter *bf, uint64_t key);
BLOOM_API BloomStatus BloomFilterRemoveI64(BloomFilter *bf, int64_t key);
BLOOM_API BloomStatus BloomFilterRemoveDigest(BloomFilter *bf, const BloomDigest *digest);

BLOOM_API BloomStatus BloomFilterRemoveManyStrings(BloomFilter *bf, const char *const *strs,
                                                   size_t count, uint8_t *removed);
BLOOM_API BloomStatus BloomFilterRemoveManyTexts(BloomFilter *bf, const BloomSlice *texts,
                                                 size_t count, uint8_t *removed);
BLOOM_API BloomStatus BloomFilterRemoveManyBytes(BloomFilter *bf, const void *data,
                                                 const uint64_t *offsets, size_t count,
                                                 uint8_t *removed);
BLOOM_API BloomStatus BloomFilterRemoveManyBytes32(BloomFilter *bf, const void *data,
                                                   const uint32_t *offsets, size_t count,
                                                   uint8_t *removed);
BLOOM_API BloomStatus BloomFilterRemoveManySlices(BloomFilter *bf, const BloomSlice *keys,
                                                  size_t count, uint8_t *removed);
BLOOM_API BloomStatus BloomFilterRemoveManyFixed(BloomFilter *bf, const void *data, size_t width,
                                                 size_t count, uint8_t *removed);
BLOOM_API BloomStatus BloomFilterRemoveManyU64(BloomFilter *bf, const uint64_t *keys, size_t count,
                                               uint8_t *removed);
BLOOM_API BloomStatus BloomFilterRemoveManyI64(BloomFilter *bf, const int64_t *keys, size_t count,
                                               uint8_t *removed);
BLOOM_API BloomStatus BloomFilterRemoveManyDigests(BloomFilter *bf, const BloomDigest *digests,
                                                   size_t count, uint8_t *removed);

/* ---- Occurrences: counting and cuckoo filters ----
 * An upper bound on how often the key was inserted and not removed, or BLOOM_UNBOUNDED if that
 * count is lost. */

BLOOM_API BloomStatus BloomFilterOccurrences(const BloomFilter *bf, const char *str,
                                             uint64_t *at_most);
BLOOM_API BloomStatus BloomFilterOccurrencesText(const BloomFilter *bf, const char *text,
                                                 size_t size, uint64_t *at_most);
BLOOM_API BloomStatus BloomFilterOccurrencesBytes(const BloomFilter *bf, const void *key,
                                                  size_t size, uint64_t *at_most);
BLOOM_API BloomStatus BloomFilterOccurrencesU64(const BloomFilter *bf, uint64_t key,
                                                uint64_t *at_most);
BLOOM_API BloomStatus BloomFilterOccurrencesI64(const BloomFilter *bf, int64_t key,
                                                uint64_t *at_most);
BLOOM_API BloomStatus BloomFilterOccurrencesDigest(const BloomFilter *bf, const BloomDigest *digest,
                                                   uint64_t *at_most);

BLOOM_END_DECLS

#endif
