#include "filter/pipeline.h"

#include <algorithm>
#include <array>

#include "bitmap/bits.h"

namespace bloomkit::core {
namespace {

constexpr size_t kMemoryLookahead = 128;
constexpr size_t kTwoPassKeys = 2048;

template <size_t kKeys>
struct DigestArrays {
  alignas(kCacheLine) std::array<uint64_t, kKeys> lows;
  std::array<uint64_t, kKeys> highs;
};

}  // namespace

size_t LookaheadFor(uint64_t table_bits) {
  if (table_bits < kPrefetchFromBits) return 0;
  const uint64_t mebibytes = table_bits >> 23;
  return mebibytes < 4 ? 32 : mebibytes < 16 ? 64 : kMemoryLookahead;
}

void Pipeline::Run(StreamLoop loop, Keys keys, uint8_t *results) const {
  DigestArrays<Stream::kKeysAtOnce> some;
  loop({.blocks = blocks,
        .share = share,
        .keys = keys.count,
        .lookahead = lookahead,
        .results = results,
        .integers = keys.plain_integers(),
        .seed = keys.hasher.seed,
        .hash = [&](size_t first, size_t count) {
          return keys.batch.Hash(keys.hasher, keys.first + first, count, some.lows.data(),
                                 some.highs.data());
        }});
}

void Pipeline::Test(Keys keys, uint8_t *results) const {
  // A second pass costs about as much as two probes that stay in cache.
  if (blocks.rounds <= (lookahead < kMemoryLookahead ? 2 : 1)) {
    return Run(loops.test, keys, results);
  }
  for (size_t first = 0; first < keys.count; first += kTwoPassKeys) {
    TestInTwoPasses(keys.Part(first, std::min(kTwoPassKeys, keys.count - first)), results + first);
  }
}

// Most absent keys fail their first round, so only the keys that pass it get the others.
void Pipeline::TestInTwoPasses(Keys keys, uint8_t *results) const {
  const auto test = [&](uint32_t rounds, size_t count, uint8_t *answers,
                        FunctionRef<Digests(size_t, size_t)> hash) {
    loops.test(
        {{blocks.bytes, blocks.count, rounds}, {}, count, lookahead, answers, nullptr, 0, hash});
  };
  DigestArrays<kTwoPassKeys> kept;
  Digests all{};
  test(1, keys.count, results, [&](size_t first, size_t count) {
    const Digests some = keys.batch.Hash(keys.hasher, keys.first + first, count, &kept.lows[first],
                                         &kept.highs[first]);
    if (first == 0) all = some;
    return some;
  });

  std::array<uint16_t, kTwoPassKeys> positions;
  size_t passed = 0;
  BLOOMKIT_UNROLL
  for (size_t i = 0; i < keys.count; ++i) {
    positions[passed] = static_cast<uint16_t>(i);
    passed += results[i];
  }

  DigestArrays<Stream::kKeysAtOnce> some;
  std::array<uint8_t, kTwoPassKeys> answers;
  test(blocks.rounds - 1, passed, answers.data(), [&](size_t first, size_t count) {
    const Digests next{some.lows.data(), all.highs == nullptr ? nullptr : some.highs.data()};
    for (size_t i = 0; i < count; ++i) {
      some.lows[i] = all.lows[positions[first + i]];
      if (all.highs != nullptr) some.highs[i] = all.highs[positions[first + i]];
    }
    ActiveKernel().next_probes(next, count, some.lows.data());
    return next;
  });
  for (size_t i = 0; i < passed; ++i) results[positions[i]] = answers[i];
}

}  // namespace bloomkit::core
