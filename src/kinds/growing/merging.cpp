// Merging two growing sets. Their fingerprints become one table. Their stages stay side by side
// where they can, as the union of two full ones has a far higher rate than the sum of theirs.
#include <algorithm>
#include <cmath>
#include <numeric>
#include <optional>

#include "kinds/growing/set.h"

namespace bloomkit::core {
namespace {

bool AreAlike(const Stage &a, const Stage &b) {
  return a.remixed == b.remixed && a.table.SameShape(b.table);
}

bool IsWithin(const Stage &a, const Stage &b) {
  return AreAlike(a, b) && !a.table.bits().Any(WordOp::kAndNot, b.table.bits());
}

// How many keys the two stages hold together, or nothing if ours has no room for so many. It has
// room when both were made for the total.
std::optional<uint64_t> UnionIfItFits(const Stage &ours, const Stage &theirs) {
  if (!AreAlike(ours, theirs)) return {};
  const double estimate = ours.table.EstimateUnion(theirs.table);
  const auto at_most = static_cast<uint64_t>(estimate + 2 * std::sqrt(estimate));
  const uint64_t keys =
      IsWithin(ours, theirs) ? theirs.keys : std::min(ours.keys + theirs.keys, at_most);
  return keys <= ours.capacity ? std::optional(keys) : std::nullopt;
}

// Enough of a stage to tell its rate roughly.
struct Fullness {
  uint64_t blocks;
  uint32_t rounds;
  double clear;  // the share of its bits that are 0

