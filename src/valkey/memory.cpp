#include "memory.h"

#include <bloomkit/library.h>

#include <utility>

namespace bloomkit::valkey {
namespace {

// The server frees large filters on another thread.
thread_local size_t *charged = nullptr;

void *Allocate(size_t size, void * /*context*/) {
  // Calloc stops the server if it fails, and Redis 7.0 has no form that returns null. Zeroing what
  // TryAlloc gives would touch every page at once, so a large size is only tried with that.
  constexpr size_t kLarge = size_t{1} << 20;
  if (size >= kLarge && TryBuffer(size) == nullptr) return nullptr;
  void *const memory = server::Calloc(1, size);
  if (charged != nullptr) *charged += server::MallocSize(memory);
  return memory;
}

void Release(void *memory, void * /*context*/) {
  if (charged != nullptr) *charged -= server::MallocSize(memory);
  server::Free(memory);
}

}  // namespace

BloomStatus LendMemoryToLibrary() {
  BloomAllocator allocator{};
  allocator.struct_size = sizeof allocator;
  allocator.allocate = Allocate;
  allocator.release = Release;
  return BloomSetAllocator(&allocator);
}

Charge::Charge(size_t &bytes) : outer_(std::exchange(charged, &bytes)) {}

Charge::~Charge() { charged = outer_; }

}  // namespace bloomkit::valkey
