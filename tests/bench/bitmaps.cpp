// The bitmap against boost::dynamic_bitset and CRoaring's bitset_t.
#include <bloomkit/bloom.h>
#include <roaring/bitset/bitset.h>

#include <algorithm>
#include <array>
#include <boost/dynamic_bitset.hpp>
#include <span>

#include "keys.h"
#include "race.h"

namespace {

using namespace roaring::api;

// The same bits in all three.
struct Trio {
  explicit Trio(uint64_t size) : boost(size), roaring(bitset_create_with_capacity(size)) {
    Require(BitmapInit(&ours, size) == BLOOM_OK, "our bitmap is made");
  }
  Trio(const Trio &) = delete;
  Trio &operator=(const Trio &) = delete;
  ~Trio() {
    BitmapDestroy(&ours);
    bitset_free(roaring);
  }

  // Sets each bit with a chance of 1 in 2^sparseness.
  void Randomize(uint64_t seed, int sparseness) {
    const size_t words = roaring->arraysize;
    for (size_t i = 0; i < words; ++i) {
      roaring->array[i] = UINT64_MAX;
      for (int j = 0; j < sparseness; ++j) roaring->array[i] &= Scramble(++seed);
    }
    boost::from_block_range(roaring->array, roaring->array + words, boost);
    BitmapImportWords(&ours, 0, roaring->array, words);
  }

  Bitmap ours{};
  boost::dynamic_bitset<uint64_t> boost;
  bitset_t *roaring;
};

// Each of the three returns a figure that depends on all its work.
using Job = std::function<uint64_t()>;

void RaceTrio(const std::string &work, double items, const std::array<Job, 3> &jobs) {
  std::array<uint64_t, 3> answers{};
  std::vector<Contestant> contestants;
  for (size_t i = 0; i < jobs.size(); ++i)
    contestants.push_back({[&, i] { answers[i] = jobs[i](); }, items});
  const auto times = Race(contestants, 5);
  Require(answers[0] == answers[1] && answers[0] == answers[2], work + " gives one answer");
  PrintRow({work, Time(times[0]), Time(times[1]), Time(times[2]),
            Ratio(std::min(times[1], times[2]) / times[0])});
}

void RaceIndexes(const std::string &name, uint64_t size, const std::vector<uint32_t> &indexes) {
  Trio trio(size);
  const size_t half = indexes.size() / 2;
  const std::span set(indexes.data(), half);
  RaceTrio(
      name + ", batch set", static_cast<double>(half),
      {[&] { return BitmapSetManyU32(&trio.ours, set.data(), half) == BLOOM_OK ? half : 0; },
       [&] { return std::ranges::for_each(set, [&](uint32_t i) { trio.boost.set(i); }), half; },
       [&] {
         return std::ranges::for_each(set, [&](uint32_t i) { bitset_set(trio.roaring, i); }), half;
       }});

  const std::span tested(&indexes[half / 2], half);  // half of them were set
  std::array<std::vector<uint8_t>, 3> results;
  results.fill(std::vector<uint8_t>(half));
  const auto test_each = [&](size_t side, const auto &test) {
    return std::ranges::transform(tested, results[side].begin(), test), half;
  };
  RaceTrio(
      name + ", batch test", static_cast<double>(half),
      {[&] { return BitmapTestManyU32(&trio.ours, tested.data(), half, results[0].data()), half; },
       [&] { return test_each(1, [&](uint32_t i) { return trio.boost.test(i); }); },
       [&] { return test_each(2, [&](uint32_t i) { return bitset_get(trio.roaring, i); }); }});
  Require(results[0] == results[1] && results[0] == results[2], "the tests agree");
}

// The peers are inlined.
void RaceSingleCalls(const std::string &name, uint64_t size, const std::vector<uint32_t> &indexes) {
  Trio trio(size);
  const size_t half = indexes.size() / 2;
  const auto set_each = [&](const auto &set) {
    return std::ranges::for_each(std::span(indexes).first(half), set), half;
  };
  RaceTrio(name + ", one set", static_cast<double>(half),
           {[&] { return set_each([&](uint32_t i) { BitmapSet(&trio.ours, i); }); },
            [&] { return set_each([&](uint32_t i) { trio.boost.set(i); }); },
            [&] { return set_each([&](uint32_t i) { bitset_set(trio.roaring, i); }); }});

  const auto count_each = [&](const auto &test) {
    uint64_t found = 0;
    for (const uint32_t i : std::span(&indexes[half / 2], half))
      found += static_cast<uint64_t>(test(i));
    return found;
  };
  RaceTrio(name + ", one test", static_cast<double>(half),
           {[&] { return count_each([&](uint32_t i) { return BitmapTest(&trio.ours, i); }); },
            [&] { return count_each([&](uint32_t i) { return trio.boost.test(i); }); },
            [&] { return count_each([&](uint32_t i) { return bitset_get(trio.roaring, i); }); }});
}

void RaceDecoding(const std::string &name, const Trio &trio) {
  std::vector<uint64_t> buffer(1024);
  const auto ours = [&] {
    uint64_t last = 0;
    uint64_t cursor = 0;
    uint64_t total = 0;
    size_t count = 0;
    while (BitmapDecode(&trio.ours, &cursor, buffer.data(), buffer.size(), &count), count > 0) {
      total += count, last = buffer[count - 1];
    }
    return total + last;
  };
  const auto boost = [&] {
    uint64_t total = 0;
    for (size_t i = trio.boost.find_first(); i != boost::dynamic_bitset<>::npos;
         i = trio.boost.find_next(i)) {
      buffer[total++ % 1024] = i;
    }
    return total + buffer[(total - 1) % 1024];
  };
  const auto roaring = [&] {
    uint64_t last = 0;
    uint64_t total = 0;
    size_t from = 0;
    while (const size_t count =
               bitset_next_set_bits(trio.roaring, buffer.data(), buffer.size(), &from)) {
      total += count, last = buffer[count - 1], ++from;
    }
    return total + last;
  };
  RaceTrio(name, static_cast<double>(trio.boost.size()) / 512, {ours, boost, roaring});
}

void RaceWords(const std::string &name, uint64_t size) {
  Trio a(size);
  Trio b(size);
  a.Randomize(0, 3);
  b.Randomize(size, 8);
  const double lines = static_cast<double>(size) / 512;
  RaceTrio(name + ", count", lines,
           {[&] { return BitmapCount(&a.ours); }, [&] { return a.boost.count(); },
            [&] { return bitset_count(a.roaring); }});
  boost::dynamic_bitset<uint64_t> both(size);  // it has no count without the result
  RaceTrio(name + ", and-count", 2 * lines,
           {[&] {
              uint64_t count = 0;
              return BitmapAndCount(&a.ours, &b.ours, &count), count;
            },
            [&] { return ((both = a.boost) &= b.boost).count(); },
            [&] { return bitset_intersection_count(a.roaring, b.roaring); }});
  RaceDecoding(name + ", decode 1 in 8", a);
  RaceDecoding(name + ", decode 1 in 256", b);
}

}  // namespace

