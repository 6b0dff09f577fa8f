// One key a call, against Boost.Bloom's inlined loop and libbloom; and one key against many
// filters.
#include <algorithm>
#include <deque>

#include "boost_bloom.h"

namespace {

// A large table is timed on so many of its keys. They fall all over it.
constexpr size_t kSample = 4'000'000;
constexpr size_t kPrefetchAhead = 16;

// The layout that takes as much memory as ours at 1%.
template <class Key, class Hash>
using InlinedBoost = boost::bloom::filter<Key, 1, boost::bloom::fast_multiblock32<8>, 0, Hash,
                                          PageAllocator<unsigned char>>;

void Insert(BloomFilter &bf, uint64_t key) { BloomFilterInsertU64(&bf, key); }
void Insert(BloomFilter &bf, std::string_view key) {
  BloomFilterInsertBytes(&bf, key.data(), key.size());
}
int Test(const BloomFilter &bf, uint64_t key) { return BloomFilterIsExistU64(&bf, key); }
int Test(const BloomFilter &bf, std::string_view key) {
  return BloomFilterIsExistBytes(&bf, key.data(), key.size());
}
void Prefetch(const BloomFilter &bf, uint64_t key) { BloomFilterPrefetchU64(&bf, key); }
void Prefetch(const BloomFilter &bf, std::string_view key) {
  BloomFilterPrefetchBytes(&bf, key.data(), key.size());
}

// Stands for the rest of a program's loop. It is too long for the CPU to look past to the next key.
template <bool kBusy>
void OtherWork() {
  if constexpr (kBusy) asm volatile(".rept 600\n nop\n .endr");
}

template <bool kBusy, class Step>
Contestant Loop(size_t count, Step step, const std::function<void()> &finish = nullptr) {
  const auto run = [=] {
    const Step own = step;
    for (size_t i = 0, end = count; i < end; ++i) {
      own(i);
      OtherWork<kBusy>();
    }
    if (finish) finish();
  };
  return {run, static_cast<double>(count)};
}

template <bool kBusy, class Keys>
class SingleRace {
 public:
  SingleRace(const Workload<Keys> &workload, size_t capacity)
      : members_(workload.members),
        queries_(workload.queries),
        is_member_(workload.is_member),
        capacity_(capacity) {}

  void Run(const std::string &name) {
    using Key = std::remove_cvref_t<decltype(members_[0])>;
    Ours<Keys> ours(Options(capacity_));
    BloomFilter *const bf = &ours.filter;
    Enter([=](auto key) { Insert(*bf, key); }, [=](auto key) { return Test(*bf, key); },
          [=] { BloomFilterByteSize(bf); });  // so that no key is left waiting
    const auto libbloom = kBusy ? nullptr : MakeLibbloom<Keys>(capacity_, 0.01);
    EnterBoost<InlinedBoost<Key, boost::hash<Key>>>();
    if constexpr (std::is_same_v<Keys, Strings>) EnterBoost<InlinedBoost<Key, Xxh3>>();
    const size_t boosts_end = inserts_.size();
    if (libbloom) EnterLibbloom(*libbloom);
    uint8_t *const answers = answers_.emplace_back(queries_.size() - kPrefetchAhead).data();
    look_ups_.push_back(Loop<kBusy>(answers_.back().size(), [=, &queries = queries_](size_t i) {
      Prefetch(*bf, queries[i + kPrefetchAhead]);
      answers[i] = static_cast<uint8_t>(Test(*bf, queries[i]));
    }));

    const auto print = [&](const char *work, const std::vector<double> &times, size_t own) {
      const double boost = *std::min_element(&times[1], times.data() + boosts_end);
      PrintRow({name + work, Time(times[own]), Time(boost), Ratio(boost / times[own]),
                libbloom ? Time(times[boosts_end]) : "",
                libbloom ? Ratio(times[boosts_end] / times[own]) : ""});
    };
    print(", insert", Race(inserts_, 5), 0);
    const std::vector<double> times = Race(look_ups_, 5);
    print(", look-up", times, 0);
    if (capacity_ > members_.size()) print(", look-up with Prefetch", times, times.size() - 1);
    for (const std::vector<uint8_t> &found : answers_) {
      Require(std::equal(found.begin(), found.end(), is_member_.begin(), std::greater_equal()),
              "every member is found");
    }
  }

 private:
  template <class InsertKey, class TestKey>
  void Enter(InsertKey insert, TestKey test, const std::function<void()> &finish = nullptr) {
    uint8_t *const answers = answers_.emplace_back(queries_.size()).data();
    inserts_.push_back(Loop<kBusy>(
        members_.size(), [=, keys = View(members_)](size_t i) { insert(keys(i)); }, finish));
    look_ups_.push_back(Loop<kBusy>(queries_.size(), [=, keys = View(queries_)](size_t i) {
      answers[i] = test(keys(i)) ? 1 : 0;
    }));
  }

  template <class Filter>
  void EnterBoost() {
    const auto owner = std::make_shared<Filter>(capacity_, 0.01, typename Filter::hasher{},
                                                PageAllocator<unsigned char>(Pages::kHuge));
    Filter *const filter = owner.get();
    Enter([=](auto key) { filter->insert(key); },
          [=](auto key) { return filter->may_contain(key); }, [owner] {});
  }

