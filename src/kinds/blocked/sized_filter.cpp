#include "kinds/blocked/sized_filter.h"

#include <algorithm>
#include <cmath>

namespace bloomkit::core {

BloomStatus SizedFilter::Plan(const Sizing &sizing, const BloomFilterOptions &options,
                              Blueprint &blueprint) {
  uint64_t keys = options.keys;
  const bool prefers_speed = (options.flags & BLOOM_FLAG_PREFER_SPEED) != 0;
  Design design{};
  if (keys > 0 && (options.max_bytes == 0 || options.rate != 0)) {
    blueprint.WidenHashFor(static_cast<double>(keys));
    BLOOMKIT_TRY(sizing.ForKeys(keys, blueprint.rate, blueprint.wide_hash(), design));
    if (prefers_speed) design = FasterForKeys(design, keys, blueprint.rate, options.max_bytes);
  } else {
    const bool may_widen = blueprint.hash == HashFunction::kXxh3;
    BLOOMKIT_TRY(sizing.ForMemory(options.max_bytes, keys, blueprint.rate, may_widen, design));
    if (keys > 0) {
      blueprint.rate = RoundRateUp(RateBound(design, static_cast<double>(keys)));
    } else {
      if (prefers_speed) design = FasterInSameMemory(design, blueprint.rate);
      keys = CapacityOf(design, blueprint.rate);
    }
    if (keys == 0 || !Holds(design, keys, blueprint.rate)) return BLOOM_RATE_UNREACHABLE;
    if (design.wide_hash) blueprint.hash = HashFunction::kXxh3Wide;
  }
  blueprint.tables.Add({.bits = design.bits(), .capacity = keys, .rounds = design.rounds});
  const bool fits = options.max_bytes == 0 || design.bits() / 8 <= options.max_bytes;
  return fits ? BLOOM_OK : BLOOM_RATE_UNREACHABLE;
}

BloomStatus SizedFilter::Summarize(BlockLayout layout, const Blueprint &blueprint,
                                   BloomFilterPlan &plan) {
  const TableEntry &table = blueprint.tables[0];
  const Geometry geometry = GeometryOf(layout);
  const Design design{layout, table.bits / geometry.bits(), table.rounds, blueprint.wide_hash()};
  plan.probes = table.rounds * geometry.lanes;
  plan.byte_size = table.bits / 8;
  plan.keys = table.capacity;
  plan.rate = RateBound(design, static_cast<double>(table.capacity));
  return BLOOM_OK;
}

bool SizedFilter::IsFirstTableSound(BlockLayout layout, const Blueprint &blueprint) {
  const TableEntry &table = blueprint.tables[0];
  return BlockTable::IsSound(layout, table) && table.layout == TableLayout::kMain &&
         table.keys == 0 && (table.capacity > 0) == (blueprint.rate > 0);
}

void SizedFilter::Adopt(Bits bits, uint32_t rounds, uint64_t capacity) {
  table_ = BlockTable(layout_, std::move(bits), rounds);
  watch_.Start(capacity);
}

BloomStatus SizedFilter::Init(const Blueprint &blueprint) {
  const TableEntry &table = blueprint.tables[0];
  Bits bits;
  BLOOMKIT_TRY(bits.Resize(table.bits));
  Adopt(std::move(bits), table.rounds, table.capacity);
  return BLOOM_OK;
}

BloomStatus SizedFilter::Read(const Blueprint &blueprint, TableSource &source) {
  const TableEntry &table = blueprint.tables[0];
  Bits bits;
  BLOOMKIT_TRY(source.Take(table, bits));
  Adopt(std::move(bits), table.rounds, table.capacity);
  return BLOOM_OK;
}

BloomStatus SizedFilter::CopyFrom(const SizedFilter &other) {
  Bits bits;
  [[maybe_unused]] const RacyReads racy;  // bits are only ever set
  BLOOMKIT_TRY(bits.CopyFrom(other.table_.bits()));
  Adopt(std::move(bits), other.table_.rounds(), other.watch_.capacity());
  return BLOOM_OK;
}

BloomStatus SizedFilter::Describe(Directory &tables) const {
  tables.Add(
      {.bits = table_.bits().size(), .capacity = watch_.capacity(), .rounds = table_.rounds()});
  return BLOOM_OK;
}

void SizedFilter::Survey(BloomFilterStats &stats) const {
  const BlockTable::Survey survey = table_.TakeSurvey(hasher.wide());
  if (watch_.IsOverfull(survey)) stats.flags |= BLOOM_FLAG_OVERFULL;
  stats.capacity = watch_.capacity();
  stats.fill = static_cast<double>(survey.used_cells) / static_cast<double>(survey.cells);
  stats.estimated_keys = survey.keys;
  stats.present_rate = survey.rate;
}

void SizedFilter::Clear() {
  table_.bits().Clear();
  watch_.Start(watch_.capacity());
}

void SizedFilter::Fill() {
  table_.bits().Fill();
  watch_.Start(watch_.capacity());
}

// It locks only a part of the table, so that threads insert side by side. Returns whether the key
// is new, which only one of the threads that race to insert it is told.
int SizedFilter::InsertUnderLock(Digest digest) {
  const auto block = [&] {
    return static_cast<uint32_t>(MultiplyHigh(digest.low, blocks().count));
  };
  if (table_.rounds() == 1) {
    const FairLock::WritingPart writing(*lock, block() % FairLock::kSlots);
    return table_.InsertProbe(digest.low);
  }
  // Two threads could each be first in one of a key's rounds. So half of the slots make them take
  // turns on the key, and the other half guard the blocks.
  constexpr uint32_t kHalf = FairLock::kSlots / 2;
  const FairLock::WritingPart writing(*lock, block() % kHalf);
  int is_new = 0;
  for (uint32_t round = 0; round < table_.rounds(); ++round) {
    const Locked locked(lock->SpareSlot(kHalf + block() % kHalf));
    is_new |= table_.InsertProbe(digest.low);
    digest.low = NextHash(digest.low, digest.high);
  }
  return is_new;
}

BloomStatus SizedFilter::InsertAndCount(Digest digest) {
  table_.Prefetch(digest);  // so that a cache miss is under way before a lock is taken
  lock == nullptr ? void(table_.Insert(digest)) : void(InsertUnderLock(digest));
  return watch_.CountInsert(digest);
}

BloomStatus SizedFilter::InsertIsNewAndCount(Digest digest, int &is_new) {
  if (lock == nullptr) {
    is_new = table_.InsertIsNew(digest);
  } else {  // those who ask expect repeats, and a repeat then takes no lock and writes nothing
    is_new = table_.Test(digest) != 0 ? 0 : InsertUnderLock(digest);
  }
  return watch_.CountInsert(digest);
}

BloomStatus SizedFilter::TestMany(const Keys &keys, uint8_t *results) const {
  table_.TestMany(keys, results, threads);
  return BLOOM_OK;
}

BloomStatus SizedFilter::InsertMany(const Keys &keys) {
  table_.InsertMany(keys, threads);
  return watch_.CountInserts(keys);
}

BloomStatus SizedFilter::InsertIsNewMany(const Keys &keys, uint8_t *is_new) {
  table_.InsertIsNewMany(keys, is_new);
  return watch_.CountInserts(keys);
}

BloomStatus SizedFilter::Merge(const SizedFilter &other) {
  table_.bits().Combine(WordOp::kOr, other.table_.bits());
  return watch_.MeasureAfterMerge();
}

BloomStatus SizedFilter::Intersect(const SizedFilter &other) {
  table_.bits().Combine(WordOp::kAnd, other.table_.bits());
  watch_.Start(watch_.capacity());
  return BLOOM_OK;
}

BloomStatus SizedFilter::Shrink(double new_rate) {
  return ShrinkBy(new_rate, [&](uint64_t blocks) { return table_.FoldBits(blocks); });
}

BloomStatus SizedFilter::ShrinkBy(double new_rate, FunctionRef<BloomStatus(uint64_t)> fold) {
  const BlockTable::Survey survey = table_.TakeSurvey(hasher.wide());
  if (survey.rate > new_rate) return BLOOM_RATE_UNREACHABLE;
  const auto most_keys = std::max<uint64_t>(1, static_cast<uint64_t>(std::ceil(survey.keys)));
  if (const auto blocks =
          FewestBlocksByFolding(table_.design(hasher.wide()), most_keys, new_rate)) {
    BLOOMKIT_TRY(fold(*blocks));
  }
  rate = new_rate;
  // A lucky set of keys can meet a rate that the model does not promise for so many. Then the
  // capacity must leave no room for another key, which could raise the rate many times over.
  const uint64_t held = FewestKeys(table_.design(hasher.wide()), survey.keys);
  const uint64_t promised = CapacityOf(table_.design(hasher.wide()), rate);
  watch_.Start(std::clamp<uint64_t>(std::max(promised, held), 1, table_.bits().size()));
  return BLOOM_OK;
}

}  // namespace bloomkit::core
