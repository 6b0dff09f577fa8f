// Whole pages from the operating system. Only Storage uses these.
#pragma once

#include <cstddef>
#include <cstdint>

namespace bloomkit::core {

// Zeroed pages that cost nothing until touched, huge where the size allows. Null on failure.
uint8_t *AllocatePages(size_t size);
void FreePages(uint8_t *pages, size_t size);

// As realloc, but added bytes are zero. Null on failure, with the old pages intact.
uint8_t *ReallocatePages(uint8_t *pages, size_t size, size_t new_size);

// Zeroes pages without touching the untouched ones, where the system can.
void ZeroPages(uint8_t *pages, size_t size);

void UnmapFile(uint8_t *mapping, size_t size);

}  // namespace bloomkit::core
