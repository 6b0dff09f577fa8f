#pragma once

#include <memory>

#include "platform/storage.h"

namespace bloomkit::core {

struct Deleter {
  template <class T>
  void operator()(T *object) const {
    Delete(object);
  }
};

// The owner of an object from New.
template <class T>
using Owned = std::unique_ptr<T, Deleter>;

template <class T, class... Arguments>
[[nodiscard]] BloomStatus MakeOwned(Owned<T> &owner, Arguments &&...arguments) {
  owner.reset(New<T>(std::forward<Arguments>(arguments)...));
  return owner == nullptr ? BLOOM_NO_MEMORY : BLOOM_OK;
}

}  // namespace bloomkit::core