  void EnterLibbloom(Subject<Keys> &libbloom) {
    uint8_t *const answers = answers_.emplace_back(std::min(queries_.size(), kSample / 8)).data();
    const size_t count = answers_.back().size();
    const size_t some = std::min(members_.size(), count);
    libbloom.Insert(members_, members_.size());
    inserts_.push_back({[&, some] { libbloom.Insert(members_, some); }, static_cast<double>(some)});
    look_ups_.push_back({[&, count, answers] { libbloom.LookUp(queries_, count, answers); },
                         static_cast<double>(count)});
  }

  // By plain pointers, which a loop can keep in registers.
  static auto View(const Integers &keys) {
    return [values = keys.data()](size_t i) { return values[i]; };
  }
  static auto View(const Strings &keys) {
    return [data = keys.data.data(), offsets = keys.offsets.data()](size_t i) {
      return std::string_view(data + offsets[i], offsets[i + 1] - offsets[i]);
    };
  }

  const Keys &members_;
  const Keys &queries_;
  const std::vector<uint8_t> &is_member_;
  size_t capacity_;
  std::vector<Contestant> inserts_;
  std::vector<Contestant> look_ups_;
  std::vector<std::vector<uint8_t>> answers_;
};

void RacePeers(size_t most_keys) {
  PrintTable("One key a call, at 1%", {"work", "bloomkit", "Boost", "ratio", "libbloom", "ratio"});
  for (const size_t count : {size_t{10'000}, size_t{1'000'000}}) {
    const auto &integers = RandomIntegers(count);
    SingleRace<false, Integers>(integers, count).Run(integers.name);
  }
  const std::string most = Count(static_cast<double>(most_keys));
  const auto &integers = RandomIntegers(std::min(kSample, most_keys / 2));
  SingleRace<false, Integers>(integers, most_keys).Run("uint64, " + most);
  const auto &fewer = RandomIntegers(integers.members.size() / 4);
  SingleRace<true, Integers>(fewer, most_keys).Run("the same among other work");
  const auto &words = DictionaryWords();
  SingleRace<false, Strings>(words, words.members.size()).Run(words.name);
  const auto &urls = Urls(integers.members.size() / 2);
  SingleRace<false, Strings>(urls, most_keys).Run("URLs, " + most);
}

void RaceOwnBatch(uint32_t kind, const Integers &keys) {
  const BloomFilterOptions options =
      Options(kind == BLOOM_KIND_GROWING ? 0 : keys.size(), 0.01, kind);
  Ours<Integers> ours(options);
  BloomFilter *const bf = &ours.filter;
  const uint64_t *const key = keys.data();
  const auto finish = [=] { BloomFilterByteSize(bf); };
  std::vector<Contestant> ways{
      {[&] { ours.Insert(keys, keys.size()); }, static_cast<double>(keys.size())},
      Loop<false>(
          keys.size(), [=](size_t i) { Insert(*bf, key[i]); }, finish)};
  for (Contestant &way : ways) way.reset = [&] { ours.Clear(); };
  const std::vector<double> times = Race(ways, keys.size() > kSample ? 3 : 7);
  Require(Test(*bf, keys.back()) == 1, "the last key is found");
  PrintRow({BloomKindName(kind), Count(static_cast<double>(keys.size())), Time(times[1]),
            Time(times[0]), Ratio(times[1] / times[0])});
}

void RaceOwnBatches(size_t most_keys) {
  PrintTable("Single inserts of integers against a batch",
             {"kind", "keys", "single", "batch", "single's time over it"});
  for (const size_t count : {size_t{1'000'000}, most_keys / 4}) {
    Integers keys(count);
    for (size_t i = 0; i < count; ++i) keys[i] = Scramble(i);
    for (const uint32_t kind : {BLOOM_KIND_GROWING, BLOOM_KIND_CUCKOO, BLOOM_KIND_COUNTING})
      RaceOwnBatch(kind, keys);
  }
}

void RaceEach(size_t count, size_t keys_each) {
  std::deque<Ours<Integers>> owners;
  std::vector<BloomFilter> filters;
  const auto &urls = Urls(500);
  const auto &others = RandomIntegers(keys_each - 1);
  for (size_t i = 0; i < count; ++i) {
    owners.emplace_back(Options(keys_each)).Insert(others.members, others.members.size());
    Insert(filters.emplace_back(owners.back().filter), urls.members[i % urls.members.size()]);
  }
  std::vector<uint8_t> looped(count);
  std::vector<uint8_t> together(count);
  std::vector<Contestant> ways{
      Loop<false>(urls.members.size(),
                  [&](size_t key) {
                    for (size_t i = 0; i < count; ++i)
                      looped[i] = static_cast<uint8_t>(Test(filters[i], urls.members[key]));
                  }),
      Loop<false>(urls.members.size(), [&](size_t key) {
        const std::string_view url = urls.members[key];
        BloomFilterIsExistInEachBytes(filters.data(), count, url.data(), url.size(),
                                      together.data());
      })};
  for (Contestant &way : ways) way.items *= static_cast<double>(count);
  const std::vector<double> times = Race(ways);
  Require(looped == together, "both ways agree");
  PrintRow({std::to_string(count), Count(static_cast<double>(keys_each)), Time(times[1]),
            Time(times[0]), Ratio(times[0] / times[1])});
}

void BenchSingle(size_t most_keys) {
  RacePeers(most_keys);
  RaceOwnBatches(most_keys);
}

void BenchEach(size_t most_keys) {
  PrintTable("One URL against many filters, for each filter",
             {"filters", "keys in each", "IsExistInEach", "a loop of calls", "ratio"});
  RaceEach(4000, 1000);
  RaceEach(4000, most_keys / 1000);
}

const Section kSingle("single", BenchSingle);
const Section kEach("each", BenchEach);

}  // namespace
