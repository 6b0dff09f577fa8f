// Making room for the keys beyond a guess.
//
// The budget admits keys ahead of time. When those have come, AdmitMoreKeys lengthens the checks if
// the rate is running low, splits a few buckets, and admits as many keys as the table then holds.
// An insert never fails: without memory the key is still kept, and the set becomes overfull.
#include <algorithm>

#include "kinds/growing/set.h"

namespace bloomkit::core {
namespace {

// After a failure, asking again for every key would make each a system call.
constexpr uint64_t kKeysBetweenAttempts = 1024;

// Small steps keep the memory even and the pauses short. Past 2,000 buckets they are under 1%.
uint32_t BucketsInStep(uint32_t buckets) {
  return std::max(buckets / 4096, std::clamp(buckets / 256, 8U, 1024U));
}

}  // namespace

// Replaces any that it has, unless it fails.
BloomStatus GrowingSet::MakeFingerprints(uint32_t buckets, uint32_t check_width) {
  Owned<FingerprintTable> table;
  BLOOMKIT_TRY(MakeOwned(table));
  BLOOMKIT_TRY(table->Init(buckets, check_width));
  fingerprints_ = std::move(table);
  first_buckets_ = buckets;
  return BLOOM_OK;
}

// Returns whether it could. The table starts small, so that keys cost memory only as they come.
bool GrowingSet::StartFingerprints() {
  if (budget_.has_failed() && stages_.last().keys % kKeysBetweenAttempts != 0) return false;
  const uint32_t buckets = FingerprintTable::BucketsFor(keys() / 64);
  return MakeFingerprints(buckets, budget_.CheckWidth()) == BLOOM_OK;
}

void GrowingSet::AdmitMoreKeys() {
  const uint32_t buckets_before = fingerprints_->buckets();
  uint64_t total = 0;
  if (GrowFingerprints() == BLOOM_OK) {
    total = FingerprintTable::KeysFor(fingerprints_->buckets());
  } else {
    budget_.Fail();
    total = budget_.keys() + kKeysBetweenAttempts;  // full buckets send them to the overflow
  }
  budget_.Admit(total, buckets_before, fingerprints_->check_width());
  PackIfSmall();
}

// Packed rows are slower. They are worth it where whole rows would be most of the set's memory,
// although the caller's guess asked for a small one.
void GrowingSet::PackIfSmall() {
  const bool has_small_guess =
      stages_.size() > 0 && stages_.first().capacity > 0 &&
      stages_.byte_size() < FingerprintTable::kFewestBuckets * kCacheLine / 2;
  if (has_small_guess && fingerprints_ != nullptr) fingerprints_->Pack();
}

// Readies the table for at least one more key.
BloomStatus GrowingSet::GrowFingerprints() {
  FingerprintTable &table = *fingerprints_;
  if (budget_.NeedsMoreThan(table.check_width())) BLOOMKIT_TRY(table.Widen(budget_.CheckWidth()));
  const uint64_t keys = budget_.keys() + 1;
  if (keys <= FingerprintTable::KeysFor(table.buckets())) return BLOOM_OK;
  if (keys > FingerprintTable::KeysFor(RowArray::kMaxRows)) return BLOOM_TOO_LARGE;
  // One step is too few after an earlier failure to grow.
  const uint32_t wanted = std::max(table.buckets() + BucketsInStep(table.buckets()),
                                   FingerprintTable::BucketsFor(keys));
  return table.GrowTo(std::min(wanted, RowArray::kMaxRows));
}

}  // namespace bloomkit::core
