// Inserts into a table of bits from several threads.
//
// Each block belongs to a stripe, and a single insert locks only that. A batch locks the whole
// table, since it is quicker for threads to take turns than to pass the blocks between their
// caches. Look-ups take no lock: bits are only ever set, so any mix of a block's old and new bytes
// holds every key whose insert has returned.
#pragma once

#include "kinds/blocked/block_table.h"
#include "platform/fair_lock.h"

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

  // Calls insert(some of the keys, how many came before them) with the whole table locked.
  void WithWholeTable(const Keys &keys, FunctionRef<void(const Keys &, size_t)> insert);

 private:
  static constexpr uint32_t kStripes = FairLock::kSlots;

  struct alignas(kCacheLine) Stripe {
    SpinLock lock;
  };

  static uint32_t StripeOf(const BlockTable &table, uint64_t hash) {
    return static_cast<uint32_t>(MultiplyHigh(hash, table.blocks().count) % kStripes);
  }

  int InsertProbe(BlockTable &table, uint64_t hash) {
    const FairLock::WritingPart writing(lock_, StripeOf(table, hash));
    return table.InsertProbe(hash);
  }
  int InsertRounds(BlockTable &table, Digest digest);

  FairLock lock_;
  std::array<Stripe, kStripes> stripes_of_rounds_;
};

}  // namespace bloomkit::core
