// Blocks of memory, from malloc or from the host's allocator. The library links no C++ runtime, so
// there is no operator new.
#pragma once

#include <bloomkit/library.h>

#include <cstddef>
#include <new>
#include <utility>

namespace bloomkit::core {

// As BloomSetAllocator.
BloomStatus SetHostAllocator(const BloomAllocator &allocator);
// Null if there is none. Asking settles the matter for good, so ask only in order to allocate.
const BloomAllocator *HostAllocator();

// These and New give null on failure.
void *Allocate(size_t size);
void *AllocateZeroed(size_t size);
void Deallocate(void *memory);

template <class T, class... Arguments>
T *New(Arguments &&...arguments) {
  static_assert(alignof(T) <= alignof(std::max_align_t));
  void *const memory = Allocate(sizeof(T));
  return memory == nullptr ? nullptr : new (memory) T(std::forward<Arguments>(arguments)...);
}

template <class T>
void Delete(T *object) {
  object->~T();
  Deallocate(object);
}

}  // namespace bloomkit::core
