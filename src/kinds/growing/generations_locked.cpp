// Inserts from several threads. Locks are taken in this order: growth, then stripes, ascending.
#include <algorithm>

#include "kinds/growing/generations.h"

namespace bloomkit::core {
namespace {

constexpr int kStripeBits = 4;

// A stripe is a node near the tree's root, so each bucket of each table lies in just one.
size_t StripeOfPoint(uint64_t point) {
  return static_cast<size_t>(point << 1 >> (64 - kStripeBits));
}

}  // namespace

void Generations::LockStripes() const {
  for (Stripe &stripe : locks_->stripes) stripe.lock.Lock();
}

void Generations::UnlockStripes() const {
  for (Stripe &stripe : locks_->stripes) stripe.lock.Unlock();
}

Generations::Pause::Pause(const Generations &filter) : filter_(filter) {
  if (!filter.concurrent) return;
  filter.locks_->growth.Lock();
  filter.LockStripes();
  for (Stripe &stripe : filter.locks_->stripes) {
    filter.sets_[filter.newest_]->CountAdded(std::exchange(stripe.uncounted_keys, 0));
  }
}

Generations::Pause::~Pause() {
  if (!filter_.concurrent) return;
  filter_.UnlockStripes();
  filter_.locks_->growth.Unlock();
}

// While one thread grows the table the others go on inserting, up to a point.
void Generations::MakeRoomLocked() {
  if (!locks_->growth.TryLock()) {
    if (!newest().is_far_behind()) return;
    locks_->growth.Lock();
  }
  const auto exclude = [&](uint32_t node, FunctionRef<void(uint32_t)> change) {
    if (node == 0) {
      LockStripes();
      change(0);
      return UnlockStripes();
    }
    static_assert(kStripes == 1 << kStripeBits && kStripes <= FingerprintTable::kFewestBuckets);
    constexpr uint32_t kSplitsAtOnce = 64;  // so that nobody waits long
    const int zeros = std::countl_zero(uint64_t{node});
    const uint32_t stripe_nodes = std::bit_floor(node) >> kStripeBits;
    const Locked locked(locks_->stripes[StripeOfPoint(uint64_t{node} << zeros)].lock);
    change(std::min(node + kSplitsAtOnce, (node | (stripe_nodes - 1)) + 1));
  };
  if (newest().needs_room()) newest().MakeRoom(exclude);
  locks_->growth.Unlock();
}

// Under the stripe's lock, so that a pause finds every key counted. Returns whether to make room.
bool Generations::Count(Stripe &stripe, uint32_t added) {
  constexpr uint32_t kCountEvery = 32;
  stripe.uncounted_keys += added;
  if (stripe.uncounted_keys < kCountEvery) return false;
  newest().CountAdded(std::exchange(stripe.uncounted_keys, 0));
  return newest().needs_room();
}

BloomStatus Generations::InsertLocked(Digest digest, int *is_new) {
  Stripe &stripe = locks_->stripes[StripeOfPoint(PointOf(digest))];
  stripe.lock.Lock();
  GrowingSet &set = newest();
  const int added = set.TestStages(digest) == 0 ? set.fingerprints().Add(digest) : 0;
  if (is_new != nullptr) *is_new = count_ == 1 ? added : added & (1 - TestOlder(digest));
  const bool needs_room = Count(stripe, static_cast<uint32_t>(added));
  stripe.lock.Unlock();
  if (needs_room) MakeRoomLocked();
  return status();
}

// Sorts the run by stripe, keeping the order within each, so that each lock is taken once.
BLOOMKIT_NOINLINE void Generations::InsertRunLocked(const Keys &run, uint8_t *found,
                                                    bool asks_older) {
  DigestArrays<kRunKeys> sorted;
  std::array<uint16_t, kRunKeys> places;  // where each key went
  std::array<uint16_t, kStripes + 1> starts{};
  const Digests digests = SortByStripe(run, sorted, places, starts);

  std::array<uint8_t, kRunKeys> answers{};
  bool needs_room = false;
  for (size_t i = 0; i < kStripes; ++i) {
    const Keys some = run.Part(0, size_t{starts[i + 1]} - starts[i]);
    if (some.count == 0) continue;
    const Digests own = digests.From(starts[i]);
    uint8_t *const own_answers = answers.data() + starts[i];
    Stripe &stripe = locks_->stripes[i];
    const Locked locked(stripe.lock);
    GrowingSet &set = newest();
    set.FindInStages(some, own, own_answers);
    uint64_t room = kRunKeys;
    set.fingerprints().AddMany(own, some.count, own_answers, room);
    needs_room |= Count(stripe, static_cast<uint32_t>(kRunKeys - room));
    if (asks_older) FindInOlder(some, own, own_answers);
  }
  for (size_t i = 0; i < run.count; ++i) found[i] = answers[places[i]];
  if (needs_room) MakeRoomLocked();
}

BLOOMKIT_NOINLINE Digests Generations::SortByStripe(const Keys &run, DigestArrays<kRunKeys> &sorted,
                                                    std::span<uint16_t> places,
                                                    std::span<uint16_t> starts) const {
  DigestArrays<kRunKeys> arrays;
  const Digests digests = run.Hash(0, run.count, arrays);
  const FingerprintView view = newest().fingerprints().view();
  for (size_t i = 0; i < run.count; ++i) {
    const uint64_t point = PointOf(digests[i]);
    core::Prefetch(view.Slots(RowOf(view.SpotOf(point).node)));
    places[i] = static_cast<uint16_t>(StripeOfPoint(point));
    ++starts[places[i] + 1U];
  }
  std::array<uint16_t, kStripes> next{};
  for (size_t i = 0; i < kStripes; ++i) {
    next[i] = starts[i];
    starts[i + 1] = static_cast<uint16_t>(starts[i + 1] + starts[i]);
  }
  for (size_t i = 0; i < run.count; ++i) {
    places[i] = next[places[i]]++;
    sorted.lows[places[i]] = digests.lows[i];
    if (digests.highs != nullptr) sorted.highs[places[i]] = digests.highs[i];
  }
  return {sorted.lows.data(), digests.highs == nullptr ? nullptr : sorted.highs.data()};
}

}  // namespace bloomkit::core
