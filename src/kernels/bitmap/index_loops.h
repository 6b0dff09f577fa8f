// Batches of indexes whose bits are in cache, or soon will be. Part of generic.h.
#pragma once

#include "kernels/bitmap/scalar.h"

namespace bloomkit::core {
namespace {

// Without branches or comparisons, so that it vectorises on any CPU: the top bit is the borrow of
// last - index.
template <class Index>
bool AllBelow(std::span<const Index> indexes, uint64_t size) {
  if (size == 0 || size > std::numeric_limits<Index>::max()) return size > 0 || indexes.empty();
  const auto last = static_cast<Index>(size - 1);
  Index borrows = 0;
  BLOOMKIT_UNROLL
  for (const Index index : indexes) borrows |= (~last & index) | (~(last ^ index) & (last - index));
  return borrows >> (std::numeric_limits<Index>::digits - 1) == 0;
}

template <class Index>
void SetBits(uint8_t *bytes, std::span<const Index> indexes) {
  BLOOMKIT_UNROLL
  for (const Index index : indexes) {
    uint8_t *const at = bytes + 4 * static_cast<size_t>(index / 32);
    StoreLittle(at, LoadLittle<uint32_t>(at) | uint32_t{1} << index % 32);
  }
}

template <class Isa, class Index>
BLOOMKIT_FLATTEN void TestBits(const uint8_t *bytes, std::span<const Index> indexes,
                               uint8_t *results) {
  size_t i = 0;
  for (; i + kTestGroup <= indexes.size(); i += kTestGroup)
    Isa::TestGroup(bytes, &indexes[i], results + i);
  for (; i < indexes.size(); ++i) results[i] = TestBit(bytes, indexes[i]);
}

template <class Isa, class Index>
constexpr IndexLoops<Index> MakeIndexLoops() {
  return {AllBelow<Index>, SetBits<Index>, TestBits<Isa, Index>};
}

}  // namespace
}  // namespace bloomkit::core
