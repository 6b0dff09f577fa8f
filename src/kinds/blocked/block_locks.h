// Inserts into a table of bits from several threads.
//
// Each block belongs to a stripe, whose lock covers the usual vector load and store. Look-ups take
// no lock: bits are only ever set, so any mix of a block's old and new bytes holds every key whose
// insert has returned.
#pragma once

#include <bit>

#include "kinds/blocked/block_table.h"
#include "platform/spin_lock.h"

namespace bloomkit::core {

class BlockLocks {
 public:
  // Whether the key is new. Of threads that race to insert it, only one is told so.
  int InsertIsNew(BlockTable &table, Digest digest) {
    // Those who ask expect repeats, and a repeat then takes no lock and writes nothing.
    if (table.Test(digest) != 0) return 0;
    return table.rounds() == 1 ? InsertProbe(table, digest.low) : InsertRounds(table, digest);
  }

  // A fifth faster for a new key, as it does not look first.
  void Insert(BlockTable &table, Digest digest) {
    if (table.rounds() > 1) return void(InsertIsNew(table, digest));
    // So that a cache miss is under way before the lock is taken.
    table.Prefetch(digest);
    InsertProbe(table, digest.low);
  }

  // Either of those, for fewer than 2^32 keys.
  void InsertMany(BlockOp op, BlockTable &table, const Keys &keys, uint8_t *is_new);

 private:
  static constexpr size_t kStripes = 32;

  struct alignas(kCacheLine) Stripe {
    SpinLock lock;
  };

  // A stripe is a run of blocks. Were they dealt out in turn, a stripe's would crowd into a few
  // sets of the cache.
  static size_t StripeOf(uint64_t hash, uint32_t blocks) {
    return static_cast<size_t>(MultiplyHigh(hash, blocks) * kStripes >> std::bit_width(blocks));
  }

  int InsertProbe(BlockTable &table, uint64_t hash) {
    const Locked locked(blocks_[StripeOf(hash, table.blocks().count)].lock);
    return table.InsertProbe(hash);
  }
  int InsertRounds(BlockTable &table, Digest digest);
  void InsertOneByOne(BlockOp op, BlockTable &table, const Keys &keys, uint8_t *is_new);
  template <BlockOp kOp>
  void InsertByStripe(BlockTable &table, const Keys &keys, uint8_t *is_new);

  std::array<Stripe, kStripes> blocks_;
  std::array<Stripe, kStripes> keys_;  // see InsertRounds; taken before a block's lock
};

}  // namespace bloomkit::core
