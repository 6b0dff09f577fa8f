// A filter's key type, which is the "keys=" word of its label.
#pragma once

#include <bloomkit/key_types.h>

#include "store/label.h"

namespace bloomkit::core {

enum class KeyType : uint8_t {
  kUntyped = BLOOM_KEYS_UNTYPED,
  kText = BLOOM_KEYS_TEXT,
  kCasefold = BLOOM_KEYS_CASEFOLD,
  kHex = BLOOM_KEYS_HEX,
  kU64 = BLOOM_KEYS_U64,
  kIpv4 = BLOOM_KEYS_IPV4,
};

inline constexpr std::array kKeyTypeNames{"", "text", "casefold", "hex", "u64", "ipv4"};

// Untyped too if its word names no type that this release knows.
KeyType KeyTypeIn(const Label &label);
bool HasKeysWord(const Label &label);

// Gives the label this type's word. BLOOM_INCOMPATIBLE if it has another.
[[nodiscard]] BloomStatus AddKeyType(KeyType type, Label &label);

}  // namespace bloomkit::core