  double rate() const { return std::pow(1 - clear, GeometryOf(BlockLayout::kBits).lanes * rounds); }
};

Fullness FullnessOf(const BlockTable &table) {
  const auto set = static_cast<double>(table.bits().Count());
  return {table.blocks().count, table.rounds(), 1 - set / static_cast<double>(table.bits().size())};
}

// How much the rate rises if the smaller table is laid over the larger. Each block of the larger
// takes the bits of every block of the smaller that covers some of the same hashes.
double CostOfOverlay(Fullness large, Fullness small) {
  if (large.blocks < small.blocks) std::swap(large, small);
  const uint64_t overlaps = large.blocks + small.blocks - std::gcd(large.blocks, small.blocks);
  const double taken = static_cast<double>(overlaps) / static_cast<double>(large.blocks);
  const Fullness both{large.blocks, std::min(large.rounds, small.rounds),
                      large.clear * std::pow(small.clear, taken)};
  return both.rate() - large.rate() - small.rate();
}

}  // namespace

void Stages::Erase(size_t index) {
  stages_[index].reset();
  for (--size_; index < size_; ++index) stages_[index] = std::move(stages_[index + 1]);
}

void Stages::OverlayCheapestPair() {
  std::array<Fullness, kMostInAFile + 1> fullness;
  double least = HUGE_VAL;
  std::pair<size_t, size_t> pair;
  const size_t from = first().capacity > 0 ? 1 : 0;  // Clear goes back to the guess
  for (size_t b = from; b < size(); ++b) {
    fullness[b] = FullnessOf(stages_[b]->table);
    for (size_t a = from; a < b; ++a) {
      const double cost = CostOfOverlay(fullness[a], fullness[b]);
      if (stages_[a]->remixed != stages_[b]->remixed || cost >= least) continue;
      least = cost;
      pair = fullness[a].blocks < fullness[b].blocks ? std::pair(b, a) : std::pair(a, b);
    }
  }
  Stage &large = *stages_[pair.first];
  const Stage &small = *stages_[pair.second];
  large.table.Overlay(small.table);
  large.capacity = 0;
  large.keys = std::min(large.keys + small.keys, large.table.bits().size());
  Erase(pair.second);
}

BloomStatus Stages::Merge(const Stages &other) {
  // All that can fail comes first.
  decltype(stages_) copies;
  const Stage *joins_first = nullptr;
  std::optional<uint64_t> union_keys;
  for (size_t i = 0; i < other.size(); ++i) {
    const Stage &theirs = *other.stages_[i];
    const auto has_it = [&](const Owned<Stage> &ours) { return IsWithin(theirs, *ours); };
    const bool is_empty = theirs.table.bits().Next(true, 0) == BITMAP_NONE;
    if (is_empty || std::any_of(stages_.data(), stages_.data() + size(), has_it)) continue;
    if (!union_keys && size() > 0 && (union_keys = UnionIfItFits(first(), theirs))) {
      joins_first = &theirs;
    } else {
      BLOOMKIT_TRY(theirs.CopyTo(copies[i]));
    }
  }

  if (union_keys) {
    first().table.bits().Combine(WordOp::kOr, joins_first->table.bits());
    first().keys = *union_keys;
  }
  for (Owned<Stage> &copy : copies) {
    if (copy == nullptr) continue;
    // An earlier merge may have brought the same table, before it had all these keys.
    for (size_t i = size(); i-- > 0;) {
      if (stages_[i]->capacity == 0 && IsWithin(*stages_[i], *copy)) Erase(i);
    }
    copy->capacity = 0;
    Append(std::move(copy));
    while (size() > BLOOM_MAX_MERGED_TABLES) OverlayCheapestPair();
  }
  return BLOOM_OK;
}

BloomStatus GrowingSet::Merge(const GrowingSet &other) {
  if (&other == this) return status();
  // The fingerprints are merged in a copy, so that a failure changes nothing.
  Owned<FingerprintTable> merged;
  uint64_t keys = budget_.keys();
  if (other.fingerprints_ != nullptr && !other.fingerprints_->IsEmpty()) {
    BLOOMKIT_TRY(MakeOwned(merged));
    if (fingerprints_ == nullptr) {
      keys = other.budget_.keys();
      BLOOMKIT_TRY(merged->CopyFrom(*other.fingerprints_));
    } else {
      BLOOMKIT_TRY(merged->CopyFrom(*fingerprints_));
      BLOOMKIT_TRY(merged->Absorb(*other.fingerprints_, keys));
    }
  }
  BLOOMKIT_TRY(stages_.Merge(other.stages_));

  if (merged != nullptr) {
    if (fingerprints_ == nullptr) first_buckets_ = other.first_buckets_;
    fingerprints_ = std::move(merged);
    budget_.Count(keys - budget_.keys());
  }
  RestartBudget(MeasureRate());
  PackIfSmall();
  return status();
}

BloomStatus GrowingSet::SetRate(double rate) {
  // The hash was chosen when the filter was made, and its collisions alone would come to more.
  const bool needs_wider_hash =
      rate < budget_.rate() && rate < CollisionRate(GrowthBudget::kKeysToHashFor, hasher_->wide());
  const double present = MeasureRate();
  if (needs_wider_hash || rate < present) return BLOOM_RATE_UNREACHABLE;
  budget_.SetRate(rate);
  RestartBudget(present);
  return BLOOM_OK;
}

double GrowingSet::MeasureRate() const {
  BloomFilterStats stats{};
  SurveyAll({this, 1}, stats);
  return stats.present_rate;
}

// Replaces the sum of bounds with the rate as it was measured. Later keys are admitted afresh.
void GrowingSet::RestartBudget(double present_rate) {
  if (fingerprints_ != nullptr) fingerprints_->ForgetSaturation();
  if (room_in_guess() > 0) {
    const double when_full = stages_.first().LimitRateTo(budget_.MostGuessRate(), hasher_->wide());
    if (room_in_guess() > 0) present_rate = std::max(present_rate, when_full);
  }
  // Rounding must not tip a rate that is just met over the promise.
  budget_.Restart(budget_.keys(), budget_.keys(), present_rate * (1 - 0x1p-23));
}

}  // namespace bloomkit::core
