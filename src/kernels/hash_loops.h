// XXH3_64bits_withSeed on a key in each lane, from its specification: xxHash itself takes one key
// at a time, and branches on its size, which on real text is mispredicted for every other key. The
// tests hold these to xxHash's own results. Part of generic.h.
#pragma once

#include "kernels/vectors.h"
#include "platform/xxh.h"  // here, so that its own loops are compiled for the kernel too

namespace bloomkit::core {
namespace {

inline void UpdateChecksum(void *state, const uint8_t *bytes, size_t size) {
  XXH3_64bits_update(static_cast<XXH3_state_t *>(state), bytes, size);
}

BLOOMKIT_INLINE uint64_t Secret(size_t at) { return LoadLittle(&XXH3_kSecret[at]); }

// For keys of 4 to 8 bytes. `ends` has a key's first four bytes above its last four.
template <class Words>
BLOOMKIT_INLINE Words HashUpTo8(Words ends, Words sizes, uint64_t seed) {
  constexpr uint64_t kPrime = 0x9fb21c651e98df25;
  seed ^= uint64_t{XXH_swap32(static_cast<uint32_t>(seed))} << 32;
  Words hash = ends ^ ((Secret(8) ^ Secret(16)) - seed);
  hash ^= (hash << 49 | hash >> 15) ^ (hash << 24 | hash >> 40);
  hash *= kPrime;
  hash ^= (hash >> 35) + sizes;
  hash *= kPrime;
  return hash ^ hash >> 28;
}

template <class Words>
BLOOMKIT_INLINE Words HashIntegersAt(const uint64_t *keys, uint64_t seed) {
  const auto key = Load<Words>(keys);
  return HashUpTo8<Words>(key << 32 | key >> 32, Words{} + 8, seed);
}

// Four vectors at a time, as each is one long chain of dependent steps.
template <class Isa>
void HashIntegers(const uint64_t *keys, size_t count, uint64_t seed, uint64_t *hashes) {
  using Words = typename Isa::Words;
  constexpr size_t kWidth = kWordsIn<Words>;
  for (; count >= 4 * kWidth; count -= 4 * kWidth, keys += 4 * kWidth, hashes += 4 * kWidth) {
    std::array<Words, 4> four;
    for (size_t i = 0; i < 4; ++i) four[i] = HashIntegersAt<Words>(keys + i * kWidth, seed);
    for (size_t i = 0; i < 4; ++i) Store(hashes + i * kWidth, four[i]);
  }
  for (size_t i = 0; i < count; ++i) hashes[i] = HashIntegersAt<uint64_t>(keys + i, seed);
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
  BLOOMKIT_INLINE uint8_t Hashable() const {
    return Isa::LanesAbove(sizes_, 3) ^ Isa::LanesAbove(sizes_, 128);
  }

  BLOOMKIT_INLINE Words Hash() const {
    constexpr auto kAllLanes = static_cast<uint8_t>((1U << kWordsIn<Words>)-1);
    const uint8_t long_lanes = Isa::LanesAbove(sizes_, 16);
    if (long_lanes == 0) return HashUpTo16();
    const Words hash = HashUpTo128();
    return long_lanes == kAllLanes ? hash : Isa::IfAbove(sizes_, 16, hash, HashUpTo16());
  }

 private:
  // The halves of the 128-bit product, XORed.
  static BLOOMKIT_INLINE Words FoldedProduct(Words a, Words b) {
    const Words low = Isa::MultiplyHalves(a, b);
    const Words first = Isa::MultiplyHalves(a >> 32, b) + (low >> 32);
    const Words second = Isa::MultiplyHalves(a, b >> 32) + (first & UINT32_MAX);
    const Words high = Isa::MultiplyHalves(a >> 32, b >> 32) + (first >> 32) + (second >> 32);
    return high ^ (second << 32 | (low & UINT32_MAX));
  }

  static BLOOMKIT_INLINE Words Avalanche(Words hash) {
    hash = (hash ^ hash >> 37) * 0x165667919e3779f9;
    return hash ^ hash >> 32;
  }

  BLOOMKIT_INLINE Words HashUpTo16() const {
    const Words first = Isa::LoadPairs(data_, offsets_, 0).low;
    const Words last = Isa::LoadPairs(data_, offsets_ + 1, -16).high;
    PrefetchPast(data_ + offsets_[0], kKeyBytesAhead);
    const Words low = first ^ ((Secret(24) ^ Secret(32)) + seed_);
    const Words high = last ^ ((Secret(40) ^ Secret(48)) - seed_);
    const Words hash = Avalanche(sizes_ + Isa::SwapBytes(low) + high + FoldedProduct(low, high));
    return Isa::IfAbove(sizes_, 8, hash, HashUpTo8<Words>(first << 32 | last >> 32, sizes_, seed_));
  }

  BLOOMKIT_INLINE Words Mix(const uint64_t *offsets, ptrdiff_t shift, size_t secret) const {
    const auto [low, high] = Isa::LoadPairs(data_, offsets, shift);
    return FoldedProduct(low ^ (Secret(secret) + seed_), high ^ (Secret(secret + 8) - seed_));
  }

  // Each round takes the next 16 bytes from both ends, until they meet.
  BLOOMKIT_INLINE Words HashUpTo128() const {
    Words sum = sizes_ * 0x9e3779b185ebca87;
    BLOOMKIT_UNROLL
    for (size_t round = 0; round < 4; ++round) {
      if (round > 0 && Isa::LanesAbove(sizes_, 32 * round) == 0) break;
      const auto depth = static_cast<ptrdiff_t>(16 * round);
      const Words mixed =
          Mix(offsets_, depth, 32 * round) + Mix(offsets_ + 1, -depth - 16, 32 * round + 16);
      sum = round == 0 ? sum + mixed : Isa::IfAbove(sizes_, 32 * round, sum + mixed, sum);
      for (size_t i = 0; round % 2 == 0 && i < kWordsIn<Words>; ++i) {
        PrefetchPast(data_ + offsets_[i], kKeyBytesAhead + 16 * round);
      }
    }
    return Avalanche(sum);
  }

  const uint8_t *data_;
  const uint64_t *offsets_;
  uint64_t seed_;
  Words sizes_;
};

template <class Isa>
uint64_t HashPacked(const PackedKeys &batch, uint64_t seed, uint64_t *hashes) {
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

}  // namespace
}  // namespace bloomkit::core
