// Counting, growing and concurrent filters, and merging.
#include <algorithm>
#include <cstring>

#include "subjects.h"

namespace {

void PrintPair(const std::string &work, double ours, const std::string &against, double theirs) {
  PrintRow({work, Time(ours), against, Time(theirs), Ratio(theirs / ours)});
}

void PrintPairs(const std::string &work, Times ours, const std::string &against, Times theirs) {
  PrintPair(work + " insert", ours.insert, against, theirs.insert);
  PrintPair(work + " look-up", ours.look_up, against, theirs.look_up);
}

void RaceKinds(const Workload<Integers> &workload) {
  const Integers &keys = workload.members;
  const auto count = static_cast<double>(keys.size());
  Ours<Integers> plain(Options(keys.size()));
  Ours<Integers> counting(Options(keys.size(), 0.01, BLOOM_KIND_COUNTING));
  Ours<Integers> growing(Options(0, 0.01, BLOOM_KIND_GROWING));
  Ours<Integers> growing_single(Options(0, 0.01, BLOOM_KIND_GROWING), 1);
  BloomFilterOptions shared = Options(keys.size());
  shared.flags = BLOOM_FLAG_CONCURRENT;
  Ours<Integers> concurrent(shared);
  const auto libbloom = MakeLibbloom<Integers>(keys.size(), 0.01);
  const int repetitions = count > 1e7 ? 3 : 9;
  const auto times = RaceFilters<Integers>(
      workload, 0.01,
      {{&plain}, {&counting}, {&growing}, {&concurrent}, {libbloom.get(), kSlowSample}},
      repetitions);
  PrintPairs(workload.name + ", counting", times[1], "plain", times[0]);

  const auto remove = [&] {
    Require(
        BloomFilterRemoveManyU64(&counting.filter, keys.data(), keys.size(), nullptr) == BLOOM_OK,
        "all are removed");
  };
  const auto refill = [&] { counting.Clear(), counting.Insert(keys, keys.size()); };
  const auto removal =
      Race({{remove, count, refill},
            {[&] { plain.Insert(keys, keys.size()); }, count, [&] { plain.Clear(); }}},
           repetitions);
  PrintPair(workload.name + ", counting remove", removal[0], "plain insert", removal[1]);
  PrintPairs(workload.name + ", growing", times[2], "libbloom", times[4]);
  PrintPairs(workload.name + ", concurrent", times[3], "plain", times[0]);
  if (count <= 1e6) {
    const auto singles =
        RaceFilters<Integers>(workload, 0.01, {{&growing_single}, {libbloom.get()}});
    PrintPairs(workload.name + ", growing, single", singles[0], "libbloom", singles[1]);
  }

  const std::vector<uint8_t> from(BloomFilterByteSize(&plain.filter), 1);
  std::vector<uint8_t> to(from.size());
  const auto merge = [&] {
    Require(BloomFilterMerge(&plain.filter, &concurrent.filter) == BLOOM_OK, "they merge");
  };
  const double lines = static_cast<double>(from.size()) / 64;
  const auto copies =
      Race({{merge, lines}, {[&] { std::memcpy(to.data(), from.data(), to.size()); }, lines}});
  PrintPair(workload.name + ", merge, for 64 bytes", copies[0], "memcpy", copies[1]);
}

const std::vector<std::string> kColumns{"work", "time", "against", "time", "ratio"};

}  // namespace

static void BenchKinds(size_t most_keys) {
  PrintTable("Other kinds, in batches unless said", kColumns);
  for (size_t count = 1'000'000; count <= most_keys; count *= 100) RaceKinds(RandomIntegers(count));
}

const Section kKinds("kinds", BenchKinds);
