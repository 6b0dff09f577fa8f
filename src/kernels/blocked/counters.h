// Arithmetic on words of sixteen 4-bit counters. Part of generic.h.
#pragma once

#include "kernels/isa/prelude.h"

namespace bloomkit::core {
namespace {

inline constexpr uint64_t kCounterLowBits = 0x1111111111111111;
inline constexpr uint64_t kCounterTopBits = kCounterLowBits << 3;

// These two answer in each counter's lowest bit; the other bits mean nothing.
template <class Words>
BLOOMKIT_INLINE Words CountersUsed(Words counters) {
  counters |= counters >> 2;
  return counters | counters >> 1;
}

template <class Words>
BLOOMKIT_INLINE Words CountersFull(Words counters) {
  counters &= counters >> 2;
  return counters & counters >> 1;
}

// 15 in each counter where a + b would pass 15, and 0 in the others.
template <class Words>
BLOOMKIT_INLINE Words CountersOverflow(Words a, Words b) {
  const Words low_sum = (a & ~kCounterTopBits) + (b & ~kCounterTopBits);
  const Words carries = ((a & b) | ((a | b) & low_sum)) & kCounterTopBits;
  return carries | (carries - (carries >> 3));
}

// A sum under 15 carries nothing into the next counter, and a larger one is flagged either way.
template <class Words>
BLOOMKIT_INLINE Words HighSums(Words a, Words b) {
  return (CountersOverflow(a, b) | CountersFull(a + b)) & kCounterLowBits;
}

template <class Words>
BLOOMKIT_INLINE Words LeastCounters(Words a, Words b) {
  const Words a_is_larger = CountersOverflow(a, ~b);
  return (b & a_is_larger) | (a & ~a_is_larger);
}

}  // namespace
}  // namespace bloomkit::core
