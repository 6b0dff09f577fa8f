// XXH3_64bits_withSeed on a key in each lane, from its specification: xxHash itself takes one key
// at a time, and branches on its size, which on real text is mispredicted for every other key. The
// tests hold these to xxHash's own results. Part of generic.h.
#pragma once

#include "kernels/isa/vectors.h"
#include "platform/xxh.h"  // here, so that its own loops are compiled for the kernel too

namespace bloomkit::core {
namespace {

inline void UpdateChecksum(void *state, const uint8_t *bytes, size_t size) {
  XXH3_64bits_update(static_cast<XXH3_state_t *>(state), bytes, size);
}

BLOOMKIT_INLINE uint64_t Secret(size_t at) { return LoadLittle(&XXH3_kSecret[at]); }

inline constexpr uint64_t kPrimeUpTo8 = 0x9fb21c651e98df25;
inline constexpr uint64_t kAvalanchePrime = 0x165667919e3779f9;

// A hash is one long chain of dependent steps, and the CPU cannot look far enough ahead to overlap
// several. So each is cut in two, Begin and Finish, which a loop runs on different keys.

// Keys of 4 to 8 bytes. `ends` has a key's first four bytes above its last four.
template <class Isa, class Words>
BLOOMKIT_INLINE Words BeginUpTo8(Words ends, Words sizes, uint64_t seed) {
  seed ^= uint64_t{XXH_swap32(static_cast<uint32_t>(seed))} << 32;
  Words hash = ends ^ ((Secret(8) ^ Secret(16)) - seed);
  hash ^= Rotate<Isa, 49>(hash) ^ Rotate<Isa, 24>(hash);
  hash = Multiply<Isa>(hash, Words{} + kPrimeUpTo8);
  return hash ^ ((hash >> 35) + sizes);
}

template <class Isa, class Words = typename Isa::Words>
BLOOMKIT_INLINE Words BeginIntegers(const uint64_t *keys, uint64_t seed) {
  return BeginUpTo8<Isa, Words>(Rotate<Isa, 32>(Load<Words>(keys)), Words{} + 8, seed);
}

template <class Isa, class Words>
BLOOMKIT_INLINE Words FinishIntegers(Words begun) {
  const Words hash = Multiply<Isa>(begun, Words{} + kPrimeUpTo8);
  return hash ^ hash >> 28;
}

template <class Isa>
void HashIntegers(const uint64_t *keys, size_t count, uint64_t seed, uint64_t *hashes) {
  using Words = typename Isa::Words;
  constexpr size_t kWidth = kWordsIn<Words>;
  for (; count >= 4 * kWidth; count -= 4 * kWidth, keys += 4 * kWidth, hashes += 4 * kWidth) {
    std::array<Words, 4> four;
    for (size_t i = 0; i < 4; ++i) four[i] = BeginIntegers<Isa>(keys + i * kWidth, seed);
    for (size_t i = 0; i < 4; ++i) Store(hashes + i * kWidth, FinishIntegers<Isa>(four[i]));
  }
  for (size_t i = 0; i < count; ++i) {
    hashes[i] = FinishIntegers<Scalar>(BeginIntegers<Scalar>(keys + i, seed));
  }
}

// The halves of the 128-bit product, XORed.
template <class Isa, class Words>
BLOOMKIT_INLINE Words FoldedProduct(Words a, Words b) {
  const Words low = Isa::MultiplyHalves(a, b);
  const Words first = Isa::MultiplyHalves(a >> 32, b) + (low >> 32);
  const Words second = Isa::MultiplyHalves(a, b >> 32) + (first & UINT32_MAX);
  const Words high = Isa::MultiplyHalves(a >> 32, b >> 32) + (first >> 32) + (second >> 32);
  return high ^ (second << 32 | (low & UINT32_MAX));
}

// A vector of keys, each hashed as if it had 4 to 16 bytes: see ShortKeys.
template <class Isa>
struct ShortLanes {
  using Words = typename Isa::Words;

