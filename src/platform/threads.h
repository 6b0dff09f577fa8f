// Sharing one large job among threads.
#pragma once

#include <algorithm>

#include "platform/system.h"

namespace bloomkit::core {

// How many of the `threads` have enough of `keys` to be worth starting.
inline size_t UsefulThreads(size_t keys, uint32_t threads) {
  constexpr size_t kKeysWorthAThread = size_t{1} << 16;
  return std::max<size_t>(1, std::min<size_t>(threads, keys / kKeysWorthAThread));
}

// Calls run(first, count) on each of `threads` threads, for its part of the items.
inline void SplitAmongThreads(size_t items, size_t threads, FunctionRef<void(size_t, size_t)> run) {
  if (threads == 1) return run(0, items);
  RunInParallel(threads, [&](size_t thread) {
    const auto first = static_cast<size_t>(uint64_t{items} * thread / threads);
    run(first, static_cast<size_t>(uint64_t{items} * (thread + 1) / threads) - first);
  });
}

}  // namespace bloomkit::core
