#include "platform/storage.h"

#include <algorithm>
#include <cstring>

#include "platform/bytes.h"
#include "platform/pages.h"

namespace bloomkit::core {
namespace {

constexpr size_t kPagesFrom = size_t{256} << 10;

}  // namespace

Storage::~Storage() {
  switch (block_.origin) {
    case Origin::kHeap: std::free(block_.allocation); break;
    case Origin::kPages: FreePages(block_.data, block_.size); break;
    case Origin::kMapping: UnmapFile(block_.data, block_.size); break;
    case Origin::kBorrowed:
    case Origin::kShared: break;
  }
}

Storage Storage::Borrow(const void *bytes, size_t size) {
  return Storage({static_cast<uint8_t *>(const_cast<void *>(bytes)), size, Origin::kBorrowed});
}

Storage Storage::AdoptMapping(void *mapping, size_t size) {
  return Storage({static_cast<uint8_t *>(mapping), size, Origin::kMapping});
}

Storage Storage::Share(void *bytes, size_t size) {
  return Storage({static_cast<uint8_t *>(bytes), size, Origin::kShared});
}

BloomStatus Storage::Resize(uint64_t size) {
  if (size > PTRDIFF_MAX) return BLOOM_NO_MEMORY;
  Block fresh{.size = static_cast<size_t>(size)};

  if (size < kPagesFrom) {
    fresh.allocation = std::calloc(fresh.size + kCacheLine, 1);
    if (fresh.allocation == nullptr) return BLOOM_NO_MEMORY;
    const size_t lead = -reinterpret_cast<uintptr_t>(fresh.allocation) % kCacheLine;
    fresh.data = static_cast<uint8_t *>(fresh.allocation) + lead;
  } else if (block_.origin == Origin::kPages) {
    uint8_t *const moved = ReallocatePages(block_.data, block_.size, fresh.size);
    if (moved == nullptr) return BLOOM_NO_MEMORY;
    block_ = {moved, fresh.size, Origin::kPages};
    return BLOOM_OK;
  } else {
    fresh.origin = Origin::kPages;
    fresh.data = AllocatePages(fresh.size);
    if (fresh.data == nullptr) return BLOOM_NO_MEMORY;
  }
  std::copy_n(block_.data, std::min(block_.size, fresh.size), fresh.data);
  *this = Storage(fresh);
  return BLOOM_OK;
}

void Storage::Zero() {
  if (block_.origin == Origin::kPages) {
    ZeroPages(block_.data, block_.size);
  } else {
    std::fill_n(block_.data, block_.size, 0);
  }
}

}  // namespace bloomkit::core
