// The members of a kind's class. kinds.h holds every kind to them.
#pragma once

#include <concepts>

#include "filter/filter.h"

namespace bloomkit::core {

template <class Result>
concept IsStatus = std::same_as<Result, BloomStatus>;

// clang-format off
template <class Class>
concept Plans = requires(const BloomFilterOptions &options, Blueprint &blueprint,
                         BloomFilterPlan &plan) {
  // Adds the tables, and may change the hash and the rate.
  { Class::Plan(options, blueprint) } -> IsStatus;
  { Class::Summarize(blueprint, plan) } -> IsStatus;
  // For a stored blueprint, in which no table is over kMaxBits.
  { Class::IsSound(blueprint) } -> std::same_as<bool>;
};

template <class Class>
concept HoldsTables = requires(Class &kind, const Class &other, const Blueprint &blueprint,
                               const Settings &settings, TableSource &source, Directory &tables,
                               TableSink &sink, BloomFilterStats &stats) {
  Class(blueprint, settings);
  // One of these three follows the constructor.
  { kind.Init(blueprint) } -> IsStatus;
  { kind.Read(blueprint, source) } -> IsStatus;
  { kind.CopyFrom(other) } -> IsStatus;

  { other.Describe(tables) } -> IsStatus;
  { other.Write(sink) } -> IsStatus;
  { other.ByteSize() } -> std::same_as<uint64_t>;
  other.Survey(stats);
  kind.Clear();
};

template <class Class>
concept TakesBatches = requires(Class &kind, const Class &other, const Keys &keys,
                                uint8_t *answers) {
  { other.TestMany(keys, answers) } -> IsStatus;
  { kind.InsertMany(keys) } -> IsStatus;
  { kind.InsertIsNewMany(keys, answers) } -> IsStatus;
};

template <class Class>
concept TakesDigests = requires(Class &kind, const Class &other, Digest digest, int &is_new) {
  { other.Test(digest) } -> std::same_as<int>;
  { kind.Insert(digest) } -> IsStatus;
  { kind.InsertIsNew(digest, is_new) } -> IsStatus;
  other.Prefetch(digest);
};

// Whether the same key has the same place in two filters, given that they hash alike.
template <class Class>
concept Pairs = requires(const Class &other) { { other.Matches(other) } -> std::same_as<bool>; };

// The abilities that the class has the members for.
template <class Class>
constexpr uint32_t AbilitiesOf() {
  return
    BitIf(requires(Class &kind) { kind.Fill(); }, kFill) |
    BitIf(requires(Class &kind, Digest digest, const Keys &keys, uint8_t *removed_or_null) {
            { kind.Remove(digest) } -> IsStatus;
            { kind.RemoveMany(keys, removed_or_null) } -> IsStatus;
            { kind.Occurrences(digest) } -> std::same_as<uint64_t>;
          }, kRemove) |
    BitIf(Pairs<Class> && requires(Class &kind) { { kind.Merge(kind) } -> IsStatus; }, kMerge) |
    BitIf(Pairs<Class> && requires(Class &kind) { { kind.Intersect(kind) } -> IsStatus; },
          kIntersect) |
    BitIf(Pairs<Class> && requires(const Class &kind) { kind.EstimateUnion(kind); },
          kEstimateUnion) |
    BitIf(requires(Class &kind, double rate) { { kind.Shrink(rate) } -> IsStatus; }, kShrink) |
    BitIf(requires(Class &kind, double rate) { { kind.SetRate(rate) } -> IsStatus; }, kSetRate) |
    BitIf(requires(Class &kind, uint64_t now) { { kind.Advance(now) } -> IsStatus; }, kAdvance) |
    BitIf(requires(Class &kind) { { kind.Freeze() } -> IsStatus; }, kFreeze) |
    // So many more inserts are sure to give BLOOM_OK, and as one batch do just what they would alone.
    BitIf(requires(const Class &kind) { { kind.SafeInserts() } -> std::same_as<uint64_t>; },
          kQueueInserts);
}

// It declares exactly the abilities that it has, so a misspelt member does not compile.
template <class Class>
concept FilterKind = std::derived_from<Class, Filter> && Plans<Class> && HoldsTables<Class> &&
                     TakesBatches<Class> &&
                     (TakesDigests<Class> || (Class::kTraits.options & kTakesStringHashes) != 0) &&
                     Class::kTraits.abilities == AbilitiesOf<Class>();
// clang-format on

}  // namespace bloomkit::core
