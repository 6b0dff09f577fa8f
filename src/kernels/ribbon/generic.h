// Builds a ribbon's loops from Isas. A kernel's file includes it as kernels/isa/prelude.h
// describes.
//
// For look-ups, an Isa has a key in each lane of its Words, and adds these to Scalar's:
//   LoadBytes(bytes)  a byte into each lane
//   Parities(first, second, coefficients)
//       for one key, a bit for each of eight columns of its two blocks: the XOR of the slots that
//       the coefficients choose
//   LaneParities(blocks, first_at, second_at, coefficients, sums)
//       if it has several lanes: that byte for the key in each
// For solving, one with vectors adds:
//   SwapLanes<distance>(words)  lane i takes lane i ^ distance
#pragma once

#include "kernels/ribbon/look_up_loops.h"
#include "kernels/ribbon/solve_loops.h"

namespace bloomkit::core::ribbon {
namespace {

// The base of every Isa that looks up one key at a time.
struct OneKey : Scalar {
  static BLOOMKIT_INLINE Words LoadBytes(const uint8_t *bytes) { return *bytes; }
};

template <class Solver, class Reader>
constexpr Loops MakeLoops() {
  return {.test = Test<Reader>,
          .test_many = TestMany<Reader>,
          .eliminate = Eliminate<Solver>,
          .substitute = Substitute<Solver>};
}

}  // namespace
}  // namespace bloomkit::core::ribbon
