#include "kinds/blocked/fill_watch.h"

#include <algorithm>

namespace bloomkit::core {

// Not fetch_add, since the word is little-endian on every machine.
uint64_t Tally::Add(uint64_t inserts) {
  uint64_t stored = word_->load();
  while (LittleEndian(stored) < kOverfull &&
         !word_->compare_exchange_weak(stored, LittleEndian(LittleEndian(stored) + inserts))) {
  }
  return LittleEndian(stored);
}

BloomStatus Tally::MarkOverfull() {
  word_->fetch_or(LittleEndian(kOverfull));
  return BLOOM_OVERFULL;
}

void FillWatch::Start(uint64_t capacity) {
  capacity_ = capacity;
  if (filter_.writable) gauge_.emplace(table_, capacity, filter_.hasher.wide());
  quiet_left_ = quiet_granted_ = removals_ = 0;
  tally_.ResetOwn();
  measure_at_ = 0;
}

bool FillWatch::IsOverfull(const BlockTable::Survey &survey) const {
  if (capacity_ == 0) return false;
  const bool past_capacity = survey.keys > MostEstimated(table_.design(false), capacity_);
  return (past_capacity && survey.rate > filter_.rate) ||
         FillGauge(table_, capacity_, filter_.hasher.wide()).IsPastALimit();
}

// ---- Counting ----

BloomStatus FillWatch::CountInsert(Digest digest) {
  const auto hash_of = [=](size_t /*insert*/) { return digest.low; };
  if (!filter_.concurrent) return CountQuietInsert() ? BLOOM_OK : CountAndCheck(1, hash_of);
  // One key in `weight` is counted, so filling the table writes to the tally about 4,096 times.
  // Mixing in this object's address stops anyone from choosing keys that are never picked.
  const uint64_t pick = (digest.low ^ reinterpret_cast<uintptr_t>(this)) * 0xd6e8feb86659fd93;
  const uint64_t weight = std::max<uint64_t>(1, capacity_ / 4096);
  const bool picked = MultiplyHigh64(pick, weight) == 0;
  return picked ? CountAndCheck(weight, hash_of) : MeasureIfDue(tally_.Read());
}

BloomStatus FillWatch::CountInserts(const Keys &keys) {
  const auto quiet = static_cast<size_t>(std::min<uint64_t>(keys.count, quiet_left_));
  if (quiet > 0) {
    quiet_left_ -= quiet;
    if (quiet == keys.count) return BLOOM_OK;
  }
  return CountAndCheck(keys.count - quiet, [&](size_t i) { return keys.DigestOf(quiet + i).low; });
}

BloomStatus FillWatch::CountAndCheck(uint64_t inserts, HashOfInsert hash_of) {
  EndQuietInserts();
  const uint64_t before = tally_.Add(inserts);
  const uint64_t after = before + inserts;
  if (before >= Tally::kOverfull) return BLOOM_OVERFULL;
  if (FindsCrowding(before, inserts, hash_of)) return tally_.MarkOverfull();
  BLOOMKIT_TRY(MeasureIfDue(after));
  if (!filter_.concurrent) {
    quiet_left_ = quiet_granted_ = std::min(InsertsUntilSpotCheck(after), measure_at_ - after - 1);
  }
  return BLOOM_OK;
}

void FillWatch::EndQuietInserts() {
  if (quiet_granted_ == 0) return;
  tally_.Add(quiet_granted_);
  quiet_left_ = quiet_granted_ = 0;
}

// An overfull table is measured again after every so many removals, and may then give BLOOM_OK.
void FillWatch::CountRemovals(size_t count) {
  if (tally_.Read() < Tally::kOverfull) return;
  removals_ += count;
  if (removals_ <= InsertsBetweenChecks(capacity_)) return;
  removals_ = 0;
  if (!gauge_->IsPastALimit()) Start(capacity_);
}

// ---- Spot checks ----

// Often enough to notice keys that crowd into a sixteenth of the table, at little cost for each.
uint64_t FillWatch::InsertsBetweenSpotChecks() const {
  if (capacity_ == 0) return INT32_MAX;
  return std::max({capacity_ / 256, std::min<uint64_t>(capacity_ / 8, 1024), uint64_t{1}});
}

// An insert gets a spot check if the tally before it is a multiple of the interval.
uint64_t FillWatch::InsertsUntilSpotCheck(uint64_t tally) const {
  return RoundUp(tally, InsertsBetweenSpotChecks()) - tally;
}

bool FillWatch::FindsCrowding(uint64_t tally_before, uint64_t inserts, HashOfInsert hash_of) const {
  const uint64_t between = InsertsBetweenSpotChecks();
  const uint32_t blocks = table_.blocks().count;
  // If the batch's spot checks would read as many blocks as the table has, scan it once instead.
  if (inserts >= between * DivideUp(blocks, FillGauge::kRunBlocks))
    return gauge_->IsCrowdedAnywhere();
  for (uint64_t i = InsertsUntilSpotCheck(tally_before); i < inserts; i += between) {
    if (gauge_->IsCrowdedAt(MultiplyHigh(hash_of(static_cast<size_t>(i)), blocks))) return true;
  }
  return false;
}

// ---- Measurements ----

BloomStatus FillWatch::MeasureIfDue(uint64_t tally) {
  if (tally >= Tally::kOverfull) return BLOOM_OVERFULL;
  if (tally < measure_at_.load(std::memory_order_relaxed)) return BLOOM_OK;
  return PlanNextMeasurement(tally, gauge_->SampleKeys());
}

// The caller read `tally` before measuring `keys`, and writers add to the tally after inserting. So
// `keys` includes all that `tally` counts, and a race cannot make the next measurement late.
BloomStatus FillWatch::PlanNextMeasurement(uint64_t tally, double keys) {
  const double room = gauge_->most_keys() - keys;
  if (room < 0) return tally_.MarkOverfull();
  uint64_t inserts = std::max(static_cast<uint64_t>(room), InsertsBetweenChecks(capacity_));
  // A sampled tally can lag, so concurrent writers measure after a third of these inserts. They
  // include at least 128 picked keys on average, and the chance of under a third as many is below
  // 1e-16. The margin also covers inserts that a killed process never counted.
  if (filter_.concurrent) inserts /= 3;
  measure_at_.store(tally + inserts + 1, std::memory_order_relaxed);
  return BLOOM_OK;
}

BloomStatus FillWatch::MeasureAfterMerge() {
  EndQuietInserts();
  const uint64_t before = tally_.Add(2 * capacity_);  // this makes other processes measure too
  const uint64_t blocks_apart = std::max(FillGauge::kRunBlocks, table_.blocks().count / 32);
  if (before >= Tally::kOverfull || gauge_->IsCrowdedAnywhere(blocks_apart))
    return tally_.MarkOverfull();
  // Reading the whole table again is worth it only when the sample is past the capacity.
  const double keys = gauge_->SampleKeys();
  const bool in_doubt = capacity_ > 0 && keys > 1.02 * static_cast<double>(capacity_);
  if (in_doubt && IsOverfull(table_.TakeSurvey(filter_.hasher.wide())))
    return tally_.MarkOverfull();
  return PlanNextMeasurement(before + 2 * capacity_, keys);
}

}  // namespace bloomkit::core
