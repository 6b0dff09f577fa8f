#include "kinds/blocked/block_locks.h"

#include <algorithm>

#include "filter/stripe_queues.h"

namespace bloomkit::core {
namespace {

constexpr size_t kHashedForLocking = 128;
// Keeps all the queues under 128 KiB, from which malloc asks the system for fresh pages.
constexpr size_t kQueueLength = 256;

}  // namespace

// A key's rounds fall in different stripes, and two threads could each be first in one of them. So
// they take turns under a lock that the key picks.
int BlockLocks::InsertRounds(BlockTable &table, Digest digest) {
  const Locked locked(keys_[digest.low % kStripes].lock);
  int is_new = InsertProbe(table, digest.low);
  for (uint32_t round = 1; round < table.rounds(); ++round) {
    digest.low = NextHash(digest.low, digest.high);
    is_new |= InsertProbe(table, digest.low);
  }
  return is_new;
}

// The look-ups pass over the repeats, and bring the others' blocks into the cache.
void BlockLocks::InsertOneByOne(BlockOp op, BlockTable &table, const Keys &keys, uint8_t *is_new) {
  DigestArrays<kHashedForLocking> arrays;
  std::array<uint8_t, kHashedForLocking> found;
  for (size_t first = 0; first < keys.count; first += kHashedForLocking) {
    const size_t count = std::min(kHashedForLocking, keys.count - first);
    const Digests digests = keys.Hash(first, count, arrays);
    table.TestMany({digests, keys.hasher, count}, found.data());
    for (size_t i = 0; i < count; ++i) {
      int fresh = 0;
      if (found[i] == 0) {
        fresh = table.rounds() == 1 ? InsertProbe(table, digests.lows[i])
                                    : InsertRounds(table, digests[i]);
      }
      if (op == BlockOp::kInsertIsNew) is_new[first + i] = static_cast<uint8_t>(fresh);
    }
  }
}

template <BlockOp kOp>
void BlockLocks::InsertByStripe(BlockTable &table, const Keys &keys, uint8_t *is_new) {
  constexpr bool kAnswers = kOp == BlockOp::kInsertIsNew;
  using Queues = StripeQueues<kStripes, kQueueLength>;
  auto *const queues = New<Queues>();
  if (queues == nullptr) return InsertOneByOne(kOp, table, keys, is_new);

  const auto stripe_of = [blocks = table.blocks().count](uint64_t hash) {
    return StripeOf(hash, blocks);
  };
  const auto drain = [&](const Queues::Queue &queue) {
    std::array<uint8_t, kQueueLength> answers;
    {
      const Locked locked(blocks_[queue.stripe].lock);
      table.ApplyToProbes(kOp, {queue.hashes, queue.count}, answers.data());
    }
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
}

void BlockLocks::InsertMany(BlockOp op, BlockTable &table, const Keys &keys, uint8_t *is_new) {
  // With fewer, starting a kernel's loop for each stripe costs more than a lock for each key.
  constexpr size_t kWorthGroupingFrom = 16 * kStripes;
  if (keys.count < kWorthGroupingFrom || (op == BlockOp::kInsertIsNew && table.rounds() > 1))
    return InsertOneByOne(op, table, keys, is_new);
  if (op == BlockOp::kInsert) return InsertByStripe<BlockOp::kInsert>(table, keys, is_new);
  InsertByStripe<BlockOp::kInsertIsNew>(table, keys, is_new);
}

}  // namespace bloomkit::core
