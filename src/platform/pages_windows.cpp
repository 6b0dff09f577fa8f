#include <windows.h>

#include <algorithm>
#include <cstring>

#include "platform/pages.h"

namespace bloomkit::core {

// Large pages need a privilege that ordinary processes lack, so these are small ones.
uint8_t *AllocatePages(size_t size) {
  return static_cast<uint8_t *>(
      VirtualAlloc(nullptr, size, MEM_RESERVE | MEM_COMMIT, PAGE_READWRITE));
}

void FreePages(uint8_t *pages, size_t /*size*/) { VirtualFree(pages, 0, MEM_RELEASE); }

uint8_t *ReallocatePages(uint8_t *pages, size_t size, size_t new_size) {
  uint8_t *const fresh = AllocatePages(new_size);
  if (fresh == nullptr) return nullptr;
  std::memcpy(fresh, pages, std::min(size, new_size));
  FreePages(pages, size);
  return fresh;
}

void ZeroPages(uint8_t *pages, size_t size) { std::memset(pages, 0, size); }

void UnmapFile(uint8_t *mapping, size_t /*size*/) { UnmapViewOfFile(mapping); }

}  // namespace bloomkit::core
