// One key against many filters.
#pragma once

#include <span>

#include "calls/routes.h"

namespace bloomkit::core {

// No handle is empty.
template <Given kGiven, class Key>
void TestInEach(std::span<const BloomFilter> filters, Key key, uint8_t *results);

}  // namespace bloomkit::core
