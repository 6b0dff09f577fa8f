#include "kinds/growing/set_entries.h"

#include <algorithm>

#include "kinds/blocked/sizing.h"
#include "kinds/growing/budget.h"
#include "kinds/growing/fingerprint_table.h"
#include "kinds/growing/stages.h"

namespace bloomkit::core {

Summary Summary::Of(const TableEntry &entry) {
  return {entry.keys, entry.capacity, std::bit_cast<double>(entry.details[0]), entry.details[1]};
}

TableEntry Summary::entry() const {
  return {.capacity = admitted,
          .keys = keys,
          .layout = TableLayout::kSummary,
          .details = {std::bit_cast<uint64_t>(spent), first_buckets}};
}

uint64_t Summary::MostKeysIn(std::span<const TableEntry> fingerprints) {
  return fingerprints.empty() ? 0 : fingerprints[0].bits / 16 + fingerprints[2].bits;
}

BloomStatus SetEntries::Plan(uint64_t guess, double rate, bool wide_hash, Directory &tables) {
  const GrowthBudget budget(rate, wide_hash);
  if (guess == 0) {
    constexpr uint32_t kBuckets = FingerprintTable::kFewestBuckets;
    tables.Add(Summary{.first_buckets = kBuckets}.entry());
    for (const TableEntry &entry : FingerprintTable::DescribeEmpty(kBuckets, budget.CheckWidth())) {
      tables.Add(entry);
    }
    return BLOOM_OK;
  }
  // More space than a blocked filter is allowed, to stay at one cache line down to lower rates.
  constexpr Sizing kSizing{BlockLayout::kBits, 1.25};
  Design design{};
  BLOOMKIT_TRY(kSizing.ForKeys(guess, budget.GuessRate(), wide_hash, design));
  const auto spent = static_cast<float>(RateBound(design, static_cast<double>(guess)));
  tables.Add(Summary{.spent = spent}.entry());
  tables.Add({.bits = design.bits(),
              .capacity = guess,
              .rounds = design.rounds,
              .layout = TableLayout::kRemixedBlocks});
  return BLOOM_OK;
}

SetEntries::SetEntries(std::span<const TableEntry> entries) : rest(entries) {
  const auto take = [&](size_t count) {
    return std::exchange(rest, rest.subspan(count)).first(count);
  };
  if (!rest.empty() && rest[0] == Summary::Of(rest[0]).entry()) summary = Summary::Of(take(1)[0]);
  stages = take(static_cast<size_t>(std::find_if_not(rest.begin(), rest.end(), Stage::IsSound) -
                                    rest.begin()));
  if (rest.size() >= 3 && FingerprintTable::IsSound(rest.first<3>())) fingerprints = take(3);
}

bool SetEntries::IsSound() const {
  const uint32_t buckets = fingerprints.empty() ? 0 : FingerprintTable::BucketsIn(fingerprints[0]);
  return summary && stages.size() <= Stages::kMostInAFile && summary->spent >= 0 &&
         summary->spent <= 1 &&
         std::max(summary->keys, summary->admitted) <= Summary::MostKeysIn(fingerprints) &&
         summary->first_buckets <= buckets &&
         summary->first_buckets >= std::min(buckets, FingerprintTable::kFewestBuckets);
}

bool SetEntries::IsOfRelease1() const {
  return !summary && fingerprints.empty() && stages.size() <= BLOOM_MAX_MERGED_TABLES &&
         std::all_of(stages.begin(), stages.end(), [](const TableEntry &entry) {
           return entry.layout == TableLayout::kMain && entry.capacity > 0;
         });
}

void SetEntries::Summarize(BloomFilterPlan &plan) const {
  if (stages.empty()) {
    plan.byte_size = (fingerprints[0].bits + fingerprints[1].bits) / 8;
    plan.probes = 1;
    plan.keys = FingerprintTable::KeysFor(FingerprintTable::BucketsIn(fingerprints[0]));
  } else {
    plan.byte_size = stages[0].bits / 8;
    plan.probes = stages[0].rounds * GeometryOf(BlockLayout::kBits).lanes;
    plan.keys = stages[0].capacity;
  }
}

}  // namespace bloomkit::core
