// From a key as the caller gives it to its digest, by way of the bytes that its type makes of it.
#pragma once

#include "hash/keys.h"
#include "key_types/key_type.h"

namespace bloomkit::core {

enum class Given : uint8_t { kText, kBytes, kUnsigned, kSigned, kDigest };

// The table in key_types.h: whether the type makes other bytes of such a key than its own.
constexpr bool Converts(KeyType type, Given given) {
  switch (given) {
    case Given::kText: return type != KeyType::kUntyped && type != KeyType::kText;
    case Given::kBytes: return type == KeyType::kCasefold;
    case Given::kUnsigned:
    case Given::kSigned: return type == KeyType::kText || type == KeyType::kCasefold;
    default: return false;
  }
}

// Calls `use` with the bytes that the type makes of the text. BLOOM_INVALID_KEY if that does not
// parse, and BLOOM_NO_MEMORY if it is long and cannot be copied.
[[nodiscard]] BloomStatus WithKeyBytes(KeyType type, BloomSlice text,
                                       FunctionRef<void(BloomSlice)> use);

// The rest are for keys that the type converts, and fail likewise.
[[nodiscard]] BloomStatus HashConverted(KeyType type, const KeyHasher &hasher, BloomSlice key,
                                        Digest &digest);
Digest HashDigits(const KeyHasher &hasher, uint64_t key, bool is_signed);

bool MayFailToConvert(KeyType type, const Keys &keys);

// Stops at the first key that fails, and says how many it has `hashed`. Only a 128-bit hash writes
// `highs`.
[[nodiscard]] BloomStatus HashConverted(KeyType type, const Keys &keys, uint64_t *lows,
                                        uint64_t *highs, size_t &hashed);

}  // namespace bloomkit::core
