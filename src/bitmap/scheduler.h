// Decides how a large batch meets its table: directly, on several threads, or region by region.
//
// Prefetching can only reach the rate at which memory serves random cache lines. To get under it,
// the batch's probes are first sorted into regions of the table, and each region is then worked
// while it sits in cache. See Manegold, Boncz and Kersten, "Optimizing Main-Memory Join on Modern
// Hardware", 2002. Whether that pays depends on the machine and on the keys, so it is measured.
#pragma once

#include <cstddef>
#include <cstdint>

#include "platform/function_ref.h"

namespace bloomkit::core {

inline constexpr unsigned kRegionBits = 7;
inline constexpr size_t kMaxRegions = size_t{1} << kRegionBits;

// Smaller batches always run directly, on the calling thread.
inline constexpr size_t kLargeBatch = size_t{1} << 17;

struct LargeBatch {
  size_t keys;
  uint64_t table_bytes;
  uint32_t threads;  // 1 for writes
  uint8_t *results;  // null for writes, which must not depend on their order

  // Works on some of the keys, as they come.
  FunctionRef<void(size_t first, size_t count)> run;

  // A probe's region is `probe >> region_shift`. With no regions, the batch is never sorted.
  size_t regions;
  unsigned region_shift;
  size_t probes_per_key;  // 1 for reads
  // Turns a few keys into probes, at most kProbesAtOnce of them.
  FunctionRef<void(size_t first, size_t count, uint64_t *probes)> make_probes;
  // Works on one region's probes.
  FunctionRef<void(const uint64_t *probes, size_t count, uint8_t *results)> run_probes;

  static constexpr size_t kProbesAtOnce = 256;
};

// How many of the `threads` have enough of `keys` to be worth starting.
size_t UsefulThreads(size_t keys, uint32_t threads);

// Calls run(first, count) on each of `threads` threads, for its part of the items.
void SplitAmongThreads(size_t items, size_t threads, FunctionRef<void(size_t, size_t)> run);

void Schedule(const LargeBatch &batch);

}  // namespace bloomkit::core
