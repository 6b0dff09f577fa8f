#include "kinds/blocked/model.h"

#include <algorithm>
#include <cmath>
#include <numbers>

#include "hash/key_hasher.h"

namespace bloomkit::core {
namespace {

// The chance that a probe passes its block, over the blocks of a table.
struct PassChance {
  double mean;
  double variance;  // less the part that only a change in the total of probes would bring
};

double Power(double base, uint32_t exponent) {
  double result = 1;
  for (; exponent > 0; exponent /= 2, base *= base) {
    if (exponent % 2 != 0) result *= base;
  }
  return result;
}

// Blocks hold a Poisson number of probes, around `load`, and their lanes fill independently: the
// model of Putze, Sanders and Singler, with the second moment added.
PassChance PassChanceAt(Geometry geometry, double load) {
  const double cells = geometry.lane_cells;
  if (load > 10 * cells) return {1, 0};
  double mean = 0;
  double square = 0;
  double covariance = 0;
  double weight = std::exp(-load);
  double one_empty = 1;  // the chance that a given cell is empty, and that two are
  double two_empty = 1;
  const auto most = static_cast<int>(load + 8 * std::sqrt(load)) + 24;
  for (int probes = 0; probes <= most; ++probes) {
    const double fill = 1 - one_empty;
    const double fill_squared = 1 - 2 * one_empty + (one_empty + (cells - 1) * two_empty) / cells;
    // Probes that share their low 32 bits take the same cells, however many lanes there are.
    const double pass = Power(fill, geometry.lanes) + probes * 0x1p-32;
    mean += weight * pass;
    square += weight * Power(fill_squared, geometry.lanes);
    covariance += weight * pass * (probes - load);
    weight *= load / (probes + 1);
    one_empty *= 1 - 1 / cells;
    two_empty *= 1 - 2 / cells;
  }
  return {mean, std::max(0.0, square - mean * mean - covariance * covariance / load)};
}

// Five standard deviations of KeysForFill, from the variance of balls thrown into bins.
double EstimateError(const Design &design, uint64_t keys) {
  const Geometry geometry = GeometryOf(design.layout);
  const double cells = static_cast<double>(design.blocks) * geometry.lane_cells;
  const double load = static_cast<double>(keys) * design.rounds / cells;
  return 5 * std::sqrt(cells * (std::expm1(load) - load) / geometry.lanes) / design.rounds;
}

}  // namespace

double OptimalBitsPerKey(double rate) {
  return -std::log(rate) / (std::numbers::ln2 * std::numbers::ln2);
}

double MeanPassChance(Geometry geometry, double load) { return PassChanceAt(geometry, load).mean; }

double RateBound(const Design &design, double keys) {
  if (keys <= 0) return 0;
  const auto blocks = static_cast<double>(design.blocks);
  const PassChance pass = PassChanceAt(GeometryOf(design.layout), keys * design.rounds / blocks);
  // A table of few blocks varies from one key set to the next, with a long tail; small ones get
  // more deviations, as their bytes are few. The least margin keeps large ones clear of the rate.
  constexpr double kLeastMargin = 0.02;
  const double deviations = 3 + 2 * std::min(1.0, 500 / keys);
  const double spread = deviations * std::sqrt(pass.variance / blocks) / pass.mean;
  const double bound = pass.mean * (1 + std::max(kLeastMargin, spread + spread * spread / 2));
  return std::min(1.0, Power(bound, design.rounds) + CollisionRate(keys, design.wide_hash));
}

double KeysForFill(double fill, double cells, uint32_t probes) {
  if (fill == 0) return 0;
  const double empty = fill < 1 ? 1 - fill : 1 / (16 * cells);
  return std::max(1.0, std::log(empty) / (probes * std::log1p(-1 / cells)));
}

uint64_t FewestKeys(const Design &design, double estimate) {
  return static_cast<uint64_t>(
      std::max(0.0, estimate - EstimateError(design, static_cast<uint64_t>(estimate)) / 2 + 0.25));
}

// Chernoff's inequality bounds the run's probes. They may also collide less than is usual.
uint64_t MostUsedCells(const Design &design, uint64_t capacity, uint64_t blocks) {
  constexpr double kLogOdds = 28;
  const Geometry geometry = GeometryOf(design.layout);
  const auto run = static_cast<double>(blocks);
  const double mean =
      run * static_cast<double>(capacity) * design.rounds / static_cast<double>(design.blocks);
  double probes = mean + std::sqrt(2 * kLogOdds * mean) + kLogOdds;
  for (int step = 0; step < 3 && mean > 0; ++step) {  // Newton's method, which stays above the root
    probes = (kLogOdds + probes - mean) / std::log(probes / mean);
  }
  const double fill = -std::expm1(probes / run * std::log1p(-1.0 / geometry.lane_cells));
  const double cells = run * geometry.cells();
  return static_cast<uint64_t>(std::ceil(cells * fill + 2 * std::sqrt(cells * fill * (1 - fill))));
}

double MostEstimated(const Design &design, uint64_t keys) {
  return static_cast<double>(keys) + (EstimateError(design, keys) + 0.5);
}

double OverfullFrom(const Design &design, uint64_t capacity) {
  return std::max(1.125 * static_cast<double>(capacity), MostEstimated(design, capacity));
}

bool OverfillShows(const Design &design, uint64_t capacity) {
  constexpr double kFewKeys = 8;
  const double latest = OverfullFrom(design, capacity) + EstimateError(design, capacity) +
                        static_cast<double>(InsertsBetweenChecks(capacity));
  return latest <= 1.25 * static_cast<double>(capacity) + kFewKeys;
}

}  // namespace bloomkit::core
