// From a key's bytes to its digest.
#pragma once

#include <bloomkit/hashes.h>
#include <bloomkit/keys.h>

#include <span>

#include "kernels/kernel.h"
#include "platform/bytes.h"
#include "platform/xxh.h"

namespace bloomkit::core {

enum class HashFunction : uint8_t {
  kXxh3,
  kXxh3Wide,  // 128 bits, for rates that collisions among 64 would spoil
  kXxh64,     // Parquet's
  kCaller,    // a BloomKeyHash, then XXH3 of its result, in case that is poorly mixed
  kStrings,   // a classic filter's BloomHash functions, which make no digest
};

// The chance that an absent key has the same hash as one of `keys`.
constexpr double CollisionRate(double keys, bool wide_hash) {
  return keys * (wide_hash ? 0x1p-128 : 0x1p-64);
}

// Whether collisions among 64-bit hashes would take more than a trifle of the rate.
constexpr bool NeedsWideHash(double keys, double rate) {
  return CollisionRate(keys, false) > rate / 200;
}

// XXH3 of an integer uses its seed only to flip some of the integer's bits. These are those bits,
// which a single call would otherwise spend a fifth of its time on.
inline uint64_t IntegerMaskFor(uint64_t seed) {
  const uint64_t secret = LoadLittle(&XXH3_kSecret[8]) ^ LoadLittle(&XXH3_kSecret[16]);
  seed ^= uint64_t{XXH_swap32(static_cast<uint32_t>(seed))} << 32;
  return std::rotl(secret ^ (secret - seed), 32);
}

// A key is a BloomSlice, a uint64_t or a BloomDigest.
struct KeyHasher {
  HashFunction function = HashFunction::kXxh3;
  uint64_t seed = 0;
  BloomKeyHash caller_hash = nullptr;
  void *caller_context = nullptr;
  uint64_t integer_mask = IntegerMaskFor(seed);

  bool operator==(const KeyHasher &) const = default;

  bool wide() const { return function == HashFunction::kXxh3Wide; }
  bool makes_digests() const { return function != HashFunction::kStrings; }
  bool is_callers() const { return function == HashFunction::kCaller || !makes_digests(); }

  Digest operator()(BloomSlice key) const {
    if (function == HashFunction::kXxh3) return {Xxh3(key), 0};
    return wide() ? Wide(key) : Rare(key);
  }
  Digest operator()(uint64_t key) const {
    if (function == HashFunction::kXxh3) return {Xxh3(key), 0};
    key = LittleEndian(key);
    return (*this)(BloomSlice{&key, sizeof key});
  }
  Digest operator()(BloomDigest key) const { return {key.low, wide() ? key.high : 0}; }

  // The same, for those who know the function and want it inlined.
  template <HashFunction kFunction>
  Digest As(BloomSlice key) const {
    if constexpr (kFunction == HashFunction::kXxh3) {
      return {XXH3_64bits_withSeed(key.data, key.size, seed), 0};
    } else if constexpr (kFunction == HashFunction::kXxh3Wide) {
      const XXH128_hash_t hash = XXH3_128bits_withSeed(key.data, key.size, seed);
      return {hash.low64, hash.high64};
    } else if constexpr (kFunction == HashFunction::kXxh64) {
      return {XXH64(key.data, key.size, 0), 0};
    } else {
      return Rare(key);
    }
  }
  template <HashFunction kFunction>
  Digest As(uint64_t key) const {
    key = LittleEndian(key);
    return As<kFunction>(BloomSlice{&key, sizeof key});
  }

  // For single keys, if the function is kXxh3.
  uint64_t Xxh3(BloomSlice key) const;
  BLOOMKIT_FLATTEN uint64_t Xxh3(uint64_t key) const {
    key = LittleEndian(key ^ integer_mask);
    return XXH3_64bits(&key, sizeof key);
  }

 private:
  Digest Wide(BloomSlice key) const;
  Digest Rare(BloomSlice key) const;
};

// A number that tells the caller's functions from others by their answers on some fixed keys, and
// gives away nothing of a secret that they use. 0 if there are none.
uint64_t HashCheck(const KeyHasher &hasher, std::span<const BloomHash> string_hashes);

}  // namespace bloomkit::core
