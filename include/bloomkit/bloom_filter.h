/* Bloom filters: making, inspecting and combining them. Inserts and look-ups are in keys.h.
 *
 * A filter never misses a key that it was given. It mistakes another key for one of them with a
 * probability called its rate. Conventions: see bloom.h. */
#ifndef BLOOMKIT_BLOOM_FILTER_H
#define BLOOMKIT_BLOOM_FILTER_H

#include <stddef.h>
#include <stdint.h>

#include "hashes.h"
#include "status.h"

#define BLOOM_MIN_RATE 1e-18
#define BLOOM_MAX_STRING_HASHES 64
#define BLOOM_MAX_THREADS 64

BLOOM_BEGIN_DECLS

typedef struct BloomFilter {
  struct BloomFilterImpl *impl;
} BloomFilter;

/* Kinds. */
enum {
  BLOOM_KIND_BLOCKED = 0,  /* a fixed size; the fastest and smallest */
  BLOOM_KIND_GROWING = 1,  /* adds larger stages as keys come, and keeps its rate */
  BLOOM_KIND_COUNTING = 2, /* a fixed size, in 4-bit counters, so that keys can be removed */
  BLOOM_KIND_CLASSIC = 3,  /* one bit for each of your C-string hash functions */
  BLOOM_KIND_PARQUET = 4   /* Parquet's split-block filter: see parquet.h */
};

/* Flags. Each struct says which ones it takes. */
enum {
  /* Any threads may mix inserts and look-ups, single or batched, without locks, and a key whose
   * insert has returned is found. No other call may overlap an insert. Only the blocked kind
   * offers this; others give BLOOM_UNSUPPORTED. */
  BLOOM_FLAG_CONCURRENT = 1,
  /* Open without reading the tables to verify their checksum. The header is still checked. */
  BLOOM_FLAG_SKIP_CHECKSUM = 2,
  BLOOM_FLAG_READ_ONLY = 4, /* a mapping or a view */
  BLOOM_FLAG_OVERFULL = 8,  /* the promised rate is gone */
  BLOOM_FLAG_OWN_HASH = 16  /* hashed by the caller's function or functions */
};

/* For a fixed size, give two of `keys`, `rate` and `max_bytes`, and the third follows; with one of
 * `keys` and `max_bytes` alone, the rate is 1%. With all three, `max_bytes` is only a limit.
 * BLOOM_RATE_UNREACHABLE if the memory cannot give the rate, or any rate under 50%. */
typedef struct BloomFilterOptions {
  uint32_t struct_size;
  uint32_t kind;  /* a BLOOM_KIND */
  uint32_t flags; /* BLOOM_FLAG_CONCURRENT */
  /* How many threads one large batch may use, up to BLOOM_MAX_THREADS; the default is 1. They
   * serve look-ups, and plain inserts into a fixed size of 4 MiB or more, and end before the call
   * returns. */
  uint32_t threads;
  uint64_t keys;      /* distinct keys to hold; for a growing filter, in its first stage */
  double rate;        /* the false-positive rate with that many keys */
  uint64_t max_bytes; /* a memory budget; not for a growing or classic filter */
  uint64_t seed;      /* varies the false positives; not for a classic or Parquet filter */
  uint64_t bits;      /* the size of a classic filter, which takes no keys, rate or max_bytes */
  /* Optional, and not for a classic or Parquet filter. With 64 bits of hash no rate under
   * keys / 2^64 can be reached. The context must outlive the filter and its copies. */
  BloomKeyHash hash;
  void *hash_context;
  const BloomHash *string_hashes; /* a classic filter's functions; the array is copied */
  size_t string_hash_count;       /* 1 to BLOOM_MAX_STRING_HASHES */
} BloomFilterOptions;

/* ---- Life cycle ---- */

/* BLOOM_INVALID_SIZE if a kind of fixed size has neither `keys` nor `max_bytes`, as with NULL. */
BLOOM_API BloomStatus BloomFilterInitWithOptions(BloomFilter *bf,
                                                 const BloomFilterOptions *options);

/* A growing filter that starts within 16 KiB and holds 1% however many keys come. */
BLOOM_API BloomStatus BloomFilterInit(BloomFilter *bf);

/* A blocked filter for 1 or more distinct keys. Here and below, a rate of 0 is refused. */
BLOOM_API BloomStatus BloomFilterInitSized(BloomFilter *bf, uint64_t keys, double rate);

/* Holds `rate` overall however many keys come; repeated keys cause no growth. `first_keys` sizes
 * the first stage, and 0 picks a small one. The closer the guess, the faster and smaller it is. */
