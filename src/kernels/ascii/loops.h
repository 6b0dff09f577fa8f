// Folding A to Z into a to z, which is all the case folding that most keys need.
#pragma once

#include <bloomkit/keys.h>

#include "kernels/kernel.h"

namespace bloomkit::core {

// What a text had in it.
struct Letters {
  bool capitals;
  bool beyond_ascii;
};

// Both may write up to kSpareBytes past their end.
struct AsciiLoops {
  static constexpr size_t kSpareBytes = 64;

  Letters (*fold)(BloomSlice text, uint8_t *folded);
  // Puts text i at folded + offsets[i], which ascend. Returns whether all were ASCII.
  bool (*fold_each)(std::span<const BloomSlice> texts, const uint64_t *offsets, uint8_t *folded);

  static const AsciiLoops kPortable, kAvx2, kAvx512, kNeon;
};

constexpr uint8_t Lowered(uint8_t byte) {
  return static_cast<uint8_t>(byte + (static_cast<uint8_t>(byte - 'A') < 26 ? 'a' - 'A' : 0));
}

}  // namespace bloomkit::core
