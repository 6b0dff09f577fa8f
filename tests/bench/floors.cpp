// What the machine's memory allows, on huge pages.
#include <benchmark/benchmark.h>

#include <cstring>
#include <memory>
#include <numeric>

#include "huge_pages.h"
#include "keys.h"
#include "race.h"

static void BenchFloors(size_t most_keys) {
  PrintTable("The machine's floors",
             {"table", "random cache line, prefetched", "not prefetched", "streaming, GB/s"});
  for (const size_t mebibytes : {1U, 16U, 128U, 512U}) {
    if (mebibytes * 100'000 > most_keys) break;
    const size_t words = mebibytes << 17;
    const std::unique_ptr<void, void (*)(void *)> memory(AllocateHuge(words * 8), std::free);
    const auto *table = static_cast<uint64_t *>(std::memset(memory.get(), 1, words * 8));

    constexpr size_t kReads = 4'000'000;
    constexpr size_t kAhead = 128;
    std::vector<uint32_t> places(kReads + kAhead);
    for (size_t i = 0; i < places.size(); ++i)
      places[i] = static_cast<uint32_t>(Scramble(i) % words);
    const auto read = [&](bool prefetches) {
      uint64_t sum = 0;
      for (size_t i = 0; i < kReads; ++i) {
        if (prefetches) __builtin_prefetch(table + places[i + kAhead]);
        benchmark::DoNotOptimize(sum += table[places[i]]);
      }
    };
    const auto stream = [&] {
      benchmark::DoNotOptimize(std::accumulate(table, table + words, uint64_t{0}));
    };
    const auto times = Race({{[&] { read(true); }, kReads},
                             {[&] { read(false); }, kReads},
                             {stream, static_cast<double>(words * 8)}});
    PrintRow({std::to_string(mebibytes) + " MiB", Time(times[0]), Time(times[1]),
              Format("%.1f", 1 / times[2])});
  }
}

const Section kFloors("floors", BenchFloors);
