// The window filter, which forgets. Each quarter of a window has a growing set of its own, and the
// latest five are kept: so a key stays for at least four quarters, and is gone after five.
#pragma once

#include "kinds/growing/generations.h"

namespace bloomkit::core {

class WindowFilter : public Generations {
 public:
  static constexpr Traits kTraits{.name = "window",
                                  .options = kTakesKeysAndRate | kTakesSeedAndHash | kTakesWindow,
                                  .abilities = kFill | kAdvance | kQueueInserts,
                                  .concurrent = true,
                                  .grows = true};

  static BloomStatus Plan(const BloomFilterOptions &options, Blueprint &blueprint);
  static BloomStatus Summarize(const Blueprint &blueprint, BloomFilterPlan &plan);
  static bool IsSound(const Blueprint &blueprint);

  WindowFilter(const Blueprint &blueprint, const Settings &settings)
      : Generations(blueprint, settings, kMost) {}

  BloomStatus Init(const Blueprint &blueprint);
  BloomStatus Read(const Blueprint &blueprint, TableSource &source);
  BloomStatus CopyFrom(const WindowFilter &other);
  BloomStatus Describe(Directory &tables) const;

  void Survey(BloomFilterStats &stats) const;
  void Clear();
  void Fill();
  BloomStatus Advance(uint64_t now);

 private:
  BloomStatus MakeFrom(const Blueprint &blueprint, TableSource *source);
  size_t QuartersUntil(uint64_t now) const;
  uint64_t GuessNextQuarter() const;
  BloomStatus MakeNextSet(uint64_t guess, Owned<GrowingSet> &set) const;

  uint64_t window_ = 0;
  std::atomic<uint64_t> time_ = 0;
};

}  // namespace bloomkit::core
