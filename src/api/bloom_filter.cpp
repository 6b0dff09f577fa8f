// bloom_filter.h and parquet.h.
#include "api/options.h"
#include "format/parquet.h"
#include "kinds/operations.h"

using namespace bloomkit::core;

namespace {

BloomStatus PlanFrom(const BloomFilterOptions *given, BloomFilterOptions &options,
                     Settings &settings, Blueprint &blueprint) {
  BLOOMKIT_TRY(ReadStruct(given, options));
  BLOOMKIT_TRY(ReadSettings(options, kFilterFlags, settings));
  return Plan(options, settings, blueprint);
}

BloomStatus Init(BloomFilter *bf, const BloomFilterOptions *given) {
  return Construct(bf, [&](Filter *&made) {
    BloomFilterOptions options;
    Settings settings;
    Blueprint blueprint;
    BLOOMKIT_TRY(PlanFrom(given, options, settings, blueprint));
    BLOOMKIT_TRY(MakeEmpty(blueprint, settings, made));
    return AddKeyType(static_cast<KeyType>(options.key_type), made->label);
  });
}

BloomFilterOptions OptionsFor(uint32_t kind) {
  BloomFilterOptions options{};
  options.struct_size = sizeof options;
  options.kind = kind;
  return options;
}

BloomStatus Init(BloomFilter *bf, uint32_t kind, uint64_t keys, double rate, uint64_t window = 0) {
  BloomFilterOptions options = OptionsFor(kind);
  options.window = window;
  options.keys = keys;
  options.rate = rate == 0 ? -1 : rate;  // asked for outright, 0 is an error and not the default
  return Init(bf, &options);
}

template <class Handle, class Action>
BloomStatus WithPair(Handle *a, const BloomFilter *b, const Action &action) {
  const Filter *const other = Unwrap(b);
  BLOOMKIT_TRY(Require(other));
  return With(a, [&](auto &filter) { return action(filter, *other); });
}

BloomStatus Combine(BloomStatus (*combine)(Filter &, const Filter &), BloomFilter *into,
                    const BloomFilter *from) {
  return WithPair(into, from, [&](Filter &filter, const Filter &other) {
    const KeyType type = filter.key_type;
    const BloomStatus status = combine(filter, other);
    if (filter.key_type != type) ChooseRoute(filter);
    return status;
  });
}

BloomStatus Estimate(BloomStatus (*estimate)(const Filter &, const Filter &, double &),
                     const BloomFilter *a, const BloomFilter *b, double *keys) {
  BLOOMKIT_TRY(Require(keys));
  return WithPair(a, b, [&](const Filter &first, const Filter &second) {
    return estimate(first, second, *keys);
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

BloomStatus BloomFilterInitCuckoo(BloomFilter *bf, uint64_t keys, double rate) {
  return Init(bf, BLOOM_KIND_CUCKOO, keys, rate);
}

BloomStatus BloomFilterInitWindow(BloomFilter *bf, uint64_t window, double rate) {
  return Init(bf, BLOOM_KIND_WINDOW, 0, rate, window);
}

BloomStatus BloomFilterAdvance(BloomFilter *bf, uint64_t now) {
  return With(bf, [=](Filter &filter) { return Advance(filter, now); });
}

BloomStatus BloomFilterInitStatic(BloomFilter *bf, double rate) {
  return Init(bf, BLOOM_KIND_STATIC, 0, rate);
}

// Not through With, since a frozen filter is read-only and may be frozen again.
BloomStatus BloomFilterFreeze(BloomFilter *bf) {
  BLOOMKIT_TRY(Require(Unwrap(bf)));
  return Freeze(*Unwrap(bf));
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

BloomStatus BloomFilterClear(BloomFilter *bf) { return With(bf, Clear); }

BloomStatus BloomFilterFill(BloomFilter *bf) { return With(bf, Fill); }

BloomStatus BloomFilterGetPlan(const BloomFilterOptions *options, BloomFilterPlan *plan) {
  return WriteStruct(plan, [&](BloomFilterPlan &ours) -> BloomStatus {
    BloomFilterOptions read;
    Settings settings;
    Blueprint blueprint;
    BLOOMKIT_TRY(PlanFrom(options, read, settings, blueprint));
    return Summarize(blueprint, ours);
  });
}

BloomStatus BloomFilterGetStats(const BloomFilter *bf, BloomFilterStats *stats) {
  return WriteStruct(stats, [&](BloomFilterStats &ours) {
    return With(bf, [&](const Filter &filter) { ours = Statistics(filter); });
  });
}

uint64_t BloomFilterByteSize(const BloomFilter *bf) { return Get<uint64_t>(bf, ByteSize); }

BloomStatus BloomFilterMerge(BloomFilter *into, const BloomFilter *from) {
  return Combine(Merge, into, from);
}

BloomStatus BloomFilterSetRate(BloomFilter *bf, double rate) {
  return With(bf, [=](Filter &filter) { return SetRate(filter, rate); });
}

BloomStatus BloomFilterIntersect(BloomFilter *into, const BloomFilter *from) {
  return Combine(Intersect, into, from);
}

BloomStatus BloomFilterEstimateUnion(const BloomFilter *a, const BloomFilter *b, double *keys) {
  return Estimate(EstimateUnion, a, b, keys);
}

BloomStatus BloomFilterEstimateIntersection(const BloomFilter *a, const BloomFilter *b,
                                            double *keys) {
  return Estimate(EstimateIntersection, a, b, keys);
}

BloomStatus BloomFilterShrink(BloomFilter *bf, double rate) {
  return With(bf, [=](Filter &filter) { return Shrink(filter, rate); });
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
