#include "calls/insert_queue.h"

#include <algorithm>

#include "calls/route_making.h"
#include "kinds/operations.h"

namespace bloomkit::core {
namespace {

using Waiting = InsertQueue::Waiting;

// So many inserts in a row suggest that more will follow.
constexpr uint8_t kRunToQueue = 32;
// After an opening that found no run. It makes the lock rare in a loop of "test, then insert".
constexpr uint16_t kInsertsBetweenOpenings = 1024;

// A smaller table stays in the cache, where there is little wait to save. A blocked filter's own
// inserts are so short that it gains only beyond the second level.
uint64_t QueueFromBytes(Kind kind) { return uint64_t{1} << (kind == Kind::kBlocked ? 20 : 17); }

BloomStatus InsertDirectly(Filter &filter, Digest digest) {
  return DirectRoute(filter).digest.insert(filter, digest);
}

void InsertWaiting(Filter &filter) {
  Waiting *const waiting = filter.queue.waiting.get();
  if (waiting == nullptr) return;
  if (waiting->count > 0) {
    const Digests digests{waiting->lows.data(),
                          filter.hasher.wide() ? waiting->highs.data() : nullptr};
    InsertMany(filter, {digests, filter.hasher, waiting->count});
  }
  waiting->count = 0;
  waiting->room = 0;
}

BLOOMKIT_INLINE BloomStatus Append(Waiting &waiting, Digest digest) {
  const uint32_t place = waiting.count++;
  waiting.lows[place] = digest.low;
  waiting.highs[place] = digest.high;
  return BLOOM_OK;
}

// Queues only as many keys as cannot overfill the filter. The key after those goes in directly.
BLOOMKIT_NOINLINE BloomStatus InsertWithoutRoom(Filter &filter, Digest digest) {
  InsertQueue &queue = filter.queue;
  if (queue.run < kRunToQueue) {
    ++queue.run;
    return InsertDirectly(filter, digest);
  }
  if (queue.waiting == nullptr && MakeOwned(queue.waiting) != BLOOM_OK) {
    queue.run = 0;
    CloseOpenQueue(filter);
    return InsertDirectly(filter, digest);
  }
  InsertWaiting(filter);
  Waiting &waiting = *queue.waiting;
  waiting.room = static_cast<uint32_t>(std::min<uint64_t>(Waiting::kMostKeys, SafeInserts(filter)));
  return waiting.room > 0 ? Append(waiting, digest) : InsertDirectly(filter, digest);
}

struct ToQueue {
  static BLOOMKIT_INLINE BloomStatus Insert(Filter &filter, Digest digest) {
    Waiting *const waiting = filter.queue.waiting.get();
    if (waiting == nullptr || waiting->count == waiting->room) [[unlikely]] {
      return InsertWithoutRoom(filter, digest);
    }
    return Append(*waiting, digest);
  }

  static int Test(const Filter &filter, Digest digest) {
    CloseOpenQueue(filter);
    return filter.route().digest.test(filter, digest);
  }

  static BloomStatus InsertIsNew(Filter &filter, Digest digest, int &is_new) {
    CloseOpenQueue(filter);
    return filter.route().digest.insert_is_new(filter, digest, is_new);
  }

  // Inserts have no use for it, and the look-up that follows closes the queue.
  static void Prefetch(const Filter & /*filter*/, Digest /*digest*/) {}
};

constexpr Routes kQueueRoutes = MakeRoutes<ToQueue>();

}  // namespace

void ScheduleQueue(Filter &filter) {
  const bool gains = filter.writable && !filter.concurrent && Can(filter, kQueueInserts);
  filter.queue.inserts_until_open = gains ? 1 : 0;
}

BloomStatus OpenQueueAndInsert(Filter &filter, Digest digest) {
  InsertQueue &queue = filter.queue;
  const BloomStatus status = InsertDirectly(filter, digest);
  if (ByteSize(filter) < QueueFromBytes(filter.kind)) {
    queue.inserts_until_open = kInsertsBetweenOpenings;
    return status;
  }
  queue.run = 0;
  queue.open.store(true, std::memory_order_relaxed);
  filter.current_route.store(&kQueueRoutes.For(filter), std::memory_order_relaxed);
  return status;
}

void CloseOpenQueue(const Filter &readers_filter) {
  auto &filter = const_cast<Filter &>(readers_filter);  // its callers see no change
  InsertQueue &queue = filter.queue;
  const Locked locked(queue.closing);
  if (!queue.open.load(std::memory_order_relaxed)) return;
  InsertWaiting(filter);
  queue.inserts_until_open = queue.run == kRunToQueue ? 1 : kInsertsBetweenOpenings;
  filter.current_route.store(&DirectRoute(filter), std::memory_order_release);
  queue.open.store(false, std::memory_order_release);
}

}  // namespace bloomkit::core
