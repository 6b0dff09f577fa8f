// The mathematics of a blocked table: its rate for a number of keys, and its keys for a fill.
#pragma once

#include <cstdint>

#include "kernels/kernel.h"

namespace bloomkit::core {

struct Geometry {
  uint32_t lanes;
  uint32_t lane_cells;
  uint32_t cell_bits;

  constexpr uint32_t cells() const { return lanes * lane_cells; }
  constexpr uint32_t bits() const { return cells() * cell_bits; }
  constexpr uint32_t bytes() const { return bits() / 8; }
};

constexpr Geometry GeometryOf(Layout layout) {
  switch (layout) {
    case Layout::kCounters: return {4, 32, 4};
    case Layout::kParquet: return {8, 32, 1};
    case Layout::kBits:
    case Layout::kAtomicBits: break;
  }
  return {8, 64, 1};
}

struct Design {
  Layout layout;
  uint64_t blocks;
  uint32_t rounds;
  bool wide_hash;
};

// The textbook optimum: -ln(rate) / (ln 2)^2.
double OptimalBitsPerKey(double rate);

// The chance that an absent key has the same hash as one of `keys`.
double CollisionRate(double keys, bool wide_hash);

// A false-positive rate that all but the unluckiest sets of `keys` stay under.
double RateBound(const Design &design, double keys);

// The keys that leave a share `fill` of cells in use, if each takes `probes` out of `cells`.
// A full table counts as just short of full, which keeps the answer finite.
double KeysForFill(double fill, double cells, uint32_t probes);

// The estimate, by KeysForFill, above which a table made for `capacity` keys is overfull; and how
// many inserts may pass between two looks at it.
double OverfullFrom(const Design &design, uint64_t capacity);
constexpr uint64_t InsertsBetweenChecks(uint64_t capacity) { return capacity / 32; }

// Whether the fill tells `capacity` keys from 1.25 times as many, give or take a few.
bool OverfillShows(const Design &design, uint64_t capacity);

}  // namespace bloomkit::core
