// Moving vectors to and from memory, and the arithmetic that an Isa may do in its own way.
// Part of generic.h.
#pragma once

#include "kernels/isa/prelude.h"

namespace bloomkit::core {
namespace {

template <class Vector>
inline constexpr size_t kWordsIn = sizeof(Vector) / sizeof(uint64_t);

// From and to arrays of integers, in the machine's byte order.
template <class Vector>
BLOOMKIT_INLINE Vector Load(const void *from) {
  Vector vector;
  std::memcpy(&vector, from, sizeof vector);
  return vector;
}

template <class Vector>
BLOOMKIT_INLINE void Store(void *to, Vector vector) {
  std::memcpy(to, &vector, sizeof vector);
}

// From and to a table. Only the portable kernel runs on big-endian machines.
template <class Vector>
BLOOMKIT_INLINE Vector LoadTable(const uint8_t *from) {
  if constexpr (std::is_integral_v<Vector>) return LoadLittle<Vector>(from);
  return Load<Vector>(from);
}

template <class Vector>
BLOOMKIT_INLINE void StoreTable(uint8_t *to, Vector vector) {
  if constexpr (std::is_integral_v<Vector>) return StoreLittle(to, vector);
  Store(to, vector);
}

template <class Isa, class Words>
BLOOMKIT_INLINE Words Multiply(Words a, Words b) {
  if constexpr (requires { Isa::Multiply(a, b); }) return Isa::Multiply(a, b);
  return a * b;
}

// To the left.
template <class Isa, int kBits, class Words>
BLOOMKIT_INLINE Words Rotate(Words words) {
  if constexpr (kBits % 8 == 0 && requires { Isa::PickBytes(words, 0); }) {
    return Isa::PickBytes(words, std::rotl(uint64_t{0x0706050403020100}, kBits));
  }
  return words << kBits | words >> (64 - kBits);
}

// A byte that is 0 only if every lane has its lowest bit set.
template <class Isa, class Vector>
BLOOMKIT_INLINE uint8_t AnyEven(Vector vector) {
  if constexpr (requires { Isa::AnyEven(vector); }) return Isa::AnyEven(vector);
  return Isa::AnySet(~vector & 1);
}

// Covers `words` words with step(Isa{}, i), a vector at a time, and the rest one by one.
template <class Isa, class Step>
BLOOMKIT_INLINE void ForEachVector(size_t words, const Step &step) {
  constexpr size_t kWidth = kWordsIn<typename Isa::Words>;
  const size_t whole = words / kWidth * kWidth;
  for (size_t i = 0; i < whole; i += kWidth) step(Isa{}, i);
  BLOOMKIT_NO_UNROLL
  for (size_t i = whole; i < words; ++i) step(Scalar{}, i);
}

}  // namespace
}  // namespace bloomkit::core
