#include "subjects.h"

#include <bloom.h>

#include <algorithm>
#include <cmath>

namespace {

std::string_view BytesOf(const Strings &keys, size_t i) { return keys[i]; }
std::string_view BytesOf(const Integers &keys, size_t i) {
  return {reinterpret_cast<const char *>(&keys[i]), sizeof keys[i]};
}

template <class Keys>
class Libbloom : public Subject<Keys> {
 public:
  Libbloom(size_t keys, double rate) {
    Require(bloom_init(&filter_, static_cast<int>(keys), rate) == 0, "libbloom has the size");
  }
  Libbloom(const Libbloom &) = delete;
  Libbloom &operator=(const Libbloom &) = delete;
  ~Libbloom() override { bloom_free(&filter_); }

  std::string name() const override { return "libbloom"; }
  double bits() const override { return filter_.bits; }
  void Clear() override { bloom_reset(&filter_); }

  void Insert(const Keys &keys, size_t count) override {
    for (size_t i = 0; i < count; ++i) Call(bloom_add, BytesOf(keys, i));
  }

  void LookUp(const Keys &keys, size_t count, uint8_t *results) const override {
    for (size_t i = 0; i < count; ++i) results[i] = Call(bloom_check, BytesOf(keys, i));
  }

  // Inserting 1e8 keys would take a quarter of a minute. A full table has half its bits set, at
  // random, so a large one gets such bits and then the members that will be asked for.
  void Fill(const Workload<Keys> &workload, size_t queries) override {
    if (workload.members.size() < 50 * queries) return Subject<Keys>::Fill(workload, queries);
    for (int i = 0; i < filter_.bytes; ++i) {
      filter_.bf[i] = static_cast<uint8_t>(Scramble(static_cast<uint64_t>(i)));
    }
    for (size_t i = 0; i < queries; ++i) {
      if (workload.is_member[i] != 0) Call(bloom_add, BytesOf(workload.queries, i));
    }
  }

 private:
  uint8_t Call(int (*function)(bloom *, const void *, int), std::string_view key) const {
    return static_cast<uint8_t>(function(&filter_, key.data(), static_cast<int>(key.size())));
  }

  mutable bloom filter_{};
};

// No member missed, and no more false positives than the rate and chance allow.
template <class Keys>
void CheckAnswers(const Workload<Keys> &workload, double rate, const Subject<Keys> &subject,
                  const std::vector<uint8_t> &results) {
  double missed = 0;
  double mistaken = 0;
  double absent = 0;
  for (size_t i = 0; i < results.size(); ++i) {
    (workload.is_member[i] != 0 ? missed : mistaken) += results[i] != workload.is_member[i] ? 1 : 0;
    absent += workload.is_member[i] == 0 ? 1 : 0;
  }
  Require(missed == 0, subject.name() + " finds every member");
  Require(mistaken <= 2 * rate * absent + 20, subject.name() + " is near its rate");
}

}  // namespace

BloomFilterOptions Options(size_t keys, double rate, uint32_t kind) {
  BloomFilterOptions options{};
  options.struct_size = sizeof options;
  options.kind = kind;
  options.keys = keys;
  options.rate = rate;
  return options;
}

template <class Keys>
Ours<Keys>::Ours(const BloomFilterOptions &options, size_t batch) : batch_(batch) {
  Require(BloomFilterInitWithOptions(&filter, &options) == BLOOM_OK, "our filter is made");
}

// A large table gives its pages back when cleared. The peers' keep theirs, so ours are touched.
template <class Keys>
void Ours<Keys>::Clear() {
  BloomFilterClear(&filter);
  BloomFilterIntersect(&filter, &filter);
}

