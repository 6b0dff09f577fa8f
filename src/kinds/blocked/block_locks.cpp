#include "kinds/blocked/block_locks.h"

#include <algorithm>

#include "filter/stripe_queues.h"

namespace bloomkit::core {
namespace {

constexpr size_t kHashedForLocking = 128;
// Keeps all the queues under 128 KiB, from which malloc asks the system for fresh pages.
constexpr size_t kQueueLength = 256;

}  // namespace

void BlockLocks::WaitForWholeTable(SpinLock &held) {
  held.Unlock();
  whole_table_.Lock();
  held.Lock();
  whole_table_.Unlock();
}

// A key's rounds fall in different stripes, and two threads could each be first in one of them. So
// they take turns under a lock that the key picks.
int BlockLocks::InsertRounds(BlockTable &table, Digest digest) {
  SpinLock &key_lock = keys_[digest.low % kStripes].lock;
  Enter(key_lock);
  int is_new = 0;
  for (uint32_t round = 0; round < table.rounds(); ++round) {
    const Locked locked(blocks_[StripeOf(digest.low, table.blocks().count)].lock);
    is_new |= table.InsertProbe(digest.low);
    digest.low = NextHash(digest.low, digest.high);
  }
  key_lock.Unlock();
  return is_new;
}

void BlockLocks::InsertAlone(BlockOp op, BlockTable &table, const Keys &keys, uint8_t *is_new) {
  whole_table_.Lock();
  whole_table_taken_.store(true);
  const auto wait_for = [](const auto &stripes) {
    for (const Stripe &stripe : stripes) WaitUntil([&] { return !stripe.lock.IsHeld(); });
  };
  if (table.rounds() > 1) wait_for(keys_);
  wait_for(blocks_);
  table.Apply(op, keys, is_new);
  whole_table_taken_.store(false, std::memory_order_release);
  whole_table_.Unlock();
}

// Fails, having inserted nothing, if there is no memory for the queues.
template <BlockOp kOp>
bool BlockLocks::TryInsertByStripe(BlockTable &table, const Keys &keys, uint8_t *is_new) {
  constexpr bool kAnswers = kOp == BlockOp::kInsertIsNew;
  using Queues = StripeQueues<kStripes, kQueueLength>;
  auto *const queues = New<Queues>();
  if (queues == nullptr) return false;

  const auto stripe_of = [blocks = table.blocks().count](uint64_t hash) {
    return StripeOf(hash, blocks);
  };
  const auto drain = [&](const Queues::Queue &queue) {
    std::array<uint8_t, kQueueLength> answers;
    Enter(blocks_[queue.stripe].lock);
    table.ApplyToProbes(kOp, {queue.hashes, queue.count}, answers.data());
    blocks_[queue.stripe].lock.Unlock();
    for (size_t i = 0; kAnswers && i < queue.count; ++i) is_new[queue.keys[i]] = answers[i];
  };

  DigestArrays<kHashedForLocking> arrays;
  Digests probes{};
  for (size_t first = 0; first < keys.count; first += kHashedForLocking) {
    const size_t count = std::min(kHashedForLocking, keys.count - first);
    probes = keys.Hash(first, count, arrays);
    for (uint32_t round = 0; round < table.rounds(); ++round) {
      if (round > 0) {
        ActiveKernel().next_probes(probes, count, arrays.lows.data());
        probes.lows = arrays.lows.data();
      }
      queues->Add<kAnswers>(probes.lows, count, static_cast<uint32_t>(first), stripe_of, drain);
    }
  }
  queues->Finish(stripe_of(probes.lows[0]), drain);
  Delete(queues);
  return true;
}

void BlockLocks::InsertMany(BlockOp op, BlockTable &table, const Keys &keys, uint8_t *is_new) {
  // With fewer, starting a kernel's loop for each stripe costs more than a second thread gains.
  constexpr size_t kWorthSortingFrom = kQueueLength * kStripes;
  if (keys.count >= kWorthSortingFrom && GainsFromThreads(table)) {
    const bool done =
        op == BlockOp::kInsert
            ? TryInsertByStripe<BlockOp::kInsert>(table, keys, is_new)
            : table.rounds() == 1 && TryInsertByStripe<BlockOp::kInsertIsNew>(table, keys, is_new);
    if (done) return;
  }
  if (!keys.hasher.is_callers()) return InsertAlone(op, table, keys, is_new);
  // A caller's hash may be slow, or take locks of its own, so it never runs under ours.
  DigestArrays<kHashedForLocking> arrays;
  for (size_t first = 0; first < keys.count; first += kHashedForLocking) {
    const size_t count = std::min(kHashedForLocking, keys.count - first);
    InsertAlone(op, table, {keys.Hash(first, count, arrays), keys.hasher, count},
                op == BlockOp::kInsertIsNew ? is_new + first : nullptr);
  }
}

}  // namespace bloomkit::core
