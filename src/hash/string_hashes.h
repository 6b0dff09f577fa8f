// The classic multiplicative string hashes.
#pragma once

#include <cstdint>

namespace bloomkit::core {

// h = h * multiplier + byte, with the multiplier scaled by `growth` after each byte.
constexpr uint64_t MultiplicativeHash(const char *str, uint64_t multiplier, uint64_t growth = 1) {
  uint64_t hash = 0;
  for (; str != nullptr && *str != '\0'; ++str, multiplier *= growth) {
    hash = hash * multiplier + static_cast<uint8_t>(*str);
  }
  return hash;
}

}  // namespace bloomkit::core
