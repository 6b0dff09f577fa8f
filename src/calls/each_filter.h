// One key against many filters.
#pragma once

#include <span>

#include "calls/routes.h"

namespace bloomkit::core {

// A BloomFilterImpl is a Filter under its C name. Null for an empty handle.
inline Filter *FilterIn(const BloomFilter &handle) {
  return reinterpret_cast<Filter *>(handle.impl);
}

// No handle is empty.
template <Given kGiven, class Key>
void TestInEach(std::span<const BloomFilter> filters, Key key, uint8_t *results);

}  // namespace bloomkit::core
