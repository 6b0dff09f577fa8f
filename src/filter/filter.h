// What all kinds of filter have in common. kinds.h gets from here to the kind's own class.
#pragma once

#include "filter/blueprint.h"
#include "filter/table.h"

namespace bloomkit::core {

// Each kind adds:
//   table_count(), Shape(i), TableBits(i), TakeSurvey(i)   its tables
//   IsOverfull(), Clear(), Fill()
//   TestMany(batch, results), InsertMany(batch, is_new or null)
// and those that hash to digests add Test(digest), Insert(digest) and InsertIsNew(digest, is_new).
//
// They are told apart by `kind`, not by virtual functions, so that single calls can be inlined.
struct Filter {
  Filter(const Blueprint &blueprint, const Settings &settings, bool is_writable)
      : kind(blueprint.kind),
        writable(is_writable),
        concurrent(settings.concurrent),
        threads(settings.threads),
        hasher{blueprint.hash, blueprint.seed, settings.hash, settings.hash_context},
        hash_check(blueprint.hash_check),
        rate(blueprint.rate) {}

  Kind kind;
  bool writable;
  bool concurrent;
  uint32_t threads;
  KeyHasher hasher;
  uint64_t hash_check;
  double rate;
  Storage mapping;  // of the file that the tables borrow from, if any
};

}  // namespace bloomkit::core
