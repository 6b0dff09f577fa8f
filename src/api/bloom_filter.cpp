// bloom_filter.h and parquet.h.
#include "api/options.h"
#include "filter/planner.h"
#include "format/parquet.h"

using namespace bloomkit::core;

namespace {

BloomStatus PlanFrom(const BloomFilterOptions *given, Settings &settings, Blueprint &blueprint) {
  BloomFilterOptions options;
  BLOOMKIT_TRY(ReadStruct(given, options));
  BLOOMKIT_TRY(ReadSettings(options, BLOOM_FLAG_CONCURRENT, settings));
  return Plan(options, settings, blueprint);
}

BloomStatus Init(BloomFilter *bf, const BloomFilterOptions *options) {
  return Construct(bf, [&](Filter *&made) {
    Settings settings;
    Blueprint blueprint;
    BLOOMKIT_TRY(PlanFrom(options, settings, blueprint));
    return MakeEmpty(blueprint, settings, made);
  });
}

BloomFilterOptions OptionsFor(uint32_t kind) {
  BloomFilterOptions options{};
  options.struct_size = sizeof options;
  options.kind = kind;
  return options;
}

BloomStatus Init(BloomFilter *bf, uint32_t kind, uint64_t keys, double rate) {
  BloomFilterOptions options = OptionsFor(kind);
  options.keys = keys;
  options.rate = rate == 0 ? -1 : rate;  // asked for outright, 0 is an error and not the default
  return Init(bf, &options);
}

template <class Handle, class Action>
BloomStatus WithPair(Handle *a, const BloomFilter *b, const Action &action) {
  const Filter *const other = Unwrap(b);
  BLOOMKIT_TRY(Require(other));
  return With(a, [&](auto &filter) -> BloomStatus {
    BLOOMKIT_TRY(CheckCombinable(filter, *other));
    return action(filter, *other);
  });
}

BloomStatus Estimate(double (*estimate)(const Filter &, const Filter &), const BloomFilter *a,
                     const BloomFilter *b, double *keys) {
  BLOOMKIT_TRY(Require(keys));
  return WithPair(a, b, [&](const Filter &first, const Filter &second) {
    *keys = estimate(first, second);
    return BLOOM_OK;
  });
}

BloomStatus InitFromParquet(BloomFilter *bf, const void *bytes, size_t size, bool copies) {
  return Construct(bf, [&](Filter *&made) {
    BLOOMKIT_TRY(RequireArray(bytes, size));
    return OpenParquet({static_cast<const uint8_t *>(bytes), size}, copies, made);
  });
}

}  // namespace

BloomStatus BloomFilterInitWithOptions(BloomFilter *bf, const BloomFilterOptions *options) {
  return Init(bf, options);
}

BloomStatus BloomFilterInit(BloomFilter *bf) { return Init(bf, BLOOM_KIND_GROWING, 0, 0.01); }

BloomStatus BloomFilterInitSized(BloomFilter *bf, uint64_t keys, double rate) {
  return Init(bf, BLOOM_KIND_BLOCKED, keys, rate);
}

BloomStatus BloomFilterInitGrowing(BloomFilter *bf, uint64_t first_keys, double rate) {
  return Init(bf, BLOOM_KIND_GROWING, first_keys, rate);
}

BloomStatus BloomFilterInitCounting(BloomFilter *bf, uint64_t keys, double rate) {
  return Init(bf, BLOOM_KIND_COUNTING, keys, rate);
}

BloomStatus BloomFilterInitParquet(BloomFilter *bf, uint64_t keys, double rate) {
  return Init(bf, BLOOM_KIND_PARQUET, keys, rate);
}

BloomStatus BloomFilterInitWithHashes(BloomFilter *bf, uint64_t bits, const BloomHash *hashes,
                                      size_t count) {
  BloomFilterOptions options = OptionsFor(BLOOM_KIND_CLASSIC);
  options.bits = bits;
  options.string_hashes = hashes;
  options.string_hash_count = count;
  return Init(bf, &options);
}

