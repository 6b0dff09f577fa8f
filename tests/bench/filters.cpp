// The plain filter against Boost.Bloom and libbloom.
#include <algorithm>
#include <array>
#include <climits>
#include <cmath>
#include <cstdio>

#include "subjects.h"

namespace {

struct Operation {
  const char *name;
  double Times::*time;
};
constexpr std::array<Operation, 2> kOperations{
    {{"insert", &Times::insert}, {"look-up", &Times::look_up}}};

template <class Keys>
struct BoostSetting {
  std::unique_ptr<Subject<Keys>> Make(size_t keys, double rate, Pages pages) const {
    auto subject = maker(keys, rate, pages);
    subject->calls = calls;
    return subject;
  }
  bool operator==(const BoostSetting &) const = default;

  BoostMaker<Keys> maker;
  Calls calls;
};

// Boost's fastest configuration and way to be called, for each operation, from a heat.
template <class Keys>
std::array<BoostSetting<Keys>, 2> FastestBoosts(const Workload<Keys> &workload, double rate,
                                                double most_bits) {
  const size_t count = workload.members.size();
  const size_t sample = std::min<size_t>(count, 1'000'000);
  const auto items = static_cast<double>(sample);
  std::vector<uint8_t> results(sample);
  std::vector<std::unique_ptr<BoostSubject<Keys>>> subjects;
  std::vector<BoostSetting<Keys>> settings;
  std::vector<Contestant> inserts;
  std::vector<Contestant> look_ups;
  for (const BoostMaker<Keys> make : BoostConfigurations<Keys>(count, rate, most_bits)) {
    BoostSubject<Keys> *const boost = subjects.emplace_back(make(count, rate, Pages::kStock)).get();
    for (const Calls calls : {Calls::kBulk, Calls::kLoop}) {
      const auto choose = [=] { boost->calls = calls; };
      settings.push_back({make, calls});
      inserts.push_back({[&, boost] { boost->Insert(workload.members, sample); }, items, choose});
      look_ups.push_back(
          {[&, boost] { boost->LookUp(workload.queries, sample, results.data()); }, items, choose});
    }
  }
  const auto fastest = [&](const std::vector<Contestant> &contestants) {
    const std::vector<double> times = Race(contestants, count > sample ? 2 : 3);
    return settings[static_cast<size_t>(std::ranges::min_element(times) - times.begin())];
  };
  return {fastest(inserts), fastest(look_ups)};
}

template <class Keys>
std::string Accuracy(const Subject<Keys> &subject, size_t keys) {
  return Format("%.1f", subject.bits() / static_cast<double>(keys)) +
         Format(", %.2g", MeasureRate(subject));
}

class Comparison {
 public:
  Comparison(double rate, uint32_t flags) : rate_(rate), flags_(flags) {
    PrintTable(
        "Filters at a rate of " + Format("%g", rate) + (flags != 0 ? ", preferring speed" : ""),
        {"keys and work", "batch, ns", "Boost, ns", "speed-up over Boost",
         "with Boost on huge pages", "libbloom, ns", "speed-up over libbloom", "single call, ns",
         "its speed-up over libbloom", "our bits, rate", "Boost's", "Boost's setting"});
  }

  template <class Keys>
  void Run(const Workload<Keys> &workload) {
    const size_t count = workload.members.size();
    BloomFilterOptions options = Options(count, rate_);
    options.flags = flags_;
    Ours<Keys> batch(options);
    Ours<Keys> single(options, 1);
    const auto settings = FastestBoosts(workload, rate_, rate_ > 1e-3 ? INFINITY : batch.bits());
    // Stock and huge, for each setting that differs.
    std::vector<std::unique_ptr<Subject<Keys>>> boosts;
    std::vector<Entry<Keys>> entries{{&batch, kBlockedSample}, {&single, kSlowSample}};
    for (size_t i = 0; i < (settings[0] == settings[1] ? 1U : 2U); ++i) {
      for (const Pages pages : {Pages::kStock, Pages::kHuge}) {
        entries.push_back(
            {boosts.emplace_back(settings[i].Make(count, rate_, pages)).get(), kBlockedSample});
      }
    }
    // libbloom counts its bits in an int.
    const double its_bits = static_cast<double>(count) * -std::log(rate_) / (M_LN2 * M_LN2);
    const auto libbloom = its_bits < INT_MAX ? MakeLibbloom<Keys>(count, rate_) : nullptr;
    if (libbloom) entries.push_back({libbloom.get(), kSlowSample / 2});

    const std::vector<Times> times = RaceFilters(workload, rate_, entries, 9);
    const std::string accuracy = Accuracy(batch, count);
    for (size_t i = 0; i < kOperations.size(); ++i) {
      const auto time = [&](size_t entry) { return times[entry].*kOperations[i].time; };
      const size_t boost = i == 0 ? 0 : boosts.size() - 2;
      const double old = time(times.size() - 1);
      PrintRow({workload.name + ", " + kOperations[i].name, Time(time(0)), Time(time(2 + boost)),
                Note(boost_, time(2 + boost) / time(0)),
                Note(huge_boost_, time(3 + boost) / time(0)), libbloom ? Time(old) : "too large",
                libbloom ? Note(libbloom_, old / time(0)) : "", Time(time(1)),
                libbloom ? Note(single_, old / time(1)) : "", accuracy,
                Accuracy(*boosts[boost], count), boosts[boost]->name()});
    }
  }

