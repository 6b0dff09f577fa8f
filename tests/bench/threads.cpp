// Threads: those that one batch starts, and the caller's own on one filter.
#include <pthread.h>
#include <sched.h>

#include <algorithm>
#include <array>
#include <atomic>
#include <chrono>
#include <mutex>
#include <thread>

#include "subjects.h"

namespace {

template <class Keys>
void RaceThreadOption(const Workload<Keys> &workload) {
  BloomFilterOptions options = Options(workload.members.size());
  Ours<Keys> one(options);
  options.threads = 2;
  Ours<Keys> two(options);
  const auto times = RaceFilters<Keys>(workload, 0.01, {{&two}, {&one}}, 5);
  const auto print = [&](const char *work, double ours, double theirs) {
    PrintRow({workload.name + work, Time(ours), "threads = 1", Time(theirs), Ratio(theirs / ours)});
  };
  print(", threads = 2, insert", times[0].insert, times[1].insert);
  print(", threads = 2, look-up", times[0].look_up, times[1].look_up);
}

// As the library does for its own threads: Linux can be slow to spread them.
void MoveToAnotherCpu(std::jthread &thread) {
  cpu_set_t cpus;
  sched_getaffinity(0, sizeof cpus, &cpus);
  CPU_CLR(static_cast<size_t>(sched_getcpu()), &cpus);
  pthread_setaffinity_np(thread.native_handle(), sizeof cpus, &cpus);
}

// Each reader goes through all the queries, often enough to dwarf the start of its thread.
void RaceConcurrentReaders(const Workload<Integers> &workload) {
  BloomFilterOptions options = Options(workload.members.size());
  options.flags = BLOOM_FLAG_CONCURRENT;
  Ours<Integers> filter(options, 4096);
  filter.Insert(workload.members, workload.members.size());
  const size_t count = workload.queries.size();
  const size_t passes = std::max<size_t>(1, 10'000'000 / count);
  std::vector<uint8_t> first(count);
  std::vector<uint8_t> second(count);
  const auto read = [&](uint8_t *results) {
    for (size_t i = 0; i < passes; ++i) filter.LookUp(workload.queries, count, results);
  };
  const auto read_twice = [&] {
    std::jthread other(read, second.data());
    MoveToAnotherCpu(other);
    read(first.data());
  };
  const auto items = static_cast<double>(passes * count);
  const auto times = Race({{read_twice, 2 * items}, {[&] { read(first.data()); }, items}});
  Require(first == second, "both readers agree");
  PrintRow({workload.name + ", concurrent look-up, two readers", Time(times[0]), "one reader",
            Time(times[1]), Ratio(times[1] / times[0])});
}

enum class Guard { kNone, kMutex, kConcurrent, kShared };

// A filter that threads insert into, in calls of `batch` keys.
class Writers {
 public:
  Writers(BloomFilterOptions options, Guard guard) : options_(options), guard_(guard) {
    if (guard == Guard::kConcurrent) options_.flags = BLOOM_FLAG_CONCURRENT;
    uint64_t size = 0;
    if (guard == Guard::kShared && BloomFilterGetSharedSize(&options, &size) == BLOOM_OK) {
      memory_.resize(size / sizeof(Line) + 1);
    }
  }
  Writers(const Writers &) = delete;
  Writers &operator=(const Writers &) = delete;
  ~Writers() { BloomFilterDestroy(&filter_); }

  // An empty filter. One of a fixed size has its pages in place.
  void Reset() {
    BloomFilterDestroy(&filter_);
    std::fill(memory_.begin(), memory_.end(), Line{});
    const BloomStatus status =
        guard_ == Guard::kShared
            ? BloomFilterOpenSharedMemory(&filter_, memory_.data(), memory_.size() * sizeof(Line),
                                          &options_)
            : BloomFilterInitWithOptions(&filter_, &options_);
    Require(status == BLOOM_OK, "the filter is made");
    if (guard_ == Guard::kShared || options_.kind != BLOOM_KIND_BLOCKED) return;
    constexpr uint64_t kSmallPage = 4096;
    const uint64_t pages = BloomFilterByteSize(&filter_) / kSmallPage + 1;
    for (uint64_t page = 0; page < pages; ++page) {
      const BloomDigest digest{UINT64_MAX / pages * page, 0};
      BloomFilterInsertDigest(&filter_, &digest);
    }
  }

  void Insert(const uint64_t *keys, size_t count, size_t batch, size_t threads) {
    const auto write = [&](size_t thread) {
      const size_t end = count * (thread + 1) / threads;
      for (size_t i = count * thread / threads; i < end; i += batch) {
        if (guard_ == Guard::kMutex) mutex_.lock();
        batch == 1 ? BloomFilterInsertU64(&filter_, keys[i])
                   : BloomFilterInsertManyU64(&filter_, keys + i, std::min(batch, end - i));
        if (guard_ == Guard::kMutex) mutex_.unlock();
      }
    };
    std::vector<std::jthread> others;
    for (size_t thread = 1; thread < threads; ++thread) others.emplace_back(write, thread);
    if (threads == 2) MoveToAnotherCpu(others[0]);
    write(0);
  }

