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
#define BLOOM_MAX_MERGED_TABLES 32 /* see BloomFilterMerge */

BLOOM_BEGIN_DECLS

typedef struct BloomFilter {
  struct BloomFilterImpl *impl;
} BloomFilter;

/* Kinds. */
enum {
  BLOOM_KIND_BLOCKED = 0,  /* a fixed size; the fastest */
  BLOOM_KIND_GROWING = 1,  /* grows as keys come, and keeps its rate */
  BLOOM_KIND_COUNTING = 2, /* a fixed size, in 4-bit counters, so that keys can be removed */
  BLOOM_KIND_CLASSIC = 3,  /* one bit for each of your C-string hash functions */
  BLOOM_KIND_PARQUET = 4,  /* Parquet's split-block filter: see parquet.h */
  BLOOM_KIND_WINDOW = 5,   /* grows and shrinks, and forgets keys after a time */
  BLOOM_KIND_STATIC = 6,   /* built once and then frozen; the smallest */
  BLOOM_KIND_CUCKOO = 7    /* a fixed size, and keys can be removed; smaller than counting */
};

/* Flags. Each struct says which ones it takes. */
enum {
  /* Any threads may mix inserts and look-ups, single or batched, and a key whose insert has
   * returned is found. Advance, Save, Copy and the statistics may overlap them too, and a saved
   * file or a copy holds every key inserted before the call. No other call may overlap an insert.
   * For blocked, growing and window filters; other kinds give BLOOM_UNSUPPORTED. A growing or
   * window filter is saved from a copy, which takes as much memory again. Inserts change its
   * SavedSize, so to save it to memory beside them, use SaveStream, or measure and save a Copy.
   *
   * Batches of inserts take turns, however many cores there are; in a growing or window filter so
   * do single inserts, and look-ups wait for them. A long batch takes many short turns.
   *
   * After fork() the child has a private copy, and neither process sees the other's new keys: to
   * share them, see shared.h. If another thread was in a call at the fork, the child may only
   * destroy its copy, since that thread may have held one of the filter's locks. */
  BLOOM_FLAG_CONCURRENT = 1,
  /* Open without reading the tables to verify their checksum. The header is still checked. */
  BLOOM_FLAG_SKIP_CHECKSUM = 2,
  BLOOM_FLAG_READ_ONLY = 4, /* a mapping, a view or a frozen filter */
  BLOOM_FLAG_OVERFULL = 8,  /* the promised rate is gone */
  BLOOM_FLAG_OWN_HASH = 16, /* hashed by the caller's function or functions */
  BLOOM_FLAG_SHARED = 32,   /* in a live file or in the caller's memory: see shared.h */
  /* Lets a blocked filter take up to a quarter more bits a key, if a key then touches fewer cache
   * lines: one in place of two at a rate of 1e-4. It changes nothing at 0.1% or above, or if you
   * give `keys` and `max_bytes` alone. Other kinds give BLOOM_INVALID_OPTIONS. */
  BLOOM_FLAG_PREFER_SPEED = 64
};

/* For a fixed size, give two of `keys`, `rate` and `max_bytes`, and the third follows; with one of
 * `keys` and `max_bytes` alone, the rate is 1%. With all three, `max_bytes` is only a limit.
 * BLOOM_RATE_UNREACHABLE if the memory cannot give the rate, or any rate under 50%. */
typedef struct BloomFilterOptions {
  uint32_t struct_size;
  uint32_t kind;  /* a BLOOM_KIND */
  uint32_t flags; /* BLOOM_FLAG_CONCURRENT and _PREFER_SPEED */
  /* How many threads one large batch may use, up to BLOOM_MAX_THREADS; the default is 1. They
   * serve look-ups, plain inserts into a static filter or into a blocked, counting or Parquet
   * filter of 4 MiB or more, and BloomFilterFreeze, and end before the call returns. */
  uint32_t threads;
  uint64_t keys;      /* distinct keys to hold; for a growing, window or static filter, a guess */
  double rate;        /* the false-positive rate with that many keys */
  uint64_t max_bytes; /* a memory budget, for a blocked, counting, cuckoo or Parquet filter */
  uint64_t seed;      /* varies the false positives; not for a classic or Parquet filter */
  uint64_t bits;      /* the size of a classic filter, which takes no keys, rate or max_bytes */
  /* Optional, and not for a classic or Parquet filter. With 64 bits of hash no rate under
   * keys / 2^64 can be reached. The context must outlive the filter and its copies. */
  BloomKeyHash hash;
  void *hash_context;
  const BloomHash *string_hashes; /* a classic filter's functions; the array is copied */
  size_t string_hash_count;       /* 1 to BLOOM_MAX_STRING_HASHES */
  uint64_t window;                /* a window filter's: see BloomFilterInitWindow */
  uint32_t key_type;              /* a BLOOM_KEYS, from key_types.h; not for a classic filter */
  uint32_t reserved;              /* 0 */
} BloomFilterOptions;

