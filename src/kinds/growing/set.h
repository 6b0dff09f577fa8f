// A set of keys that grows, and keeps its rate.
//
// If the caller guesses the number of keys, the set starts with a blocked table for that many,
// which is called *the guess*. Once the guess is full, or a merge has put a table beside it, new
// keys go to a table of fingerprints, which grows. A key is present if any table has it.
#pragma once

#include "kinds/growing/budget.h"
#include "kinds/growing/fingerprint_table.h"
#include "kinds/growing/set_entries.h"
#include "kinds/growing/stages.h"

namespace bloomkit::core {

// Hashes the batch in *runs* of up to kRunKeys keys. For each run, zeroes its part of `answers` and
// calls visit(digests, count, that part).
void ForEachRun(const Keys &keys, uint8_t *answers,
                FunctionRef<void(Digests, size_t, uint8_t *)> visit);

// Turns "was found" into "is new", or back.
inline void Invert(uint8_t *answers, size_t count) {
  for (uint8_t &answer : std::span(answers, count)) answer ^= 1;
}

class GrowingSet {
 public:
  // A new set has no table. Open or CopyFrom must give it one before it takes keys.
  GrowingSet(const KeyHasher &hasher, double rate)
      : hasher_(&hasher), budget_(rate, hasher.wide()) {}

  bool has_table() const { return stages_.size() > 0 || fingerprints_ != nullptr; }
  BloomStatus status() const {
    const bool is_saturated = fingerprints_ != nullptr && fingerprints_->saturated();
    return is_saturated ? BLOOM_OVERFULL : budget_.status();
  }

  // ---- set_keys.cpp ----

  int Test(Digest digest) const {
    if (stages_.size() == 0 && fingerprints_ != nullptr) return fingerprints_->Test(digest);
    if (has_only_guess()) return stages_.first().table.Test(Remix(digest));
    return TestEachTable(digest);
  }
  BloomStatus Insert(Digest digest) {
    Add(digest);
    return status();
  }
  BloomStatus InsertIsNew(Digest digest, int &is_new) {
    is_new = Add(digest);
    return status();
  }
  void Prefetch(Digest digest) const;
  uint64_t SafeInserts() const {
    return status() == BLOOM_OK ? room_in_guess() + budget_.room() : 0;
  }

  BloomStatus TestMany(const Keys &keys, uint8_t *results) const;
  BloomStatus InsertMany(const Keys &keys);
  BloomStatus InsertIsNewMany(const Keys &keys, uint8_t *is_new);
  // Sets `found` for the keys of a run that are present, and leaves it for the others.
  void FindRun(Digests digests, size_t count, uint8_t *found) const;
  // Does the same, and adds the keys that were absent. The caller must zero `found` first.
  void AddRun(Digests digests, size_t count, uint8_t *found);

  // ---- set_contents.cpp ----

  // With no source, the tables are empty.
  [[nodiscard]] BloomStatus Open(const SetEntries &entries, TableSource *source);
  [[nodiscard]] BloomStatus CopyFrom(const GrowingSet &other);
  BloomStatus Describe(Directory &tables) const;
  [[nodiscard]] BloomStatus Write(TableSink &sink) const;
  uint64_t keys() const;
  uint64_t ByteSize() const;
  static void SurveyAll(std::span<const GrowingSet> sets, BloomFilterStats &stats);

  void Clear();
  void Fill();
  // Frees what memory it can. The set must take no more keys afterwards.
  void Trim();

  // ---- merging.cpp ----

  BloomStatus Merge(const GrowingSet &other);
  [[nodiscard]] BloomStatus SetRate(double rate);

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

  // ---- growth.cpp ----

  BloomStatus MakeFingerprints(uint32_t buckets, uint32_t check_width);
  bool StartFingerprints();
  void AdmitMoreKeys();
  BloomStatus GrowFingerprints();
  void PackIfSmall();

  double MeasureRate() const;
  void RestartBudget(double present_rate);

  const KeyHasher *hasher_;
  Owned<FingerprintTable> fingerprints_;  // null until a key needs it
  uint32_t first_buckets_ = 0;            // the fingerprints' first size, for Clear
  GrowthBudget budget_;
  Stages stages_;
};

}  // namespace bloomkit::core
