/* What calls return. The numbers never change. */
#ifndef BLOOMKIT_STATUS_H
#define BLOOMKIT_STATUS_H

#include <stdint.h>

#include "export.h"

BLOOM_BEGIN_DECLS

typedef int32_t BloomStatus;

enum {
  BLOOM_OK = 0,
  /* Not a failure: the keys were stored, but the filter holds too many for its promised rate. */
  BLOOM_OVERFULL = 1,
  /* A key to remove is not in the filter. */
  BLOOM_NOT_FOUND = 2,

  BLOOM_NULL_ARGUMENT = 3,     /* a NULL pointer or an empty handle */
  BLOOM_OUT_OF_RANGE = 4,      /* an index or range past the capacity */
  BLOOM_INVALID_SIZE = 5,      /* no keys, bits, memory or hash functions where some are needed */
  BLOOM_TOO_LARGE = 6,         /* past a stated limit */
  BLOOM_INVALID_RATE = 7,      /* not from BLOOM_MIN_RATE up to, but excluding, 1 */
  BLOOM_RATE_UNREACHABLE = 8,  /* a valid rate that this memory, hash or content cannot give */
  BLOOM_INVALID_OFFSETS = 9,   /* a batch's offsets decrease */
  BLOOM_INVALID_KEY = 10,      /* text not of the key type, or a NUL in a classic filter's key */
  BLOOM_INVALID_OPTIONS = 11,  /* a bad struct_size, an unknown value or fields that conflict */
  BLOOM_NO_MEMORY = 12,        /* allocation failed */
  BLOOM_UNSUPPORTED = 13,      /* this kind of filter, or this CPU, cannot do that */
  BLOOM_INCOMPATIBLE = 14,     /* two objects differ in size, seed, hash, kind or key type */
  BLOOM_READ_ONLY = 15,        /* a write to a mapping, a view or a frozen filter */
  BLOOM_BUFFER_TOO_SMALL = 16, /* the output does not fit */

  /* The system refused. Its reason is in errno (on Windows, in GetLastError()). */
  BLOOM_IO_ERROR = 17,
  BLOOM_NOT_OUR_FILE = 18,  /* the bytes do not start as a bloomkit file does */
  BLOOM_DAMAGED = 19,       /* cut short, altered or inconsistent */
  BLOOM_NEWER_VERSION = 20, /* intact, but in a format version from a later release */
  BLOOM_UNKNOWN_KIND = 21,  /* intact, but of a kind or hash that this release does not know */
  BLOOM_WRONG_KIND = 22,    /* a bitmap opened as a filter, or a filter as a bitmap */
  BLOOM_HASH_MISMATCH = 23, /* the hash given is not the one that the filter was built with */

  BLOOM_NOT_FROZEN = 24,       /* a static filter cannot answer before BloomFilterFreeze */
  BLOOM_TIME_WENT_BACK = 25,   /* a window filter was given a time before its own */
  BLOOM_INVALID_LABEL = 26,    /* a label is too long, or not printable ASCII */
  BLOOM_ALREADY_ALLOCATED = 27 /* BloomSetAllocator came too late */
};

/* A short English phrase for any value, in static storage; never NULL. */
BLOOM_API const char *BloomStatusMessage(BloomStatus status);

BLOOM_END_DECLS

#endif
