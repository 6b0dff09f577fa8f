#pragma once

#include <sys/mman.h>

#include <cstdlib>

// Memory on huge pages, to be released with free().
inline void *AllocateHuge(size_t size) {
  constexpr size_t kHugePage = size_t{2} << 20;
  size = (size + kHugePage - 1) / kHugePage * kHugePage;
  void *const memory = std::aligned_alloc(kHugePage, size);
  madvise(memory, size, MADV_HUGEPAGE);
  return memory;
}
