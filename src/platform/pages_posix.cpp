#include <fcntl.h>
#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <cstring>

#include "platform/bytes.h"
#include "platform/pages.h"

namespace bloomkit::core {
namespace {

size_t SystemPage() { return static_cast<size_t>(sysconf(_SC_PAGESIZE)); }

// A last huge page is taken whole if the table fills half of it.
size_t MappedSize(size_t size) {
  const bool whole = size % kHugePage >= kHugePage / 2;
  return static_cast<size_t>(RoundUp(size, whole ? kHugePage : SystemPage()));
}

size_t BytesToHugeBoundary(const void *address) {
  return -reinterpret_cast<uintptr_t>(address) % kHugePage;
}

#ifdef __linux__

// MADV_POPULATE_WRITE and MADV_COLLAPSE, which older C libraries do not name.
constexpr int kPopulate = 23;
constexpr int kCollapse = 25;

// Linux 6.1 and later can join small pages into a huge one on request. It would do so even where
// the administrator has turned huge pages off, so we look at that setting ourselves.
bool CanCollapse() {
  static constinit std::atomic<int> known{-1};
  if (known < 0) {
    std::array<char, 64> setting{};
    const int file = open("/sys/kernel/mm/transparent_hugepage/enabled", O_RDONLY | O_CLOEXEC);
    const bool enabled = file >= 0 && read(file, setting.data(), setting.size() - 1) > 0 &&
                         std::strstr(setting.data(), "[never]") == nullptr;
    if (file >= 0) close(file);
    known = enabled && madvise(nullptr, 0, kCollapse) == 0 ? 1 : 0;
  }
  return known == 1;
}

// Sparse pages that could not turn huge later start huge, unless there are too many ever to be
// filled.
void ChoosePageSize(const Pages &pages) {
  const size_t mapped = MappedSize(pages.size);
  bool small = pages.density == Density::kGradual;
  if (!small && mapped < kHugePage) return;
  if (pages.density == Density::kSparse) {
    small = CanCollapse() || mapped / SystemPage() > static_cast<size_t>(sysconf(_SC_PHYS_PAGES));
  }
  madvise(pages.data, mapped, small ? MADV_NOHUGEPAGE : MADV_HUGEPAGE);
}

// Linux before 6.7 moves a mapping to any address, which breaks up its huge pages. This copies the
// first `used` bytes to aligned ones, freeing as it goes so that no second table is held.
uint8_t *Realign(const Pages &pages, size_t used) {
  uint8_t *const aligned = AllocatePages(pages.size, pages.density);
  if (aligned == nullptr) return pages.data;
  for (size_t done = 0; done < used; done += kHugePage) {
    const size_t piece = std::min(kHugePage, used - done);
    std::memcpy(aligned + done, pages.data + done, piece);
    madvise(pages.data + done, piece, MADV_DONTNEED);
  }
  FreePages(pages);
  return aligned;
}

// Moving the page tables takes no second copy, and leaves untouched pages untouched. The system
// picks the address: MREMAP_FIXED can fail before or after it unmaps its target, so that nobody
// could tell whether the target is still ours to free.
uint8_t *GrowPages(const Pages &pages, size_t new_size) {
  const size_t mapped = MappedSize(pages.size);
  if (mapped < kHugePage) return nullptr;  // a copy gets it onto huge pages
  const size_t new_mapped = MappedSize(new_size);
  const auto asked = static_cast<size_t>(RoundUp(new_mapped, kHugePage));  // to get it aligned
  void *const moved = mremap(pages.data, mapped, asked, MREMAP_MAYMOVE);
  if (moved == MAP_FAILED) return nullptr;
  const Pages grown{static_cast<uint8_t *>(moved), new_size, pages.density};
  if (asked > new_mapped) munmap(grown.data + new_mapped, asked - new_mapped);
  ChoosePageSize(grown);
  if (pages.density != Density::kDense) return grown.data;
  if (BytesToHugeBoundary(moved) != 0) return Realign(grown, pages.size);
  if (mapped % kHugePage != 0) MakePageHuge(grown, mapped - mapped % kHugePage);  // the old end
  return grown.data;
}

#else

void ChoosePageSize(const Pages & /*pages*/) {}
uint8_t *GrowPages(const Pages & /*pages*/, size_t /*new_size*/) { return nullptr; }

#endif

}  // namespace

uint8_t *AllocatePages(size_t size, Density density) {
  const size_t mapped = MappedSize(size);
  const size_t slack = mapped >= kHugePage ? kHugePage : 0;
  int flags = MAP_PRIVATE | MAP_ANONYMOUS;
#ifdef MAP_NORESERVE
  if (density == Density::kSparse) flags |= MAP_NORESERVE;
#endif
  void *const start = mmap(nullptr, mapped + slack, PROT_READ | PROT_WRITE, flags, -1, 0);
  if (start == MAP_FAILED) return nullptr;
  if (slack == 0) return static_cast<uint8_t *>(start);

  // Huge pages must be aligned, so keep the aligned part of a larger mapping.
  const size_t lead = BytesToHugeBoundary(start);
  uint8_t *const data = static_cast<uint8_t *>(start) + lead;
  if (lead > 0) munmap(start, lead);
  munmap(data + mapped, slack - lead);
  ChoosePageSize({data, size, density});
  return data;
}

void FreePages(const Pages &pages) { munmap(pages.data, MappedSize(pages.size)); }

uint8_t *RemapPages(const Pages &pages, size_t new_size) {
  const size_t mapped = MappedSize(pages.size);
  const size_t new_mapped = MappedSize(new_size);
  if (new_mapped > mapped) return GrowPages(pages, new_size);
  if (new_mapped < mapped) munmap(pages.data + new_mapped, mapped - new_mapped);
  // Bytes past the end are kept zero for later growth. Those that are zero stay untouched.
  for (size_t at = new_size, end = std::min(pages.size, new_mapped); at < end; at += kSmallPage) {
    const size_t piece = std::min(kSmallPage, end - at);
    if (!IsZero(pages.data + at, piece)) std::memset(pages.data + at, 0, piece);
  }
  return pages.data;
}

#ifdef __linux__

bool ReleasePages(const Pages &pages) {
  return madvise(pages.data, MappedSize(pages.size), MADV_DONTNEED) == 0;
}

// The advice is taken back afterwards, so that the mapping stays one: Linux before 6.17 cannot move
// two at once. The page stays huge.
void MakePageHuge(const Pages &pages, size_t offset) {
  offset += BytesToHugeBoundary(pages.data);
  if (offset + kHugePage > MappedSize(pages.size) || !CanCollapse()) return;
  uint8_t *const page = pages.data + offset;
  madvise(page, kHugePage, MADV_HUGEPAGE);
  madvise(page, SystemPage(), kPopulate);  // an untouched range cannot be collapsed
  madvise(page, kHugePage, kCollapse);
  if (pages.density != Density::kDense) madvise(page, kHugePage, MADV_NOHUGEPAGE);
}

#else

bool ReleasePages(const Pages & /*pages*/) { return false; }
void MakePageHuge(const Pages & /*pages*/, size_t /*offset*/) {}

#endif

void UnmapFile(uint8_t *mapping, size_t size) { munmap(mapping, size); }

}  // namespace bloomkit::core