  BLOOMKIT_INLINE Words Begin(uint64_t seed) const {
    const Words low = firsts ^ ((Secret(24) ^ Secret(32)) + seed);
    const Words high = lasts ^ ((Secret(40) ^ Secret(48)) - seed);
    const Words sum = sizes + Isa::SwapBytes(low) + high + FoldedProduct<Isa>(low, high);
    return IfOver8(sum ^ sum >> 37, BeginUpTo8<Isa>(firsts << 32 | lasts >> 32, sizes, seed));
  }

  BLOOMKIT_INLINE Words Finish(Words begun) const {
    const Words hash =
        Multiply<Isa>(begun, IfOver8(Words{} + kAvalanchePrime, Words{} + kPrimeUpTo8));
    return hash ^ hash >> IfOver8(Words{} + 32, Words{} + 28);
  }

  BLOOMKIT_INLINE Words IfOver8(Words a, Words b) const { return Isa::IfAbove(sizes, 8, a, b); }

  Words firsts, lasts, sizes;
};

// Returns a bit for each key that it has hashed. lanes_at(i) gives the ShortLanes from key i.
template <class Isa, class LanesAt>
BLOOMKIT_INLINE uint64_t HashShort(const LanesAt &lanes_at, size_t count, uint64_t seed,
                                   uint64_t *hashes) {
  using Words = typename Isa::Words;
  constexpr size_t kWidth = kWordsIn<Words>;
  for (size_t i = 0; i + kWidth <= count; i += kWidth) Store(hashes + i, lanes_at(i).Begin(seed));
  uint64_t done = 0;
  for (size_t i = 0; i + kWidth <= count; i += kWidth) {
    const ShortLanes<Isa> lanes = lanes_at(i);
    Store(hashes + i, lanes.Finish(Load<Words>(hashes + i)));
    done |= uint64_t{Isa::LanesWithin(lanes.sizes, ShortKeys::kFewestBytes, ShortKeys::kMostBytes)}
            << i;
  }
  return done;
}

template <class Isa>
BLOOMKIT_FLATTEN uint64_t HashShortKeys(const ShortKeys &keys, size_t count, uint64_t seed,
                                        uint64_t *hashes) {
  using Words = typename Isa::Words;
  const auto lanes_at = [&](size_t i) {
    return ShortLanes<Isa>{Load<Words>(&keys.firsts[i]), Load<Words>(&keys.lasts[i]),
                           Load<Words>(&keys.sizes[i])};
  };
  return HashShort<Isa>(lanes_at, count, seed, hashes);
}

// One vector of keys in Arrow's layout. Each load takes 16 bytes, up to kReach from a key's ends,
// and what it takes of the neighbours is masked off.
template <class Isa>
class PackedLanes {
 public:
  using Words = typename Isa::Words;
  static constexpr uint64_t kReach = 64;

  BLOOMKIT_INLINE PackedLanes(const uint8_t *data, const uint64_t *offsets, uint64_t seed)
      : data_(data),
        offsets_(offsets),
        seed_(seed),
        sizes_(Load<Words>(offsets + 1) - Load<Words>(offsets)) {}

  // The lanes that Hash gets right.
  BLOOMKIT_INLINE uint8_t Hashable() const { return Isa::LanesWithin(sizes_, 4, 128); }

  BLOOMKIT_INLINE Words Hash() const {
    constexpr auto kAllLanes = static_cast<uint8_t>((1U << kWordsIn<Words>)-1);
    const uint8_t long_lanes = Isa::LanesAbove(sizes_, 16);
    if (long_lanes == 0) return HashUpTo16();
    const Words hash = HashUpTo128();
    return long_lanes == kAllLanes ? hash : Isa::IfAbove(sizes_, 16, hash, HashUpTo16());
  }

  BLOOMKIT_INLINE ShortLanes<Isa> AsShort() const {
    return {Isa::LoadPairs(data_, offsets_, 0).low, Isa::LoadPairs(data_, offsets_ + 1, -16).high,
            sizes_};
  }

 private:
  BLOOMKIT_INLINE Words HashUpTo16() const {
    PrefetchPast(data_ + offsets_[0], kKeyBytesAhead);
    const ShortLanes<Isa> lanes = AsShort();
    return lanes.Finish(lanes.Begin(seed_));
  }

