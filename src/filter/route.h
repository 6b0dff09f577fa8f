// What a filter keeps for its calls on one key. src/calls has the routines.
#pragma once

#include <bloomkit/keys.h>

#include <atomic>

#include "hash/keys.h"
#include "platform/owned.h"
#include "platform/spin_lock.h"

namespace bloomkit::core {

struct Filter;

template <class Key>
struct KeyCalls {
  int (*test)(const Filter &, Key);
  BloomStatus (*insert)(Filter &, Key);
  BloomStatus (*insert_is_new)(Filter &, Key, int &is_new);
  void (*prefetch)(const Filter &, Key);
};

// The routines that suit a filter's kind, hash, key type and kernel, so that a call tests none of
// those and takes one jump.
struct Route {
  KeyCalls<uint64_t> unsigned_integer;
  KeyCalls<uint64_t> signed_integer;
  KeyCalls<BloomSlice> bytes;
  KeyCalls<BloomSlice> text;
  KeyCalls<Digest> digest;
};

// See calls/insert_queue.h.
struct InsertQueue {
  struct Waiting {
    static constexpr uint32_t kMostKeys = 256;

    uint32_t count = 0;
    uint32_t room = 0;  // how many may wait, which is fewer if a status is due
    std::array<uint64_t, kMostKeys> lows;
    std::array<uint64_t, kMostKeys> highs;
  };

  Owned<Waiting> waiting;  // null until the first run of inserts
  SpinLock closing;
  uint16_t inserts_until_open = 0;  // 0 for never
  uint8_t run = 0;                  // inserts since it opened, up to kRunToQueue
  std::atomic<bool> open = false;
};

}  // namespace bloomkit::core
