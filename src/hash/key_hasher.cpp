#include "hash/key_hasher.h"

namespace bloomkit::core {

BLOOMKIT_FLATTEN uint64_t KeyHasher::Xxh3(BloomSlice key) const {
  return As<HashFunction::kXxh3>(key).low;
}

Digest KeyHasher::Rare(BloomSlice key) const {
  if (function == HashFunction::kXxh64) return As<HashFunction::kXxh64>(key);
  const void *data = key.size == 0 ? "" : key.data;  // never NULL for the caller
  return {Xxh3(caller_hash(data, key.size, caller_context)), 0};
}

BLOOMKIT_FLATTEN Digest KeyHasher::Wide(BloomSlice key) const {
  return As<HashFunction::kXxh3Wide>(key);
}

uint64_t HashCheck(const KeyHasher &hasher, std::span<const BloomHash> string_hashes) {
  constexpr std::array<size_t, 10> kSizes{0, 1, 3, 8, 13, 16, 31, 64, 129, 255};
  uint64_t check = 0;
  const auto absorb = [&](uint64_t answer) { check = KeyHasher{.seed = check}.Xxh3(answer); };
  using Key = std::array<char, 256>;
  const auto ask = [&](const Key &key, size_t size) {
    if (hasher.caller_hash != nullptr)
      absorb(hasher.caller_hash(key.data(), size, hasher.caller_context));
    for (const BloomHash hash : string_hashes) absorb(hash(key.data()));
  };
  for (const size_t size : kSizes) {
    // Bytes 1 to 255 in a scattered order, so that the longest key has every one.
    Key key{};
    for (size_t i = 0; i < size; ++i) key[i] = static_cast<char>((96 + 37 * i) % 255 + 1);
    ask(key, size);
  }
  // These tell apart a function that trims its key, or stops at a NUL.
  ask({' ', 'a', ' '}, 3);
  ask({'a', '\0', 'b'}, 3);
  return check;
}

}  // namespace bloomkit::core
