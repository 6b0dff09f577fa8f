// Binary search over numbers.
#pragma once

#include <cstdint>

namespace bloomkit::core {

// The first value in [low, high) that passes, or `high`; whatever follows one must pass too.
template <class Passes>
uint64_t FirstPassing(uint64_t low, uint64_t high, const Passes &passes) {
  while (low < high) {
    const uint64_t middle = low + (high - low) / 2;
    if (passes(middle)) {
      high = middle;
    } else {
      low = middle + 1;
    }
  }
  return low;
}

}  // namespace bloomkit::core
