#include "kinds/cuckoo/cuckoo.h"

#include <algorithm>
#include <bit>

#include "platform/threads.h"

namespace bloomkit::core {
namespace {

// ---- The buckets' entry in a file's directory ----

TableEntry EntryFor(CuckooShape shape, uint64_t capacity, CuckooTable::Tally tally) {
  return {.bits = shape.bits(),
          .capacity = capacity,
          .keys = tally.spots,
          .width = shape.width,
          .details = {shape.buckets, tally.twins, tally.stuck, 0}};
}

CuckooShape ShapeOf(const TableEntry &entry) {
  return {static_cast<uint32_t>(entry.details[0]), entry.width};
}

CuckooTable::Tally TallyOf(const TableEntry &entry) {
  return {entry.keys, entry.details[1], entry.details[2]};
}

BloomStatus ChoosePlan(const BloomFilterOptions &options, const Blueprint &blueprint,
                       CuckooPlan &plan) {
  const bool may_widen = blueprint.hash == HashFunction::kXxh3;
  if (options.keys == 0) return RoomiestCuckoo(options.max_bytes, blueprint.rate, may_widen, plan);
  if (options.max_bytes != 0 && options.rate == 0) {
    return StrictestCuckoo(options.max_bytes, options.keys, may_widen, plan);
  }
  BLOOMKIT_TRY(SmallestCuckoo(options.keys, blueprint.rate, may_widen, plan));
  const bool fits = options.max_bytes == 0 || plan.shape.bytes() <= options.max_bytes;
  return fits ? BLOOM_OK : BLOOM_RATE_UNREACHABLE;
}

}  // namespace

BloomStatus CuckooFilter::Plan(const BloomFilterOptions &options, Blueprint &blueprint) {
  CuckooPlan plan;
  BLOOMKIT_TRY(ChoosePlan(options, blueprint, plan));
  if (options.keys != 0 && options.max_bytes != 0 && options.rate == 0) {
    blueprint.rate = RoundRateUp(plan.rate);
  }
  if (plan.wide_hash) blueprint.hash = HashFunction::kXxh3Wide;
  blueprint.tables.Add(EntryFor(plan.shape, plan.keys, {}));
  return BLOOM_OK;
}

BloomStatus CuckooFilter::Summarize(const Blueprint &blueprint, BloomFilterPlan &plan) {
  const TableEntry &entry = blueprint.tables[0];
  plan.probes = entry.width;
  plan.byte_size = ShapeOf(entry).bytes();
  plan.keys = entry.capacity;
  plan.rate = ShapeOf(entry).RateBound(entry.capacity, blueprint.wide_hash());
  return BLOOM_OK;
}

bool CuckooFilter::IsSound(const Blueprint &blueprint) {
  const Directory &tables = blueprint.tables;
  const bool has_side = tables.size() == 2 && SideTable::IsSound(tables[1]) && tables[1].bits > 0;
  if (!blueprint.HasUsualHashAndRate() || (tables.size() != 1 && !has_side)) return false;

  const TableEntry &entry = tables[0];
  const CuckooShape shape = ShapeOf(entry);
  const CuckooTable::Tally tally = TallyOf(entry);
  const uint64_t set_aside = has_side ? tables[1].bits / (8 * sizeof(SideTable::Entry)) : 0;
  return Buckets::IsValidWidth(shape.width) && shape.buckets > 0 && shape.buckets % 2 == 0 &&
         entry == EntryFor(shape, entry.capacity, tally) && entry.capacity > 0 &&
         entry.capacity <= shape.slots() && tally.spots <= shape.slots() + set_aside &&
         tally.twins <= shape.slots();
}

BloomStatus CuckooFilter::Init(const Blueprint &blueprint) {
  const TableEntry &entry = blueprint.tables[0];
  Bits bits;
  BLOOMKIT_TRY(bits.Resize(entry.bits));
  table_ = CuckooTable(ShapeOf(entry), entry.capacity, std::move(bits), {}, {});
  return BLOOM_OK;
}

BloomStatus CuckooFilter::Read(const Blueprint &blueprint, TableSource &source) {
  const TableEntry &entry = blueprint.tables[0];
  Bits bits;
  SideTable side;
  BLOOMKIT_TRY(source.Take(entry, bits));
  if (blueprint.tables.size() == 2) {
    BLOOMKIT_TRY(side.Read(blueprint.tables[1], source, [&](const SideTable::Entry &next) {
      return CuckooTable::IsSound(ShapeOf(entry), next);
    }));
  }
  table_ =
      CuckooTable(ShapeOf(entry), entry.capacity, std::move(bits), std::move(side), TallyOf(entry));
  return BLOOM_OK;
}

BloomStatus CuckooFilter::Describe(Directory &tables) const {
  tables.Add(EntryFor(table_.shape(), table_.capacity(), table_.tally()));
  if (!table_.side().empty()) tables.Add(table_.side().Describe());
  return BLOOM_OK;
}

BloomStatus CuckooFilter::Write(TableSink &sink) const {
  BLOOMKIT_TRY(sink.Put(table_.bits()));
  return table_.side().Write(sink);
}

void CuckooFilter::Survey(BloomFilterStats &stats) const {
  const CuckooTable::Tally tally = table_.tally();
  const auto spots = static_cast<double>(tally.spots);
  const int stuck = std::popcount(tally.stuck);
  const double rate_if_unstuck =
      std::min(1.0, spots / table_.shape().spots() + CollisionRate(spots, hasher.wide()));
  if (table_.IsOverfull()) stats.flags |= BLOOM_FLAG_OVERFULL;
  stats.capacity = table_.capacity();
  stats.fill = table_.fill();
  stats.estimated_keys = EstimateUnion(*this);
  stats.present_rate = stuck / 64.0 + (1 - stuck / 64.0) * rate_if_unstuck;
  stats.stuck_counters = static_cast<uint64_t>(stuck);
}

BloomStatus CuckooFilter::TestMany(const Keys &keys, uint8_t *results) const {
  SplitAmongThreads(keys.count, UsefulThreads(keys.count, threads),
                    [&](size_t first, size_t count) {
                      table_.TestMany(keys.Part(first, count), results + first);
                    });
  return BLOOM_OK;
}

BloomStatus CuckooFilter::Merge(const CuckooFilter &other) {
  // Merging moves prints about, so a table cannot be read while it takes them.
  CuckooTable copy;
  if (&other == this) BLOOMKIT_TRY(copy.CopyFrom(table_));
  table_.Merge(&other == this ? copy : other.table_);
  return Fullness();
}

double CuckooFilter::EstimateUnion(const CuckooFilter &other) const {
  const CuckooShape shape = table_.shape();
  if ((table_.tally().stuck | other.table_.tally().stuck) == UINT64_MAX) {
    return shape.KeysFor(shape.spots());
  }
  const double added = &other == this ? 0 : other.table_.CountSpotsNotIn(table_);
  return shape.KeysFor(static_cast<double>(table_.tally().spots) + added);
}

}  // namespace bloomkit::core
