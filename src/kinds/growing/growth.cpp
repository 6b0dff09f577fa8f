// Making room for more keys, and starting afresh.
#include <algorithm>

#include "kinds/blocked/sizing.h"
#include "kinds/growing/growing.h"

namespace bloomkit::core {
namespace {

// After a failure, asking again for every key would make each a system call.
constexpr uint64_t kKeysBetweenAttempts = 1024;

}  // namespace

// Small, so that keys beyond a guess cost memory only as they come.
BloomStatus GrowingFilter::StartFingerprints() {
  const uint32_t buckets = FingerprintTable::BucketsFor(keys() / 64);
  Owned<FingerprintTable> table;
  BLOOMKIT_TRY(MakeOwned(table));
  BLOOMKIT_TRY(table->Init(buckets, budget_.CheckWidth()));
  fingerprints_ = std::move(table);
  first_buckets_ = buckets;
  has_summary_ = true;
  return BLOOM_OK;
}

BloomStatus GrowingFilter::Grow() {
  FingerprintTable &table = *fingerprints_;
  if (budget_.NeedsMoreThan(table.check_width())) {
    BLOOMKIT_TRY(table.Widen(budget_.CheckWidth()));
  }
  const uint64_t keys = budget_.keys();
  if (keys < FingerprintTable::KeysFor(table.buckets())) return BLOOM_OK;
  // Steps of under 1% keep both the memory even and the pauses short.
  const uint32_t step =
      std::max(table.buckets() / 4096, std::clamp(table.buckets() / 256, 8U, 1024U));
  const uint32_t buckets = std::min(
      RowArray::kMaxRows, std::max(table.buckets() + step, FingerprintTable::BucketsFor(keys + 1)));
  if (keys >= FingerprintTable::KeysFor(buckets)) return BLOOM_TOO_LARGE;
  return table.GrowTo(buckets);
}

// Admits more keys whether or not it could grow, since they can overflow.
void GrowingFilter::MakeRoom() {
  if (fingerprints_ == nullptr) {
    const bool tries = !budget_.has_failed() || stages_.last().keys % kKeysBetweenAttempts == 0;
    if (!tries || StartFingerprints() != BLOOM_OK) {
      budget_.Fail();
      return budget_.SetSpent(1);  // the keys will overfill a stage
    }
  }
  const uint32_t buckets = fingerprints_->buckets();
  const bool grew = Grow() == BLOOM_OK;
  if (!grew) budget_.Fail();
  const uint64_t total = grew ? FingerprintTable::KeysFor(fingerprints_->buckets())
                              : budget_.keys() + kKeysBetweenAttempts;
  budget_.Admit(total, buckets, fingerprints_->check_width());
}

// ---- Starting afresh ----

double GrowingFilter::BoundOf(const Stage &stage, uint64_t keys) const {
  return RateBound(stage.table.design(hasher.wide()), static_cast<double>(keys));
}

// The rate may have been lowered since the table was planned.
void GrowingFilter::FitGuessToRate() {
  Stage &guess = stages_.first();
  const double share = budget_.MostForGuess();
  if (BoundOf(guess, guess.capacity) <= share) return;
  guess.capacity =
      std::clamp(CapacityOf(guess.table.design(hasher.wide()), share), guess.keys, guess.capacity);
}

void GrowingFilter::Clear() {
  const bool keeps_guess =
      stages_.size() > 0 && (stages_.first().capacity > 0 || fingerprints_ == nullptr);
  stages_.Truncate(keeps_guess ? 1 : 0);
  budget_.Restart(0, 0, 0);
  has_summary_ = true;
  if (keeps_guess) {
    fingerprints_.reset();
    Stage &guess = stages_.first();
    guess.table.bits().Clear();
    guess.keys = 0;
    guess.remixed = true;
    FitGuessToRate();
    budget_.SetSpent(BoundOf(guess, guess.capacity));
  } else if (fingerprints_ != nullptr) {
    fingerprints_->Reset(first_buckets_);
    // Its checks may have been lengthened since it was new. Without memory they stay so.
    Owned<FingerprintTable> fresh;
    if (budget_.CheckWidth() < fingerprints_->check_width() && MakeOwned(fresh) == BLOOM_OK &&
        fresh->Init(first_buckets_, budget_.CheckWidth()) == BLOOM_OK) {
      fingerprints_ = std::move(fresh);
    }
  }
}

void GrowingFilter::Fill() {
  Clear();
  if (fingerprints_ != nullptr) {
    fingerprints_->Fill();
  } else {
    stages_.first().table.bits().Fill();
    stages_.first().keys = stages_.first().capacity;
  }
  budget_.SetSpent(1);
}

BloomStatus GrowingFilter::SetRate(double new_rate) {
  // The hash was chosen when the filter was made, and its collisions alone would come to more.
  const bool needs_wider_hash =
      new_rate < rate && new_rate < CollisionRate(GrowthBudget::kKeysToHashFor, hasher.wide());
  const double present = MeasureRate();
  if (needs_wider_hash || new_rate < present) return BLOOM_RATE_UNREACHABLE;
  rate = new_rate;
  budget_.SetRate(new_rate);
  RestartBudget(present);
  return BLOOM_OK;
}

// Replaces the sum of bounds with the rate as it was measured. Later keys are admitted afresh.
void GrowingFilter::RestartBudget(double present_rate) {
  has_summary_ = true;
  if (fingerprints_ != nullptr) fingerprints_->ForgetSaturation();
  if (room_in_guess() > 0) FitGuessToRate();
  if (room_in_guess() > 0) {
    present_rate = std::max(present_rate, BoundOf(stages_.first(), stages_.first().capacity));
  }
  // Rounding must not tip a rate that is just met over the promise.
  budget_.Restart(budget_.keys(), budget_.keys(), present_rate * (1 - 0x1p-23));
}

void GrowingFilter::Expire() {
  stages_.Truncate(0);
  fingerprints_.reset();
  first_buckets_ = FingerprintTable::kFewestBuckets;
  Clear();
}

void GrowingFilter::Trim() {
  if (keys() == 0 && status() == BLOOM_OK) return Expire();
  if (!has_only_guess()) return;
  Stage &guess = stages_.first();
  if (guess.keys == 0 || guess.room() < guess.keys) return;
  const auto blocks =
      FewestBlocksByFolding(guess.table.design(hasher.wide()), guess.keys, budget_.GuessRate());
  if (blocks && guess.table.FoldBits(*blocks) == BLOOM_OK) guess.capacity = guess.keys;
}

}  // namespace bloomkit::core
