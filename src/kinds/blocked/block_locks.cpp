#include "kinds/blocked/block_locks.h"

#include "filter/turns.h"

namespace bloomkit::core {

// A key's rounds fall in different stripes, and two threads could each be first in one of them. So
// here the key picks the part of `lock_`, and the stripes have locks of their own.
int BlockLocks::InsertRounds(BlockTable &table, Digest digest) {
  const FairLock::WritingPart writing(lock_, static_cast<uint32_t>(digest.low % kStripes));
  int is_new = 0;
  for (uint32_t round = 0; round < table.rounds(); ++round) {
    const Locked locked(stripes_of_rounds_[StripeOf(table, digest.low)].lock);
    is_new |= table.InsertProbe(digest.low);
    digest.low = NextHash(digest.low, digest.high);
  }
  return is_new;
}

void BlockLocks::WithWholeTable(const Keys &keys, FunctionRef<void(const Keys &, size_t)> insert) {
  const auto take_turn = [&](const Keys &some, size_t first) {
    const FairLock::Writing writing(lock_);
    insert(some, first);
  };
  // A caller's hash may be slow, or take locks of its own, so it never runs under ours.
  keys.hasher.is_callers() ? SplitIntoTurns(keys, take_turn) : take_turn(keys, 0);
}

}  // namespace bloomkit::core
