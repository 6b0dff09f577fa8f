/* What a filter's keys are. Its file records that, and every call acts on it, so a key is the same
 * key in C, in Python and in the shell. Conventions: see bloom.h.
 *
 *   type       text        bytes         an integer
 *   untyped    its bytes   as they are   its eight bytes
 *   text       its bytes   as they are   its decimal digits
 *   casefold   folded      folded        its decimal digits
 *   hex        decoded     as they are   its eight bytes
 *   u64, ipv4  parsed      as they are   its eight bytes
 *
 * So -5, given to an I64 call, is "-5" in a text filter, and is the same key as 2^64 - 5 in a u64
 * filter. keys.h says which calls take text. Text that the type cannot parse tests absent, and
 * inserting it gives BLOOM_INVALID_KEY. Spaces, tabs and CRs around text that is parsed or decoded
 * are ignored.
 *
 * Give the type in BloomFilterOptions. It is kept as the word "keys=NAME" in the filter's label.
 * A classic filter has no type. A batch that inserts or removes keys which it must convert may
 * borrow up to 17 bytes for each, and inserts them on one thread. */
#ifndef BLOOMKIT_KEY_TYPES_H
#define BLOOMKIT_KEY_TYPES_H

#include <stddef.h>
#include <stdint.h>

#include "bloom_filter.h"
#include "keys.h"
#include "status.h"

BLOOM_BEGIN_DECLS

enum {
  BLOOM_KEYS_UNTYPED = 0,
  BLOOM_KEYS_TEXT = 1,
  BLOOM_KEYS_CASEFOLD = 2, /* by Unicode 15's full case folding; bytes that are not UTF-8 stay */
  BLOOM_KEYS_HEX = 3,      /* one or more pairs of digits in either case, perhaps after "0x" */
  BLOOM_KEYS_U64 = 4,      /* decimal, from -2^63 to 2^64 - 1; a negative one has 2^64 added */
  BLOOM_KEYS_IPV4 = 5      /* such as 192.0.2.1, which is 0xC0000201; no leading zeros */
};

/* BLOOM_KEYS_UNTYPED too if the label names a type that this release does not know. */
BLOOM_API uint32_t BloomFilterGetKeyType(const BloomFilter *bf);

/* As a label has it, such as "casefold". "" for BLOOM_KEYS_UNTYPED, and NULL past the last type. */
BLOOM_API const char *BloomKeyTypeName(uint32_t key_type);

/* Reads texts as a filter of this type would, to find which one it refuses, or to get a bitmap's
 * indexes. It stops with BLOOM_INVALID_KEY at the first that does not parse, and either way stores
 * in *parsed how many did. For u64 and ipv4 their integers go in `values`, unless that is NULL. */
BLOOM_API BloomStatus BloomParseKeys(uint32_t key_type, const BloomSlice *texts, size_t count,
                                     uint64_t *values, size_t *parsed);

/* The bytes that a filter of this type makes of a text, for use with an untyped one. Their size
 * goes in *size, even with BLOOM_BUFFER_TOO_SMALL, and is at most 8 or three times the text's. */
BLOOM_API BloomStatus BloomConvertKey(uint32_t key_type, const void *text, size_t text_size,
                                      void *buffer, size_t room, size_t *size);

/* Makes one key of several fields, as the command does of columns and Python of a tuple: pass it to
 * a call that takes bytes. Give each field as text, and a missing one as empty. No two lists of
 * several fields give the same key; one field is its own key, and none is BLOOM_INVALID_SIZE.
 *
 * The key's size goes in *size, even with BLOOM_BUFFER_TOO_SMALL, which may leave scraps in the
 * buffer. For fields of UTF-8 it is their sizes, and one byte between each two. */
BLOOM_API BloomStatus BloomJoinFields(const BloomSlice *fields, size_t count, void *buffer,
                                      size_t room, size_t *size);

BLOOM_END_DECLS

#endif