  double BitsForEach(size_t keys) const {
    return 8 * static_cast<double>(BloomFilterByteSize(&filter_)) / static_cast<double>(keys);
  }

  size_t CountPresent(const uint64_t *keys, size_t count, size_t batch) const {
    std::vector<uint8_t> found(batch);
    size_t present = 0;
    for (size_t i = 0; batch == 1 && i < count; ++i) {
      present += static_cast<size_t>(BloomFilterIsExistU64(&filter_, keys[i]));
    }
    for (size_t i = 0; batch > 1 && i < count; i += batch) {
      const size_t some = std::min(batch, count - i);
      BloomFilterIsExistManyU64(&filter_, keys + i, some, found.data());
      present += static_cast<size_t>(std::count(found.data(), found.data() + some, 1));
    }
    return present;
  }

 private:
  struct alignas(64) Line {
    std::array<uint8_t, 64> bytes;
  };

  BloomFilterOptions options_;
  Guard guard_;
  BloomFilter filter_{};
  std::vector<Line> memory_;
  std::mutex mutex_;
};

// A blocked filter is made for `capacity` keys, and timed on `keys`, which may be a sample of them.
void RaceWriters(const Integers &keys, size_t capacity, uint32_t kind, size_t batch) {
  const bool grows = kind == BLOOM_KIND_GROWING;
  const BloomFilterOptions options = Options(grows ? 0 : capacity, 0.01, kind);
  Writers plain(options, Guard::kNone);
  Writers locked(options, Guard::kMutex);
  Writers concurrent(options, Guard::kConcurrent);
  Writers shared(options, Guard::kShared);
  const auto count = static_cast<double>(keys.size());
  const auto insert = [&](Writers &writers, size_t threads) {
    return Contestant{[&, threads] { writers.Insert(keys.data(), keys.size(), batch, threads); },
                      count, [&] { writers.Reset(); }};
  };
  const auto look_up = [&](const Writers &writers) {
    const auto run = [&] {
      Require(writers.CountPresent(keys.data(), keys.size(), batch) == keys.size(),
              "no key is lost");
    };
    return Contestant{run, count};
  };

  std::vector<Contestant> inserts{insert(plain, 1)};
  for (Writers *writers : {&concurrent, &locked}) {
    for (const size_t threads : {1U, 2U, 8U}) inserts.push_back(insert(*writers, threads));
  }
  if (!grows) inserts.insert(inserts.end(), {insert(shared, 1), insert(shared, 2)});
  std::vector<std::string> row{
      (grows ? "growing, " : "blocked, ") + Count(static_cast<double>(capacity)),
      std::to_string(batch)};
  for (const double time : Race(inserts, 3)) row.push_back(Time(time));
  if (grows) row.insert(row.end(), 2, "-");
  for (const double time : Race({look_up(plain), look_up(concurrent)}, 3))
    row.push_back(Time(time));
  PrintRow(row);
}

void BenchWriters(size_t most_keys) {
  PrintTable("Inserts from several threads, in wall time",
             {"filter", "keys a call", "plain", "concurrent, 1 thread", "2", "8", "mutex, 1 thread",
              "2", "8", "shared, 1 thread", "2", "look-up, plain", "concurrent"});
  for (size_t capacity = 1'000'000; capacity <= most_keys; capacity *= 10) {
    Integers keys(std::min(capacity, kSlowSample));
    for (size_t i = 0; i < keys.size(); ++i) keys[i] = Scramble(i);
    for (const size_t batch : {1U, 256U, 16384U}) {
      RaceWriters(keys, capacity, BLOOM_KIND_BLOCKED, batch);
      if (keys.size() == capacity) RaceWriters(keys, capacity, BLOOM_KIND_GROWING, batch);
    }
  }
}

// A kind that grows, with or without the right guess of its keys.
struct Grower {
  const char *name;
  uint32_t kind;
  bool guesses;

