// The window filter, which forgets. Each quarter of a window has a growing set of its own, its
// generation, with a fifth of the rate. The newest takes the keys, and the latest five are kept: so
// a key stays for at least four quarters, and is gone after five.
//
// A file may be much older than the keys that are inserted after it is opened. Until the first
// Advance such keys are *undated*: they go into the newest generation, and also into a set of their
// own. If that Advance reaches a new quarter, that set becomes the new quarter's generation.
#pragma once

#include "filter/filter.h"
#include "kinds/growing/set.h"

namespace bloomkit::core {

class WindowFilter : public Filter {
 public:
  static constexpr Traits kTraits{.name = "window",
                                  .options = kTakesKeysAndRate | kTakesSeedAndHash | kTakesWindow,
                                  .abilities = kFill | kAdvance | kQueueInserts,
                                  .concurrent = true,
                                  .grows = true};

  static BloomStatus Plan(const BloomFilterOptions &options, Blueprint &blueprint);
  static BloomStatus Summarize(const Blueprint &blueprint, BloomFilterPlan &plan);
  static bool IsSound(const Blueprint &blueprint);

  using Filter::Filter;

  BloomStatus Init(const Blueprint &blueprint) { return Open(blueprint, nullptr); }
  BloomStatus Read(const Blueprint &blueprint, TableSource &source) {
    return Open(blueprint, &source);
  }
  BloomStatus CopyFrom(const WindowFilter &other);
  BloomStatus Describe(Directory &tables) const;
  BloomStatus Write(TableSink &sink) const;
  uint64_t ByteSize() const;
  void Survey(BloomFilterStats &stats) const;

  int Test(Digest digest) const;
  BloomStatus Insert(Digest digest);
  BloomStatus InsertIsNew(Digest digest, int &is_new);
  void Prefetch(Digest digest) const;
  uint64_t SafeInserts() const {
    return status() == BLOOM_OK ? generations_.back().SafeInserts() : 0;
  }

  BloomStatus TestMany(const Keys &keys, uint8_t *results) const;
  BloomStatus InsertMany(const Keys &keys);
  BloomStatus InsertIsNewMany(const Keys &keys, uint8_t *is_new);

  void Clear();
  void Fill();
  BloomStatus Advance(uint64_t now);

 private:
  static constexpr size_t kGenerations = 5;

  enum class Clock : uint8_t {
    kUnset,    // no time is known, so the next Advance drops no generation
    kStored,   // the time is a file's, and new keys are undated
    kRunning,  // Advance has been called
  };

  GrowingSet NoTables() const { return {hasher, rate / kGenerations}; }
  GrowingSet &newest() { return generations_.back(); }
  std::span<const GrowingSet> older() const {
    return std::span(generations_).first(kGenerations - 1);
  }
  BloomStatus status() const {
    return older_overfull_ ? BLOOM_OVERFULL : generations_.back().status();
  }
  void NoteOlderStatus();
  // Returns whether inserts must go to `undated_` too, and if so makes sure that it has a table.
  bool PrepareUndated() { return clock_ == Clock::kStored && StartUndated(); }
  bool StartUndated();

  BloomStatus Open(const Blueprint &blueprint, TableSource *source);
  BloomStatus StartGeneration(uint64_t guess, GrowingSet &made) const;
  BloomStatus PassQuarters(size_t quarters);
  size_t QuartersUntil(uint64_t now) const;
  uint64_t GuessNextQuarter() const;

  // The oldest is first.
  std::array<GrowingSet, kGenerations> generations_{NoTables(), NoTables(), NoTables(), NoTables(),
                                                    NoTables()};
  GrowingSet undated_ = NoTables();  // look-ups skip it, as newest() has its keys too
  bool older_overfull_ = false;
  uint64_t window_ = 0;
  uint64_t time_ = 0;
  Clock clock_ = Clock::kUnset;
};

}  // namespace bloomkit::core
