// A set of keys that keeps its rate however many come: a growing filter, or one generation of a
// window filter. It is blocked tables, which may be none, and then a table of fingerprints.
//
// A guess of the count gets one blocked table, the smallest and fastest way to hold keys. Once that
// is full, or anything else is beside it, new keys go to the fingerprints. Other blocked tables
// come from merges and from version 1 files, and take no more keys.
//
// The tables' rates add up. The set keeps that sum, and lengthens the checks of new keys whenever
// what is left of its rate runs low.
#pragma once

#include <bloomkit/bloom_filter.h>

#include "kinds/blocked/block_table.h"
#include "kinds/growing/fingerprint_table.h"

namespace bloomkit::core {

class GrowingSet {
 public:
  // Batches come in runs of at most this many keys.
  static constexpr size_t kRunKeys = 384;

  // About what the largest table can hold. It settles which hash a rate needs.
  static constexpr double kKeysToHashFor = 0x1p36;

  struct Promise {
    double rate;
    bool wide_hash;
  };

  // ---- In a directory, a set is its summary and then its tables ----

  // With `concurrent`, a guess sizes the fingerprints instead of a blocked table.
  [[nodiscard]] static BloomStatus Plan(uint64_t guess, Promise promise, bool concurrent,
                                        Directory &tables);
  static void Summarize(std::span<const TableEntry> entries, BloomFilterPlan &plan);
  // How many of the entries make up the first set, or 0 if it is not sound.
  static size_t CountEntries(std::span<const TableEntry> entries);
  // A version 1 file's stages, which have no summary.
  static bool AreStages(std::span<const TableEntry> entries);

  explicit GrowingSet(Promise promise) : promise_(promise) {}

  // One of these follows the constructor. Without any, the set is empty and takes no keys.
  [[nodiscard]] BloomStatus Init(std::span<const TableEntry> entries);
  [[nodiscard]] BloomStatus Read(std::span<const TableEntry> entries, TableSource &source);
  [[nodiscard]] BloomStatus CopyFrom(const GrowingSet &other);

  void Describe(Directory &tables) const;
  [[nodiscard]] BloomStatus Write(TableSink &sink) const;

  uint64_t keys() const;
  uint64_t byte_size() const;
  BloomStatus status() const {
    const bool saturated = fingerprints_ != nullptr && fingerprints_->saturated();
    return saturated ? BLOOM_OVERFULL : status_.load(std::memory_order_relaxed);
  }
  void AddToStatistics(BloomFilterStats &stats, uint64_t &cells, uint64_t &used_cells) const;

  // ---- Keys ----

  BLOOMKIT_INLINE int Test(Digest digest) const {
    if (is_filling_guess()) return stages_[0]->table.Test(Remix(digest));
    if (stage_count() == 0 && fingerprints_ != nullptr) return fingerprints_->Test(digest);
    return TestEachTable(digest);
  }
  // Returns whether the key was new.
  BLOOMKIT_INLINE int Add(Digest digest) {
    if (room_in_guess() > 0) {
      const int is_new = stages_[0]->table.InsertIsNew(Remix(digest));
      stages_[0]->keys += static_cast<uint64_t>(is_new);
      return is_new;
    }
    if (stage_count() > 0 || needs_room()) return AddAnywhere(digest);
    return AddToFingerprints(digest);
  }

  void Prefetch(Digest digest) const {
    if (fingerprints_ == nullptr) return;
    const FingerprintView view = fingerprints_->view();
    core::Prefetch(view.Slots(RowOf(view.SpotOf(PointOf(digest)).node)));
  }
  uint64_t room() const { return room_in_guess() + (needs_room() ? 0 : admitted_ - keys_); }

  // These set `found` for the keys of a run that are present, and leave it for the others.
  void FindMany(const Keys &run, Digests digests, uint8_t *found) const;
  void AddMany(const Keys &run, Digests digests, uint8_t *found);  // `found` starts at 0

  // The table that holds all the keys, if one blocked table does. It takes remixed keys.
  const BlockTable *only_table() const { return is_filling_guess() ? &stages_[0]->table : nullptr; }
  // Adds a batch of any size to it, if that has room for them all.
  bool AddAllToGuess(const Keys &keys, uint8_t *is_new);

  // ---- The whole set ----

