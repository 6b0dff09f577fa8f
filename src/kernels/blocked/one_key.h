// Where a key's probes fall, and the calls on one key, for any Prober. Part of generic.h.
#pragma once

#include "kernels/blocked/layouts.h"
#include "kernels/hash/next_hash.h"

namespace bloomkit::core {
namespace {

template <class Isa>
BLOOMKIT_INLINE void NextProbes(Digests from, size_t count, uint64_t *next) {
  ForEachVector<Isa>(count, [=]<class Step>(Step, size_t i) {
    using Words = typename Step::Words;
    const Words high = from.highs == nullptr ? Words{} : Load<Words>(from.highs + i);
    Store(next + i, NextHash(Load<Words>(from.lows + i), high));
  });
}

// Scaling the hash, rather than taking a remainder, puts a key in block b / d of a table that is d
// times smaller, which is what lets a filter shrink.
template <class Probe>
BLOOMKIT_INLINE uint8_t *BlockOf(const Blocks &blocks, uint64_t hash) {
  return blocks.bytes + MultiplyHigh(hash & Probe::kPositionBits, blocks.count) * Probe::kBytes;
}

// BlockOf for a vector of hashes, as offsets. Each lane of `count` has the table's blocks.
template <class Isa, class Probe, class Words>
BLOOMKIT_INLINE Words OffsetsOf(Words count, Words hashes) {
  if constexpr (std::is_integral_v<Words>) {
    return MultiplyHigh(hashes & Probe::kPositionBits, static_cast<uint32_t>(count)) *
           Probe::kBytes;
  } else {
    const Words carry = Isa::MultiplyHalves(hashes & Probe::kPositionBits, count) >> 32;
    return ((Isa::MultiplyHalves(hashes >> 32, count) + carry) >> 32) * Probe::kBytes;
  }
}

template <class Probe, bool kOneRound>
BLOOMKIT_INLINE int InsertOneIsNew(const Blocks &table, Digest digest) {
  const Blocks blocks = table;  // a store to the bytes could otherwise change it
  uint8_t unused =
      Probe::Insert(BlockOf<Probe>(blocks, digest.low), digest.low, blocks.high_counters);
  for (uint32_t round = 1; !kOneRound && round < blocks.rounds; ++round) {
    digest.low = NextHash(digest.low, digest.high);
    unused |= Probe::Insert(BlockOf<Probe>(blocks, digest.low), digest.low, blocks.high_counters);
  }
  return unused != 0 ? 1 : 0;
}

template <class Probe, bool kOneRound>
int InsertOne(const Blocks &blocks, Digest digest) {
  InsertOneIsNew<Probe, kOneRound>(blocks, digest);
  return 0;
}

template <class Probe, bool kOneRound>
int TestOne(const Blocks &blocks, Digest digest) {
  uint8_t unused = Probe::Test(BlockOf<Probe>(blocks, digest.low), digest.low);
  for (uint32_t round = 1; !kOneRound && round < blocks.rounds; ++round) {
    // Not sooner: two cache misses that overlap cost less than a mispredicted branch between them.
    if (round == 2 && unused != 0) break;
    digest.low = NextHash(digest.low, digest.high);
    unused |= Probe::Test(BlockOf<Probe>(blocks, digest.low), digest.low);
  }
  return unused == 0 ? 1 : 0;
}

template <class Probe>
double PassRate(const Blocks &blocks) {
  double sum = 0;
  for (size_t i = 0; i < blocks.count; ++i)
    sum += Probe::PassRate(blocks.bytes + i * Probe::kBytes);
  return sum / blocks.count;
}

template <class Probe>
void CountEach(const uint8_t *block, std::span<uint16_t> used_cells) {
  for (uint16_t &used : used_cells) {
    int sum = 0;
    for (size_t at = 0; at < Probe::kBytes; at += 8, block += 8) {
      const uint64_t word = LoadLittle(block);
      sum += std::popcount(
          Probe::kLayout == BlockLayout::kCounters ? CountersUsed(word) & kCounterLowBits : word);
    }
    used = static_cast<uint16_t>(sum);
  }
}

}  // namespace
}  // namespace bloomkit::core
