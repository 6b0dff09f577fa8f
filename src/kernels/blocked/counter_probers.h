// The Probers of counters: see layouts.h. Part of generic.h.
#pragma once

#include "kernels/blocked/layouts.h"

namespace bloomkit::core {
namespace {

template <class Isa>
struct CounterProber : CounterLayout<Isa> {
  using Layout = CounterLayout<Isa>;
  using Part = typename Layout::Part;
  static constexpr bool kIsShort = false;

  static BLOOMKIT_INLINE uint8_t Test(const uint8_t *block, uint64_t hash) {
    Part unused{};
    BLOOMKIT_UNROLL
    for (size_t at = 0; at < Layout::kBytes; at += sizeof(Part)) {
      unused |= Layout::Cells(hash, at) & ~CountersUsed(LoadTable<Part>(block + at));
    }
    return Isa::AnySet(unused);
  }

  static BLOOMKIT_INLINE uint8_t Insert(uint8_t *block, uint64_t hash, const HighCounters *high) {
    return Step<true>(block, hash, *high);
  }

  static BLOOMKIT_INLINE void Remove(uint8_t *block, uint64_t hash, const HighCounters *high) {
    Step<false>(block, hash, *high);
  }

 private:
  template <bool kAdds>
  static BLOOMKIT_INLINE bool Crosses15(const uint8_t *block, uint64_t hash) {
    Part crossing{};
    BLOOMKIT_UNROLL
    for (size_t at = 0; at < Layout::kBytes; at += sizeof(Part)) {
      const Part cells = Layout::Cells(hash, at);
      const auto part = LoadTable<Part>(block + at);
      crossing |= cells & CountersFull(kAdds ? part | cells : part);
    }
    return Isa::AnySet(crossing) != 0;
  }

  template <bool kAdds>
  static BLOOMKIT_INLINE uint8_t Step(uint8_t *block, uint64_t hash, const HighCounters &high) {
    Part unused{};
    Part from_8{};
    std::array<Part, Layout::kBytes / sizeof(Part)> after;
    BLOOMKIT_UNROLL
    for (size_t i = 0; i < after.size(); ++i) {
      const Part cells = Layout::Cells(hash, i * sizeof(Part));
      const auto part = LoadTable<Part>(block + i * sizeof(Part));
      unused |= cells & ~CountersUsed(part);
      from_8 |= cells & part >> 3;
      // A false positive may probe one counter twice while it holds 1, hence the check for 0.
      after[i] = kAdds ? part + cells : part - (cells & CountersUsed(part));
    }
    const uint8_t any_unused = Isa::AnySet(unused);
    // Counters seldom reach even 8, which is quicker to test for.
    if (Isa::AnySet(from_8) != 0 && Crosses15<kAdds>(block, hash)) [[unlikely]] {
      high(block, hash, kAdds);
      return any_unused;
    }
    BLOOMKIT_UNROLL
    for (size_t i = 0; i < after.size(); ++i) StoreTable(block + i * sizeof(Part), after[i]);
    return any_unused;
  }
};

}  // namespace
}  // namespace bloomkit::core
