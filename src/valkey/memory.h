// All memory comes from the server, the library's too, so that used_memory and maxmemory count it.
#pragma once

#include <bloomkit/status.h>

#include <cstddef>
#include <memory>
#include <new>

#include "server.h"

namespace bloomkit::valkey {

BloomStatus LendMemoryToLibrary();

// While it lives, what the library allocates on this thread is added to `bytes`, and what it frees
// is taken away. That is how MEMORY USAGE knows each filter's share.
class Charge {
 public:
  explicit Charge(size_t &bytes);
  Charge(const Charge &) = delete;
  ~Charge();

 private:
  size_t *outer_;
};

// Owners of what the server allocated.
struct Deleter {
  template <class T>
  void operator()(T *object) const {
    std::destroy_at(object);
    server::Free(object);
  }
};
template <class T>
using Owned = std::unique_ptr<T, Deleter>;

template <class T>
Owned<T> MakeOwned() {
  return Owned<T>(new (server::Calloc(1, sizeof(T))) T());
}

// Null if there is not so much memory.
inline Owned<char> TryBuffer(uint64_t size) {
  if (size > PTRDIFF_MAX) return nullptr;
  return Owned<char>(static_cast<char *>(server::TryAlloc(static_cast<size_t>(size))));
}

}  // namespace bloomkit::valkey
