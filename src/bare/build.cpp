#include "bare/build.h"

#include <algorithm>

namespace bloomkit::core::bare {
namespace {

// From so many sixteenths of a bit for each key, these probes give a lower rate than those before.
struct Choice {
  uint16_t sixteenths;
  uint8_t probes;
};

constexpr std::array<Choice, 15> kScatteredChoices{{{34, 2},
                                                    {57, 3},
                                                    {81, 4},
                                                    {104, 5},
                                                    {127, 6},
                                                    {150, 7},
                                                    {173, 8},
                                                    {207, 10},
                                                    {254, 12},
                                                    {300, 14},
                                                    {346, 16},
                                                    {414, 20},
                                                    {507, 24},
                                                    {599, 28},
                                                    {692, 32}}};

// Six or seven lanes would lower the rate by 5% at most, and could not use vectors.
constexpr std::array<Choice, 8> kBlockedChoices{
    {{35, 2}, {59, 3}, {84, 4}, {109, 5}, {156, 8}, {242, 16}, {414, 24}, {584, 32}}};

// A little over the number of distinct keys that set so many bits. That is -ln(1 - fill) times the
// bits over the probes, and the logarithm is close to fill * (6 - fill) / (6 - 4 * fill).
uint64_t MostDistinctKeys(Layout layout, uint64_t set_bits) {
  constexpr uint64_t kWhole = 1 << 16;
  const uint64_t fill = set_bits * kWhole / layout.bits();
  const uint64_t keys = set_bits * (6 * kWhole - fill) / ((6 * kWhole - 4 * fill) * layout.probes);
  return keys + keys / 16 + 2;
}

}  // namespace

Layout BestLayout(size_t size, uint64_t keys) {
  Layout layout{size, 1};
  const uint64_t sixteenths = 16 * 8 * uint64_t{size - 1};
  for (const Choice choice :
       layout.scattered() ? std::span<const Choice>(kScatteredChoices) : kBlockedChoices) {
    if (choice.sixteenths * keys > sixteenths) break;
    layout.probes = choice.probes;
  }
  return layout;
}

void Build(std::span<uint8_t> bytes, std::span<const uint64_t> hashes) {
  if (bytes.size() < Layout::kFewestBytes) return std::fill(bytes.begin(), bytes.end(), 0);
  const auto insert = ActiveLoops<Loops>().insert;
  Layout layout = BestLayout(bytes.size(), hashes.size());
  const uint64_t set_bits = insert(bytes.data(), layout, hashes);

  // Repeats make the bytes seem more crowded than they are, and so lead to too few probes.
  if (2 * set_bits < layout.bits()) {
    const Layout better = BestLayout(bytes.size(), MostDistinctKeys(layout, set_bits));
    if (better.probes > layout.probes) {
      layout = better;
      insert(bytes.data(), layout, hashes);
    }
  }
  layout.WriteEnding(bytes.data());
}

}  // namespace bloomkit::core::bare
