// Merging two growing sets. Fingerprints become one table. Blocked tables stay side by side, as
// the union of two full ones has a far higher rate than the sum of theirs.
#include <algorithm>
#include <cmath>

#include "kinds/growing/growing_set.h"

namespace bloomkit::core {
namespace {

bool IsSubset(const BlockTable &a, const BlockTable &b) {
  return a.SameShape(b) && !a.bits().Any(WordOp::kAndNot, b.bits());
}

}  // namespace

bool GrowingSet::HasAllOf(const Stage &theirs) const {
  return std::any_of(stages().begin(), stages().end(), [&](const Owned<Stage> &ours) {
    return ours->remixed == theirs.remixed && IsSubset(theirs.table, ours->table);
  });
}

// Whether our first table has room for the keys of theirs, as when both were made for the total.
bool GrowingSet::Swallows(const Stage &theirs, uint64_t &union_keys) const {
  if (stage_count() == 0) return false;
  const Stage &ours = *stages_[0];
  if (ours.remixed != theirs.remixed || !ours.table.SameShape(theirs.table)) return false;
  const double estimate = ours.table.EstimateUnion(theirs.table);
  const auto at_most = static_cast<uint64_t>(estimate + 2 * std::sqrt(estimate));
  union_keys =
      IsSubset(ours.table, theirs.table) ? theirs.keys : std::min(ours.keys + theirs.keys, at_most);
  return union_keys <= ours.capacity;
}

// Past kMaxStages the rate is gone in any case, and only the keys must be kept.
void GrowingSet::TakeStage(Owned<Stage> stage) {
  stage->capacity = 0;
  Stage *largest = nullptr;
  for (const Owned<Stage> &ours : stages()) {
    if (ours->remixed != stage->remixed || (ours == stages_[0] && ours->capacity > 0)) continue;
    if (largest == nullptr || ours->table.bits().size() > largest->table.bits().size())
      largest = ours.get();
  }
  if (stage_count() < kMaxStages || largest == nullptr) return AddStage(std::move(stage));
  if (stage->table.bits().size() > largest->table.bits().size()) std::swap(*stage, *largest);
  largest->table.Overlay(stage->table);
  largest->capacity = 0;
  largest->keys = std::min(largest->keys + stage->keys, largest->table.bits().size());
}

BloomStatus GrowingSet::MergeFingerprints(const GrowingSet &other, Owned<FingerprintTable> &merged,
                                          uint64_t &keys) const {
  if (other.fingerprints_ == nullptr || (other.keys_ == 0 && other.status() == BLOOM_OK))
    return BLOOM_OK;
  BLOOMKIT_TRY(MakeOwned(merged));
  if (fingerprints_ == nullptr) {
    keys = other.keys_;
    BLOOMKIT_TRY(merged->CopyFrom(*other.fingerprints_));
  } else {
    BLOOMKIT_TRY(merged->CopyFrom(*fingerprints_));
    BLOOMKIT_TRY(merged->Absorb(*other.fingerprints_, keys));
  }
  return pinned_ ? merged->Pin() : BLOOM_OK;
}

// All that can fail comes first, and works on copies.
BloomStatus GrowingSet::Merge(const GrowingSet &other) {
  if (&other == this) return status();
  decltype(stages_) taken;
  const Stage *swallowed = nullptr;
  uint64_t union_keys = 0;
  for (size_t i = 0; i < other.stage_count(); ++i) {
    const Stage &theirs = *other.stages_[i];
    if (theirs.table.bits().Next(true, 0) == BITMAP_NONE || HasAllOf(theirs)) continue;
    if (swallowed == nullptr && Swallows(theirs, union_keys)) {
      swallowed = &theirs;
    } else {
      BLOOMKIT_TRY(CopyStage(theirs, taken[i]));
    }
  }
  Owned<FingerprintTable> merged;
  uint64_t keys = keys_;
  BLOOMKIT_TRY(MergeFingerprints(other, merged, keys));

  if (swallowed != nullptr) {
    stages_[0]->table.bits().Combine(WordOp::kOr, swallowed->table.bits());
    stages_[0]->keys = union_keys;
  }
  for (Owned<Stage> &stage : taken) {
    if (stage != nullptr) TakeStage(std::move(stage));
  }
  if (merged != nullptr) {
    if (fingerprints_ == nullptr) first_buckets_ = other.first_buckets_;
    fingerprints_ = std::move(merged);
    keys_ = keys;
  }
  Settle(MeasureRate());
  return status();
}

}  // namespace bloomkit::core
