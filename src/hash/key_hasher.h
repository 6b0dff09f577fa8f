// From a key's bytes to its digest.
#pragma once

#include <bloomkit/hashes.h>
#include <bloomkit/keys.h>

#include <span>

#include "hash/xxh.h"
#include "kernels/kernel.h"
#include "platform/bytes.h"

namespace bloomkit::core {

enum class HashFunction : uint8_t {
  kXxh3,
  kXxh3Wide,  // 128 bits, for rates that collisions among 64 would spoil
  kXxh64,     // Parquet's
  kCaller,    // a BloomKeyHash, then XXH3 of its result, in case that is poorly mixed
  kStrings,   // a classic filter's BloomHash functions, which make no digest
};

// An integer as the key that it stands for.
class IntegerKey {
 public:
  explicit IntegerKey(uint64_t value) { StoreLittle(bytes_.data(), value); }
  BloomSlice slice() const { return {bytes_.data(), bytes_.size()}; }

 private:
  std::array<uint8_t, 8> bytes_{};
};

struct KeyHasher {
  HashFunction function = HashFunction::kXxh3;
  uint64_t seed = 0;
  BloomKeyHash caller_hash = nullptr;
  void *caller_context = nullptr;

  BLOOMKIT_INLINE uint64_t Xxh3(BloomSlice key) const {
    return XXH3_64bits_withSeed(key.data, key.size, seed);
  }

  Digest operator()(BloomSlice key) const;
};

// A number that tells the caller's functions from others by their answers on some fixed keys, and
// gives away nothing of a secret that they use. 0 if there are none.
uint64_t HashCheck(const KeyHasher &hasher, std::span<const BloomHash> string_hashes);

}  // namespace bloomkit::core