  BloomFilterOptions OptionsFor(size_t keys) const {
    BloomFilterOptions options = Options(guesses ? keys : 0, 0.01, kind);
    if (kind != BLOOM_KIND_WINDOW) return options;
    options.window = 100;
    options.keys *= 4;  // they all come in one quarter of it
    return options;
  }
};

constexpr std::array<Grower, 3> kGrowers{{{"growing", BLOOM_KIND_GROWING, false},
                                          {"growing, with a guess", BLOOM_KIND_GROWING, true},
                                          {"window", BLOOM_KIND_WINDOW, false}}};

void RaceUnderTheLock(const Integers &keys, const Grower &grower, size_t batch) {
  Writers locked(grower.OptionsFor(keys.size()), Guard::kMutex);
  Writers concurrent(grower.OptionsFor(keys.size()), Guard::kConcurrent);
  const auto count = static_cast<double>(keys.size());
  const auto insert = [&](Writers &writers, size_t threads) {
    return Contestant{[&, threads] { writers.Insert(keys.data(), keys.size(), batch, threads); },
                      count, [&] { writers.Reset(); }};
  };
  const auto read = [&] {
    Require(concurrent.CountPresent(keys.data(), keys.size(), batch) == keys.size(),
            "no key is lost");
  };
  const auto read_twice = [&] {
    std::jthread other(read);
    MoveToAnotherCpu(other);
    read();
  };
  const auto writes =
      Race({insert(concurrent, 8), insert(locked, 8), insert(concurrent, 2), insert(locked, 2)}, 5);
  const auto reads = Race({{read, count}, {read_twice, 2 * count}}, 5);
  PrintRow({grower.name, std::to_string(batch), Time(writes[2]), Ratio(writes[2] / writes[3]),
            Ratio(writes[0] / writes[1]), Time(reads[0]), Ratio(reads[0] / reads[1]),
            Format("%.1f", concurrent.BitsForEach(keys.size())),
            Format("%.1f", locked.BitsForEach(keys.size()))});
}

// One thread inserts without a break, in calls of `theirs` keys. Now and then another makes a call
// of `ours` keys, and times it.
void TimeWaits(const Integers &keys, const Grower &grower, size_t theirs, size_t ours, bool reads) {
  using Clock = std::chrono::steady_clock;
  constexpr size_t kCalls = 200;
  Writers filter(grower.OptionsFor(keys.size()), Guard::kConcurrent);
  filter.Reset();
  filter.Insert(keys.data(), keys.size(), keys.size(), 1);
  std::atomic<size_t> passes = 0;
  std::jthread other([&](const std::stop_token &stop) {
    for (; !stop.stop_requested(); ++passes) filter.Insert(keys.data(), keys.size(), theirs, 1);
  });
  MoveToAnotherCpu(other);
  while (passes == 0) std::this_thread::yield();
  std::vector<double> times;
  for (const auto end = Clock::now() + std::chrono::seconds(1);
       times.size() < kCalls && Clock::now() < end;) {
    const auto start = Clock::now() + std::chrono::microseconds(100);
    while (Clock::now() < start) continue;
    const uint64_t *const some = &keys[times.size() * ours];
    reads ? void(filter.CountPresent(some, ours, ours)) : filter.Insert(some, ours, ours, 1);
    times.push_back(std::chrono::duration<double, std::micro>(Clock::now() - start).count());
  }
  std::ranges::sort(times);
  PrintRow({grower.name, (reads ? "look-up of " : "insert of ") + std::to_string(ours),
            std::to_string(theirs), Time(times[times.size() / 2]),
            Time(times[times.size() * 99 / 100])});
}

void BenchLock(size_t most_keys) {
  Integers keys(std::min<size_t>(most_keys, 3'000'000));
  for (size_t i = 0; i < keys.size(); ++i) keys[i] = Scramble(i);
  PrintTable(
      "Concurrent filters that grow, with " + Count(static_cast<double>(keys.size())) + " keys",
      {"filter", "keys a call", "two writers", "over a mutex's time", "eight", "one reader",
       "two readers' speed", "bits a key", "without the flag"});
  for (const Grower &grower : kGrowers) {
    for (const size_t batch : {1U, 256U, 16384U}) RaceUnderTheLock(keys, grower, batch);
  }
  PrintTable("A call beside a thread that keeps inserting, in microseconds",
             {"filter", "call", "keys in the other's calls", "median", "99th percentile"});
  for (const Grower &grower : {Grower{"blocked", BLOOM_KIND_BLOCKED, true}, kGrowers[0]}) {
    TimeWaits(keys, grower, keys.size(), 1, false);
    TimeWaits(keys, grower, keys.size(), 1, true);
    TimeWaits(keys, grower, 4096, 1, false);
    TimeWaits(keys, grower, 1, 1, false);
    TimeWaits(keys, grower, 1, 4096, false);
    TimeWaits(keys, grower, 1, 4096, true);
  }
}

void BenchThreads(size_t most_keys) {
  PrintTable("Two cores", {"work", "time", "against", "time", "ratio"});
  for (size_t count = 1'000'000; count <= most_keys; count *= 10) {
    const Workload<Integers> &workload = RandomIntegers(count);
    RaceThreadOption(workload);
    RaceConcurrentReaders(workload);
  }
  RaceThreadOption(Urls(most_keys / 4));
}

const Section kLock("lock", BenchLock);
const Section kThreads("threads", BenchThreads);
const Section kWriters("writers", BenchWriters);

}  // namespace