/* ---- Life cycle ---- */

/* BLOOM_INVALID_SIZE if a kind of fixed size has neither `keys` nor `max_bytes`, as with NULL. */
BLOOM_API BloomStatus BloomFilterInitWithOptions(BloomFilter *bf,
                                                 const BloomFilterOptions *options);

/* A growing filter that starts within 16 KiB and holds 1% however many keys come. */
BLOOM_API BloomStatus BloomFilterInit(BloomFilter *bf);

/* A blocked filter for 1 or more distinct keys. Here and below, a rate of 0 is refused. */
BLOOM_API BloomStatus BloomFilterInitSized(BloomFilter *bf, uint64_t keys, double rate);

/* Holds `rate` however many keys come; repeated keys cause no growth. `first_keys` is a guess of
 * their number, or 0 for none. Up to the guess it is nearly as fast and as small as a blocked
 * filter, and keys beyond it take memory as they come. */
BLOOM_API BloomStatus BloomFilterInitGrowing(BloomFilter *bf, uint64_t first_keys, double rate);

/* A filter that can remove keys, for `keys` distinct ones at a time. */
BLOOM_API BloomStatus BloomFilterInitCounting(BloomFilter *bf, uint64_t keys, double rate);

/* Likewise, and at 1% in a quarter of the memory. It takes every call that a counting filter does,
 * except Shrink and Intersect. BLOOM_TOO_LARGE past 15.8 billion keys.
 *
 * An insert never drops a key. One that is held more than once, or that finds no slot, takes up to
 * 48 bytes in a side table, which `max_bytes` does not limit. So where most keys repeat, a counting
 * filter is smaller. */
BLOOM_API BloomStatus BloomFilterInitCuckoo(BloomFilter *bf, uint64_t keys, double rate);

/* A filter that forgets. A key is present for at least `window` after its last insert, and is
 * forgotten by 1.25 times that. Time is whatever you count, such as seconds or rows: it moves only
 * when you call Advance. The filter needs no count of keys, holds `rate` through bursts, and gives
 * their memory back afterwards. BLOOM_INVALID_SIZE if `window` is 0. */
BLOOM_API BloomStatus BloomFilterInitWindow(BloomFilter *bf, uint64_t window, double rate);

/* Sets a window filter's time, which starts at 0 and which its file keeps too. A jump of any size
 * is quick. BLOOM_TIME_WENT_BACK if `now` is before its time; BLOOM_UNSUPPORTED for another kind.
 *
 * Keys inserted between making or opening a filter and the first call count as inserted at that
 * call. If the filter is saved with such keys, the file's time is 0, and then all of its keys wait
 * for the first call before they age any further. So after opening a file, call this first. */
BLOOM_API BloomStatus BloomFilterAdvance(BloomFilter *bf, uint64_t now);

/* The smallest filter for a set that will not change: insert all the keys, then freeze it. It needs
 * no count of keys. Until it is frozen it takes 8 bytes a key (16 at rates under 7.5e-9), every
 * key tests present, and batch look-ups, InsertIsNew and Save give BLOOM_NOT_FROZEN. */
BLOOM_API BloomStatus BloomFilterInitStatic(BloomFilter *bf, double rate);

/* Builds a static filter from the keys inserted so far, and makes it read-only. The same set gives
 * the same bytes, in any order and with any repeats. After BLOOM_NO_MEMORY the keys are still
 * there. BLOOM_OVERFULL means that it was built, but misses its rate, because a hash of yours has
 * too few bits for so many keys. BLOOM_OK if it is frozen already; BLOOM_UNSUPPORTED for another
 * kind. */
BLOOM_API BloomStatus BloomFilterFreeze(BloomFilter *bf);

/* The classic filter: function i sets bit hashes[i](key) % bits. It promises no rate, so it is
 * never overfull. It takes no digests, and no key that holds a NUL byte, as most integers do. */
BLOOM_API BloomStatus BloomFilterInitWithHashes(BloomFilter *bf, uint64_t bits,
                                                const BloomHash *hashes, size_t count);

/* Makes `copy` a new, writable filter equal to `from`, which must be another handle, or
 * BLOOM_INCOMPATIBLE. The copy of a frozen filter is frozen. */
BLOOM_API BloomStatus BloomFilterCopy(BloomFilter *copy, const BloomFilter *from);

BLOOM_API void BloomFilterDestroy(BloomFilter *bf);

