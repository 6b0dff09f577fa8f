// Static filters, against blocked ones made for the same keys and rate.
#include <algorithm>
#include <cmath>

#include "subjects.h"

namespace {

// Its insert is the whole build, from an empty handle that is told no count of keys.
template <class Keys>
class Static : public Ours<Keys> {
 public:
  explicit Static(const BloomFilterOptions &options, size_t batch = SIZE_MAX)
      : Ours<Keys>(options, batch), options_(options) {}

  void Clear() override {
    BloomFilterDestroy(&this->filter);
    Require(BloomFilterInitWithOptions(&this->filter, &options_) == BLOOM_OK, "it is made again");
  }

  void Insert(const Keys &keys, size_t count) override {
    Ours<Keys>::Insert(keys, count);
    Require(BloomFilterFreeze(&this->filter) == BLOOM_OK, "it freezes");
  }

 private:
  BloomFilterOptions options_;
};

struct Way {
  const char *name;
  double rate = 0.01;
  size_t batch = SIZE_MAX;
  uint32_t threads = 1;
};

template <class Keys>
void RaceStatic(const Workload<Keys> &workload, Way way) {
  const size_t count = workload.members.size();
  BloomFilterOptions options = Options(0, way.rate, BLOOM_KIND_STATIC);
  options.threads = way.threads;
  Static<Keys> frozen(options, way.batch);
  Ours<Keys> blocked(Options(count, way.rate), way.batch);
  const auto times =
      RaceFilters<Keys>(workload, way.rate, {{&frozen}, {&blocked}}, count > 10'000'000 ? 3 : 7);
  const auto keys = static_cast<double>(count);
  PrintRow({workload.name + way.name, Format("%.2f", frozen.bits() / keys),
            Format("%.3fx", frozen.bits() / keys / -std::log2(way.rate)),
            Format("%.2f", blocked.bits() / keys), Time(times[0].insert),
            Ratio(times[0].insert / times[1].insert), Time(times[0].look_up),
            Ratio(times[0].look_up / times[1].look_up)});
}

}  // namespace

static void BenchStatic(size_t most_keys) {
  PrintTable("Static filters at 1%, in batches, unless said; lower ratios are better",
             {"keys", "bits a key", "to the bound", "blocked's bits", "build",
              "to blocked's insert", "look-up", "to blocked's"});
  RaceStatic(RandomIntegers(100'000), {""});
  const Workload<Integers> &million = RandomIntegers(1'000'000);
  for (const Way way :
       {Way{""}, Way{.name = ", single calls", .batch = 1}, Way{.name = ", at 1e-6", .rate = 1e-6},
        Way{.name = ", at 1e-12", .rate = 1e-12}}) {
    RaceStatic(million, way);
  }
  RaceStatic(DictionaryWords(), {""});
  RaceStatic(Urls(1'000'000), {""});
  if (most_keys <= million.members.size()) return;
  const Workload<Integers> &most = RandomIntegers(most_keys);
  RaceStatic(most, {""});
  RaceStatic(most, {.name = ", two threads against one", .threads = 2});
}

const Section kStatic("static", BenchStatic);
