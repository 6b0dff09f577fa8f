// What growing and window filters share: one or several growing sets, of which the newest takes
// the keys and any may have them.
//
// In a concurrent filter, the line that keys fall on is cut into stripes. A writer locks the stripe
// of its key, and growth locks the stripe that it splits. Look-ups take no lock.
#pragma once

#include "filter/filter.h"
#include "kinds/growing/growing_set.h"

namespace bloomkit::core {

class Generations : public Filter {
 public:
  static constexpr size_t kMost = 5;

  uint64_t ByteSize() const;
  void Survey(BloomFilterStats &stats) const;
  BloomStatus Write(TableSink &sink) const;

  int Test(Digest digest) const;
  BloomStatus Insert(Digest digest);
  BloomStatus InsertIsNew(Digest digest, int &is_new);

  void Prefetch(Digest digest) const {
    for (size_t i = 0; i < count_; ++i) sets_[i]->Prefetch(digest);
  }
  uint64_t SafeInserts() const { return status() == BLOOM_OK ? newest().room() : 0; }

  BloomStatus TestMany(const Keys &keys, uint8_t *results) const;
  BloomStatus InsertMany(const Keys &keys);
  BloomStatus InsertIsNewMany(const Keys &keys, uint8_t *is_new);

 protected:
  Generations(const Blueprint &blueprint, const Settings &settings, size_t count)
      : Filter(blueprint, settings), count_(count) {}

  GrowingSet::Promise promise() const {
    return {rate / static_cast<double>(count_), hasher.wide()};
  }

  // The oldest is number 0.
  size_t IndexOf(size_t number) const { return (newest_ + 1 + number) % count_; }
  GrowingSet &newest() { return *sets_[newest_.load(std::memory_order_relaxed)]; }
  const GrowingSet &newest() const { return *sets_[newest_.load(std::memory_order_relaxed)]; }
  BloomStatus status() const {
    return older_overfull_.load(std::memory_order_relaxed) ? BLOOM_OVERFULL : newest().status();
  }
  void NoteOlderStatus();
  BloomStatus InsertLocked(Digest digest, int *is_new);

  // Makes the sets, oldest first, and has `fill` complete each.
  BloomStatus MakeSets(FunctionRef<BloomStatus(size_t number, GrowingSet &)> fill);
  BloomStatus CopySets(const Generations &other);
  void DescribeSets(Directory &tables) const;

  // Keeps all other writers waiting while it lives, if the filter is concurrent.
  class Pause {
   public:
    explicit Pause(const Generations &filter);
    Pause(const Pause &) = delete;
    Pause &operator=(const Pause &) = delete;
    ~Pause();

   private:
    const Generations &filter_;
  };

  size_t count_;
  std::atomic<size_t> newest_ = 0;
  std::array<Owned<GrowingSet>, kMost> sets_;

 private:
  static constexpr size_t kRunKeys = GrowingSet::kRunKeys;
  static constexpr size_t kStripes = 16;

  // Each has a cache line to itself.
  struct Stripe {
    SpinLock lock;
    uint32_t uncounted_keys = 0;  // so that inserts seldom touch the shared count
    std::array<uint8_t, kCacheLine - 8> padding{};
  };

  struct Locks {
    std::array<Stripe, kStripes> stripes;
    SpinLock growth;
  };

  int TestOlder(Digest digest) const;
  void FindInOlder(const Keys &run, Digests digests, uint8_t *found) const;
  void InsertRun(const Keys &run, uint8_t *found, bool asks_older);
  BloomStatus InsertAll(const Keys &keys, uint8_t *is_new, bool asks_older);

  void InsertRunLocked(const Keys &run, uint8_t *found, bool asks_older);
  Digests SortByStripe(const Keys &run, DigestArrays<kRunKeys> &sorted, std::span<uint16_t> places,
                       std::span<uint16_t> starts) const;
  bool Count(Stripe &stripe, uint32_t added);
  void MakeRoomLocked();
  void LockStripes() const;
  void UnlockStripes() const;

  std::atomic<bool> older_overfull_ = false;
  Owned<Locks> locks_;
};

}  // namespace bloomkit::core