/* Forgets every key. A growing filter goes back to its first size, and a window filter keeps its
 * time. */
BLOOM_API BloomStatus BloomFilterClear(BloomFilter *bf);

/* Makes every key test present. If a rate was promised, later inserts give BLOOM_OVERFULL. Not for
 * a static filter. */
BLOOM_API BloomStatus BloomFilterFill(BloomFilter *bf);

/* ---- Planning and statistics ---- */

typedef struct BloomFilterPlan {
  uint32_t struct_size;
  uint32_t probes;    /* bits or counters that a key sets; cuckoo and static: bits compared */
  uint64_t byte_size; /* what BloomFilterByteSize would give */
  uint64_t keys;
  double rate; /* the bound on the rate with that many keys; at most the one asked for */
} BloomFilterPlan;

/* What BloomFilterInitWithOptions would make, without allocating. For a growing or window filter,
 * its first size and the rate that it keeps at every size. For a static filter, about what `keys`
 * keys take once frozen. BLOOM_UNSUPPORTED for a classic filter. */
BLOOM_API BloomStatus BloomFilterGetPlan(const BloomFilterOptions *options, BloomFilterPlan *plan);

typedef struct BloomFilterStats {
  uint32_t struct_size;
  uint32_t kind;   /* a BLOOM_KIND */
  uint32_t flags;  /* BLOOM_FLAG_CONCURRENT, _READ_ONLY, _OVERFULL, _OWN_HASH and _SHARED */
  uint32_t stages; /* 1; growing and window filters count their tables and doublings */
  uint64_t byte_size;
  uint64_t seed;
  uint64_t capacity;       /* the plan's `keys`, over all stages; 0 if no rate was promised */
  double promised_rate;    /* the options' `rate`, or what followed from them; 0 if none */
  double fill;             /* the share of bits, counters or slots that are not zero */
  double estimated_keys;   /* distinct keys; for a full table, the most that it can tell */
  double present_rate;     /* the chance that an absent key tests present now */
  uint64_t stuck_counters; /* counters whose count is lost, and so never go down */
  uint64_t window;         /* a window filter's, or 0 */
  uint64_t time;           /* a window filter's, or 0 */
} BloomFilterStats;

/* Reads the whole filter. Every figure is finite. */
BLOOM_API BloomStatus BloomFilterGetStats(const BloomFilter *bf, BloomFilterStats *stats);

/* Bytes of its tables, side tables included. */
BLOOM_API uint64_t BloomFilterByteSize(const BloomFilter *bf);

/* ---- Combining and shrinking ----
 * Two filters must agree in kind, size, seed and hash, as they do when made from the same options;
 * else BLOOM_INCOMPATIBLE. Growing filters merge whatever their sizes, but a low rate takes a wider
 * hash, so give them the same rate. They take none of the other calls on two filters, and window
 * and static filters take none at all: BLOOM_UNSUPPORTED, or BLOOM_READ_ONLY once frozen.
 *
 * They must have the same key type too, or keys would go missing. The one exception is an untyped
 * filter that is empty: it combines with any type, and the result has that type. To give a type to
 * an untyped filter that holds keys, see BloomFilterSetLabel. A shared filter cannot gain one. */

/* Adds the keys of `from` to `into`. A filter of fixed size then answers as if it had been given
 * both sets, and counts add up. BLOOM_OVERFULL if the result has lost its rate.
 *
 * Growing filters that were all given the total count as their guess merge into one table, and keep
 * their rate. Otherwise the present rates of the parts add up: make each of n at 1/n of the rate,
 * and call BloomFilterSetRate on the result. Each part with a guess brings a table of its own. Past
 * BLOOM_MAX_MERGED_TABLES of those, two must share one, which costs far more of the rate. Merging
 * a part again, after it has taken more keys, adds only those. */
BLOOM_API BloomStatus BloomFilterMerge(BloomFilter *into, const BloomFilter *from);

/* Makes `rate` a growing filter's promise, as after a merge that broke the old one.
 * BLOOM_RATE_UNREACHABLE if it is under the statistics' `present_rate`, or if it lowers the promise
 * to under 2^-28 (3.7e-9) in a filter whose hash has 64 bits: one that was made for 7.5e-7 or more,
 * or has a hash of yours. BLOOM_UNSUPPORTED for another kind. */
BLOOM_API BloomStatus BloomFilterSetRate(BloomFilter *bf, double rate);

/* Leaves in `into` the keys that both hold. A key that only one held still tests present if it is
 * a false positive of the other. Bits that only coincide stay set too, so the result's
 * `estimated_keys` is an upper bound: for the count, call BloomFilterEstimateIntersection first. */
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
