/* Apache Parquet's split-block Bloom filter, bit for bit. Conventions: see bloom.h.
 *
 * It is a BloomFilter like any other, and its keys are values in Parquet's plain encoding: a string
 * is its bytes, an INT64 a U64 key, an INT32 or narrower four little-endian bytes, and a float its
 * raw bits, so that +0.0 and -0.0 differ. A digest's `low` is the XXH64 of those bytes, seed 0.
 *
 * The bytes that these calls take and give are a filter's Thrift header, then its bitset. A file's
 * footer says where they start; reading the footer is up to you. */
#ifndef BLOOMKIT_PARQUET_H
#define BLOOMKIT_PARQUET_H

#include <stddef.h>
#include <stdint.h>

#include "bloom_filter.h"
#include "status.h"

BLOOM_BEGIN_DECLS

/* The smallest power of two of bytes that meets the rate. BLOOM_TOO_LARGE past 128 MiB, which other
 * readers refuse. BLOOM_KIND_PARQUET with `max_bytes` alone gives the largest power of two within
 * that. */
BLOOM_API BloomStatus BloomFilterInitParquet(BloomFilter *bf, uint64_t keys, double rate);

/* From makes a writable copy; View is read-only, and the bytes must outlive it. Whatever follows
 * the bitset is ignored. The format records no rate, so the filter promises none. BLOOM_DAMAGED if
 * the bytes are malformed or too few; BLOOM_UNKNOWN_KIND for another algorithm, hash or
 * compression. */
BLOOM_API BloomStatus BloomFilterFromParquet(BloomFilter *bf, const void *bytes, size_t size);
BLOOM_API BloomStatus BloomFilterViewParquet(BloomFilter *bf, const void *bytes, size_t size);

/* The bytes that BloomFilterToParquet writes; 0 for a filter of another kind. */
BLOOM_API uint64_t BloomFilterParquetSize(const BloomFilter *bf);

/* BLOOM_UNSUPPORTED for a filter of another kind. */
BLOOM_API BloomStatus BloomFilterToParquet(const BloomFilter *bf, void *buffer, size_t size);

BLOOM_END_DECLS

#endif
