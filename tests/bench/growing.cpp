// Growing and window filters, beside a sized one.
#include <algorithm>
#include <chrono>
#include <cstring>
#include <utility>

#include "subjects.h"

namespace {

void PrintTimes(const std::string &work, const Subject<Integers> &subject, size_t keys, Times ours,
                Times sized) {
  PrintRow({Count(static_cast<double>(keys)), work,
            Format("%.1f", subject.bits() / static_cast<double>(keys)), Time(ours.insert),
            Ratio(ours.insert / sized.insert), Time(ours.look_up),
            Ratio(ours.look_up / sized.look_up)});
}

// Each insert race starts from the first size, so growth is included.
void RaceGrowing(const Workload<Integers> &workload, size_t batch, int repetitions) {
  const size_t keys = workload.members.size();
  Ours<Integers> sized(Options(keys), batch);
  Ours<Integers> growing(Options(0, 0.01, BLOOM_KIND_GROWING), batch);
  Ours<Integers> guessed(Options(keys, 0.01, BLOOM_KIND_GROWING), batch);
  const auto times =
      RaceFilters<Integers>(workload, 0.01, {{&sized}, {&growing}, {&guessed}}, repetitions);
  const std::string calls = batch == 1 ? ", single calls" : ", batches";
  PrintTimes("sized" + calls, sized, keys, times[0], times[0]);
  PrintTimes("no guess" + calls, growing, keys, times[1], times[0]);
  PrintTimes("right guess" + calls, guessed, keys, times[2], times[0]);
}

// At the rate that `bloomkit dedupe` uses.
void RaceLowRate(const Workload<Integers> &workload, int repetitions) {
  const size_t keys = workload.members.size();
  Ours<Integers> usual(Options(0, 0.01, BLOOM_KIND_GROWING));
  Ours<Integers> strict(Options(0, 1e-12, BLOOM_KIND_GROWING));
  const auto times = RaceFilters<Integers>(workload, 0.01, {{&usual}, {&strict}}, repetitions);
  PrintTimes("batches at 1e-12", strict, keys, times[1], times[0]);
}

// The same keys come in every window, a quarter of them at each tick.
void RaceWindow(const Workload<Integers> &workload, int repetitions) {
  const size_t keys = workload.members.size();
  BloomFilterOptions options = Options(0, 0.01, BLOOM_KIND_WINDOW);
  options.window = 4;
  Ours<Integers> window(options);
  Ours<Integers> sized(Options(keys));
  uint64_t now = 0;
  const auto stream = [&] {
    for (size_t quarter = 0; quarter < 4; ++quarter) {
      Require(BloomFilterAdvance(&window.filter, ++now) == BLOOM_OK &&
                  BloomFilterInsertManyU64(&window.filter, &workload.members[quarter * (keys / 4)],
                                           keys / 4) == BLOOM_OK,
              "the window keeps its rate");
    }
  };
  stream();
  const auto count = static_cast<double>(keys);
  const auto inserts =
      Race({{stream, count},
            {[&] { sized.Insert(workload.members, keys); }, count, [&] { sized.Clear(); }}},
           repetitions);
  const size_t queries = workload.queries.size();
  const auto asked = static_cast<double>(queries);
  std::vector<uint8_t> found(queries);
  std::vector<uint8_t> unused(queries);
  const auto look_ups =
      Race({{[&] { window.LookUp(workload.queries, queries, found.data()); }, asked},
            {[&] { sized.LookUp(workload.queries, queries, unused.data()); }, asked}},
           repetitions);
  Require(std::equal(found.begin(), found.end(), workload.is_member.begin(), std::greater_equal()),
          "the window misses no key");
  PrintTimes("window, batches", window, keys, {inserts[0], look_ups[0]}, {inserts[1], look_ups[1]});
}

// The clock is read once in 64 inserts. Each stretch counts at its best of two runs, since the
// filter pauses at the same keys every time and the machine does not.
void PrintLongestPause(const Integers &keys) {
  using Clock = std::chrono::steady_clock;
  constexpr size_t kStretch = 64;
  Ours<Integers> growing(Options(0, 0.01, BLOOM_KIND_GROWING));
  std::vector<Clock::duration> stretches(keys.size() / kStretch, Clock::duration::max());
  for (int run = 0; run < 2; ++run) {
    growing.Clear();
    auto before = Clock::now();
    for (size_t i = 0; i < stretches.size(); ++i) {
      for (size_t key = 0; key < kStretch; ++key)
        BloomFilterInsertU64(&growing.filter, keys[i * kStretch + key]);
      const auto after = Clock::now();
      stretches[i] = std::min(stretches[i], after - std::exchange(before, after));
    }
  }
  const std::vector<uint8_t> from(BloomFilterByteSize(&growing.filter) / 16, 1);
  std::vector<uint8_t> to(from.size());
  const double copy = Race({{[&] { std::memcpy(to.data(), from.data(), to.size()); }, 1e6}})[0];
  const std::chrono::duration<double, std::milli> longest =
      *std::max_element(stretches.begin(), stretches.end());
  PrintTable("Pauses while growing, in ms",
             {"keys", "longest insert", "copying a sixteenth of the table"});
  PrintRow({Count(static_cast<double>(keys.size())), Time(longest.count()), Time(copy)});
}

void BenchGrowing(size_t most_keys) {
  constexpr size_t kMostForAllRaces = 10'000'000;
  const size_t largest = std::min<size_t>(most_keys, 50'000'000);
  PrintTable("Growing and window filters",
             {"keys", "filter", "bits a key", "insert", "over sized", "look-up", "over sized"});
  for (size_t count = 1'000'000; count <= std::min(largest, kMostForAllRaces); count *= 10) {
    const auto &workload = RandomIntegers(count);
    const int repetitions = count > 1'000'000 ? 3 : 9;
    RaceGrowing(workload, SIZE_MAX, repetitions);
    RaceGrowing(workload, 1, repetitions);
    RaceWindow(workload, repetitions);
  }
  if (largest > kMostForAllRaces) RaceGrowing(RandomIntegers(largest), SIZE_MAX, 3);

  PrintTable("A growing filter at a low rate",
             {"keys", "filter", "bits a key", "insert", "over 1%", "look-up", "over 1%"});
  for (size_t count = 10'000; count <= std::min(largest, kMostForAllRaces); count *= 10) {
    RaceLowRate(RandomIntegers(count), count > 1'000'000 ? 3 : 9);
  }
  PrintLongestPause(RandomIntegers(std::min(largest, kMostForAllRaces)).members);
}

const Section kGrowing("growing", BenchGrowing);

}  // namespace