static void BenchBitmaps(size_t most_keys) {
  const int large = most_keys < 100'000'000 ? 28 : 32;
  const auto name = [](int bits) { return "2^" + std::to_string(bits) + " bits"; };
  PrintTable("Bitmaps, for each index",
             {"work", "bloomkit", "dynamic_bitset", "CRoaring", "ratio"});
  for (const auto &[bits, count] : {std::pair{17, size_t{1'000'000}},
                                    {20, size_t{1'000'000}},
                                    {23, size_t{1'000'000}},
                                    {large, size_t{1'000'000}},
                                    {large, most_keys / 2}}) {
    std::vector<uint32_t> indexes(2 * count);
    for (size_t i = 0; i < indexes.size(); ++i)
      indexes[i] = static_cast<uint32_t>(Scramble(i) >> (64 - bits));
    RaceIndexes(name(bits) + ", " + Count(static_cast<double>(count)) + " random",
                uint64_t{1} << bits, indexes);
    if (count != most_keys / 2) {
      RaceSingleCalls(name(bits), uint64_t{1} << bits, indexes);
      continue;
    }
    for (size_t i = 0; i < indexes.size(); ++i)
      indexes[i] = static_cast<uint32_t>(i * 40 + Scramble(i) % 40);
    RaceIndexes(name(bits) + ", " + Count(static_cast<double>(count)) + " sorted",
                uint64_t{1} << bits, indexes);
  }
  PrintTable("Bitmaps, for each 64 bytes read",
             {"work", "bloomkit", "dynamic_bitset", "CRoaring", "ratio"});
  for (const int bits : {17, 21, large}) RaceWords(name(bits), uint64_t{1} << bits);
}

const Section kBitmaps("bitmaps", BenchBitmaps);
