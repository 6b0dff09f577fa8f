// The loops that each kernel has for hashing several keys at once.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>

namespace bloomkit::core {

// Up to VectorHashes::kMostKeys of a batch in Arrow's layout. The bytes of the whole batch, from
// offset `begin` to offset `end`, may be read.
struct PackedKeys {
  const uint8_t *data;
  const uint64_t *offsets;
  size_t count;
  uint64_t begin;
  uint64_t end;
};

struct ShortKeys;

// XXH3_64bits_withSeed on several keys of any bytes at once, as far as vectors can do it. Each call
// returns a bit for each key that it has hashed, and may overwrite the others' hashes. All is 0 in
// a kernel whose vectors multiply no faster than plain code.
struct VectorHashes {
  static constexpr size_t kMostKeys = 64;

  uint64_t (*of_short)(const ShortKeys &, size_t count, uint64_t seed, uint64_t *hashes);
  uint64_t (*of_packed)(const PackedKeys &, uint64_t seed, uint64_t *hashes);
  size_t most_packed_bytes;  // in a key that of_packed hashes
};

// All that XXH3 reads of short keys: the first 8 bytes and the last 8. Of a key of up to 8 bytes it
// reads only the outer 4 of each.
struct ShortKeys {
  static constexpr size_t kFewestBytes = 4;
  static constexpr size_t kMostBytes = 16;

  std::array<std::array<uint8_t, 8>, VectorHashes::kMostKeys> firsts, lasts;
  std::array<uint64_t, VectorHashes::kMostKeys> sizes;
};

// Random probes crowd the hardware's prefetches out, so the keys to come are asked for by hand.
inline constexpr uintptr_t kKeyBytesAhead = 4096;

}  // namespace bloomkit::core
