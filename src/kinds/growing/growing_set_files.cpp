// Planning a growing set, and making one from its directory entries. docs/format.md has those.
#include <algorithm>

#include "kinds/blocked/sizing.h"
#include "kinds/growing/growing_set.h"

namespace bloomkit::core {
namespace {

// A summary's `keys` and `capacity` are those of the fingerprints, and these are its details.
enum SummaryDetail : size_t { kSpent, kFirstBuckets };

TableEntry Summary(uint64_t keys, uint64_t admitted, double spent, uint32_t first_buckets) {
  return {.capacity = admitted,
          .keys = keys,
          .layout = TableLayout::kSummary,
          .details = {std::bit_cast<uint64_t>(spent), first_buckets}};
}

bool IsStage(const TableEntry &entry) {
  const bool blocks =
      entry.layout == TableLayout::kMain || entry.layout == TableLayout::kRemixedBlocks;
  return blocks && BlockTable::IsSound(BlockLayout::kBits, entry) && entry.keys <= entry.bits;
}

std::span<const TableEntry, 3> FingerprintEntries(std::span<const TableEntry> entries) {
  return entries.last<3>();
}

bool HasFingerprints(std::span<const TableEntry> entries) {
  return entries.back().layout == TableLayout::kSide;
}

}  // namespace

BloomStatus GrowingSet::Plan(uint64_t guess, Promise promise, bool concurrent, Directory &tables) {
  if (guess > 0 && !concurrent) {
    // More space than a blocked filter is allowed, to stay at one cache line down to lower rates.
    constexpr Sizing kSizing{BlockLayout::kBits, 1.25};
    Design design{};
    BLOOMKIT_TRY(kSizing.ForKeys(guess, GuessRate(promise), promise.wide_hash, design));
    const auto spent = static_cast<float>(RateBound(design, static_cast<double>(guess)));
    tables.Add(Summary(0, 0, spent, 0));
    tables.Add({.bits = design.bits(),
                .capacity = guess,
                .precision = design.rounds,
                .layout = TableLayout::kRemixedBlocks});
    return BLOOM_OK;
  }
  if (guess > FingerprintTable::KeysFor(RowArray::kMaxRows)) return BLOOM_TOO_LARGE;
  const uint32_t buckets = FingerprintTable::BucketsFor(guess);
  tables.Add(Summary(0, 0, 0, buckets));
  for (const TableEntry &entry : FingerprintTable::Describe(buckets, CheckWidthFor(promise, 0))) {
    tables.Add(entry);
  }
  return BLOOM_OK;
}

void GrowingSet::Summarize(std::span<const TableEntry> entries, BloomFilterPlan &plan) {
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

size_t GrowingSet::CountEntries(std::span<const TableEntry> entries) {
  if (entries.empty()) return 0;
  size_t count = 1;
  while (count < entries.size() && count <= kMaxStages + 2 && IsStage(entries[count])) ++count;
  uint32_t buckets = 0;
  uint64_t most_keys = 0;
  if (entries.size() - count >= 3 && FingerprintTable::IsSound(entries.subspan(count).first<3>())) {
    buckets = FingerprintTable::BucketsIn(entries[count]);
    // The count says how far to grow, so it must not be more than the file could hold.
    most_keys = uint64_t{buckets} * kLineSlots + entries[count + 2].bits;
    count += 3;
  }
  const TableEntry &summary = entries[0];
  const auto spent = std::bit_cast<double>(summary.details[kSpent]);
  const uint64_t first = summary.details[kFirstBuckets];
  const bool sound =
      summary == Summary(summary.keys, summary.capacity, spent, static_cast<uint32_t>(first)) &&
      spent >= 0 && spent <= 1 && summary.keys <= most_keys && summary.capacity <= most_keys &&
      (buckets == 0 ? first == 0 : first >= FingerprintTable::kFewestBuckets && first <= buckets);
  return sound ? count : 0;
}

bool GrowingSet::AreStages(std::span<const TableEntry> entries) {
  return !entries.empty() && entries.size() <= kMaxStages &&
         std::all_of(entries.begin(), entries.end(), [](const TableEntry &entry) {
           return IsStage(entry) && entry.layout == TableLayout::kMain && entry.capacity > 0;
         });
}

// Its tables are empty if there is no source.
BloomStatus GrowingSet::MakeTables(std::span<const TableEntry> entries, TableSource *source) {
  double spent = 0;
  for (const TableEntry &entry : entries) {
    if (!IsStage(entry)) continue;
    Bits bits;
    BLOOMKIT_TRY(source == nullptr ? bits.Resize(entry.bits) : source->Take(entry, bits));
    Owned<Stage> stage;
    BLOOMKIT_TRY(MakeOwned(stage, Stage{{BlockLayout::kBits, std::move(bits), entry.precision},
                                        entry.capacity,
                                        entry.keys,
                                        entry.layout == TableLayout::kRemixedBlocks}));
    if (IsStage(entries[0])) spent += BoundOf(*stage, entry.keys);
    growth_failed_ = growth_failed_ || (entry.capacity > 0 && entry.keys > entry.capacity);
    AddStage(std::move(stage));
  }
  if (HasFingerprints(entries)) {
    const auto own = FingerprintEntries(entries);
    BLOOMKIT_TRY(MakeOwned(fingerprints_));
    BLOOMKIT_TRY(source == nullptr
                     ? fingerprints_->Init(FingerprintTable::BucketsIn(own[0]), own[1].precision)
                     : fingerprints_->Read(own, *source));
  }
  has_summary_ = !IsStage(entries[0]);
  if (has_summary_) {
    keys_ = entries[0].keys;
    admitted_ = entries[0].capacity;
    first_buckets_ = static_cast<uint32_t>(entries[0].details[kFirstBuckets]);
    spent = std::bit_cast<double>(entries[0].details[kSpent]);
  }
  SetSpent(spent);
  return BLOOM_OK;
}

BloomStatus GrowingSet::Init(std::span<const TableEntry> entries) {
  return MakeTables(entries, nullptr);
}

BloomStatus GrowingSet::Read(std::span<const TableEntry> entries, TableSource &source) {
  return MakeTables(entries, &source);
}

BloomStatus GrowingSet::CopyStage(const Stage &from, Owned<Stage> &copy) {
  Bits bits;
  BLOOMKIT_TRY(bits.CopyFrom(from.table.bits()));
  return MakeOwned(copy, Stage{{BlockLayout::kBits, std::move(bits), from.table.rounds()},
                               from.capacity,
                               from.keys,
                               from.remixed});
}

BloomStatus GrowingSet::CopyFrom(const GrowingSet &other) {
  for (const Owned<Stage> &stage : other.stages()) {
    Owned<Stage> copy;
    BLOOMKIT_TRY(CopyStage(*stage, copy));
    AddStage(std::move(copy));
  }
  if (other.fingerprints_ != nullptr) {
    BLOOMKIT_TRY(MakeOwned(fingerprints_));
    BLOOMKIT_TRY(fingerprints_->CopyFrom(*other.fingerprints_));
  }
  keys_ = other.keys_.load();
  admitted_ = other.admitted_.load();
  first_buckets_ = other.first_buckets_;
  growth_failed_ = other.growth_failed_;
  has_summary_ = other.has_summary_;
  SetSpent(other.spent_);
  return BLOOM_OK;
}

TableEntry GrowingSet::Stage::Describe() const {
  return {.bits = table.bits().size(),
          .capacity = capacity,
          .keys = keys,
          .precision = table.rounds(),
          .layout = remixed ? TableLayout::kRemixedBlocks : TableLayout::kMain};
}

void GrowingSet::Describe(Directory &tables) const {
  const bool saturated = fingerprints_ != nullptr && fingerprints_->saturated();
  std::array<TableEntry, 3> own{};
  if (fingerprints_ != nullptr) own = fingerprints_->Describe();
  // Keys that could not be set aside were counted too.
  const uint64_t most_keys = own[0].bits / 16 + own[2].bits;
  if (has_summary_) {
    tables.Add(Summary(std::min<uint64_t>(keys_, most_keys),
                       std::min<uint64_t>(admitted_, most_keys), saturated ? 1 : spent_,
                       fingerprints_ == nullptr ? 0 : first_buckets_));
  }
  for (const Owned<Stage> &stage : stages()) tables.Add(stage->Describe());
  if (fingerprints_ == nullptr) return;
  for (const TableEntry &entry : own) tables.Add(entry);
}

BloomStatus GrowingSet::Write(TableSink &sink) const {
  for (const Owned<Stage> &stage : stages()) BLOOMKIT_TRY(sink.Put(stage->table.bits()));
  return fingerprints_ == nullptr ? BLOOM_OK : fingerprints_->Write(sink);
}

}  // namespace bloomkit::core
