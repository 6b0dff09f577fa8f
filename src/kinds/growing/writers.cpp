#include "kinds/growing/writers.h"

#include <algorithm>

#include "filter/stripe_queues.h"
#include "kinds/growing/growing.h"

namespace bloomkit::core {

Writers::Pause::Pause(const Owned<Writers> &writers) : writers_(writers.get()) {
  if (writers_ == nullptr) return;
  writers_->growth_.Lock();
  for (Stripe &stripe : writers_->stripes_) {
    stripe.lock.Lock();
    writers_->target().budget_.CountAtomically(std::exchange(stripe.uncounted_keys, 0));
  }
}

Writers::Pause::~Pause() {
  if (writers_ == nullptr) return;
  for (Stripe &stripe : writers_->stripes_) stripe.lock.Unlock();
  writers_->growth_.Unlock();
}

void Writers::SplitUpTo(FingerprintTable &table, uint32_t buckets) {
  constexpr uint32_t kSplitsAtOnce = 64;  // so that nobody waits long
  for (uint32_t node; (node = table.buckets()) < buckets;) {
    const uint32_t stripe_end = (node | ((std::bit_floor(node) >> kStripeBits) - 1)) + 1;
    const uint64_t point = uint64_t{node} << std::countl_zero(uint64_t{node});
    const Locked locked(stripes_[StripeOf(point)].lock);
    table.SplitUpTo(std::min({node + kSplitsAtOnce, stripe_end, buckets}));
  }
}

BloomStatus Writers::Widen(FingerprintTable &table, uint32_t check_width) {
  for (Stripe &stripe : stripes_) stripe.lock.Lock();
  const BloomStatus status = table.Widen(check_width);
  for (Stripe &stripe : stripes_) stripe.lock.Unlock();
  return status;
}

// It counts under the lock, so that a pause finds every key counted. Then it makes room if that is
// due. While one thread does so the others go on inserting, unless they are far ahead.
void Writers::CountAndUnlock(Stripe &stripe, uint64_t added) {
  constexpr uint32_t kCountEvery = 32;
  GrowthBudget &budget = target().budget_;
  stripe.uncounted_keys += static_cast<uint32_t>(added);
  if (stripe.uncounted_keys >= kCountEvery) {
    budget.CountAtomically(std::exchange(stripe.uncounted_keys, 0));
  }
  stripe.lock.Unlock();
  if (added == 0 || budget.room() > 0) return;
  if (!growth_.TryLock()) {
    if (budget.keys() <= budget.admitted() + budget.admitted() / 64) return;
    growth_.Lock();
  }
  if (target().budget_.room() == 0) target().MakeRoom(this);
  growth_.Unlock();
}

int Writers::Add(Digest digest, Filters others) {
  Stripe &stripe = stripes_[StripeOf(PointOf(digest))];
  stripe.lock.Lock();
  GrowingFilter &filter = target();
  const int added = filter.stages_.Test(digest) == 0 ? filter.fingerprints_->Add(digest) : 0;
  int is_new = added;
  for (const Owned<GrowingFilter> &other : others) {
    if (other.get() != &filter) is_new &= 1 - other->Test(digest);
  }
  CountAndUnlock(stripe, static_cast<uint64_t>(added));
  return is_new;
}

void Writers::AddToStripe(Stripe &stripe, Digests digests, size_t count, uint8_t *found,
                          Filters others) {
  stripe.lock.Lock();
  GrowingFilter &filter = target();
  filter.stages_.FindMany({digests, filter.hasher, count}, found);
  uint64_t room = count;
  filter.fingerprints_->AddMany(digests, count, found, room);
  for (const Owned<GrowingFilter> &other : others) {
    if (other.get() != &filter) other->FindRun(digests, count, found);
  }
  CountAndUnlock(stripe, count - room);
}

void Writers::AddEach(const Keys &keys, uint8_t *is_new, Filters others) {
  constexpr size_t kHashedAtOnce = 64;
  DigestArrays<kHashedAtOnce> arrays;
  for (size_t first = 0; first < keys.count; first += kHashedAtOnce) {
    const size_t count = std::min(kHashedAtOnce, keys.count - first);
    const Digests digests = keys.Hash(first, count, arrays);
    const FingerprintView view = target().fingerprints_->CurrentView();
    for (size_t i = 0; i < count; ++i) view.PrefetchBucket(digests[i]);
    for (size_t i = 0; i < count; ++i) {
      const int added = Add(digests[i], others);
      if (is_new != nullptr) is_new[first + i] = static_cast<uint8_t>(added);
    }
  }
}

// Sorts the keys by stripe, so that one turn at a lock serves many.
void Writers::AddMany(const Keys &keys, uint8_t *is_new, Filters others) {
  constexpr size_t kWorthSortingFrom = 8 * kStripes;
  constexpr size_t kSortedAtOnce = 2048;
  constexpr size_t kQueueLength = 192;
  static_assert(kQueueLength <= kRunKeys);
  struct Scratch {
    Scratch() {}  // NOLINT(modernize-use-equals-default): that would zero it all
    std::array<uint64_t, kSortedAtOnce> lows, highs, points;
    StripeQueues<kStripes, kQueueLength> queues;
  };
  Owned<Scratch> scratch;
  if (keys.count < kWorthSortingFrom || MakeOwned(scratch) != BLOOM_OK)
    return AddEach(keys, is_new, others);
  for (size_t first = 0; first < keys.count; first += kSortedAtOnce) {
    const size_t count = std::min(kSortedAtOnce, keys.count - first);
    const Digests digests = keys.Hash(first, count, scratch->lows.data(), scratch->highs.data());
    const auto drain = [&](const auto &queue) {
      DigestArrays<kQueueLength> own;
      for (size_t i = 0; i < queue.count; ++i) {
        own.lows[i] = digests[queue.keys[i]].low;
        own.highs[i] = digests[queue.keys[i]].high;
      }
      std::array<uint8_t, kQueueLength> found{};
      AddToStripe(stripes_[queue.stripe], {own.lows.data(), own.highs.data()}, queue.count,
                  found.data(), others);
      if (is_new == nullptr) return;
      for (size_t i = 0; i < queue.count; ++i) is_new[first + queue.keys[i]] = found[i] ^ 1;
    };
    // So that nobody waits for memory while holding a lock.
    const FingerprintView view = target().fingerprints_->CurrentView();
    for (size_t i = 0; i < count; ++i) {
      view.PrefetchBucket(digests[i]);
      scratch->points[i] = PointOf(digests[i]);
    }
    const auto stripe_of = [](uint64_t point) { return StripeOf(point); };
    scratch->queues.Add<true>(scratch->points.data(), count, 0, stripe_of, drain);
    scratch->queues.Finish(StripeOf(scratch->points[0]), drain);
  }
}

}  // namespace bloomkit::core
