// How to make a new filter: the options of BF.RESERVE and BF.INSERT.
#pragma once

#include <optional>

#include "call.h"

namespace bloomkit::valkey {

struct Recipe {
  double rate = 0.01;
  Extras extras;
  bool is_fixed = false;    // NONSCALING was given
  bool is_growing = false;  // an EXPANSION over 0 was given
  uint64_t window = 0;
  uint32_t key_type = BLOOM_KEYS_TEXT;
  std::optional<uint64_t> seed;

  // Each reads argument `i`.
  Error ReadRate(const Call &call, size_t i);
  Error ReadCapacity(const Call &call, size_t i);
  // Reads an option that both commands take, and moves `i` past it.
  Error ReadOption(const Call &call, size_t &i);
  Error CheckOptions() const;

  // Draws a seed if there is none.
  Error Make(const Call &call, Filter &filter);
  // Has the replicas and the log make the same filter.
  void Log(const Call &call) const;
};

// The module's own arguments may change it.
inline Recipe default_recipe;

}  // namespace bloomkit::valkey
