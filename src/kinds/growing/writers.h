// Inserts into a growing filter from several threads.
//
// The line that keys fall on is cut into stripes, so that each bucket lies in just one. A writer
// locks its key's stripe, and growth locks the stripe that it splits. Look-ups take no lock.
#pragma once

#include "hash/keys.h"
#include "kinds/growing/fingerprint_table.h"

namespace bloomkit::core {

class GrowingFilter;

class Writers {
 public:
  using Filters = std::span<const Owned<GrowingFilter>>;

  explicit Writers(GrowingFilter &pinned) : target_(&pinned) {}
  void Retarget(GrowingFilter &pinned) { target_ = &pinned; }  // during a pause

  // A key is new if the target lacked it, and so do all of `others`, which may include the target.
  int Add(Digest digest, Filters others);
  void AddMany(const Keys &keys, uint8_t *is_new, Filters others);  // `is_new` may be null

  // The table's own calls, for the thread that makes room, with the others kept out of its way.
  void SplitUpTo(FingerprintTable &table, uint32_t buckets);
  [[nodiscard]] BloomStatus Widen(FingerprintTable &table, uint32_t check_width);

  // While it lives all other writers wait, and the target's count of keys is complete.
  class Pause {
   public:
    explicit Pause(const Owned<Writers> &writers);  // which may be null
    Pause(const Pause &) = delete;
    Pause &operator=(const Pause &) = delete;
    ~Pause();

   private:
    Writers *writers_;
  };

 private:
  static constexpr int kStripeBits = 4;
  static constexpr size_t kStripes = 1 << kStripeBits;
  static_assert(kStripes <= FingerprintTable::kFewestBuckets);

  // Each has a cache line to itself.
  struct Stripe {
    SpinLock lock;
    uint32_t uncounted_keys = 0;  // so that inserts seldom touch the shared count
    std::array<uint8_t, kCacheLine - 8> padding{};
  };

  static size_t StripeOf(uint64_t point) {
    return static_cast<size_t>(point << 1 >> (64 - kStripeBits));
  }
  GrowingFilter &target() const { return *target_.load(std::memory_order_relaxed); }
  void AddEach(const Keys &keys, uint8_t *is_new, Filters others);
  void AddToStripe(Stripe &stripe, Digests digests, size_t count, uint8_t *found, Filters others);
  void CountAndUnlock(Stripe &stripe, uint64_t added);

  // Locks are taken in this order: growth, then stripes, ascending.
  std::array<Stripe, kStripes> stripes_;
  SpinLock growth_;
  std::atomic<GrowingFilter *> target_;
};

}  // namespace bloomkit::core
