// Whole pages from the operating system. Only Storage calls for them.
#pragma once

#include <cstddef>
#include <cstdint>
#include <cstring>

namespace bloomkit::core {

inline constexpr size_t kSmallPage = size_t{4} << 10;
inline constexpr size_t kHugePage = size_t{2} << 20;

// How much of some memory is going to be written.
enum class Density : uint8_t {
  kDense,    // all of it: it must fit in memory, and gets huge pages
  kSparse,   // perhaps little: it may be larger than memory, and starts on small pages
  kGradual,  // more as time goes on: small pages, so that it costs only what is written so far
};

// Each byte is compared with the next, as memcmp is the fastest loop that every system has.
inline bool IsZero(const uint8_t *bytes, size_t size) {
  return size == 0 || (bytes[0] == 0 && std::memcmp(bytes, bytes + 1, size - 1) == 0);
}

struct Pages {
  uint8_t *data;
  size_t size;
  Density density;
};

// Zeroed pages that cost nothing until touched. Null on failure.
uint8_t *AllocatePages(size_t size, Density density);
void FreePages(const Pages &pages);

// As realloc, but added bytes are zero. Null, with the old pages intact, on failure or where the
// system can do no better than a copy.
uint8_t *RemapPages(const Pages &pages, size_t new_size);

// Zeroes pages by handing their memory back. They stay mapped. False if the system cannot.
bool ReleasePages(const Pages &pages);

// Moves the kHugePage bytes from `offset` to a huge page, if the system can. Other threads may be
// using them.
void MakePageHuge(const Pages &pages, size_t offset);

void UnmapFile(uint8_t *mapping, size_t size);

}  // namespace bloomkit::core
