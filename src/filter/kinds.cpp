#include "filter/kinds.h"

#include <algorithm>

namespace bloomkit::core {
namespace {

Settings SettingsOf(const Filter &filter) {
  Settings settings{filter.concurrent,
                    filter.threads,
                    filter.hasher.caller_hash,
                    filter.hasher.caller_context,
                    {}};
  if (filter.kind == Kind::kClassic) settings.string_hashes = As<ClassicFilter>(filter).hashes();
  return settings;
}

uint32_t FlagsOf(const Filter &filter) {
  const auto flag = [](bool set, uint32_t value) { return set ? value : 0; };
  const bool overfull = Visit(filter, [](const auto &kind) { return kind.IsOverfull(); });
  const bool own_hash = filter.kind == Kind::kClassic || filter.hasher.caller_hash != nullptr;
  return flag(filter.concurrent, BLOOM_FLAG_CONCURRENT) | flag(overfull, BLOOM_FLAG_OVERFULL) |
         flag(!filter.writable, BLOOM_FLAG_READ_ONLY) | flag(own_hash, BLOOM_FLAG_OWN_HASH);
}

}  // namespace

BloomStatus Assemble(const Blueprint &blueprint, const Settings &settings, Tables &tables,
                     Filter *&filter) {
  switch (blueprint.kind) {
    case Kind::kGrowing: filter = New<GrowingFilter>(blueprint, settings, tables); break;
    case Kind::kClassic: filter = New<ClassicFilter>(blueprint, settings, tables); break;
    default: filter = New<SizedFilter>(blueprint, settings, tables); break;
  }
  return filter == nullptr ? BLOOM_NO_MEMORY : BLOOM_OK;
}

BloomStatus MakeEmpty(const Blueprint &blueprint, const Settings &settings, Filter *&filter) {
  Tables tables;
  BLOOMKIT_TRY(tables[0].Resize(blueprint.shapes[0].bits));
  return Assemble(blueprint, settings, tables, filter);
}

BloomStatus MakeCopy(const Filter &from, Filter *&filter) {
  const Blueprint blueprint = Describe(from);
  Tables tables;
  for (size_t i = 0; i < blueprint.table_count; ++i) {
    BLOOMKIT_TRY(tables[i].CopyFrom(TableBits(from, i)));
  }
  return Assemble(blueprint, SettingsOf(from), tables, filter);
}

void Destroy(Filter &filter) {
  Visit(filter, [](auto &kind) { Delete(&kind); });
}

Blueprint Describe(const Filter &filter) {
  Blueprint blueprint{filter.kind, filter.hasher.function, filter.hasher.seed, filter.hash_check,
                      filter.rate};
  Visit(filter, [&](const auto &kind) {
    blueprint.table_count = kind.table_count();
    for (size_t i = 0; i < kind.table_count(); ++i) blueprint.shapes[i] = kind.Shape(i);
  });
  return blueprint;
}

const Bits &TableBits(const Filter &filter, size_t table) {
  return Visit(filter, [&](const auto &kind) -> const Bits & { return kind.TableBits(table); });
}

uint64_t ByteSize(const Filter &filter) {
  const Blueprint blueprint = Describe(filter);
  uint64_t bytes = 0;
  for (const TableShape &shape : blueprint.tables()) bytes += Bits::BytesFor(shape.bits);
  return bytes;
}

BloomFilterStats Statistics(const Filter &filter) {
  const Blueprint blueprint = Describe(filter);
  BloomFilterStats stats{};
  stats.kind = static_cast<uint32_t>(filter.kind);
  stats.flags = FlagsOf(filter);
  stats.stages = static_cast<uint32_t>(blueprint.table_count);
  stats.byte_size = ByteSize(filter);
  stats.seed = blueprint.seed;
  stats.promised_rate = blueprint.rate;
  uint64_t cells = 0;
  uint64_t used_cells = 0;
  for (size_t i = 0; i < blueprint.table_count; ++i) {
    const Survey survey = Visit(filter, [&](const auto &kind) { return kind.TakeSurvey(i); });
    cells += survey.cells;
    used_cells += survey.used_cells;
    stats.capacity += blueprint.shapes[i].capacity;
    stats.estimated_keys += survey.keys;
    stats.present_rate += (1 - stats.present_rate) * survey.rate;
    stats.stuck_counters += survey.stuck_counters;
  }
  stats.fill = static_cast<double>(used_cells) / static_cast<double>(cells);
  return stats;
}

BloomStatus CheckCombinable(const Filter &a, const Filter &b) {
  if (a.kind != b.kind) return BLOOM_INCOMPATIBLE;
  if (a.kind == Kind::kGrowing) return BLOOM_UNSUPPORTED;
  const Blueprint first = Describe(a);
  const Blueprint second = Describe(b);
  const bool same = first.hash == second.hash && first.seed == second.seed &&
                    first.hash_check == second.hash_check &&
                    first.shapes[0].bits == second.shapes[0].bits &&
                    first.shapes[0].rounds == second.shapes[0].rounds;
  return same ? BLOOM_OK : BLOOM_INCOMPATIBLE;
}

double EstimateUnion(const Filter &a, const Filter &b) {
  return VisitFixed(a, [&](const auto &kind) { return kind.EstimateKeysWith(TableBits(b, 0)); });
}

// By inclusion and exclusion: the AND of the tables would also count bits that only coincide.
double EstimateIntersection(const Filter &a, const Filter &b) {
  return std::max(0.0, EstimateUnion(a, a) + EstimateUnion(b, b) - EstimateUnion(a, b));
}

}  // namespace bloomkit::core
