// Loops over a key's probes and over waves of keys, for any Prober. Part of generic.h.
#pragma once

#include "kernels/layouts.h"

namespace bloomkit::core {
namespace {

// A key's next probe. Folding first makes both halves of it depend on the whole hash.
template <class Words>
BLOOMKIT_INLINE Words NextHash(Words hash, Words high) {
  return (hash ^ hash >> 32) * 0x9e3779b97f4a7c15 + high;
}

// Scaling the hash, rather than taking a remainder, puts a key in block b / d of a table that is d
// times smaller, which is what lets a filter shrink.
template <class Probe>
BLOOMKIT_INLINE uint8_t *BlockOf(const Blocks &blocks, uint64_t hash) {
  return blocks.bytes + MultiplyHigh(hash & Probe::kPositionBits, blocks.count) * Probe::kBytes;
}

// BlockOf for a vector of hashes, as offsets.
template <class Isa, class Probe, class Words>
BLOOMKIT_INLINE Words OffsetsOf(uint32_t block_count, Words hashes) {
  if constexpr (std::is_integral_v<Words>) {
    return MultiplyHigh(hashes & Probe::kPositionBits, block_count) * Probe::kBytes;
  } else {
    const Words count = Words{} + block_count;
    const Words carry = Isa::MultiplyHalves(hashes & Probe::kPositionBits, count) >> 32;
    return ((Isa::MultiplyHalves(hashes >> 32, count) + carry) >> 32) * Probe::kBytes;
  }
}

// ---- One key ----

template <class Probe, bool kOneRound>
BLOOMKIT_INLINE int InsertOneIsNew(const Blocks &table, Digest digest) {
  const Blocks blocks = table;  // a store to the bytes could otherwise change it
  uint8_t unused = Probe::Insert(BlockOf<Probe>(blocks, digest.low), digest.low);
  for (uint32_t round = 1; !kOneRound && round < blocks.rounds; ++round) {
    digest.low = NextHash(digest.low, digest.high);
    unused |= Probe::Insert(BlockOf<Probe>(blocks, digest.low), digest.low);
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

uint32_t LeastCounter(const Blocks &blocks, Digest digest) {
  using Counters = CounterLayout<Scalar>;
  uint64_t least = 15;
  for (uint32_t round = 0; round < blocks.rounds; ++round) {
    const uint8_t *block = BlockOf<Counters>(blocks, digest.low);
    for (size_t at = 0; at < Counters::kBytes; at += 8) {
      if (const uint64_t cell = Counters::Cells(digest.low, at); cell != 0) {
        least = std::min(least, LoadLittle(block + at) >> std::countr_zero(cell) & 15);
      }
    }
    digest.low = NextHash(digest.low, digest.high);
  }
  return static_cast<uint32_t>(least);
}

// ---- Waves ----

template <class Isa>
BLOOMKIT_INLINE void NextHashes(const Wave &wave, const uint64_t *from, uint64_t *to) {
  const uint64_t *highs = wave.highs.data();
  ForEachVector<Isa>(wave.keys, [=]<class Step>(Step, size_t i) {
    using Words = typename Step::Words;
    Store(to + i, NextHash(Load<Words>(from + i), Load<Words>(highs + i)));
  });
}

template <class Isa, class Probe>
void Locate(const Blocks &blocks, Wave &wave) {
  uint64_t *hashes = wave.hashes.data();
  uint64_t *offsets = wave.offsets.data();
  for (size_t at = wave.keys; at < wave.probes(); at += wave.keys) {
    NextHashes<Isa>(wave, hashes + at - wave.keys, hashes + at);
  }
  ForEachVector<Isa>(wave.probes(), [=, count = blocks.count]<class Step>(Step, size_t i) {
    Store(offsets + i, OffsetsOf<Isa, Probe>(count, Load<typename Step::Words>(hashes + i)));
  });
}

template <class Isa, class Probe>
void Advance(const Blocks &blocks, Wave &wave, const uint8_t *__restrict alive) {
  NextHashes<Isa>(wave, wave.hashes.data(), wave.hashes.data());
  Locate<Isa, Probe>(blocks, wave);
  for (size_t i = 0, keys = wave.keys; i < keys; ++i) wave.offsets[i] &= uint64_t{0} - alive[i];
}

// Calls step(i) for each of `count` probes, with one prefetch for `ahead` beside each, so that the
// memory system is fed evenly.
template <class Step>
BLOOMKIT_INLINE void Sweep(const uint8_t *bytes, size_t count, const Wave *ahead,
                           const Step &step) {
  const size_t prefetches = ahead == nullptr ? 0 : ahead->probes();
  const size_t paired = std::min(count, prefetches);
  BLOOMKIT_UNROLL
  for (size_t i = 0; i < paired; ++i) {
    Prefetch(bytes + ahead->offsets[i]);
    step(i);
  }
  for (size_t i = paired; i < prefetches; ++i) Prefetch(bytes + ahead->offsets[i]);
  BLOOMKIT_UNROLL
  for (size_t i = paired; i < count; ++i) step(i);
}

// Sweep for work whose answers depend on the order of the keys: all rounds of a key come before
// the next key, as in single calls. step(i, end, stride) gets one key's probes.
template <class Step>
BLOOMKIT_INLINE void SweepByKey(const uint8_t *bytes, const Wave &wave, const Wave *ahead,
                                const Step &step) {
  const size_t keys = wave.keys;
  const size_t end = wave.probes();
  if (keys == end) return Sweep(bytes, keys, ahead, [&](size_t i) { step(i, i + 1, 1); });
  Sweep(bytes, 0, ahead, [](size_t) {});
  for (size_t i = 0; i < keys; ++i) step(i, end, keys);
}

template <class Probe>
void Insert(uint8_t *bytes, const Wave &wave, const Wave *ahead, uint8_t * /*results*/) {
  Sweep(bytes, wave.probes(), ahead,
        [=, &wave](size_t i) { Probe::Insert(bytes + wave.offsets[i], wave.hashes[i]); });
}

template <class Probe>
void Test(uint8_t *bytes, const Wave &wave, const Wave *ahead, uint8_t *results) {
  const size_t keys = wave.keys;
  Sweep(bytes, keys, ahead, [=, &wave](size_t i) {
    results[i] = Probe::Test(bytes + wave.offsets[i], wave.hashes[i]);
  });
  for (size_t i = 0; i < keys; ++i) results[i] = results[i] == 0 ? 1 : 0;
}

template <class Probe>
void InsertIsNew(uint8_t *bytes, const Wave &wave, const Wave *ahead, uint8_t *results) {
  SweepByKey(bytes, wave, ahead, [=, &wave](size_t key, size_t end, size_t stride) {
    uint8_t unused = 0;
    for (size_t i = key; i < end; i += stride) {
      unused |= Probe::Insert(bytes + wave.offsets[i], wave.hashes[i]);
    }
    results[key] = unused != 0 ? 1 : 0;
  });
}

template <class Probe>
void Remove(uint8_t *bytes, const Wave &wave, const Wave *ahead, uint8_t *results) {
  SweepByKey(bytes, wave, ahead, [=, &wave](size_t key, size_t end, size_t stride) {
    uint8_t unused = 0;
    for (size_t i = key; i < end; i += stride) {
      unused |= Probe::Test(bytes + wave.offsets[i], wave.hashes[i]);
    }
    for (size_t i = key; i < end && unused == 0; i += stride) {
      Probe::Remove(bytes + wave.offsets[i], wave.hashes[i]);
    }
    results[key] = unused == 0 ? 1 : 0;
  });
}

template <class Probe>
double PassRate(const Blocks &blocks) {
  double sum = 0;
  for (size_t i = 0; i < blocks.count; ++i)
    sum += Probe::PassRate(blocks.bytes + i * Probe::kBytes);
  return sum / blocks.count;
}

}  // namespace
}  // namespace bloomkit::core