BloomStatus BloomFilterCopy(BloomFilter *copy, const BloomFilter *from) {
  if (copy != nullptr && copy == from) return BLOOM_INCOMPATIBLE;
  return Construct(copy, [&](Filter *&made) {
    return With(from, [&](const Filter &filter) { return MakeCopy(filter, made); });
  });
}

void BloomFilterDestroy(BloomFilter *bf) {
  if (Filter *const filter = Unwrap(bf)) {
    bf->impl = nullptr;
    Destroy(*filter);
  }
}

BloomStatus BloomFilterClear(BloomFilter *bf) {
  return With(bf, [](Filter &filter) { Visit(filter, [](auto &kind) { kind.Clear(); }); });
}

BloomStatus BloomFilterFill(BloomFilter *bf) {
  return With(bf, [](Filter &filter) { Visit(filter, [](auto &kind) { kind.Fill(); }); });
}

BloomStatus BloomFilterGetPlan(const BloomFilterOptions *options, BloomFilterPlan *plan) {
  return WriteStruct(plan, [&](BloomFilterPlan &ours) -> BloomStatus {
    Settings settings;
    Blueprint blueprint;
    BLOOMKIT_TRY(PlanFrom(options, settings, blueprint));
    if (blueprint.kind == Kind::kClassic) return BLOOM_UNSUPPORTED;
    ours = Summarize(blueprint);
    return BLOOM_OK;
  });
}

BloomStatus BloomFilterGetStats(const BloomFilter *bf, BloomFilterStats *stats) {
  return WriteStruct(stats, [&](BloomFilterStats &ours) {
    return With(bf, [&](const Filter &filter) { ours = Statistics(filter); });
  });
}

uint64_t BloomFilterByteSize(const BloomFilter *bf) { return Get<uint64_t>(bf, ByteSize); }

BloomStatus BloomFilterMerge(BloomFilter *into, const BloomFilter *from) {
  return WithPair(into, from, [](Filter &filter, const Filter &other) {
    return VisitFixed(filter, [&](auto &kind) { return kind.Merge(TableBits(other, 0)); });
  });
}

BloomStatus BloomFilterIntersect(BloomFilter *into, const BloomFilter *from) {
  return WithPair(into, from, [](Filter &filter, const Filter &other) {
    VisitFixed(filter, [&](auto &kind) { kind.Intersect(TableBits(other, 0)); });
    return BLOOM_OK;
  });
}

BloomStatus BloomFilterEstimateUnion(const BloomFilter *a, const BloomFilter *b, double *keys) {
  return Estimate(EstimateUnion, a, b, keys);
}

BloomStatus BloomFilterEstimateIntersection(const BloomFilter *a, const BloomFilter *b,
                                            double *keys) {
  return Estimate(EstimateIntersection, a, b, keys);
}

BloomStatus BloomFilterShrink(BloomFilter *bf, double rate) {
  return With(bf, [&](Filter &filter) -> BloomStatus {
    if (filter.kind == Kind::kGrowing || filter.kind == Kind::kClassic) return BLOOM_UNSUPPORTED;
    return IsValidRate(rate) ? As<SizedFilter>(filter).Shrink(rate) : BLOOM_INVALID_RATE;
  });
}

BloomStatus BloomFilterFromParquet(BloomFilter *bf, const void *bytes, size_t size) {
  return InitFromParquet(bf, bytes, size, true);
}

BloomStatus BloomFilterViewParquet(BloomFilter *bf, const void *bytes, size_t size) {
  return InitFromParquet(bf, bytes, size, false);
}

uint64_t BloomFilterParquetSize(const BloomFilter *bf) { return Get<uint64_t>(bf, ParquetSize); }

BloomStatus BloomFilterToParquet(const BloomFilter *bf, void *buffer, size_t size) {
  BLOOMKIT_TRY(RequireArray(buffer, size));
  return With(bf, [&](const Filter &filter) {
    return WriteParquet(filter, {static_cast<uint8_t *>(buffer), size});
  });
}