  void Clear();
  void Fill();
  BloomStatus Merge(const GrowingSet &other);
  BloomStatus SetRate(double rate);
  // Gives back what memory it can, as it will take no more keys.
  void Trim();
  // Forgets its keys and gives back its memory. Only a pinned set can take keys afterwards.
  void Expire();

  // ---- For several writers, which keep out of each other's buckets: see Generations ----

  [[nodiscard]] BloomStatus Pin();
  FingerprintTable &fingerprints() const { return *fingerprints_; }
  void FindInStages(const Keys &run, Digests digests, uint8_t *found) const;
  int TestStages(Digest digest) const;
  void CountAdded(uint64_t keys) { keys_.fetch_add(keys, std::memory_order_relaxed); }
  bool needs_room() const {
    return keys_.load(std::memory_order_relaxed) >= admitted_.load(std::memory_order_relaxed);
  }
  bool is_far_behind() const { return keys_ > admitted_ + admitted_ / 64; }

  // exclude(node, change) runs `change` with writers kept out of that node's stripe, or out of all
  // of them if the node is 0. It tells `change` the first node of the next stripe.
  using Exclude = FunctionRef<void(uint32_t node, FunctionRef<void(uint32_t end)> change)>;
  void MakeRoom(Exclude exclude);

 private:
  static constexpr size_t kMaxStages = 32;  // and one more of each layout: see Merge

  struct Stage {
    BlockTable table;
    uint64_t capacity = 0;  // 0 for one from a merge
    uint64_t keys = 0;
    bool remixed = true;

    TableEntry Describe() const;
    int Test(Digest digest) const {
      return table.Test({remixed ? Remix(digest).low : digest.low, digest.high});
    }
  };

  size_t stage_count() const { return stage_count_.load(std::memory_order_relaxed); }
  std::span<const Owned<Stage>> stages() const { return {stages_.data(), stage_count()}; }
  bool is_filling_guess() const {
    return fingerprints_ == nullptr && stage_count() == 1 && stages_[0]->remixed;
  }
  uint64_t room_in_guess() const {
    if (!is_filling_guess()) return 0;
    return stages_[0]->capacity - std::min(stages_[0]->capacity, stages_[0]->keys);
  }

  static double GuessRate(Promise promise);
  static uint32_t CheckWidthFor(Promise promise, double spent);
  bool needs_longer_checks() const;
  void ResetFingerprints();
  void FitGuessToRate();
  double BoundOf(const Stage &stage, uint64_t keys) const;
  double MeasureRate() const;
  void SetSpent(double spent);
  void Settle(double present_rate);

  BloomStatus MakeTables(std::span<const TableEntry> entries, TableSource *source);
  static BloomStatus CopyStage(const Stage &from, Owned<Stage> &copy);
  void AddStage(Owned<Stage> stage);
  void DropStages(size_t kept);

  int TestEachTable(Digest digest) const;
  int AddAnywhere(Digest digest);
  BLOOMKIT_INLINE int AddToFingerprints(Digest digest) {
    const int is_new = fingerprints_->Add(digest);
    keys_.store(keys_.load(std::memory_order_relaxed) + static_cast<uint64_t>(is_new),
                std::memory_order_relaxed);
    return is_new;
  }
  BloomStatus StartFingerprints();
  BloomStatus Grow(Exclude exclude);
  void MakeRoom();

  bool Swallows(const Stage &theirs, uint64_t &union_keys) const;
  bool HasAllOf(const Stage &theirs) const;
  BloomStatus MergeFingerprints(const GrowingSet &other, Owned<FingerprintTable> &merged,
                                uint64_t &keys) const;
  void TakeStage(Owned<Stage> stage);

  Owned<FingerprintTable> fingerprints_;
  std::atomic<size_t> stage_count_ = 0;
  std::atomic<uint64_t> keys_ = 0;      // in the fingerprints
  std::atomic<uint64_t> admitted_ = 0;  // how many of those `spent_` allows for
  std::atomic<BloomStatus> status_ = BLOOM_OK;

  Promise promise_;
  double spent_ = 0;  // of the rate
  uint32_t first_buckets_ = FingerprintTable::kFewestBuckets;
  bool pinned_ = false;
  bool growth_failed_ = false;
  bool has_summary_ = true;  // false for a version 1 file's stages, until they change
  std::array<Owned<Stage>, kMaxStages + 2> stages_;
};

}  // namespace bloomkit::core
