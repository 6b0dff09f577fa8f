// What goes through a whole set: opening, copying, saving, surveying and emptying it.
#include <algorithm>

#include "kinds/growing/set.h"

namespace bloomkit::core {

// ---- Files and copies ----

BloomStatus GrowingSet::Open(const SetEntries &entries, TableSource *source) {
  Summary summary = entries.summary.value_or(Summary{});
  bool is_overfilled = false;
  for (const TableEntry &entry : entries.stages) {
    BLOOMKIT_TRY(stages_.Open(entry, source));
    if (!entries.summary) summary.spent += stages_.last().RateWith(entry.keys, hasher_->wide());
    is_overfilled |= entry.capacity > 0 && entry.keys > entry.capacity;
  }
  if (!entries.fingerprints.empty()) {
    BLOOMKIT_TRY(MakeOwned(fingerprints_));
    BLOOMKIT_TRY(fingerprints_->Open(entries.fingerprints.first<3>(), source));
  }
  first_buckets_ = static_cast<uint32_t>(summary.first_buckets);
  budget_.Restart(summary.keys, summary.admitted, summary.spent);
  if (is_overfilled) budget_.Fail();
  if (source != nullptr && !source->borrows()) PackIfSmall();
  return BLOOM_OK;
}

BloomStatus GrowingSet::CopyFrom(const GrowingSet &other) {
  first_buckets_ = other.first_buckets_;
  budget_ = other.budget_;
  BLOOMKIT_TRY(stages_.CopyFrom(other.stages_));
  if (other.fingerprints_ == nullptr) return BLOOM_OK;
  BLOOMKIT_TRY(MakeOwned(fingerprints_));
  BLOOMKIT_TRY(fingerprints_->CopyFrom(*other.fingerprints_));
  PackIfSmall();
  return BLOOM_OK;
}

BloomStatus GrowingSet::Describe(Directory &tables) const {
  Summary summary{.spent = budget_.SpentToStore()};
  std::array<TableEntry, 3> entries{};
  if (fingerprints_ != nullptr) {
    entries = fingerprints_->Describe();
    // After a failure to grow, the counts may be higher than a reader accepts.
    summary.keys = std::min(budget_.keys(), Summary::MostKeysIn(entries));
    summary.admitted = std::min(budget_.admitted(), Summary::MostKeysIn(entries));
    summary.first_buckets = first_buckets_;
    if (fingerprints_->saturated()) summary.spent = 1;
  }
  tables.Add(summary.entry());
  for (const Owned<Stage> &stage : stages_.all()) tables.Add(stage->Describe());
  if (fingerprints_ == nullptr) return BLOOM_OK;
  for (const TableEntry &entry : entries) tables.Add(entry);
  return BLOOM_OK;
}

BloomStatus GrowingSet::Write(TableSink &sink) const {
  for (const Owned<Stage> &stage : stages_.all()) BLOOMKIT_TRY(sink.Put(stage->table.bits()));
  return fingerprints_ == nullptr ? BLOOM_OK : fingerprints_->Write(sink);
}

// ---- Statistics ----

uint64_t GrowingSet::keys() const {
  uint64_t keys = budget_.keys();
  for (const Owned<Stage> &stage : stages_.all()) keys += stage->keys;
  return keys;
}

uint64_t GrowingSet::ByteSize() const {
  return stages_.byte_size() + (fingerprints_ == nullptr ? 0 : fingerprints_->byte_size());
}

void GrowingSet::SurveyAll(std::span<const GrowingSet> sets, BloomFilterStats &stats) {
  uint64_t cells = 0;
  uint64_t used_cells = 0;
  const auto add_table = [&](uint64_t capacity, const BlockTable::Survey &table) {
    ++stats.stages;
    stats.capacity += capacity;
    stats.estimated_keys += table.keys;
    stats.present_rate += (1 - stats.present_rate) * std::min(1.0, table.rate);
    cells += table.cells;
    used_cells += std::min(table.used_cells, table.cells);
    stats.fill = static_cast<double>(used_cells) / static_cast<double>(cells);
  };
  stats.stages = 0;
  for (const GrowingSet &set : sets) {
    const bool wide_hash = set.hasher_->wide();
    if (set.status() == BLOOM_OVERFULL) stats.flags |= BLOOM_FLAG_OVERFULL;
    for (const Owned<Stage> &stage : set.stages_.all()) {
      add_table(stage->capacity > 0 ? stage->capacity : stage->keys,
                stage->table.TakeSurvey(wide_hash));
    }
    if (set.fingerprints_ == nullptr) continue;
    const FingerprintTable::Survey survey = set.fingerprints_->TakeSurvey();
    const uint32_t buckets = set.fingerprints_->buckets();
    const auto keys = static_cast<double>(set.budget_.keys());
    add_table(FingerprintTable::KeysFor(buckets),
              {uint64_t{buckets} * kLineSlots, survey.used_slots, keys,
               survey.rate + CollisionRate(keys, wide_hash)});
    for (uint64_t size = set.first_buckets_; size < buckets; size *= 2) ++stats.stages;
  }
}

// ---- Starting afresh ----

// The set keeps one table: the guess if it had one, and otherwise the fingerprints.
void GrowingSet::Clear() {
  const bool keeps_guess =
      stages_.size() > 0 && (stages_.first().capacity > 0 || fingerprints_ == nullptr);
  stages_.Truncate(keeps_guess ? 1 : 0);
  budget_.Restart(0, 0, 0);
  if (keeps_guess) {
    fingerprints_.reset();
    stages_.first().Clear();
    budget_.SetSpent(stages_.first().LimitRateTo(budget_.MostGuessRate(), hasher_->wide()));
  } else if (fingerprints_ != nullptr) {
    const uint32_t check_width = std::min(budget_.CheckWidth(), fingerprints_->check_width());
    if (MakeFingerprints(first_buckets_, check_width) != BLOOM_OK)
      fingerprints_->Clear(first_buckets_);
  }
}

void GrowingSet::Fill() {
  Clear();
  if (fingerprints_ != nullptr) {
    fingerprints_->Fill();
  } else {
    stages_.first().table.bits().Fill();
    stages_.first().keys = stages_.first().capacity;
  }
  budget_.SetSpent(1);
}

void GrowingSet::Trim() {
  if (keys() == 0 && status() == BLOOM_OK) *this = GrowingSet(*hasher_, budget_.rate());
  if (has_only_guess()) stages_.first().Shrink(budget_.GuessRate(), hasher_->wide());
}

}  // namespace bloomkit::core
