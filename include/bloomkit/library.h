/* The library itself: its version, its limit, its memory, its kinds and its vector kernels. */
#ifndef BLOOMKIT_LIBRARY_H
#define BLOOMKIT_LIBRARY_H

#include <stddef.h>
#include <stdint.h>

#include "status.h"

#define BLOOM_VERSION_MAJOR 1
#define BLOOM_VERSION_MINOR 3
#define BLOOM_VERSION_PATCH 0
#define BLOOM_VERSION_NUMBER \
  (BLOOM_VERSION_MAJOR * 10000 + BLOOM_VERSION_MINOR * 100 + BLOOM_VERSION_PATCH)

/* 128 GiB, which is 2^40 bits. Anything larger is refused with BLOOM_TOO_LARGE. */
#define BLOOM_MAX_TABLE_BYTES (UINT64_C(1) << 37)

BLOOM_BEGIN_DECLS

/* The running library's version, as BLOOM_VERSION_NUMBER counts it and as "1.2.3". */
BLOOM_API uint32_t BloomVersionNumber(void);
BLOOM_API const char *BloomVersionString(void);

/* For a host that accounts for its memory, such as a database server. Any thread may call these. */
typedef struct BloomAllocator {
  uint32_t struct_size;
  uint32_t reserved; /* 0 */
  /* As calloc: `size` bytes of zeros, aligned for any type, or NULL. `size` is never 0. */
  void *(*allocate)(size_t size, void *context);
  void (*release)(void *memory, void *context); /* `memory` is never NULL */
  void *context;
} BloomAllocator;

/* From now on, all of the library's memory in this process comes from the allocator, which is
 * copied. Call it first, before other threads use the library: once anything has been allocated, it
 * gives BLOOM_ALREADY_ALLOCATED. Mapped files and threads' stacks still come from the system.
 *
 * Without one, large tables come straight from the system, on huge pages. With one, that is up to
 * the allocator. */
BLOOM_API BloomStatus BloomSetAllocator(const BloomAllocator *allocator);

/* A BLOOM_KIND's name, as files have it, such as "blocked". NULL past the last kind. */
BLOOM_API const char *BloomKindName(uint32_t kind);

/* The kernel in use: "avx512", "avx2", "neon" or "portable". All give the same bits. */
BLOOM_API const char *BloomKernelName(void);

/* The kernels that this CPU can run, best first; NULL past the last. The first is the default. */
BLOOM_API const char *BloomKernelAvailable(size_t index);

/* Switches the process to another kernel, for tests and benchmarks. Filters made earlier may keep
 * the old one. BLOOM_UNSUPPORTED if BloomKernelAvailable does not list `name`. */
BLOOM_API BloomStatus BloomKernelSelect(const char *name);

BLOOM_END_DECLS

#endif
