#pragma once

#include "platform/compiler.h"

namespace bloomkit::core {

// A key's next probe, for one hash or a vector of them. Folding first makes both halves of it
// depend on the whole hash.
template <class Words>
BLOOMKIT_INLINE Words NextHash(Words hash, Words high) {
  return (hash ^ hash >> 32) * 0x9e3779b97f4a7c15 + high;
}

}  // namespace bloomkit::core
