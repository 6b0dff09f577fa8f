// What can be done to a filter of any kind. Inserts and look-ups of one key are in src/calls.
#pragma once

#include <optional>

#include "filter/filter.h"

namespace bloomkit::core {

// ---- Kinds and blueprints ----

const char *NameOf(Kind kind);  // null for a number that is no kind
std::optional<Kind> KindNamed(std::string_view name);
bool Can(const Filter &filter, Ability ability);

[[nodiscard]] BloomStatus Plan(const BloomFilterOptions &options, const Settings &settings,
                               Blueprint &blueprint);
[[nodiscard]] BloomStatus Summarize(const Blueprint &blueprint, BloomFilterPlan &plan);

// Whether a filter can be made from a stored blueprint, and then with these settings.
bool IsSound(const Blueprint &blueprint);
[[nodiscard]] BloomStatus CheckSettings(const Blueprint &blueprint, const Settings &settings);

// ---- Life cycle ----

[[nodiscard]] BloomStatus MakeEmpty(const Blueprint &blueprint, const Settings &settings,
                                    Filter *&filter);
[[nodiscard]] BloomStatus MakeStored(const Blueprint &blueprint, const Settings &settings,
                                     TableSource &source, Filter *&filter);
[[nodiscard]] BloomStatus MakeCopy(const Filter &from, Filter *&filter);
void Destroy(Filter &filter);

// ---- Saving and inspecting ----

[[nodiscard]] BloomStatus Describe(const Filter &filter, Blueprint &blueprint);
[[nodiscard]] BloomStatus WriteTables(const Filter &filter, TableSink &sink);

// Calls `use` with the filter, or with a copy if other threads could resize it meanwhile.
[[nodiscard]] BloomStatus WithFixedSize(const Filter &filter,
                                        FunctionRef<BloomStatus(const Filter &)> use);

uint64_t ByteSize(const Filter &filter);
BloomFilterStats Statistics(const Filter &filter);

// ---- Keys ----

// How many more inserts are sure to give BLOOM_OK, for a kind that has kQueueInserts.
uint64_t SafeInserts(const Filter &filter);

BloomStatus TestMany(const Filter &filter, const Keys &keys, uint8_t *results);
BloomStatus InsertMany(Filter &filter, const Keys &keys);
BloomStatus InsertIsNewMany(Filter &filter, const Keys &keys, uint8_t *is_new);

BloomStatus Remove(Filter &filter, Digest digest);
BloomStatus Occurrences(const Filter &filter, Digest digest, uint64_t &at_most);
BloomStatus RemoveMany(Filter &filter, const Keys &keys, uint8_t *removed);

// ---- The whole filter ----

BloomStatus SetLabel(Filter &filter, std::string_view text);
BloomStatus Clear(Filter &filter);
BloomStatus Fill(Filter &filter);
BloomStatus Shrink(Filter &filter, double rate);
BloomStatus SetRate(Filter &filter, double rate);
BloomStatus Advance(Filter &filter, uint64_t now);
BloomStatus Freeze(Filter &filter);

// ---- Two filters ----

BloomStatus Merge(Filter &into, const Filter &from);
BloomStatus Intersect(Filter &into, const Filter &from);
BloomStatus EstimateUnion(const Filter &a, const Filter &b, double &keys);
BloomStatus EstimateIntersection(const Filter &a, const Filter &b, double &keys);

}  // namespace bloomkit::core
