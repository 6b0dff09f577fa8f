// Plans, files, copies and statistics. docs/format.md has the directory's entries.
#include <algorithm>

#include "kinds/blocked/sizing.h"
#include "kinds/growing/growing.h"

namespace bloomkit::core {
namespace {

// A set's first entry.
struct Summary {
  uint64_t keys = 0;
  uint64_t admitted = 0;
  double spent = 0;
  uint64_t first_buckets = 0;

  static Summary Of(const TableEntry &entry) {
    return {entry.keys, entry.capacity, std::bit_cast<double>(entry.details[0]), entry.details[1]};
  }
  TableEntry entry() const {
    return {.capacity = admitted,
            .keys = keys,
            .layout = TableLayout::kSummary,
            .details = {std::bit_cast<uint64_t>(spent), first_buckets}};
  }
};

bool HasFingerprints(std::span<const TableEntry> set) {
  return set.back().layout == TableLayout::kSide;
}

// A count says how far to grow, so it must not be more than the file could hold.
uint64_t MostKeysIn(std::span<const TableEntry, 3> fingerprints) {
  return fingerprints[0].bits / 16 + fingerprints[2].bits;
}

}  // namespace

// ---- Plans ----

BloomStatus GrowingFilter::Plan(const BloomFilterOptions &options, Blueprint &blueprint) {
  blueprint.WidenHashFor(GrowthBudget::kKeysToHashFor);
  return PlanSet(options.keys, blueprint.rate, blueprint.wide_hash(), blueprint.tables);
}

BloomStatus GrowingFilter::PlanSet(uint64_t guess, double rate, bool wide_hash, Directory &tables) {
  const GrowthBudget budget(rate, wide_hash);
  if (guess > 0) {
    // More space than a blocked filter is allowed, to stay at one cache line down to lower rates.
    constexpr Sizing kSizing{BlockLayout::kBits, 1.25};
    Design design{};
    BLOOMKIT_TRY(kSizing.ForKeys(guess, budget.GuessRate(), wide_hash, design));
    const auto spent = static_cast<float>(RateBound(design, static_cast<double>(guess)));
    tables.Add(Summary{.spent = spent}.entry());
    tables.Add({.bits = design.bits(),
                .capacity = guess,
                .precision = design.rounds,
                .layout = TableLayout::kRemixedBlocks});
    return BLOOM_OK;
  }
  const uint32_t buckets = FingerprintTable::kFewestBuckets;
  tables.Add(Summary{.first_buckets = buckets}.entry());
  for (const TableEntry &entry : FingerprintTable::DescribeEmpty(buckets, budget.CheckWidth())) {
    tables.Add(entry);
  }
  return BLOOM_OK;
}

BloomStatus GrowingFilter::Summarize(const Blueprint &blueprint, BloomFilterPlan &plan) {
  SummarizeSet(blueprint.tables.all(), plan);
  plan.rate = blueprint.rate;
  return BLOOM_OK;
}

void GrowingFilter::SummarizeSet(std::span<const TableEntry> entries, BloomFilterPlan &plan) {
  for (const TableEntry &entry : entries) plan.byte_size += entry.bits / 8;
  const TableEntry &first = entries[1];
  if (HasFingerprints(entries)) {
    plan.probes = 1;
    plan.keys = FingerprintTable::KeysFor(FingerprintTable::BucketsIn(first));
  } else {
    plan.probes = first.precision * GeometryOf(BlockLayout::kBits).lanes;
    plan.keys = first.capacity;
  }
}

// ---- Files and copies ----

bool GrowingFilter::IsSound(const Blueprint &blueprint) {
  const auto entries = blueprint.tables.all();
  const bool is_set = entries.size() > 1 && CountEntries(entries) == entries.size();
  // Release 1.0 wrote stages alone.
  const bool is_stages =
      !entries.empty() && entries.size() <= BLOOM_MAX_MERGED_TABLES &&
      std::all_of(entries.begin(), entries.end(), [](const TableEntry &entry) {
        return Stage::IsSound(entry) && entry.layout == TableLayout::kMain && entry.capacity > 0;
      });
  return blueprint.HasUsualHashAndRate() && (is_set || is_stages);
}

size_t GrowingFilter::CountEntries(std::span<const TableEntry> entries) {
  if (entries.empty()) return 0;
  size_t count = 1;
  while (count < entries.size() && count <= Stages::kMostInAFile &&
         Stage::IsSound(entries[count])) {
    ++count;
  }
  uint32_t buckets = 0;
  uint64_t most_keys = 0;
  if (entries.size() - count >= 3 && FingerprintTable::IsSound(entries.subspan(count).first<3>())) {
    buckets = FingerprintTable::BucketsIn(entries[count]);
    most_keys = MostKeysIn(entries.subspan(count).first<3>());
    count += 3;
  }
  const Summary summary = Summary::Of(entries[0]);
  const bool sound = entries[0] == summary.entry() && summary.spent >= 0 && summary.spent <= 1 &&
                     summary.keys <= most_keys && summary.admitted <= most_keys &&
                     summary.first_buckets <= buckets &&
                     summary.first_buckets >= std::min(buckets, FingerprintTable::kFewestBuckets);
  return sound ? count : 0;
}

BloomStatus GrowingFilter::Open(std::span<const TableEntry> entries, TableSource *source) {
  has_summary_ = entries[0].layout == TableLayout::kSummary;
  Summary summary = has_summary_ ? Summary::Of(entries[0]) : Summary{};
  bool is_overfilled = false;
  for (const TableEntry &entry : entries) {
    if (!Stage::IsSound(entry)) continue;
    BLOOMKIT_TRY(stages_.Open(entry, source));
    if (!has_summary_) summary.spent += BoundOf(stages_.last(), entry.keys);
    is_overfilled |= entry.capacity > 0 && entry.keys > entry.capacity;
  }
  if (HasFingerprints(entries)) {
    const auto own = entries.last<3>();
    BLOOMKIT_TRY(MakeOwned(fingerprints_));
    BLOOMKIT_TRY(source == nullptr
                     ? fingerprints_->Init(FingerprintTable::BucketsIn(own[0]), own[1].precision)
                     : fingerprints_->Read(own, *source));
    first_buckets_ = static_cast<uint32_t>(summary.first_buckets);
  }
  budget_.Restart(summary.keys, summary.admitted, summary.spent);
  if (is_overfilled) budget_.Fail();
  return BLOOM_OK;
}

BloomStatus GrowingFilter::CopyFrom(const GrowingFilter &other) {
  BLOOMKIT_TRY(stages_.CopyFrom(other.stages_));
  if (other.fingerprints_ != nullptr) {
    BLOOMKIT_TRY(MakeOwned(fingerprints_));
    BLOOMKIT_TRY(fingerprints_->CopyFrom(*other.fingerprints_));
  }
  budget_ = other.budget_;
  first_buckets_ = other.first_buckets_;
  has_summary_ = other.has_summary_;
  return BLOOM_OK;
}

BloomStatus GrowingFilter::Describe(Directory &tables) const {
  Summary summary{.spent = budget_.SpentToStore()};
  std::array<TableEntry, 3> own{};
  if (fingerprints_ != nullptr) {
    own = fingerprints_->Describe();
    // The counts include any keys that there was no memory for.
    summary = {std::min(budget_.keys(), MostKeysIn(own)),
               std::min(budget_.admitted(), MostKeysIn(own)),
               fingerprints_->saturated() ? 1 : budget_.SpentToStore(), first_buckets_};
  }
  if (has_summary_) tables.Add(summary.entry());
  for (const Owned<Stage> &stage : stages_.all()) tables.Add(stage->Describe());
  if (fingerprints_ == nullptr) return BLOOM_OK;
  for (const TableEntry &entry : own) tables.Add(entry);
  return BLOOM_OK;
}

BloomStatus GrowingFilter::Write(TableSink &sink) const {
  for (const Owned<Stage> &stage : stages_.all()) BLOOMKIT_TRY(sink.Put(stage->table.bits()));
  return fingerprints_ == nullptr ? BLOOM_OK : fingerprints_->Write(sink);
}

// ---- Statistics ----

uint64_t GrowingFilter::keys() const {
  uint64_t keys = budget_.keys();
  for (const Owned<Stage> &stage : stages_.all()) keys += stage->keys;
  return keys;
}

uint64_t GrowingFilter::ByteSize() const {
  uint64_t bytes = fingerprints_ == nullptr ? 0 : fingerprints_->byte_size();
  for (const Owned<Stage> &stage : stages_.all()) bytes += stage->table.bits().size() / 8;
  return bytes;
}

double GrowingFilter::MeasureRate() const {
  BloomFilterStats stats{};
  Cells cells;
  AddToStatistics(stats, cells);
  return stats.present_rate;
}

void GrowingFilter::Survey(BloomFilterStats &stats) const {
  Cells cells;
  stats.stages = 0;
  AddToStatistics(stats, cells);
}

void GrowingFilter::AddToStatistics(BloomFilterStats &stats, Cells &cells) const {
  const auto add_table = [&](uint64_t capacity, double keys, double table_rate, Cells own) {
    ++stats.stages;
    stats.capacity += capacity;
    stats.estimated_keys += keys;
    stats.present_rate += (1 - stats.present_rate) * std::min(1.0, table_rate);
    cells = {cells.all + own.all, cells.used + std::min(own.used, own.all)};
    stats.fill = static_cast<double>(cells.used) / static_cast<double>(cells.all);
  };
  for (const Owned<Stage> &stage : stages_.all()) {
    const BlockTable::Survey survey = stage->table.TakeSurvey(hasher.wide());
    add_table(stage->capacity > 0 ? stage->capacity : stage->keys, survey.keys, survey.rate,
              {survey.cells, survey.used_cells});
  }
  if (status() == BLOOM_OVERFULL) stats.flags |= BLOOM_FLAG_OVERFULL;
  if (fingerprints_ == nullptr) return;
  const FingerprintTable::Survey survey = fingerprints_->TakeSurvey();
  const uint32_t buckets = fingerprints_->buckets();
  const auto keys = static_cast<double>(budget_.keys());
  add_table(FingerprintTable::KeysFor(buckets), keys,
            survey.rate + CollisionRate(keys, hasher.wide()),
            {uint64_t{buckets} * kLineSlots, survey.used_slots});
  for (uint64_t size = first_buckets_; size < buckets; size *= 2) ++stats.stages;
}

}  // namespace bloomkit::core
