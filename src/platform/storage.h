// The bytes of tables and other arrays.
#pragma once

#include <bloomkit/status.h>

#include <cstddef>
#include <cstdint>
#include <utility>

#include "platform/heap.h"
#include "platform/pages.h"

namespace bloomkit::core {

// A run of bytes: our own, writable and aligned to a cache line; or somebody else's, which is
// read-only unless it is shared.
class Storage {
 public:
  // From this size on, our own storage is whole pages from the system, unless the host allocates.
  static constexpr size_t kPagesFrom = size_t{256} << 10;
  // Below this, writing zeros is cheaper than faulting the pages in again.
  static constexpr size_t kReleaseFrom = size_t{32} << 20;

  Storage() = default;
  Storage(Storage &&other) noexcept : block_(std::exchange(other.block_, {})) {}
  Storage &operator=(Storage &&other) noexcept {
    std::swap(block_, other.block_);
    return *this;
  }
  ~Storage() {
    if (block_.data != nullptr && block_.origin != Origin::kBorrowed) Free();
  }

  static Storage Borrow(const void *bytes, size_t size) {
    return Storage({static_cast<uint8_t *>(const_cast<void *>(bytes)), size, Origin::kBorrowed});
  }
  static Storage AdoptMapping(void *mapping, size_t size);
  // Writable bytes that other processes may be changing too.
  static Storage Share(void *bytes, size_t size);

  // Keeps the leading bytes; new ones are zero. Only for our own storage, which an empty one is.
  [[nodiscard]] BloomStatus Resize(uint64_t size, Density density = Density::kDense);
  // For storage on small pages, whose kHugePage bytes from `offset` have turned out well used.
  void MakeHuge(size_t offset) {
    if (block_.origin == Origin::kPages) MakePageHuge(pages(), offset);
  }

  // Three ways to zero it, none of which moves it. Zero is the quickest before it is used again.
  // Discard hands the memory back where the system can, and Release only does that, or gives false.
  void Zero();
  void Discard();
  [[nodiscard]] bool Release() { return block_.origin == Origin::kPages && ReleasePages(pages()); }

  uint8_t *data() { return block_.data; }
  const uint8_t *data() const { return block_.data; }
  size_t size() const { return block_.size; }
  bool owned() const { return block_.origin == Origin::kHeap || block_.origin == Origin::kPages; }
  bool shared() const { return block_.origin == Origin::kShared; }
  bool writable() const { return owned() || shared(); }

 private:
  enum class Origin : uint8_t { kHeap, kPages, kMapping, kBorrowed, kShared };

  struct Block {
    uint8_t *data = nullptr;
    size_t size = 0;
    Origin origin = Origin::kHeap;
    Density density = Density::kDense;
    uint8_t lead = 0;  // how far before `data` a heap block starts
  };

  explicit Storage(Block block) : block_(block) {}

  void Free();
  Pages pages() const { return {block_.data, block_.size, block_.density}; }

  Block block_;
};

}  // namespace bloomkit::core
