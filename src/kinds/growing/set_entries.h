// A growing set's entries in a directory: a summary, its stages, and then three entries for its
// fingerprints. docs/format.md specifies them, under "Sets".
#pragma once

#include <bloomkit/bloom_filter.h>

#include <optional>

#include "store/directory.h"

namespace bloomkit::core {

// What a set needs to go on growing. Look-ups need none of it.
struct Summary {
  uint64_t keys = 0;  // this and the next two are its GrowthBudget's
  uint64_t admitted = 0;
  double spent = 0;
  uint64_t first_buckets = 0;

  static Summary Of(const TableEntry &entry);
  TableEntry entry() const;
  // A loose limit on `keys` and `admitted`, so that a small file cannot ask for a huge table.
  static uint64_t MostKeysIn(std::span<const TableEntry> fingerprints);
};

struct SetEntries {
  // Adds an empty set's entries: a blocked table for `guess` keys, or fingerprints if that is 0.
  [[nodiscard]] static BloomStatus Plan(uint64_t guess, double rate, bool wide_hash,
                                        Directory &tables);

  // Takes from the front of `entries` as many as can belong to one set.
  explicit SetEntries(std::span<const TableEntry> entries);

  bool has_table() const { return !stages.empty() || !fingerprints.empty(); }
  bool IsSound() const;
  bool IsOfRelease1() const;  // release 1.0 wrote stages alone
  void Summarize(BloomFilterPlan &plan) const;

  std::optional<Summary> summary;
  std::span<const TableEntry> stages;
  std::span<const TableEntry> fingerprints;  // three or none
  std::span<const TableEntry> rest;          // the entries after this set
};

}  // namespace bloomkit::core
