// Turns a run of plain inserts into batches, so that each need not wait for memory.
//
// Now and then an insert *opens* the queue, by giving the filter a route that leads here. If a run
// of inserts follows, their digests wait, and go to the kind's batch call together. Any other call
// *closes* the queue first: the waiting keys go in, and the direct route comes back. So nobody can
// tell that they waited, and look-ups do nothing for the queue while it is closed.
#pragma once

#include "filter/filter.h"

namespace bloomkit::core {

// Starts the count of inserts, if the filter can gain from a queue.
void ScheduleQueue(Filter &filter);

// Counts an insert on the direct route.
BLOOMKIT_INLINE bool IsQueueDue(Filter &filter) {
  uint16_t &left = filter.queue.inserts_until_open;
  return left != 0 && --left == 0;
}

BloomStatus OpenQueueAndInsert(Filter &filter, Digest digest);

// Any number of readers may call this at once: one does the work, and the others wait for it.
void CloseOpenQueue(const Filter &filter);

BLOOMKIT_INLINE void CloseQueue(const Filter &filter) {
  if (filter.queue.open.load(std::memory_order_acquire)) [[unlikely]]
    CloseOpenQueue(filter);
}

}  // namespace bloomkit::core
