#include "kinds/static/static.h"

#include <algorithm>

#include "kinds/static/builder.h"
#include "kinds/static/sizing.h"
#include "platform/threads.h"

namespace bloomkit::core {
namespace {

using ribbon::FingerprintBudget;
using ribbon::Shape;

// The hash is chosen before any key comes, so it must do for about the most that could.
constexpr uint64_t kKeysToHashFor = uint64_t{1} << 36;

constexpr uint8_t kLeastBatch = 8;
constexpr size_t kKeysAtOnce = ribbon::LookUps::kKeysAtOnce;

TableEntry EntryOf(const Shape &shape, uint64_t keys) {
  return {.bits = 8 * shape.bytes(),
          .keys = keys,
          .width = shape.columns,
          .details = {shape.buckets, shape.short_blocks}};
}

Shape LayerShapeOf(const TableEntry &entry) {
  return {.buckets = static_cast<uint32_t>(entry.details[0]),
          .columns = entry.width,
          .short_blocks = static_cast<uint32_t>(entry.details[1])};
}

bool IsSoundLayer(const TableEntry &entry) {
  const Shape shape = LayerShapeOf(entry);
  return ribbon::IsSound(shape) && entry == EntryOf(shape, entry.keys) &&
         entry.keys <= 2 * ribbon::kBlockSlots * uint64_t{shape.buckets};
}

}  // namespace

// Collisions may take more than the other kinds allow them, since Freeze knows the number of keys
// and makes up for them. That keeps to 8 bytes a key down to a rate of 2^-27.
BloomStatus StaticFilter::Plan(const BloomFilterOptions &options, Blueprint &blueprint) {
  if (blueprint.hash == HashFunction::kXxh3 &&
      !FingerprintBudget(blueprint.rate, kKeysToHashFor, false).holds()) {
    blueprint.hash = HashFunction::kXxh3Wide;
  }
  const FingerprintBudget budget(blueprint.rate, options.keys, blueprint.wide_hash());
  uint64_t bytes = 0;
  BLOOMKIT_TRY(ExpectedBytes(budget, options.keys, bytes));
  blueprint.tables.Add({.bits = 8 * bytes, .keys = options.keys, .width = budget.columns()});
  return budget.holds() ? BLOOM_OK : BLOOM_RATE_UNREACHABLE;
}

BloomStatus StaticFilter::Summarize(const Blueprint &blueprint, BloomFilterPlan &plan) {
  const TableEntry &expected = blueprint.tables[0];
  plan.probes = expected.width;
  plan.byte_size = expected.bits / 8;
  plan.keys = expected.keys;
  plan.rate = blueprint.rate;
  return BLOOM_OK;
}

bool StaticFilter::IsSound(const Blueprint &blueprint) {
  const Directory &tables = blueprint.tables;
  return blueprint.HasUsualHashAndRate() && tables.size() >= 1 &&
         tables.size() <= ribbon::Ribbon::kMaxLayers &&
         std::all_of(tables.begin(), tables.end(), IsSoundLayer);
}

StaticFilter::StaticFilter(const Blueprint &blueprint, const Settings &settings)
    : Filter(blueprint, settings), waiting_(blueprint.wide_hash(), settings.threads) {
  least_batch = 0;  // only a batch can return BLOOM_NOT_FROZEN, or fail without adding any key
}

BloomStatus StaticFilter::Init(const Blueprint &blueprint) {
  return waiting_.MakeRoom(blueprint.tables[0].keys);
}

BloomStatus StaticFilter::Read(const Blueprint &blueprint, TableSource &source) {
  BLOOMKIT_TRY(ribbon_.Reserve(blueprint.tables.size()));
  for (const TableEntry &entry : blueprint.tables) {
    Storage table;
    BLOOMKIT_TRY(source.Take(entry, table));
    BLOOMKIT_TRY(ribbon_.AddLayer(LayerShapeOf(entry), entry.keys, std::move(table)));
  }
  MarkFrozen();
  return BLOOM_OK;
}

BloomStatus StaticFilter::CopyFrom(const StaticFilter &other) {
  if (!other.frozen()) return waiting_.CopyFrom(other.waiting_);
  MarkFrozen();
  return ribbon_.CopyFrom(other.ribbon_);
}

BloomStatus StaticFilter::Describe(Directory &tables) const {
  if (!frozen()) return BLOOM_NOT_FROZEN;
  for (const ribbon::Layer &layer : ribbon_.layers()) tables.Add(EntryOf(layer.shape, layer.keys));
  return BLOOM_OK;
}

BloomStatus StaticFilter::Write(TableSink &sink) const {
  for (const ribbon::Layer &layer : ribbon_.layers()) BLOOMKIT_TRY(sink.Put(layer.table()));
  return BLOOM_OK;
}

uint64_t StaticFilter::ByteSize() const { return frozen() ? ribbon_.ByteSize() : waiting_.bytes(); }

void StaticFilter::Survey(BloomFilterStats &stats) const {
  if (!frozen()) {
    stats.estimated_keys = static_cast<double>(waiting_.size());
    stats.present_rate = 1;
    return;
  }
  stats.capacity = ribbon_.KeyCount();
  stats.estimated_keys = static_cast<double>(stats.capacity);
  stats.fill = ribbon_.Fill();
  const double collisions = hasher.wide() ? 0 : stats.estimated_keys * 0x1p-64;
  stats.present_rate = std::min(1.0, ribbon_.PassRate() + collisions);
  if (IsOverfull()) stats.flags |= BLOOM_FLAG_OVERFULL;
}

BloomStatus StaticFilter::Freeze() {
  ribbon::Ribbon built;
  BLOOMKIT_TRY(Build(waiting_, rate, built));
  ribbon_ = std::move(built);
  waiting_.Clear();
  MarkFrozen();
  return IsOverfull() ? BLOOM_OVERFULL : BLOOM_OK;
}

BloomStatus StaticFilter::Insert(Digest digest) {
  BLOOMKIT_TRY(waiting_.MakeRoom(1));
  waiting_.Extend(1).Set(0, digest);
  return BLOOM_OK;
}

BloomStatus StaticFilter::InsertMany(const Keys &keys) {
  BLOOMKIT_TRY(waiting_.MakeRoom(keys.count));
  const ribbon::KeySpan added = waiting_.Extend(keys.count);
  SplitAmongThreads(keys.count, UsefulThreads(keys.count, threads),
                    [&](size_t first, size_t count) {
                      DigestArrays<kKeysAtOnce> digests;
                      for (const size_t end = first + count; first < end; first += kKeysAtOnce) {
                        const size_t some = std::min(kKeysAtOnce, end - first);
                        added.Part(first, some).SetAll(keys.Hash(first, some, digests));
                      }
                    });
  return BLOOM_OK;
}

BloomStatus StaticFilter::TestMany(const Keys &keys, uint8_t *results) const {
  if (!frozen()) {
    std::fill_n(results, keys.count, 1);  // a caller who ignores the status still misses no key
    return BLOOM_NOT_FROZEN;
  }
  SplitAmongThreads(keys.count, UsefulThreads(keys.count, threads),
                    [&](size_t first, size_t count) {
                      DigestArrays<kKeysAtOnce> digests;
                      const auto hash = [&](size_t at, size_t some) {
                        return keys.Hash(first + at, some, digests);
                      };
                      ribbon_.TestMany(count, hasher.wide(), hash, results + first);
                    });
  return BLOOM_OK;
}

void StaticFilter::MarkFrozen() {
  writable = false;
  least_batch = kLeastBatch;
}

// This happens only with a caller's hash, which cannot be widened past 64 bits.
bool StaticFilter::IsOverfull() const {
  return !FingerprintBudget(rate, ribbon_.KeyCount(), hasher.wide()).holds();
}

}  // namespace bloomkit::core
