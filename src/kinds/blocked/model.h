// The mathematics of a blocked table: its rate for a number of keys, and its keys for a fill.
#pragma once

#include <cstdint>

#include "kernels/kernel.h"

namespace bloomkit::core {

struct Design {
  BlockLayout layout;
  uint64_t blocks;
  uint32_t rounds;
  bool wide_hash;

  uint64_t bits() const { return blocks * GeometryOf(layout).bits(); }
};

// The textbook optimum: -ln(rate) / (ln 2)^2.
double OptimalBitsPerKey(double rate);

// The chance that a probe passes, if blocks have had `load` probes each on average.
double MeanPassChance(Geometry geometry, double load);

// A false-positive rate that all but the unluckiest sets of `keys` stay under.
double RateBound(const Design &design, double keys);

// The keys that leave a share `fill` of cells in use, if each takes `probes` out of `cells`.
// A full table counts as just short of full, which keeps the answer finite.
double KeysForFill(double fill, double cells, uint32_t probes);

// The fewest keys that are likely to be behind an `estimate` by KeysForFill.
uint64_t FewestKeys(const Design &design, double estimate);

// The most cells that a run of `blocks` blocks has in use while the table holds `capacity`
// well-hashed keys. Chance passes it in under one run in 10^11.
uint64_t MostUsedCells(const Design &design, uint64_t capacity, uint64_t blocks);

// The highest estimate, by KeysForFill, that chance gives for so many keys.
double MostEstimated(const Design &design, uint64_t keys);

// The estimate above which a table made for `capacity` keys is overfull; and how
// many inserts may pass between two looks at it.
double OverfullFrom(const Design &design, uint64_t capacity);
constexpr uint64_t InsertsBetweenChecks(uint64_t capacity) { return capacity / 32; }

// Whether the fill tells `capacity` keys from 1.25 times as many, give or take a few.
bool OverfillShows(const Design &design, uint64_t capacity);

}  // namespace bloomkit::core
