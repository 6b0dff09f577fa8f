#include <windows.h>

#include "platform/pages.h"

namespace bloomkit::core {

// Large pages need a privilege that ordinary processes lack, so these are small ones. Windows
// counts even untouched pages against its commit limit.
uint8_t *AllocatePages(size_t size, Density /*density*/) {
  return static_cast<uint8_t *>(
      VirtualAlloc(nullptr, size, MEM_RESERVE | MEM_COMMIT, PAGE_READWRITE));
}

void FreePages(const Pages &pages) { VirtualFree(pages.data, 0, MEM_RELEASE); }

uint8_t *RemapPages(const Pages & /*pages*/, size_t /*new_size*/) { return nullptr; }
bool ReleasePages(const Pages & /*pages*/) { return false; }
void MakePageHuge(const Pages & /*pages*/, size_t /*offset*/) {}

void UnmapFile(uint8_t *mapping, size_t /*size*/) { UnmapViewOfFile(mapping); }

}  // namespace bloomkit::core
