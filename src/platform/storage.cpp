#include "platform/storage.h"

#include <algorithm>
#include <cstring>

#include "platform/bytes.h"

namespace bloomkit::core {
namespace {

// Into zeroed memory, whose pages stay untouched where there is nothing to copy.
void CopyUsedPages(const uint8_t *from, size_t size, uint8_t *to) {
  for (size_t done = 0; done < size; done += kSmallPage) {
    const size_t piece = std::min(kSmallPage, size - done);
    if (!IsZero(from + done, piece)) std::memcpy(to + done, from + done, piece);
  }
}

// Zeroed memory that has `size` bytes from its first cache line on, or null.
void *AllocateForLines(size_t size) {
  // A server's allocator aligns most sizes anyway, and would round one more line up by as much as a
  // quarter.
  if (HostAllocator() != nullptr && size > 0 && size % kCacheLine == 0) {
    void *const exact = AllocateZeroed(size);
    if (reinterpret_cast<uintptr_t>(exact) % kCacheLine == 0) return exact;
    Deallocate(exact);
  }
  return AllocateZeroed(size + kCacheLine);
}

}  // namespace

void Storage::Free() {
  switch (block_.origin) {
    case Origin::kHeap: Deallocate(block_.data - block_.lead); break;
    case Origin::kPages: FreePages(pages()); break;
    case Origin::kMapping: UnmapFile(block_.data, block_.size); break;
    case Origin::kBorrowed:
    case Origin::kShared: break;
  }
}

Storage Storage::AdoptMapping(void *mapping, size_t size) {
  return Storage({static_cast<uint8_t *>(mapping), size, Origin::kMapping});
}

Storage Storage::Share(void *bytes, size_t size) {
  return Storage({static_cast<uint8_t *>(bytes), size, Origin::kShared});
}

BloomStatus Storage::Resize(uint64_t size, Density density) {
  if (size > PTRDIFF_MAX) return BLOOM_NO_MEMORY;
  if (size == block_.size && size > 0 && density == block_.density) return BLOOM_OK;
  Block fresh{.size = static_cast<size_t>(size), .density = density};

  if (HostAllocator() != nullptr || size < kPagesFrom) {
    void *const allocation = AllocateForLines(fresh.size);
    if (allocation == nullptr) return BLOOM_NO_MEMORY;
    fresh.lead = static_cast<uint8_t>(-reinterpret_cast<uintptr_t>(allocation) % kCacheLine);
    fresh.data = static_cast<uint8_t *>(allocation) + fresh.lead;
  } else {
    fresh.origin = Origin::kPages;
    if (block_.origin == Origin::kPages && block_.density == density) {
      fresh.data = RemapPages(pages(), fresh.size);
    }
    if (fresh.data != nullptr) {
      block_ = fresh;
      return BLOOM_OK;
    }
    fresh.data = AllocatePages(fresh.size, density);
    if (fresh.data == nullptr) return BLOOM_NO_MEMORY;
  }
  CopyUsedPages(block_.data, std::min(block_.size, fresh.size), fresh.data);
  *this = Storage(fresh);
  return BLOOM_OK;
}

void Storage::Zero() {
  if (block_.size >= kReleaseFrom) return Discard();
  std::fill_n(block_.data, block_.size, 0);
}

void Storage::Discard() {
  if (!Release()) std::fill_n(block_.data, block_.size, 0);
}

}  // namespace bloomkit::core
