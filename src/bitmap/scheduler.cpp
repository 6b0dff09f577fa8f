#include "bitmap/scheduler.h"

#include <algorithm>
#include <array>

#include "bitmap/region_sorter.h"
#include "platform/system.h"

namespace bloomkit::core {
namespace {

// With a result byte each, this stays within the 160 MiB that the headers promise. Each thread
// leaves some of its part for its buckets' slack and for rounding up to huge pages.
constexpr size_t kScratchProbes = size_t{16} << 20;
constexpr size_t kSlackProbes = size_t{256} << 10;

// Smaller tables sit in cache as they are.
constexpr uint64_t kSortedTableFrom = uint64_t{16} << 20;

// About what it costs to sort a probe and apply it, in nanoseconds.
constexpr double kSortedWriteCost = 2.6;
constexpr double kSortedReadCost = 5.0;

// Sorting gains only when a pass brings more than one probe to a cache line.
bool CanGainBySorting(const LargeBatch &batch, size_t keys, size_t scratch_probes) {
  const uint64_t pass = std::min<uint64_t>(uint64_t{keys} * batch.probes_per_key, scratch_probes);
  return batch.regions > 0 && batch.table_bytes >= kSortedTableFrom &&
         pass >= std::max<uint64_t>(batch.table_bytes / kCacheLine, 4 * kLargeBatch);
}

// Runs the first keys directly, and returns how many nanoseconds each probe waited for memory. The
// best of several samples discounts page faults and interruptions.
double SampleWaiting(const LargeBatch &batch, size_t &first) {
  constexpr size_t kSampleKeys = 8192;
  std::array<uint64_t, LargeBatch::kProbesAtOnce> probes{};
  const size_t step = probes.size() / batch.probes_per_key;
  uint64_t running = UINT64_MAX;
  uint64_t hashing = UINT64_MAX;
  for (int sample = 0; sample < 4; ++sample, first += kSampleKeys) {
    const uint64_t start = MonotonicNanoseconds();
    batch.run(first, kSampleKeys);
    const uint64_t ran = MonotonicNanoseconds();
    for (size_t i = 0; i + step <= kSampleKeys; i += step) {
      batch.make_probes(first + i, step, probes.data());
    }
    running = std::min(running, ran - start);
    hashing = std::min(hashing, MonotonicNanoseconds() - ran);
  }
  const double waiting = static_cast<double>(running) - static_cast<double>(hashing);
  return waiting / static_cast<double>(kSampleKeys * batch.probes_per_key);
}

// Moves `first` past the keys that it ran to find out.
bool PrepareIfFaster(RegionSorter &sorter, const LargeBatch &batch, size_t &first, size_t end,
                     size_t scratch_probes) {
  if (!CanGainBySorting(batch, end - first, scratch_probes)) return false;
  const double cost = batch.results == nullptr ? kSortedWriteCost : kSortedReadCost;
  const double gain = SampleWaiting(batch, first) - cost;
  const double probes =
      static_cast<double>(end - first) * static_cast<double>(batch.probes_per_key);
  return gain > 0 && sorter.Prepare(batch, first, end - first, scratch_probes) == BLOOM_OK &&
         sorter.TouchScratchWithin(gain * probes);
}

void RunOnOneThread(const LargeBatch &batch, size_t first, size_t count, size_t scratch_probes) {
  const size_t end = first + count;
  RegionSorter sorter;
  if (!PrepareIfFaster(sorter, batch, first, end, scratch_probes)) {
    sorter = {};
    return batch.run(first, end - first);
  }
  while (!sorter.done()) {
    sorter.SortPass();
    for (size_t region = 0; region < batch.regions; ++region) sorter.RunRegion(region);
    if (batch.results != nullptr) sorter.RestoreOrder();
  }
}

}  // namespace

size_t UsefulThreads(size_t keys, uint32_t threads) {
  return std::max<size_t>(1, std::min<size_t>(threads, keys / (kLargeBatch / 2)));
}

void SplitAmongThreads(size_t items, size_t threads, FunctionRef<void(size_t, size_t)> run) {
  RunInParallel(threads, [&](size_t thread) {
    const auto first = static_cast<size_t>(uint64_t{items} * thread / threads);
    run(first, static_cast<size_t>(uint64_t{items} * (thread + 1) / threads) - first);
  });
}

void Schedule(const LargeBatch &batch) {
  const size_t threads = UsefulThreads(batch.keys, batch.threads);
  SplitAmongThreads(batch.keys, threads, [&](size_t first, size_t count) {
    RunOnOneThread(batch, first, count, kScratchProbes / threads - kSlackProbes);
  });
}

}  // namespace bloomkit::core
