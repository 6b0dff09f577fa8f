// Making room for the keys beyond a guess.
//
// The fingerprints grow in steps. Each step is a call of AdmitMoreKeys, which widens the checks if
// little of the rate is left, splits a few buckets, and charges the budget for all the keys that
// now fit. If memory runs out, an insert still keeps its key, and the set becomes overfull.
#include <algorithm>

#include "kinds/growing/set.h"

namespace bloomkit::core {
namespace {

// After an allocation fails, trying again at every key would cost each insert a system call.
constexpr uint64_t kKeysBetweenAttempts = 1024;

// Small steps waste little memory and keep pauses short. Past 2,000 buckets a step is under 1%.
uint32_t BucketsInStep(uint32_t buckets) {
  return std::max(buckets / 4096, std::clamp(buckets / 256, 8U, 1024U));
}

}  // namespace

// Replaces the set's fingerprints with an empty table. A failure changes nothing.
BloomStatus GrowingSet::MakeFingerprints(uint32_t buckets, uint32_t check_width) {
  Owned<FingerprintTable> table;
  BLOOMKIT_TRY(MakeOwned(table));
  BLOOMKIT_TRY(table->Init(buckets, check_width));
  fingerprints_ = std::move(table);
  first_buckets_ = buckets;
  return BLOOM_OK;
}

// Makes the first table of fingerprints, or returns false. The table is sized for 1/64 of the keys
// so far, so that a guess that was a little low costs little memory.
bool GrowingSet::StartFingerprints() {
  if (budget_.has_failed() && stages_.last().keys % kKeysBetweenAttempts != 0) return false;
  const uint32_t buckets = FingerprintTable::BucketsFor(keys() / 64);
  return MakeFingerprints(buckets, budget_.CheckWidth()) == BLOOM_OK;
}

void GrowingSet::AdmitMoreKeys() {
  const uint32_t buckets_before = fingerprints_->buckets();
  uint64_t total_keys = 0;
  if (GrowFingerprints() == BLOOM_OK) {
    total_keys = FingerprintTable::KeysFor(fingerprints_->buckets());
  } else {
    budget_.Fail();
    total_keys = budget_.keys() + kKeysBetweenAttempts;  // the overflow takes any excess
  }
  budget_.Admit(total_keys, buckets_before, fingerprints_->check_width());
  PackIfSmall();
}

// A caller who made a small guess expects a small filter, and the smallest table of fingerprints
// would be over twice the size of that guess. Only then are packed rows worth their slower calls.
void GrowingSet::PackIfSmall() {
  const bool has_small_guess =
      stages_.size() > 0 && stages_.first().capacity > 0 &&
      stages_.byte_size() < FingerprintTable::kFewestBuckets * kCacheLine / 2;
  if (has_small_guess && fingerprints_ != nullptr) fingerprints_->Pack();
}

// Readies the table for at least one more key.
BloomStatus GrowingSet::GrowFingerprints() {
  FingerprintTable &table = *fingerprints_;
  if (budget_.NeedsWiderChecks(table.check_width()))
    BLOOMKIT_TRY(table.Widen(budget_.CheckWidth()));
  const uint64_t keys = budget_.keys() + 1;
  if (keys <= FingerprintTable::KeysFor(table.buckets())) return BLOOM_OK;
  if (keys > FingerprintTable::KeysFor(RowArray::kMaxRows)) return BLOOM_TOO_LARGE;
  // After a failure to grow, the table may be more than one step behind its keys.
  const uint32_t wanted = std::max(table.buckets() + BucketsInStep(table.buckets()),
                                   FingerprintTable::BucketsFor(keys));
  return table.GrowTo(std::min(wanted, RowArray::kMaxRows));
}

}  // namespace bloomkit::core
