#include "filter/planner.h"

#include <algorithm>
#include <cmath>

#include "bitmap/bits.h"
#include "filter/sizing.h"

namespace bloomkit::core {
namespace {

constexpr double kDefaultRate = 0.01;

// ---- Growing filters ----
// Each stage gets a fifth of the rate that the earlier ones left, so that together they never
// reach it. See Almeida, Baquero, Preguica and Hutchison, "Scalable Bloom Filters", 2007.

constexpr double kStageShare = 0.2;
constexpr uint64_t kFirstStageKeys = 4096;
// Every look-up visits every stage, so they grow fourfold while that wastes little memory.
constexpr uint64_t kDoubleFromKeys = uint64_t{1} << 24;
constexpr double kKeysToHashFor = 0x1p36;  // about what the largest stage can hold
constexpr Sizing kStageSizing{Layout::kBits, 1.25, true};

TableShape ShapeOf(const Design &design, uint64_t capacity) {
  return {.bits = design.blocks * GeometryOf(design.layout).bits(),
          .capacity = capacity,
          .rounds = design.rounds};
}

BloomStatus PlanStage(double rate, HashFunction hash, size_t index, uint64_t keys,
                      TableShape &shape) {
  const double share = rate * kStageShare * std::pow(1 - kStageShare, static_cast<double>(index));
  // A stage does not count the keys that were its false positives. Shrinking its rate by as much
  // as they could raise it makes up for them.
  const double stage_rate = share * std::pow(1 - share, 3);
  Design design{};
  BLOOMKIT_TRY(kStageSizing.ForKeys(keys, stage_rate, hash == HashFunction::kXxh3Wide, design));
  shape = ShapeOf(design, keys);
  return BLOOM_OK;
}

BloomStatus PlanGrowing(const BloomFilterOptions &options, Blueprint &blueprint) {
  if (options.max_bytes != 0) return BLOOM_INVALID_OPTIONS;
  if (blueprint.hash == HashFunction::kXxh3 &&
      kStageSizing.WantsWideHash(kKeysToHashFor, blueprint.rate)) {
    blueprint.hash = HashFunction::kXxh3Wide;
  }
  const uint64_t keys = options.keys == 0 ? kFirstStageKeys : options.keys;
  return PlanStage(blueprint.rate, blueprint.hash, 0, keys, blueprint.shapes[0]);
}

// ---- The other kinds ----

// To 24 bits, so that machines whose maths differs in the last place save the same bytes.
double RoundRateUp(double rate) {
  return std::max<double>(BLOOM_MIN_RATE, std::nextafter(static_cast<float>(rate), 1.0F));
}

BloomStatus PlanFixed(const BloomFilterOptions &options, Blueprint &blueprint) {
  const Sizing sizing{LayoutOf(blueprint.kind), blueprint.kind == Kind::kCounting ? 5 : 1.12,
                      blueprint.hash == HashFunction::kXxh3};
  uint64_t keys = options.keys;
  Design design{};
  if (keys > 0 && (options.max_bytes == 0 || options.rate != 0)) {
    const bool wide = sizing.WantsWideHash(static_cast<double>(keys), blueprint.rate);
    BLOOMKIT_TRY(sizing.ForKeys(keys, blueprint.rate, wide, design));
  } else {
    BLOOMKIT_TRY(sizing.ForMemory(options.max_bytes, keys, blueprint.rate, design));
    if (keys > 0) {
      blueprint.rate = RoundRateUp(RateBound(design, static_cast<double>(keys)));
    } else {
      keys = CapacityOf(design, blueprint.rate);
    }
    if (keys == 0 || !Holds(design, keys, blueprint.rate)) return BLOOM_RATE_UNREACHABLE;
  }
  if (design.wide_hash) blueprint.hash = HashFunction::kXxh3Wide;
  blueprint.shapes[0] = ShapeOf(design, keys);
  const bool fits = options.max_bytes == 0 || blueprint.shapes[0].bits / 8 <= options.max_bytes;
  return fits ? BLOOM_OK : BLOOM_RATE_UNREACHABLE;
}

BloomStatus PlanClassic(const BloomFilterOptions &options, Blueprint &blueprint) {
  if (options.keys != 0 || options.rate != 0 || options.max_bytes != 0) {
    return BLOOM_INVALID_OPTIONS;
  }
  if (options.bits == 0 || options.string_hash_count == 0) return BLOOM_INVALID_SIZE;
  if (options.bits > kMaxBits) return BLOOM_TOO_LARGE;
  blueprint.hash = HashFunction::kStrings;
  blueprint.rate = 0;
  blueprint.shapes[0] = {.bits = options.bits,
                         .rounds = static_cast<uint32_t>(options.string_hash_count)};
  return BLOOM_OK;
}

}  // namespace

BloomStatus Plan(const BloomFilterOptions &options, const Settings &settings,
                 Blueprint &blueprint) {
  if (options.kind > BLOOM_KIND_PARQUET) return BLOOM_INVALID_OPTIONS;
  blueprint = {.kind = static_cast<Kind>(options.kind),
               .hash = options.hash == nullptr ? HashFunction::kXxh3 : HashFunction::kCaller,
               .seed = options.seed,
               .hash_check = settings.HashCheck(),
               .rate = options.rate == 0 ? kDefaultRate : options.rate};
  if (!IsValidRate(blueprint.rate)) return BLOOM_INVALID_RATE;
  if (settings.concurrent && blueprint.kind != Kind::kBlocked) return BLOOM_UNSUPPORTED;

  const bool classic = blueprint.kind == Kind::kClassic;
  const bool fixed_hash = classic || blueprint.kind == Kind::kParquet;
  if (fixed_hash && (options.seed != 0 || options.hash != nullptr)) return BLOOM_INVALID_OPTIONS;
  if (classic) return PlanClassic(options, blueprint);
  if (options.bits != 0 || options.string_hash_count != 0) return BLOOM_INVALID_OPTIONS;
  if (blueprint.kind == Kind::kGrowing) return PlanGrowing(options, blueprint);
  if (blueprint.kind == Kind::kParquet) blueprint.hash = HashFunction::kXxh64;
  return PlanFixed(options, blueprint);
}

BloomFilterPlan Summarize(const Blueprint &blueprint) {
  const TableShape &shape = blueprint.shapes[0];
  const Layout layout = LayoutOf(blueprint.kind);
  const Design design{layout, shape.bits / GeometryOf(layout).bits(), shape.rounds,
                      blueprint.hash == HashFunction::kXxh3Wide};
  const double bound = RateBound(design, static_cast<double>(shape.capacity));
  return {.struct_size = sizeof(BloomFilterPlan),
          .probes = shape.rounds * GeometryOf(layout).lanes,
          .byte_size = shape.bits / 8,
          .keys = shape.capacity,
          .rate = blueprint.kind == Kind::kGrowing ? blueprint.rate : bound};
}

BloomStatus PlanNextStage(double rate, HashFunction hash, size_t index, uint64_t previous_capacity,
                          TableShape &shape) {
  if (index == kMaxTables) return BLOOM_TOO_LARGE;
  const uint64_t keys = previous_capacity * (previous_capacity < kDoubleFromKeys ? 4 : 2);
  return PlanStage(rate, hash, index, std::max(keys, kFirstStageKeys / 4), shape);
}

}  // namespace bloomkit::core
