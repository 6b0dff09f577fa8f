#include "bare/sizing.h"

#include <bloomkit/library.h>

#include <algorithm>
#include <cmath>

#include "bare/build.h"
#include "filter/first_passing.h"
#include "hash/key_hasher.h"
#include "kinds/blocked/model.h"

namespace bloomkit::core::bare {
namespace {

constexpr double kLeastRate = 1e-9;
constexpr double kWorstRate = 0.5;  // a higher one is built to this

// A filter is sized for a few more keys than it gets. A small one varies more from one set of keys
// to the next, and its bytes are few.
constexpr double kScatteredMargin = 1.04;
constexpr double kBlockedMargin = 1.01;

// An upper bound: a probe passes if its bit is set, or if one of the key's earlier probes took it.
double ScatteredRate(Layout layout, double keys) {
  const auto bits = static_cast<double>(layout.bits());
  const double empty = std::pow(1 - 1 / bits, keys * kScatteredMargin * layout.probes);
  double rate = 1;
  for (uint32_t earlier = 0; earlier < layout.probes; ++earlier) {
    rate *= 1 - empty * std::max(0.0, 1 - earlier / bits);
  }
  return rate;
}

double BlockedRate(Layout layout, double keys) {
  const double load =
      keys * kBlockedMargin * layout.rounds() / static_cast<double>(layout.blocks());
  return std::pow(MeanPassChance({layout.lanes(), 32, 1}, load), layout.rounds());
}

}  // namespace

size_t SizeFor(uint64_t keys, double rate) {
  constexpr uint64_t kMostBytes = std::min<uint64_t>(BLOOM_MAX_TABLE_BYTES, PTRDIFF_MAX);
  constexpr uint64_t kFirstBlocked = Layout::kMostScatteredBytes + 1;
  const auto count = static_cast<double>(keys);
  const double collisions = CollisionRate(count, false);
  if (!(rate >= kLeastRate && rate < 1) || collisions > rate / 2 || keys > 8 * kMostBytes) return 0;
  if (keys == 0) return Layout::kFewestBytes;

  const double allowed = std::min(rate, kWorstRate) - collisions;
  const auto holds = [&](uint64_t size) {
    const Layout layout = BestLayout(static_cast<size_t>(size), keys);
    return (layout.scattered() ? ScatteredRate : BlockedRate)(layout, count) <= allowed;
  };
  // Blocks need more bytes than scattered bits do. So the largest scattered size might hold the
  // rate and the next size miss it, which would catch out a caller who rounds up.
  const uint64_t plenty = 8 * keys + 64;
  if (plenty < kFirstBlocked || holds(kFirstBlocked)) {
    return static_cast<size_t>(
        FirstPassing(Layout::kFewestBytes, std::min(plenty, kFirstBlocked), holds));
  }
  const uint64_t size = FirstPassing(kFirstBlocked, std::min(plenty, kMostBytes + 1), holds);
  return size > kMostBytes ? 0 : static_cast<size_t>(size);
}

}  // namespace bloomkit::core::bare
