#include "platform/heap.h"

#include <atomic>
#include <cstdlib>

namespace bloomkit::core {
namespace {

constinit BloomAllocator host{};
constinit std::atomic<bool> has_allocated{false};

}  // namespace

BloomStatus SetHostAllocator(const BloomAllocator &allocator) {
  if (has_allocated) return BLOOM_ALREADY_ALLOCATED;
  host = allocator;
  return BLOOM_OK;
}

const BloomAllocator *HostAllocator() {
  if (!has_allocated) has_allocated = true;  // written once, so that threads can share its line
  return host.allocate == nullptr ? nullptr : &host;
}

void *Allocate(size_t size) {
  return HostAllocator() == nullptr ? std::malloc(size) : AllocateZeroed(size);
}

void *AllocateZeroed(size_t size) {
  if (HostAllocator() == nullptr) return std::calloc(size, 1);
  return host.allocate(size == 0 ? 1 : size, host.context);
}

void Deallocate(void *memory) {
  if (host.release == nullptr) return std::free(memory);
  if (memory != nullptr) host.release(memory, host.context);
}

}  // namespace bloomkit::core
