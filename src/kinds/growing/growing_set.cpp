// Keys and growth. The set's files and merges are in growing_set_files.cpp and _merge.cpp.
#include "kinds/growing/growing_set.h"

#include <algorithm>
#include <cmath>
#include <numbers>
#include <numeric>

#include "kinds/blocked/sizing.h"

namespace bloomkit::core {
namespace {

// What the fingerprints' rate rises by while their keys double.
double RateOfDoubling(uint32_t check_width) {
  constexpr uint32_t kAnySize = 1024;
  return std::numbers::ln2 * static_cast<double>(FingerprintTable::KeysFor(kAnySize)) *
         FingerprintTable::RateOfKey(kAnySize, check_width);
}

// After a failure, asking again for every key would make each a system call.
constexpr uint64_t kKeysBetweenAttempts = 1024;

}  // namespace

// Three such tables merge within the rate, and one leaves most of it for growth. A table does not
// count the keys that were its false positives, so its rate is lowered by what they could add.
double GrowingSet::GuessRate(Promise promise) {
  const double share = 0.3 * promise.rate;
  return share * (1 - share) * (1 - share) * (1 - share);
}

// Enough check bits for the smallest table to grow past a billion keys within the rate. A table
// with no checks reads one cache line fewer, so it goes without even if it must add them sooner.
uint32_t GrowingSet::CheckWidthFor(Promise promise, double spent) {
  // Where a caller's 64 bits of hash will collide, most of the rate is left for that.
  const bool collides = !promise.wide_hash && NeedsWideHash(kKeysToHashFor, promise.rate);
  const double rate_left = (promise.rate - spent) / (collides ? 8 : 1);
  if (rate_left <= 0) return 0;  // checks cannot bring it back
  if (12 * RateOfDoubling(0) <= rate_left) return 0;
  uint32_t width = 2;
  while (width < FingerprintTable::kMostCheckWidth && 21 * RateOfDoubling(width) > rate_left)
    ++width;
  return width;
}

bool GrowingSet::needs_longer_checks() const {
  const double rate_left = promise_.rate - spent_;
  return rate_left > 0 && rate_left < 2 * RateOfDoubling(fingerprints_->check_width());
}

double GrowingSet::BoundOf(const Stage &stage, uint64_t keys) const {
  return RateBound(stage.table.design(promise_.wide_hash), static_cast<double>(keys));
}

void GrowingSet::SetSpent(double spent) {
  // To 24 bits, so that machines whose maths differs in the last place save the same bytes.
  spent_ = static_cast<float>(std::min(spent, 1.0));
  // Only keys admitted since the rate was last measured add collisions to it.
  const auto keys = static_cast<double>(admitted_ > keys_ ? admitted_.load() : 0);
  const double rate = spent_ + CollisionRate(keys, promise_.wide_hash);
  status_ = growth_failed_ || rate > promise_.rate ? BLOOM_OVERFULL : BLOOM_OK;
}

uint64_t GrowingSet::keys() const {
  uint64_t keys = keys_;
  for (const Owned<Stage> &stage : stages()) keys += stage->keys;
  return keys;
}

uint64_t GrowingSet::byte_size() const {
  uint64_t bytes = fingerprints_ == nullptr ? 0 : fingerprints_->byte_size();
  for (const Owned<Stage> &stage : stages()) bytes += stage->table.bits().size() / 8;
  return bytes;
}

double GrowingSet::MeasureRate() const {
  BloomFilterStats stats{};
  uint64_t cells = 0;
  AddToStatistics(stats, cells, cells);
  return stats.present_rate;
}

void GrowingSet::AddToStatistics(BloomFilterStats &stats, uint64_t &cells,
                                 uint64_t &used_cells) const {
  const auto add_table = [&](uint64_t capacity, double keys, double rate) {
    ++stats.stages;
    stats.capacity += capacity;
    stats.estimated_keys += keys;
    stats.present_rate += (1 - stats.present_rate) * std::min(1.0, rate);
  };
  for (const Owned<Stage> &stage : stages()) {
    const BlockTable::Survey survey = stage->table.TakeSurvey(promise_.wide_hash);
    add_table(stage->capacity > 0 ? stage->capacity : stage->keys, survey.keys, survey.rate);
    cells += survey.cells;
    used_cells += survey.used_cells;
  }
  if (status() == BLOOM_OVERFULL) stats.flags |= BLOOM_FLAG_OVERFULL;
  if (fingerprints_ == nullptr) return;
  const FingerprintTable::Survey survey = fingerprints_->TakeSurvey();
  const uint32_t buckets = fingerprints_->buckets();
  const auto keys = static_cast<double>(keys_);
  add_table(FingerprintTable::KeysFor(buckets), keys,
            survey.rate + CollisionRate(keys, promise_.wide_hash));
  for (uint64_t size = first_buckets_; size < buckets; size *= 2) ++stats.stages;
  cells += uint64_t{buckets} * kLineSlots;
  used_cells += std::min(survey.used_slots, uint64_t{buckets} * kLineSlots);
}

// ---- Keys ----

// All of them, as a branch after each would be mispredicted, and keep cache misses from
// overlapping.
int GrowingSet::TestStages(Digest digest) const {
  int found = 0;
  for (const Owned<Stage> &stage : stages()) found |= stage->Test(digest);
  return found;
}

int GrowingSet::TestEachTable(Digest digest) const {
  return TestStages(digest) | (fingerprints_ == nullptr ? 0 : fingerprints_->Test(digest));
}

void GrowingSet::FindInStages(const Keys &run, Digests digests, uint8_t *found) const {
  const Keys hashed{digests, run.hasher, run.count};
  std::array<uint8_t, kRunKeys> answers;
  for (const Owned<Stage> &stage : stages()) {
    stage->table.TestMany(stage->remixed ? hashed.Remixed() : hashed, answers.data());
    for (size_t i = 0, count = run.count; i < count; ++i) found[i] |= answers[i];
  }
}

void GrowingSet::FindMany(const Keys &run, Digests digests, uint8_t *found) const {
  FindInStages(run, digests, found);
  if (fingerprints_ != nullptr) fingerprints_->FindMany(digests, run.count, found);
}

int GrowingSet::AddAnywhere(Digest digest) {
  if (TestStages(digest) != 0) return 0;
  if (needs_room()) {
    if (fingerprints_ != nullptr && fingerprints_->Test(digest) != 0) return 0;
    MakeRoom();
  }
  if (fingerprints_ == nullptr) {  // there was no memory for them
    Stage &last = *stages_[stage_count() - 1];
    last.table.Insert(last.remixed ? Remix(digest) : digest);
    last.keys = std::min(last.keys + 1, last.table.bits().size());
    return 1;
  }
  return AddToFingerprints(digest);
}

bool GrowingSet::AddAllToGuess(const Keys &keys, uint8_t *is_new) {
  if (room_in_guess() < std::max<size_t>(1, keys.count)) return false;
  stages_[0]->table.InsertIsNewMany(keys.Remixed(), is_new);
  stages_[0]->keys += std::accumulate(is_new, is_new + keys.count, uint32_t{0});
  return true;
}

// Grows at the very key where single calls would, so that both give the same tables.
void GrowingSet::AddMany(const Keys &run, Digests digests, uint8_t *found) {
  if (AddAllToGuess({digests, run.hasher, run.count}, found)) {
    for (uint8_t &answer : std::span(found, run.count)) answer ^= 1;
    return;
  }
  FindInStages(run, digests, found);
  if (fingerprints_ == nullptr) {
    for (size_t i = 0; i < run.count; ++i) {
      if (found[i] == 0) found[i] = Add(digests[i]) == 0 ? 1 : 0;
    }
    return;
  }
  for (size_t done = 0;; MakeRoom()) {
    const uint64_t before = admitted_ - std::min<uint64_t>(admitted_, keys_);
    uint64_t room = before;
    done += fingerprints_->AddMany(digests.From(done), run.count - done, found + done, room);
    keys_.store(keys_ + before - room, std::memory_order_relaxed);
    if (done == run.count) return;
  }
}

// ---- Growth ----

// Small, so that keys beyond a guess cost memory only as they come.
BloomStatus GrowingSet::StartFingerprints() {
  const uint32_t buckets = FingerprintTable::BucketsFor(keys() / 64);
  Owned<FingerprintTable> table;
  BLOOMKIT_TRY(MakeOwned(table));
  BLOOMKIT_TRY(table->Init(buckets, CheckWidthFor(promise_, spent_)));
  fingerprints_ = std::move(table);
  first_buckets_ = buckets;
  has_summary_ = true;
  return BLOOM_OK;
}

BloomStatus GrowingSet::Grow(Exclude exclude) {
  FingerprintTable &table = *fingerprints_;
  if (needs_longer_checks()) {
    BloomStatus status = BLOOM_OK;
    exclude(0, [&](uint32_t /*end*/) { status = table.Widen(CheckWidthFor(promise_, spent_)); });
    BLOOMKIT_TRY(status);
  }
  const uint64_t keys = keys_;  // other writers may be adding to it
  if (keys < FingerprintTable::KeysFor(table.buckets())) return BLOOM_OK;
  // Steps of under 1% keep both the memory even and the pauses short.
  const uint32_t step =
      std::max(table.buckets() / 4096, std::clamp(table.buckets() / 256, 8U, 1024U));
  const uint32_t buckets = std::min(
      RowArray::kMaxRows, std::max(table.buckets() + step, FingerprintTable::BucketsFor(keys + 1)));
  if (keys >= FingerprintTable::KeysFor(buckets)) return BLOOM_TOO_LARGE;
  BLOOMKIT_TRY(table.Reserve(buckets));
  while (table.buckets() < buckets) {
    exclude(table.buckets(), [&](uint32_t end) { table.SplitUpTo(std::min(end, buckets)); });
  }
  return BLOOM_OK;
}

// Admits more keys whether or not it could grow: they overflow into the side table.
void GrowingSet::MakeRoom(Exclude exclude) {
  if (fingerprints_ == nullptr) {
    const bool retries =
        !growth_failed_ || stages_[stage_count() - 1]->keys % kKeysBetweenAttempts == 0;
    if (!retries || StartFingerprints() != BLOOM_OK) {
      growth_failed_ = true;
      return SetSpent(1);  // the keys will overfill a blocked table
    }
  }
  const uint32_t buckets = fingerprints_->buckets();
  const bool grew = Grow(exclude) == BLOOM_OK;
  growth_failed_ = growth_failed_ || !grew;
  const uint64_t admitted =
      grew ? FingerprintTable::KeysFor(fingerprints_->buckets()) : keys_ + kKeysBetweenAttempts;
  const auto more = static_cast<double>(admitted - std::min<uint64_t>(admitted, admitted_));
  admitted_ = admitted;
  SetSpent(spent_ + more * FingerprintTable::RateOfKey(buckets, fingerprints_->check_width()));
}

void GrowingSet::MakeRoom() {
  MakeRoom([](uint32_t /*node*/, FunctionRef<void(uint32_t)> change) { change(UINT32_MAX); });
}

BloomStatus GrowingSet::Pin() {
  if (fingerprints_ == nullptr) BLOOMKIT_TRY(StartFingerprints());
  // Several writers store their keys first and make room afterwards, which is too late to widen.
  if (needs_longer_checks()) BLOOMKIT_TRY(fingerprints_->Widen(CheckWidthFor(promise_, spent_)));
  pinned_ = true;
  return fingerprints_->Pin();
}

// ---- The whole set ----

void GrowingSet::AddStage(Owned<Stage> stage) { stages_[stage_count_++] = std::move(stage); }

// Other threads may be reading a pinned set's stages, so those are cleared and not freed.
void GrowingSet::DropStages(size_t kept) {
  for (; stage_count_ > kept; --stage_count_) {
    Owned<Stage> &last = stages_[stage_count_ - 1];
    pinned_ ? last->table.bits().Clear() : last.reset();
  }
}

// Its checks may have been lengthened since it was new.
void GrowingSet::ResetFingerprints() {
  const uint32_t width = CheckWidthFor(promise_, 0);
  fingerprints_->Reset(first_buckets_);
  if (Owned<FingerprintTable> fresh; !pinned_ && width < fingerprints_->check_width() &&
                                     MakeOwned(fresh) == BLOOM_OK &&
                                     fresh->Init(first_buckets_, width) == BLOOM_OK) {
    fingerprints_ = std::move(fresh);
  }
}

// The rate may have been lowered since the table was planned.
void GrowingSet::FitGuessToRate() {
  Stage &guess = *stages_[0];
  const double share = 0.31 * promise_.rate;
  if (BoundOf(guess, guess.capacity) <= share) return;
  guess.capacity = std::clamp(CapacityOf(guess.table.design(promise_.wide_hash), share), guess.keys,
                              guess.capacity);
}

void GrowingSet::Clear() {
  const bool keeps_guess =
      stage_count() > 0 && !pinned_ && (stages_[0]->capacity > 0 || fingerprints_ == nullptr);
  DropStages(keeps_guess ? 1 : 0);
  keys_ = 0;
  admitted_ = 0;
  growth_failed_ = false;
  has_summary_ = true;
  if (!keeps_guess) {
    if (fingerprints_ != nullptr) ResetFingerprints();
    return SetSpent(0);
  }
  fingerprints_.reset();
  Stage &guess = *stages_[0];
  guess.table.bits().Clear();
  guess.keys = 0;
  guess.remixed = true;
  FitGuessToRate();
  SetSpent(BoundOf(guess, guess.capacity));
}

void GrowingSet::Fill() {
  Clear();
  if (fingerprints_ != nullptr) {
    fingerprints_->Fill();
  } else {
    stages_[0]->table.bits().Fill();
    stages_[0]->keys = stages_[0]->capacity;
  }
  SetSpent(1);
}

BloomStatus GrowingSet::SetRate(double rate) {
  const double present = MeasureRate();
  if (rate < present) return BLOOM_RATE_UNREACHABLE;
  promise_.rate = rate;
  Settle(present);
  return BLOOM_OK;
}

// Replaces the sum of bounds with the rate as it was measured. Later keys are admitted afresh.
void GrowingSet::Settle(double present_rate) {
  has_summary_ = true;
  growth_failed_ = false;
  admitted_ = keys_.load();
  if (fingerprints_ != nullptr) fingerprints_->ForgetSaturation();
  if (room_in_guess() > 0) FitGuessToRate();
  if (room_in_guess() > 0) {
    present_rate = std::max(present_rate, BoundOf(*stages_[0], stages_[0]->capacity));
  }
  // Rounding must not tip a rate that is just met over the promise.
  SetSpent(present_rate * (1 - 0x1p-23));
  if (pinned_ && Pin() != BLOOM_OK) SetSpent(1);
}

void GrowingSet::Expire() {
  DropStages(0);
  if (!pinned_) fingerprints_.reset();
  first_buckets_ = FingerprintTable::kFewestBuckets;
  Clear();
}

void GrowingSet::Trim() {
  if (keys() == 0 && status() == BLOOM_OK && !pinned_) return Expire();
  if (room_in_guess() == 0 || room_in_guess() < stages_[0]->keys || stages_[0]->keys == 0) return;
  Stage &guess = *stages_[0];
  const auto blocks = FewestBlocksByFolding(guess.table.design(promise_.wide_hash), guess.keys,
                                            GuessRate(promise_));
  if (blocks && guess.table.FoldBits(*blocks) == BLOOM_OK) guess.capacity = guess.keys;
}

}  // namespace bloomkit::core
