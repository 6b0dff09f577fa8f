// What all kinds of filter have in common. Each has a class of its own in filter/kinds, and they
// are told apart by `kind`, not by virtual functions, so that single calls can be inlined.
//
// A kind's class must have:
//   kTraits
//   static Plan(options, Blueprint &)     adds the tables, and may change the hash and the rate
//   static Summarize(blueprint, BloomFilterPlan &)
//   static IsSound(blueprint)             for a stored one; no table is over kMaxBits
//   Init(blueprint), Read(blueprint, TableSource &), CopyFrom(other)
//                                         one of these follows the constructor
//   Describe(Directory &), Write(TableSink &)
//   ByteSize(), Survey(BloomFilterStats &), Clear()
//   TestMany(keys, results), InsertMany(keys), InsertIsNewMany(keys, is_new)
//   Test(digest), Insert(digest), InsertIsNew(digest, int &is_new)
//                                         unless its hash makes no digests
//
// It can do these if it has them, and otherwise they give BLOOM_UNSUPPORTED:
//   Remove(digest), RemoveMany(keys, removed or null), Occurrences(digest)
//   Matches(other), with any of Merge(other), Intersect(other) and EstimateUnion(other)
//   Fill(), Shrink(rate), SetRate(rate), Advance(now), Freeze()
//
// operations.cpp makes every one of these calls, and so shows their types.
#pragma once

#include <string_view>

#include "filter/blueprint.h"
#include "hash/keys.h"
#include "store/label.h"
#include "store/tables.h"

namespace bloomkit::core {

// The fields of BloomFilterOptions that only some kinds take.
enum OptionBit : uint32_t {
  kTakesKeysAndRate = 1,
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
        threads(settings.threads),
        hasher{blueprint.hash, blueprint.seed, settings.hash, settings.hash_context},
        hash_check(blueprint.hash_check),
        rate(blueprint.rate) {}

  Kind kind;
  bool writable = true;
  bool concurrent;
  // A batch of fewer keys goes through the single calls, which take less time to start.
  uint8_t least_batch = 24;
  uint32_t threads;
  KeyHasher hasher;
  uint64_t hash_check;
  double rate;
  Label label;
  Storage mapping;  // of the file that the tables borrow from, if any
};

// The filter as its kind's class, const if it was.
template <class Derived, class Base>
BLOOMKIT_INLINE auto &As(Base &filter) {
  return static_cast<std::conditional_t<std::is_const_v<Base>, const Derived, Derived> &>(filter);
}

}  // namespace bloomkit::core