template <class Keys>
void Ours<Keys>::Insert(const Keys &keys, size_t count) {
  constexpr bool kIntegers = std::is_same_v<Keys, Integers>;
  BloomStatus status = BLOOM_OK;
  const size_t batch = batch_;
  for (size_t i = 0; batch == 1 && i < count; ++i) {
    if constexpr (kIntegers) {
      status = BloomFilterInsertU64(&filter, keys[i]);
    } else {
      status = BloomFilterInsertBytes(&filter, keys[i].data(), keys[i].size());
    }
  }
  for (size_t i = 0, some = 0; batch > 1 && i < count; i += some) {
    some = std::min(batch, count - i);
    if constexpr (kIntegers) {
      status = BloomFilterInsertManyU64(&filter, &keys[i], some);
    } else {
      status = BloomFilterInsertManyBytes(&filter, keys.data.data(), &keys.offsets[i], some);
    }
  }
  Require(status == BLOOM_OK, "inserts succeed");
}

template <class Keys>
void Ours<Keys>::LookUp(const Keys &keys, size_t count, uint8_t *results) const {
  constexpr bool kIntegers = std::is_same_v<Keys, Integers>;
  const size_t batch = batch_;
  for (size_t i = 0; batch == 1 && i < count; ++i) {
    if constexpr (kIntegers) {
      results[i] = static_cast<uint8_t>(BloomFilterIsExistU64(&filter, keys[i]));
    } else {
      results[i] =
          static_cast<uint8_t>(BloomFilterIsExistBytes(&filter, keys[i].data(), keys[i].size()));
    }
  }
  for (size_t i = 0, some = 0; batch > 1 && i < count; i += some) {
    some = std::min(batch, count - i);
    if constexpr (kIntegers) {
      BloomFilterIsExistManyU64(&filter, &keys[i], some, results + i);
    } else {
      BloomFilterIsExistManyBytes(&filter, keys.data.data(), &keys.offsets[i], some, results + i);
    }
  }
}

template <class Keys>
std::unique_ptr<Subject<Keys>> MakeLibbloom(size_t keys, double rate) {
  return std::make_unique<Libbloom<Keys>>(keys, rate);
}

template <class Keys>
std::vector<Times> RaceFilters(const Workload<Keys> &workload, double rate,
                               const std::vector<Entry<Keys>> &entries, int repetitions) {
  std::vector<Contestant> inserts;
  std::vector<Contestant> look_ups;
  std::vector<std::vector<uint8_t>> results;
  for (const Entry<Keys> &entry : entries) {
    const size_t members = std::min(entry.sample, workload.members.size());
    const size_t queries = std::min(entry.sample, workload.queries.size());
    uint8_t *const answers = results.emplace_back(queries).data();
    inserts.push_back({[&, members] { entry.subject->Insert(workload.members, members); },
                       static_cast<double>(members), [&] { entry.subject->Clear(); }});
    look_ups.push_back(
        {[&, queries, answers] { entry.subject->LookUp(workload.queries, queries, answers); },
         static_cast<double>(queries)});
  }
  const std::vector<double> insert_times = Race(inserts, repetitions);
  for (size_t i = 0; i < entries.size(); ++i) {
    if (entries[i].sample >= workload.members.size()) continue;
    entries[i].subject->Clear();
    entries[i].subject->Fill(workload, results[i].size());
  }
  const std::vector<double> look_up_times = Race(look_ups, repetitions);
  std::vector<Times> times;
  for (size_t i = 0; i < entries.size(); ++i) {
    CheckAnswers(workload, rate, *entries[i].subject, results[i]);
    times.push_back({insert_times[i], look_up_times[i]});
  }
  return times;
}

template <class Keys>
double MeasureRate(const Subject<Keys> &subject) {
  std::vector<uint8_t> results(Strangers<Keys>().size());
  subject.LookUp(Strangers<Keys>(), results.size(), results.data());
  return static_cast<double>(std::ranges::count(results, 1)) / static_cast<double>(results.size());
}

template class Ours<Integers>;
template class Ours<Strings>;
template std::unique_ptr<Subject<Integers>> MakeLibbloom(size_t, double);
template std::unique_ptr<Subject<Strings>> MakeLibbloom(size_t, double);
template std::vector<Times> RaceFilters(const Workload<Integers> &, double,
                                        const std::vector<Entry<Integers>> &, int);
template std::vector<Times> RaceFilters(const Workload<Strings> &, double,
                                        const std::vector<Entry<Strings>> &, int);
template double MeasureRate(const Subject<Integers> &);
template double MeasureRate(const Subject<Strings> &);
