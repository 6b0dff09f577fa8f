// Rank and select against sdsl's rank_support_v5 and select_support_mcl.
#include <bloomkit/bloom.h>
#include <sys/mman.h>

#include <sdsl/bit_vectors.hpp>

#include "keys.h"
#include "race.h"

namespace {

constexpr size_t kQueries = 200'000;

using Single = uint64_t (*)(const BitmapRanks *, uint64_t);
using Batch = BloomStatus (*)(const BitmapRanks *, const uint64_t *, size_t, uint64_t *);

// Each run takes the next slice of the queries, so that a large bitmap's lines are not still
// cached.
template <Single kSingle, Batch kBatch, class Peer>
void RaceQueries(const std::string &work, const BitmapRanks &ranks, uint64_t limit,
                 const Peer &peer) {
  constexpr size_t kSlices = 16;
  Integers queries(kSlices * kQueries);
  for (size_t i = 0; i < queries.size(); ++i) queries[i] = Scramble(i) % limit;
  size_t slice = 0;
  const auto next = [&] { return &queries[slice++ % kSlices * kQueries]; };
  Integers results(kQueries);
  const auto ask_each = [&](const auto &ask) {
    const uint64_t *const asked = next();
    std::transform(asked, asked + kQueries, results.begin(), ask);
  };
  const std::vector<Contestant> contestants{
      {[&] { ask_each([&](uint64_t query) { return kSingle(&ranks, query); }); }, kQueries},
      {[&] { kBatch(&ranks, next(), kQueries, results.data()); }, kQueries},
      {[&] { ask_each(peer); }, kQueries}};
  std::vector<Integers> answers;
  for (const Contestant &contestant : contestants) {
    slice = 0;
    contestant.run();
    answers.push_back(results);
  }
  Require(answers[0] == answers[2] && answers[1] == answers[2], work + " gives one answer");
  const auto times = Race(contestants, 5);
  PrintRow({work, Time(times[0]), Time(times[1]), Time(times[2]), Ratio(times[2] / times[0]),
            Ratio(times[2] / times[1])});
}

// sdsl allocates for itself, so its bits are moved to huge pages afterwards, to match ours.
void UseHugePages(sdsl::bit_vector &bits) {
  constexpr size_t kHugePage = size_t{2} << 20;
  constexpr int kCollapse = 25;  // MADV_COLLAPSE
  const size_t lead = -reinterpret_cast<uintptr_t>(bits.data()) % kHugePage;
  if (bits.size() / 8 < lead + kHugePage) return;
  madvise(bits.data() + lead / 8, (bits.size() / 8 - lead) / kHugePage * kHugePage, kCollapse);
}

// Each bit is set with a chance of 1 in 2^sparseness.
void RaceRanks(int log_size, int sparseness) {
  const uint64_t size = uint64_t{1} << log_size;
  const std::string name =
      "2^" + std::to_string(log_size) + " bits, 1 in " + std::to_string(1 << sparseness);
  sdsl::bit_vector bits(size, 1);
  uint64_t seed = size;
  for (size_t i = 0; i < size / 64; ++i) {
    for (int j = 0; j < sparseness; ++j) bits.data()[i] &= Scramble(++seed);
  }
  UseHugePages(bits);
  Bitmap bm;
  BitmapRanks ranks;
  Require(BitmapInit(&bm, size) == BLOOM_OK &&
              BitmapImportWords(&bm, 0, bits.data(), size / 64) == BLOOM_OK &&
              BitmapRanksInit(&ranks, &bm) == BLOOM_OK,
          "our index is made");
  const sdsl::rank_support_v5<> rank(&bits);
  const sdsl::select_support_mcl<> select(&bits);

  RaceQueries<BitmapRank, BitmapRankMany>(name + ", rank", ranks, size,
                                          [&](uint64_t index) { return rank.rank(index); });
  RaceQueries<BitmapSelect, BitmapSelectMany>(
      name + ", select", ranks, BitmapCount(&bm),
      [&](uint64_t number) { return select.select(number + 1); });

  const auto percent = [&](uint64_t bytes) {
    return Format("%.1f%%", 800.0 * static_cast<double>(bytes) / static_cast<double>(size));
  };
  const double lines = static_cast<double>(size) / 512;
  const auto build = [&] { BitmapRanksDestroy(&ranks), BitmapRanksInit(&ranks, &bm); };
  const auto times = Race({{build, lines}, {[&] { BitmapCount(&bm); }, lines}}, 5);
  PrintRow({name + ", size", percent(BitmapRanksByteSize(&ranks)), "",
            percent(sdsl::size_in_bytes(rank) + sdsl::size_in_bytes(select)), "", ""});
  PrintRow({name + ", build in BitmapCounts", Format("%.2f", times[0] / times[1]), "", "", "", ""});
  BitmapRanksDestroy(&ranks);
  BitmapDestroy(&bm);
}

void BenchRanks(size_t most_keys) {
  PrintTable("Rank and select, for each random query",
             {"work", "single", "batch", "sdsl", "single ratio", "batch ratio"});
  for (const int log_size : {22, most_keys < 100'000'000 ? 26 : 30}) {
    for (const int sparseness : {1, 7}) RaceRanks(log_size, sparseness);
  }
}

const Section kRanks("ranks", BenchRanks);

}  // namespace
