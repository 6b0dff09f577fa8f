// The system's xxHash, inlined, so that the library does not depend on it at run time.
#pragma once

#define XXH_INLINE_ALL
#include <xxhash.h>
