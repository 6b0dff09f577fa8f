// The one allocator. The library links no C++ runtime, so there is no operator new.
#pragma once

#include <bloomkit/status.h>

#include <cstddef>
#include <cstdint>
#include <cstdlib>
#include <new>
#include <utility>

namespace bloomkit::core {

// A run of bytes: our own, writable and aligned to a cache line; or somebody else's, which is
// read-only unless it is shared.
class Storage {
 public:
  Storage() = default;
  Storage(Storage &&other) noexcept : block_(std::exchange(other.block_, {})) {}
  Storage &operator=(Storage &&other) noexcept {
    std::swap(block_, other.block_);
    return *this;
  }
  ~Storage();

  static Storage Borrow(const void *bytes, size_t size);
  static Storage AdoptMapping(void *mapping, size_t size);
  // Writable bytes that other processes may be changing too.
  static Storage Share(void *bytes, size_t size);

  // Keeps the leading bytes; new ones are zero. Only for our own storage, which an empty one is.
  [[nodiscard]] BloomStatus Resize(uint64_t size);
  void Zero();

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
    void *allocation = nullptr;  // from calloc, before alignment
  };

  explicit Storage(Block block) : block_(block) {}

  Block block_;
};

// Null on failure.
template <class T, class... Arguments>
T *New(Arguments &&...arguments) {
  static_assert(alignof(T) <= alignof(std::max_align_t));
  void *const memory = std::malloc(sizeof(T));
  return memory == nullptr ? nullptr : new (memory) T(std::forward<Arguments>(arguments)...);
}

template <class T>
void Delete(T *object) {
  object->~T();
  std::free(object);
}

}  // namespace bloomkit::core
