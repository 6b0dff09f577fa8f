// How a batch is cut up for a filter's lock.
#pragma once

#include <algorithm>

#include "hash/keys.h"
#include "platform/function_ref.h"

namespace bloomkit::core {

// Calls take_turn(some of the keys, how many came before them) until all are done, and once for an
// empty batch. So other threads wait for only a part of the batch. The keys come as digests, which
// keeps hashing outside the lock. Integers do not, because a kernel's loop hashes them as it goes,
// and that takes a quarter less time.
BLOOMKIT_NOINLINE inline void SplitIntoTurns(const Keys &keys,
                                             FunctionRef<void(const Keys &, size_t)> take_turn) {
  if (keys.count == 0) return take_turn(keys, 0);
  constexpr size_t kIntegersInTurn = 4096;
  std::array<uint64_t, 256> words;  // more would not fit the stack
  const bool are_integers = keys.plain_integers() != nullptr;
  const size_t most = are_integers ? kIntegersInTurn : words.size() / (keys.hasher.wide() ? 2 : 1);
  for (size_t done = 0; done < keys.count; done += most) {
    const size_t count = std::min(most, keys.count - done);
    if (are_integers) {
      take_turn(keys.Part(done, count), done);
    } else {
      const Digests digests = keys.Hash(done, count, words.data(), &words[words.size() / 2]);
      take_turn({digests, keys.hasher, count}, done);
    }
  }
}

}  // namespace bloomkit::core