  BLOOMKIT_INLINE Words Mix(const uint64_t *offsets, ptrdiff_t shift, size_t secret) const {
    const auto [low, high] = Isa::LoadPairs(data_, offsets, shift);
    return FoldedProduct<Isa>(low ^ (Secret(secret) + seed_), high ^ (Secret(secret + 8) - seed_));
  }

  // Each round takes the next 16 bytes from both ends, until they meet. Against xxHash's own code
  // this makes batches of e-mail addresses and URLs 1.7 to 2.5 times as fast, or 1.15 to 1.7 on
  // AVX2.
  BLOOMKIT_INLINE Words HashUpTo128() const {
    Words sum = sizes_ * 0x9e3779b185ebca87;
    BLOOMKIT_UNROLL
    for (size_t round = 0; round < 4; ++round) {
      if (round > 0 && Isa::LanesAbove(sizes_, 32 * round) == 0) break;
      const auto depth = static_cast<ptrdiff_t>(16 * round);
      const Words mixed =
          Mix(offsets_, depth, 32 * round) + Mix(offsets_ + 1, -depth - 16, 32 * round + 16);
      sum = round == 0 ? sum + mixed : Isa::IfAbove(sizes_, 32 * round, sum + mixed, sum);
      if (round % 2 != 0) continue;
      BLOOMKIT_UNROLL
      for (size_t i = 0; i < kWordsIn<Words>; ++i) {
        PrefetchPast(data_ + offsets_[i], kKeyBytesAhead + 16 * round);
      }
    }
    sum = (sum ^ sum >> 37) * kAvalanchePrime;
    return sum ^ sum >> 32;
  }

  const uint8_t *data_;
  const uint64_t *offsets_;
  uint64_t seed_;
  Words sizes_;
};

// Keys of up to 16 bytes alone.
template <class Isa>
BLOOMKIT_FLATTEN uint64_t HashPackedShort(const PackedKeys &batch, uint64_t seed,
                                          uint64_t *hashes) {
  const PackedKeys keys = batch;  // a store of hashes could otherwise change it
  // The loads take 16 bytes, which for a batch's first and last keys would reach outside it.
  size_t first = 0;
  size_t end = keys.count;
  while (first < end && keys.offsets[first + 1] < keys.begin + 16) ++first;
  while (first < end && keys.offsets[end - 1] + 16 > keys.end) --end;
  if (first == end) return 0;
  for (uint64_t at = keys.offsets[first]; at < keys.offsets[end]; at += kCacheLine)
    PrefetchPast(keys.data + at, kKeyBytesAhead);
  const auto lanes_at = [&](size_t i) {
    return PackedLanes<Isa>(keys.data, keys.offsets + first + i, seed).AsShort();
  };
  return HashShort<Isa>(lanes_at, end - first, seed, hashes + first) << first;
}

template <class Isa>
uint64_t HashPacked(const PackedKeys &batch, uint64_t seed, uint64_t *hashes) {
  // With so low an average, few of the keys are too long for that.
  if (batch.offsets[batch.count] - batch.offsets[0] < 12 * batch.count)
    return HashPackedShort<Isa>(batch, seed, hashes);
  constexpr size_t kWidth = kWordsIn<typename Isa::Words>;
  constexpr uint64_t kReach = PackedLanes<Isa>::kReach;
  const PackedKeys keys = batch;  // a store of hashes could otherwise change it
  uint64_t done = 0;
  for (size_t i = 0; i + kWidth <= keys.count; i += kWidth) {
    if (keys.offsets[i] < keys.begin + kReach || keys.offsets[i + kWidth] + kReach > keys.end)
      continue;
    const PackedLanes<Isa> lanes(keys.data, keys.offsets + i, seed);
    const uint8_t hashable = lanes.Hashable();
    if (hashable == 0) continue;
    Store(hashes + i, lanes.Hash());
    done |= uint64_t{hashable} << i;
  }
  return done;
}

template <class Isa>
constexpr VectorHashes MakeVectorHashes() {
  if constexpr (kWordsIn<typename Isa::Words> == 1) {
    return {};
  } else {
    return {HashShortKeys<Isa>, HashPacked<Isa>, 128};
  }
}

}  // namespace
}  // namespace bloomkit::core
