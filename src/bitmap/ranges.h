// From ranges of bits to words and masks.
#pragma once

#include "bitmap/bits.h"

namespace bloomkit::core {

inline uint64_t MaskFrom(uint64_t index) { return UINT64_MAX << index % 64; }
inline uint64_t MaskUpTo(uint64_t index) { return UINT64_MAX >> (63 - index % 64); }

// Splits a range into edge(word, mask) at its ends and middle(words) between them.
template <class Edge, class Middle>
BLOOMKIT_INLINE void SplitRange(uint64_t first, uint64_t length, const Edge &edge,
                                const Middle &middle) {
  if (length == 0) return;
  const uint64_t last = first + length - 1;
  if (WordOf(first) == WordOf(last)) return edge(WordOf(first), MaskFrom(first) & MaskUpTo(last));
  edge(WordOf(first), MaskFrom(first));
  middle(Bits::Run{WordOf(first) + 1, WordOf(last)});
  edge(WordOf(last), MaskUpTo(last));
}

}  // namespace bloomkit::core
