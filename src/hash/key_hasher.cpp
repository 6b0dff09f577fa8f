#include "hash/key_hasher.h"

namespace bloomkit::core {

Digest KeyHasher::operator()(BloomSlice key) const {
  switch (function) {
    case HashFunction::kXxh3Wide: {
      const XXH128_hash_t hash = XXH3_128bits_withSeed(key.data, key.size, seed);
      return {hash.low64, hash.high64};
    }
    case HashFunction::kXxh64: return {XXH64(key.data, key.size, 0), 0};
    case HashFunction::kCaller: {
      const void *data = key.size == 0 ? "" : key.data;  // never NULL for the caller
      return {Xxh3(IntegerKey(caller_hash(data, key.size, caller_context)).slice()), 0};
    }
    case HashFunction::kXxh3:
    case HashFunction::kStrings: break;
  }
  return {Xxh3(key), 0};
}

uint64_t HashCheck(const KeyHasher &hasher, std::span<const BloomHash> string_hashes) {
  constexpr std::array<size_t, 10> kSizes{0, 1, 3, 8, 13, 16, 31, 64, 129, 255};
  uint64_t check = 0;
  const auto absorb = [&](uint64_t answer) {
    const IntegerKey bytes(answer);
    check = XXH3_64bits_withSeed(bytes.slice().data, bytes.slice().size, check);
  };
  for (const size_t size : kSizes) {
    // Bytes 1 to 255 in a scattered order, so that the longest key has every one.
    std::array<char, 256> key{};
    for (size_t i = 0; i < size; ++i) key[i] = static_cast<char>((96 + 37 * i) % 255 + 1);
    if (hasher.caller_hash != nullptr) {
      absorb(hasher.caller_hash(key.data(), size, hasher.caller_context));
    }
    for (const BloomHash hash : string_hashes) absorb(hash(key.data()));
  }
  return check;
}

}  // namespace bloomkit::core
