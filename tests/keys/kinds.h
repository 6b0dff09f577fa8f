/* Filters of every kind that takes digests, with every sort of hash. */
#ifndef TESTS_KEYS_KINDS_H
#define TESTS_KEYS_KINDS_H

#include "core/fixtures/filters.h"

static const BloomFilterOptions kDigestKinds[] = {
    {.kind = BLOOM_KIND_BLOCKED, .rate = 1e-2},
    {.kind = BLOOM_KIND_BLOCKED, .rate = 1e-6, .seed = 1},
    {.kind = BLOOM_KIND_BLOCKED, .rate = 1e-18},
    {.kind = BLOOM_KIND_BLOCKED, .rate = 1e-6, .hash = OwnHash},
    {.kind = BLOOM_KIND_BLOCKED, .rate = 1e-2, .flags = BLOOM_FLAG_CONCURRENT},
    {.kind = BLOOM_KIND_GROWING, .rate = 1e-2},
    {.kind = BLOOM_KIND_GROWING, .rate = 1e-12, .seed = 2},
    {.kind = BLOOM_KIND_COUNTING, .rate = 1e-2},
    {.kind = BLOOM_KIND_PARQUET, .rate = 1e-2},
    {.kind = BLOOM_KIND_WINDOW, .rate = 1e-2, .window = 100},
    {.kind = BLOOM_KIND_STATIC, .rate = 1e-6},
    {.kind = BLOOM_KIND_CUCKOO, .rate = 1e-2},
    {.kind = BLOOM_KIND_CUCKOO, .rate = 1e-17},
};

static inline BloomFilter MakeKind(const BloomFilterOptions *kind, uint64_t keys,
                                   uint32_t key_type) {
  BloomFilterOptions options = *kind;
  options.struct_size = sizeof options;
  options.keys = keys;
  options.key_type = key_type;
  return MakeFilter(&options);
}

static inline bool Grows(const BloomFilterOptions *kind) {
  return kind->kind == BLOOM_KIND_GROWING || kind->kind == BLOOM_KIND_WINDOW;
}

static inline BloomSlice SliceOf(const char *text) { return (BloomSlice){text, strlen(text)}; }

#endif
