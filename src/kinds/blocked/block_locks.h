// Inserts into a table of bits from several threads.
//
// Each block belongs to a stripe, whose lock covers the usual vector load and store. A batch mostly
// takes the whole table instead, since it is quicker for threads to take turns than to pass the
// blocks between their caches. Look-ups take no lock: bits are only ever set, so any mix of a
// block's old and new bytes holds every key whose insert has returned.
#pragma once

#include <bit>

#include "kinds/blocked/block_table.h"
#include "platform/mutex.h"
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
    table.Prefetch(digest);  // so that a cache miss is under way before the lock is taken
    InsertProbe(table, digest.low);
  }

  // A batch of Insert or InsertIsNew, as `op` says, of fewer than 2^32 keys.
  void InsertMany(BlockOp op, BlockTable &table, const Keys &keys, uint8_t *is_new);

  // Whether threads that share a batch of plain inserts would work side by side.
  static bool GainsFromThreads(const BlockTable &table) {
    return table.bits().size() >= uint64_t{32} << 23;
  }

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

  // Takes a thread's first lock, once no batch has the whole table. This thread takes the lock and
  // then reads the flag, and a batch sets the flag and then reads the locks, so one sees the other.
  void Enter(SpinLock &lock) {
    lock.Lock();
    if (whole_table_taken_.load()) [[unlikely]]
      WaitForWholeTable(lock);
  }
  void WaitForWholeTable(SpinLock &held);

  int InsertProbe(BlockTable &table, uint64_t hash) {
    SpinLock &lock = blocks_[StripeOf(hash, table.blocks().count)].lock;
    Enter(lock);
    const int is_new = table.InsertProbe(hash);
    lock.Unlock();
    return is_new;
  }
  int InsertRounds(BlockTable &table, Digest digest);
  void InsertAlone(BlockOp op, BlockTable &table, const Keys &keys, uint8_t *is_new);
  template <BlockOp kOp>
  bool TryInsertByStripe(BlockTable &table, const Keys &keys, uint8_t *is_new);

  std::array<Stripe, kStripes> blocks_;
  std::array<Stripe, kStripes> keys_;  // see InsertRounds; taken before a block's lock
  Mutex whole_table_;
  std::atomic<bool> whole_table_taken_ = false;
};

}  // namespace bloomkit::core
