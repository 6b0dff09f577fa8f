// The system's xxHash, inlined, so that the library does not depend on it at run time.
#pragma once

#define XXH_INLINE_ALL
#include <xxhash.h>

// kernels/hash/xxh3_loops.h uses two of its private names, XXH3_kSecret and XXH_swap32.
static_assert(
    XXH_VERSION_MAJOR == 0 && XXH_VERSION_MINOR == 8,
    "bloomkit needs xxHash 0.8: check kernels/hash/xxh3_loops.h against any other version");
