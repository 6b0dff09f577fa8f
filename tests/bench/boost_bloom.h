// Boost.Bloom, with the hash and the pages that it may be given.
#pragma once

#if defined(__AVX2__) && !defined(__AVX512F__)
#define XXH_VECTOR XXH_SSE2  // set for AVX2, xxHash keeps GCC from inlining it
#endif
#define XXH_INLINE_ALL
#include <xxhash.h>

#include <boost/bloom.hpp>

#include "huge_pages.h"
#include "subjects.h"

struct Xxh3 {
  using is_avalanching = std::true_type;
  size_t operator()(std::string_view key) const { return XXH3_64bits(key.data(), key.size()); }
};

template <class T>
struct PageAllocator {
  using value_type = T;

  explicit PageAllocator(Pages kind) : pages(kind) {}
  template <class Other>
  explicit PageAllocator(const PageAllocator<Other> &other) : pages(other.pages) {}
  bool operator==(const PageAllocator &) const = default;

  T *allocate(size_t count) const {
    const size_t size = count * sizeof(T);
    return static_cast<T *>(pages == Pages::kHuge ? AllocateHuge(size) : std::malloc(size));
  }
  void deallocate(T *memory, size_t /*count*/) const { std::free(memory); }

  Pages pages;
};
