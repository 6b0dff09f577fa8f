// What all kinds of filter have in common. Each has a class of its own in src/kinds, with the
// members that kinds/concepts.h asks for. They are told apart by `kind`, so that calls can be
// inlined.
#pragma once

#include <optional>
#include <string_view>

#include "filter/blueprint.h"
#include "filter/route.h"
#include "hash/keys.h"
#include "key_types/key_type.h"
#include "platform/fair_lock.h"
#include "store/label.h"
#include "store/tables.h"

namespace bloomkit::core {

// The fields of BloomFilterOptions that only some kinds take.
enum OptionBit : uint32_t {
  kTakesKeysAndRate = 1,  // and `key_type`
  kTakesMaxBytes = 2,
  kTakesSeedAndHash = 4,
  kTakesStringHashes = 8,  // and `bits`
  kTakesWindow = 16,
  kTakesPreferSpeed = 32,
};

// What only some kinds can do. The others give BLOOM_UNSUPPORTED.
enum Ability : uint32_t {
  kFill = 1,
  kRemove = 2,  // and count a key's occurrences
  kMerge = 4,
  kIntersect = 8,
  kEstimateUnion = 16,
  kShrink = 32,
  kSetRate = 64,
  kAdvance = 128,
  kFreeze = 256,
  kQueueInserts = 512,  // see calls/insert_queue.h
};

constexpr uint32_t BitIf(bool set, uint32_t bit) { return set ? bit : 0; }

struct Traits {
  std::string_view name;  // in files
  uint32_t options;
  uint32_t abilities = 0;
  bool concurrent = false;  // whether it takes BLOOM_FLAG_CONCURRENT
  bool grows = false;       // whether inserts change the size of its tables
};

struct Filter {
  Filter(const Blueprint &blueprint, const Settings &settings)
      : kind(blueprint.kind),
        concurrent(settings.concurrent),
        threads(static_cast<uint8_t>(settings.threads)),
        hasher{blueprint.hash, blueprint.seed, settings.hash, settings.hash_context},
        hash_check(blueprint.hash_check),
        rate(blueprint.rate) {}

  const Route &route() const { return *current_route.load(std::memory_order_acquire); }

  // Holds the lock, if there is one, for as long as the result lives.
  template <class Guard>
  std::optional<Guard> TakeLock() const {
    return lock == nullptr ? std::optional<Guard>() : std::optional<Guard>(std::in_place, *lock);
  }

  std::atomic<const Route *> current_route = nullptr;  // see ChooseRoute
  InsertQueue queue;
  Kind kind;
  KeyType key_type = KeyType::kUntyped;  // as the label says
  bool writable = true;
  bool borrows = false;  // whether its tables are a mapping's or the caller's
  bool concurrent;
  // A batch of fewer keys goes through the single calls, which take less time to start: four keys
  // take half as long that way.
  uint8_t least_batch = 24;
  uint8_t threads;
  KeyHasher hasher;
  uint64_t hash_check;
  double rate;
  Label label;
  // Only a concurrent filter that is not shared between processes has a lock. A blocked filter
  // takes it itself. For the kinds that grow, kinds/operations.cpp and calls/routes.cpp take it.
  Owned<FairLock> lock;
  Storage mapping;  // of the file that the tables borrow from, if any
};

// A BloomFilterImpl is a Filter under its C name. Null for an empty handle.
inline Filter *FilterIn(const BloomFilter &handle) {
  return reinterpret_cast<Filter *>(handle.impl);
}

// The filter as its kind's class, const if it was.
template <class Derived, class Base>
BLOOMKIT_INLINE auto &As(Base &filter) {
  return static_cast<std::conditional_t<std::is_const_v<Base>, const Derived, Derived> &>(filter);
}

}  // namespace bloomkit::core
