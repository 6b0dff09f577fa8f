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

// Without vectors, it is quicker to go straight to the byte of each of the four counters.
template <>
struct CounterProber<Scalar> : CounterLayout<Scalar> {
  static constexpr bool kIsShort = false;

  static BLOOMKIT_INLINE uint8_t Test(const uint8_t *block, uint64_t hash) {
    return AnyZero(Gather(block, hash));
  }

  static BLOOMKIT_INLINE uint8_t Insert(uint8_t *block, uint64_t hash, const HighCounters *high) {
    return Step<true>(block, hash, *high);
  }

  static BLOOMKIT_INLINE void Remove(uint8_t *block, uint64_t hash, const HighCounters *high) {
    Step<false>(block, hash, *high);
  }

 private:
  static constexpr uint32_t kOnes = 0x01010101;

  static BLOOMKIT_INLINE uint32_t CounterIn(uint32_t lane, uint64_t hash) {
    return 32 * lane + (static_cast<uint32_t>(hash) * kSalts[lane] >> 27);
  }

  // The probe's counters, one in each byte.
  static BLOOMKIT_INLINE uint32_t Gather(const uint8_t *block, uint64_t hash) {
    uint32_t counts = 0;
    BLOOMKIT_UNROLL
    for (uint32_t lane = 0; lane < 4; ++lane) {
      const uint32_t counter = CounterIn(lane, hash);
      counts |= (uint32_t{block[counter / 2]} >> counter % 2 * 4 & 15) << 8 * lane;
    }
    return counts;
  }

  static BLOOMKIT_INLINE uint8_t AnyZero(uint32_t counts) {
    return ((counts - kOnes) & kOnes << 7) != 0 ? 1 : 0;
  }

  template <bool kAdds>
  static BLOOMKIT_INLINE uint8_t Step(uint8_t *block, uint64_t hash, const HighCounters &high) {
    const uint32_t counts = Gather(block, hash);
    if (((counts + (kAdds ? 2 : 1) * kOnes) & kOnes << 4) != 0) [[unlikely]] {  // to or from 15
      high(block, hash, kAdds);
      return AnyZero(counts);
    }
    BLOOMKIT_UNROLL
    for (uint32_t lane = 0; lane < 4; ++lane) {
      const uint32_t counter = CounterIn(lane, hash);
      const uint32_t one = kAdds || (counts >> 8 * lane & 15) != 0 ? 1 + 15 * (counter % 2) : 0;
      block[counter / 2] = static_cast<uint8_t>(block[counter / 2] + (kAdds ? one : 0 - one));
    }
    return AnyZero(counts);
  }
};

}  // namespace
}  // namespace bloomkit::core
