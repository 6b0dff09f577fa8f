// The growing filter, which is the default. It keeps its rate however many keys come.
//
// A guess of their number gets a blocked table, the smallest and fastest way to hold keys. Once
// that is full, or has any other table beside it, new keys go to a table of fingerprints, which
// grows. A key is present if any table has it.
//
//   growing.cpp        inserts and look-ups
//   growth.cpp         making room, and starting afresh
//   merging.cpp        merging two filters
//   growing_files.cpp  plans, files, copies and statistics
//   budget.h           how much of the rate is spent
//   stages.h, fingerprint_table.h  the two sorts of table
#pragma once

#include "filter/filter.h"
#include "kinds/growing/budget.h"
#include "kinds/growing/fingerprint_table.h"
#include "kinds/growing/stages.h"

namespace bloomkit::core {

// For each run of kRunKeys, calls visit(digests, count, the run's part of `answers`), which it has
// zeroed.
void ForEachRun(const Keys &keys, uint8_t *answers,
                FunctionRef<void(Digests, size_t, uint8_t *)> visit);

// Turns "was found" into "is new", or back.
inline void Invert(uint8_t *answers, size_t count) {
  for (uint8_t &answer : std::span(answers, count)) answer ^= 1;
}

class GrowingFilter : public Filter {
 public:
  static constexpr Traits kTraits{.name = "growing",
                                  .options = kTakesKeysAndRate | kTakesSeedAndHash,
                                  .abilities = kFill | kMerge | kSetRate | kQueueInserts,
                                  .concurrent = true,
                                  .grows = true};

  static BloomStatus Plan(const BloomFilterOptions &options, Blueprint &blueprint);
  static BloomStatus Summarize(const Blueprint &blueprint, BloomFilterPlan &plan);
  static bool IsSound(const Blueprint &blueprint);

  GrowingFilter(const Blueprint &blueprint, const Settings &settings)
      : Filter(blueprint, settings), budget_(rate, hasher.wide()) {}

  BloomStatus Init(const Blueprint &blueprint) { return Open(blueprint.tables.all(), nullptr); }
  BloomStatus Read(const Blueprint &blueprint, TableSource &source) {
    return Open(blueprint.tables.all(), &source);
  }
  BloomStatus CopyFrom(const GrowingFilter &other);
  BloomStatus Describe(Directory &tables) const;
  BloomStatus Write(TableSink &sink) const;
  uint64_t ByteSize() const;
  void Survey(BloomFilterStats &stats) const;

  int Test(Digest digest) const {
    if (stages_.size() == 0 && fingerprints_ != nullptr) return fingerprints_->Test(digest);
    if (has_only_guess()) return stages_.first().table.Test(Remix(digest));
    return TestEachTable(digest);
  }
  BloomStatus Insert(Digest digest) {
    int is_new = 0;
    return InsertIsNew(digest, is_new);
  }
  BloomStatus InsertIsNew(Digest digest, int &is_new) {
    is_new = Add(digest);
    return status();
  }
  void Prefetch(Digest digest) const;
  uint64_t SafeInserts() const;

  BloomStatus TestMany(const Keys &keys, uint8_t *results) const;
  BloomStatus InsertMany(const Keys &keys);
  BloomStatus InsertIsNewMany(const Keys &keys, uint8_t *is_new);

  void Clear();
  void Fill();
  BloomStatus SetRate(double new_rate);
  static bool Matches(const GrowingFilter & /*other*/) { return true; }
  BloomStatus Merge(const GrowingFilter &other);

  // ---- For a window filter, which is made of several ----

  // In a directory, a growing filter is a summary and then its tables: a set, in docs/format.md.
  [[nodiscard]] static BloomStatus PlanSet(uint64_t guess, double rate, bool wide_hash,
                                           Directory &tables);
  static void SummarizeSet(std::span<const TableEntry> entries, BloomFilterPlan &plan);
  // How many of the entries make up the first set, or 0 if it is not sound.
  static size_t CountEntries(std::span<const TableEntry> entries);
  // With no source, the tables are empty. With a summary alone, it takes no keys.
  [[nodiscard]] BloomStatus Open(std::span<const TableEntry> entries, TableSource *source);

  struct Cells {
    uint64_t all = 0;
    uint64_t used = 0;
  };
  void AddToStatistics(BloomFilterStats &stats, Cells &cells) const;
  uint64_t keys() const;
  BloomStatus status() const {
    return fingerprints_ != nullptr && fingerprints_->saturated() ? BLOOM_OVERFULL
                                                                  : budget_.status();
  }

  // Sets `found` for the keys of a run that are present, and leaves it for the others.
  void FindRun(Digests digests, size_t count, uint8_t *found) const;
  // Likewise, and adds the others. It starts with `found` zeroed.
  void AddRun(Digests digests, size_t count, uint8_t *found);
  // Gives back what memory it can, as it will take no more keys.
  void Trim();
  // Forgets its keys and gives back its memory. It takes no keys afterwards.
  void Expire();

 private:
  bool has_only_guess() const {
    return fingerprints_ == nullptr && stages_.size() == 1 && stages_.first().remixed;
  }
  uint64_t room_in_guess() const { return has_only_guess() ? stages_.first().room() : 0; }

  int TestEachTable(Digest digest) const;
  void AddToGuess(const Keys &keys, uint8_t *is_new);
  // These two return whether the key was new.
  int Add(Digest digest) {
    if (room_in_guess() == 0) return AddBeyondGuess(digest);
    const int is_new = stages_.first().table.InsertIsNew(Remix(digest));
    stages_.first().keys += static_cast<uint64_t>(is_new);
    return is_new;
  }
  int AddBeyondGuess(Digest digest);

  void MakeRoom();
  BloomStatus Grow();
  BloomStatus StartFingerprints();
  double BoundOf(const Stage &stage, uint64_t keys) const;
  void FitGuessToRate();
  double MeasureRate() const;
  void RestartBudget(double present_rate);

  Owned<FingerprintTable> fingerprints_;  // null until it is needed
  GrowthBudget budget_;
  Stages stages_;
  uint32_t first_buckets_ = FingerprintTable::kFewestBuckets;  // what Clear goes back to
  bool has_summary_ = true;  // false for a file of release 1.0, until the filter changes
};

}  // namespace bloomkit::core
