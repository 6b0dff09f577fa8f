#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <cstring>

#include "platform/bytes.h"
#include "platform/pages.h"

namespace bloomkit::core {
namespace {

constexpr size_t kHugePage = size_t{2} << 20;

// Below this, writing zeros is cheaper than faulting the pages in again.
constexpr size_t kReleaseToZeroFrom = size_t{32} << 20;

// A last huge page is taken whole if the table fills half of it.
size_t MappedSize(size_t size) {
  const bool whole = size % kHugePage >= kHugePage / 2;
  const size_t page = whole ? kHugePage : static_cast<size_t>(sysconf(_SC_PAGESIZE));
  return static_cast<size_t>(RoundUp(size, page));
}

}  // namespace

uint8_t *AllocatePages(size_t size) {
  const size_t mapped = MappedSize(size);
  const size_t slack = mapped >= kHugePage ? kHugePage : 0;
  void *const start =
      mmap(nullptr, mapped + slack, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (start == MAP_FAILED) return nullptr;
  if (slack == 0) return static_cast<uint8_t *>(start);

  // Huge pages must be aligned, so keep the aligned part of a larger mapping.
  const size_t lead = -reinterpret_cast<uintptr_t>(start) % kHugePage;
  uint8_t *const pages = static_cast<uint8_t *>(start) + lead;
  if (lead > 0) munmap(start, lead);
  munmap(pages + mapped, slack - lead);
#ifdef MADV_HUGEPAGE
  madvise(pages, mapped, MADV_HUGEPAGE);
#endif
  return pages;
}

void FreePages(uint8_t *pages, size_t size) { munmap(pages, MappedSize(size)); }

uint8_t *ReallocatePages(uint8_t *pages, size_t size, size_t new_size) {
  const size_t mapped = MappedSize(size);
  const size_t new_mapped = MappedSize(new_size);
  if (new_mapped <= mapped) {
    if (new_mapped < mapped) munmap(pages + new_mapped, mapped - new_mapped);
    if (new_size < size) std::memset(pages + new_size, 0, std::min(size, new_mapped) - new_size);
    return pages;
  }
  uint8_t *const fresh = AllocatePages(new_size);
  if (fresh == nullptr) return nullptr;
#ifdef MREMAP_FIXED
  // Moving the page tables takes no second copy, and leaves untouched pages untouched. The mapping
  // grows as it moves, and so stays one: Linux before 6.17 cannot move two at once.
  if (mapped >= kHugePage) {
    if (mremap(pages, mapped, new_mapped, MREMAP_MAYMOVE | MREMAP_FIXED, fresh) == fresh)
      return fresh;
    FreePages(fresh, new_size);
    return nullptr;
  }
#endif
  std::memcpy(fresh, pages, size);
  FreePages(pages, size);
  return fresh;
}

void ZeroPages(uint8_t *pages, size_t size) {
#ifdef __linux__
  if (size >= kReleaseToZeroFrom && madvise(pages, MappedSize(size), MADV_DONTNEED) == 0) return;
#endif
  std::memset(pages, 0, size);
}

void UnmapFile(uint8_t *mapping, size_t size) { munmap(mapping, size); }

}  // namespace bloomkit::core
