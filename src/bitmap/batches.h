// Setting and testing many bits at once. `Index` is uint32_t or uint64_t.
#pragma once

#include <span>

#include "bitmap/bits.h"

namespace bloomkit::core {

// Also says what each bit was, unless `was_set` is null. Changes nothing if an index is too large.
template <class Index>
[[nodiscard]] BloomStatus SetMany(Bits &bits, std::span<const Index> indexes, uint8_t *was_set);

// An index that is too large gives 0.
template <class Index>
void TestMany(const Bits &bits, std::span<const Index> indexes, uint8_t *results);

}  // namespace bloomkit::core