  void PrintMeans() const {
    PrintRow({"geometric mean", "", "", Ratio(GeometricMean(boost_)),
              Ratio(GeometricMean(huge_boost_)), "", Ratio(GeometricMean(libbloom_)), "",
              Ratio(GeometricMean(single_)), "", "", ""});
  }

 private:
  static std::string Note(std::vector<double> &ratios, double ratio) {
    return Ratio(ratios.emplace_back(ratio));
  }

  double rate_;
  uint32_t flags_;
  std::vector<double> boost_, huge_boost_, libbloom_, single_;
};

void Compare(double rate, size_t most_keys, uint32_t flags = 0) {
  Comparison comparison(rate, flags);
  for (size_t count = 10'000; count <= most_keys; count *= 100)
    comparison.Run(RandomIntegers(count));
  comparison.Run(DictionaryWords());
  comparison.Run(Urls(most_keys));
  comparison.PrintMeans();
}

void RaceBoost(const Workload<Integers> &workload) {
  const size_t count = workload.members.size();
  Ours<Integers> ours(Options(count));
  const auto settings = FastestBoosts(workload, 0.01, INFINITY);
  const auto inserter = settings[0].Make(count, 0.01, Pages::kStock);
  const auto reader = settings[1].Make(count, 0.01, Pages::kStock);
  const auto times = RaceFilters<Integers>(
      workload, 0.01,
      {{&ours, kBlockedSample}, {inserter.get(), kBlockedSample}, {reader.get(), kBlockedSample}});
  PrintRow({workload.name, Time(times[0].insert), Ratio(times[1].insert / times[0].insert),
            Time(times[0].look_up), Ratio(times[2].look_up / times[0].look_up)});
}

// Members 0, 1, 2 ..., and queries made by `query` from their position.
template <class Query>
Workload<Integers> Shaped(const std::string &name, size_t count, const Query &query) {
  Workload<Integers> workload{name + ", " + Count(static_cast<double>(count)), {}, {}, {}};
  for (size_t i = 0; i < count; ++i) {
    workload.members.push_back(i);
    workload.is_member.push_back(workload.queries.emplace_back(query(i)) < count ? 1 : 0);
  }
  return workload;
}

template <class Keys>
void RaceBatchSizes(const Workload<Keys> &workload) {
  const BloomFilterOptions options = Options(workload.members.size());
  std::array<Ours<Keys>, 4> ours{Ours<Keys>(options, 1), Ours<Keys>(options, 8),
                                 Ours<Keys>(options, 64), Ours<Keys>(options, 1000)};
  std::vector<Entry<Keys>> entries;
  entries.reserve(ours.size());
  for (Ours<Keys> &subject : ours) entries.push_back({&subject, kSlowSample});
  const std::vector<Times> times = RaceFilters(workload, 0.01, entries);
  for (const auto &[name, time] : kOperations) {
    const auto gain = [&, time = time](size_t i) { return Ratio(times[0].*time / times[i].*time); };
    PrintRow({workload.name + ", " + name, Time(times[0].*time), gain(1), gain(2), gain(3)});
  }
}

}  // namespace

static void BenchFilters(size_t most_keys) { Compare(0.01, most_keys); }

static void BenchStrictFilters(size_t most_keys) {
  Compare(1e-4, most_keys);
  Compare(1e-4, most_keys, BLOOM_FLAG_PREFER_SPEED);
  Compare(1e-6, most_keys);
}

static void BenchBatchSizes(size_t most_keys) {
  PrintTable("Small batches against single calls",
             {"work", "single", "8 keys", "64 keys", "1,000 keys"});
  for (size_t count = 10'000; count <= most_keys; count *= 100)
    RaceBatchSizes(RandomIntegers(count));
  RaceBatchSizes(DictionaryWords());
}

static void BenchKeyShapes(size_t most_keys) {
  PrintTable("Other sizes and keys, against Boost",
             {"keys", "insert", "ratio", "look-up", "ratio"});
  for (const size_t count :
       {1'000U, 10'000U, 70'000U, 300'000U, 3'000'000U, 13'000'000U, 40'000'000U}) {
    if (count <= most_keys) RaceBoost(RandomIntegers(count));
  }
  const size_t count = most_keys / 4;
  RaceBoost(Shaped("sorted", count, [&](size_t i) { return count / 2 + i; }));
  // Key k comes with a chance near 1 / k.
  RaceBoost(Shaped("skewed look-ups", count, [&](size_t i) {
    const double uniform = static_cast<double>(Scramble(i)) * 0x1p-64;
    return static_cast<uint64_t>(std::pow(2 * static_cast<double>(count), uniform));
  }));
}

const Section kFilters("filters", BenchFilters);

const Section kStrictFilters("strict", BenchStrictFilters);

const Section kBatchSizes("batches", BenchBatchSizes);

const Section kKeyShapes("shapes", BenchKeyShapes);