BLOOM_API BloomStatus BloomFilterInitGrowing(BloomFilter *bf, uint64_t first_keys, double rate);

/* A filter that can remove keys, for `keys` distinct ones at a time. */
BLOOM_API BloomStatus BloomFilterInitCounting(BloomFilter *bf, uint64_t keys, double rate);

/* The classic filter: function i sets bit hashes[i](key) % bits. It promises no rate, so it is
 * never overfull. It takes no digests, and no key that holds a NUL byte, as most integers do. */
BLOOM_API BloomStatus BloomFilterInitWithHashes(BloomFilter *bf, uint64_t bits,
                                                const BloomHash *hashes, size_t count);

/* Makes `copy` a new, writable filter equal to `from`, which must be another handle, or
 * BLOOM_INCOMPATIBLE. */
BLOOM_API BloomStatus BloomFilterCopy(BloomFilter *copy, const BloomFilter *from);

BLOOM_API void BloomFilterDestroy(BloomFilter *bf);

/* Forgets every key. A growing filter goes back to its first stage. */
BLOOM_API BloomStatus BloomFilterClear(BloomFilter *bf);

/* Makes the filter of everything: each key tests present. If a rate was promised, later inserts
 * are overfull. */
BLOOM_API BloomStatus BloomFilterFill(BloomFilter *bf);

/* ---- Planning and statistics ---- */

typedef struct BloomFilterPlan {
  uint32_t struct_size;
  uint32_t probes;    /* bits or counters that one key sets */
  uint64_t byte_size; /* what BloomFilterByteSize would give */
  uint64_t keys;
  double rate; /* the bound on the rate with that many keys; at most the one asked for */
} BloomFilterPlan;

/* What BloomFilterInitWithOptions would make, without allocating. For a growing filter, the first
 * stage and the overall rate. BLOOM_UNSUPPORTED for a classic filter. */
BLOOM_API BloomStatus BloomFilterGetPlan(const BloomFilterOptions *options, BloomFilterPlan *plan);

typedef struct BloomFilterStats {
  uint32_t struct_size;
  uint32_t kind;   /* a BLOOM_KIND */
  uint32_t flags;  /* BLOOM_FLAG_CONCURRENT, _READ_ONLY, _OVERFULL and _OWN_HASH */
  uint32_t stages; /* 1, unless the filter has grown */
  uint64_t byte_size;
  uint64_t seed;
  uint64_t capacity;       /* the plan's `keys`, over all stages; 0 if no rate was promised */
  double promised_rate;    /* the options' `rate`, or what followed from them; 0 if none */
  double fill;             /* the share of bits or counters that are not zero */
  double estimated_keys;   /* distinct keys; for a full table, the most that it can tell */
  double present_rate;     /* the chance that an absent key tests present now */
  uint64_t stuck_counters; /* counters that reached 15, and so never go down */
} BloomFilterStats;

/* Reads the whole filter. Every figure is finite. */
BLOOM_API BloomStatus BloomFilterGetStats(const BloomFilter *bf, BloomFilterStats *stats);

/* Bytes of bits or counters. */
BLOOM_API uint64_t BloomFilterByteSize(const BloomFilter *bf);

/* ---- Combining and shrinking ----
 * Two filters must agree in kind, size, seed and hash, as they do when made from the same options;
 * else BLOOM_INCOMPATIBLE. Growing filters give BLOOM_UNSUPPORTED, as a merge would break their
 * rate. */

/* Makes `into` exactly the filter of both sets of keys; counters add up. BLOOM_OVERFULL if those
 * are too many for it. */
BLOOM_API BloomStatus BloomFilterMerge(BloomFilter *into, const BloomFilter *from);

/* Leaves in `into` the keys that both hold. A key that only one held still tests present if it is
 * a false positive of the other. */
BLOOM_API BloomStatus BloomFilterIntersect(BloomFilter *into, const BloomFilter *from);

/* The distinct keys in either, or in both, without building that filter. */
BLOOM_API BloomStatus BloomFilterEstimateUnion(const BloomFilter *a, const BloomFilter *b,
                                               double *keys);
BLOOM_API BloomStatus BloomFilterEstimateIntersection(const BloomFilter *a, const BloomFilter *b,
                                                      double *keys);

/* Folds a blocked, counting or Parquet filter to the smallest whole fraction of its size that meets
 * `rate` with the keys it holds, and makes that its promise. No key is lost, and the capacity
 * becomes what the new size holds at that rate. BLOOM_RATE_UNREACHABLE if even the present size
 * does not meet it. */
BLOOM_API BloomStatus BloomFilterShrink(BloomFilter *bf, double rate);

BLOOM_END_DECLS

#endif
