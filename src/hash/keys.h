// A batch of keys in any of the forms that callers have them in.
#pragma once

#include <cstring>
#include <variant>

#include "hash/key_hasher.h"

namespace bloomkit::core {

struct StringKeys {
  const char *const *strs;
  BloomSlice operator[](size_t i) const { return {strs[i], std::strlen(strs[i])}; }
};

template <class Offset>
struct ArrowKeys {
  const void *data;
  const Offset *offsets;
  size_t count;
  BloomSlice operator[](size_t i) const {
    return {static_cast<const uint8_t *>(data) + offsets[i],
            static_cast<size_t>(offsets[i + 1] - offsets[i])};
  }
};

struct SliceKeys {
  const BloomSlice *slices;
  BloomSlice operator[](size_t i) const { return slices[i]; }
};

struct FixedKeys {
  const void *data;
  size_t width;
  BloomSlice operator[](size_t i) const {
    return {static_cast<const uint8_t *>(data) + i * width, width};
  }
};

struct IntegerKeys {
  const uint64_t *values;
  bool are_signed = false;  // which matters only where they become their digits
  uint64_t operator[](size_t i) const { return values[i]; }
};

struct DigestKeys {
  const BloomDigest *digests;
  BloomDigest operator[](size_t i) const { return digests[i]; }
};

// The last form is a filter's own, for keys that it has hashed already.
using KeyForm = std::variant<StringKeys, ArrowKeys<uint64_t>, ArrowKeys<uint32_t>, SliceKeys,
                             FixedKeys, IntegerKeys, DigestKeys, Digests>;

template <size_t kKeys>
struct DigestArrays {
  alignas(kCacheLine) std::array<uint64_t, kKeys> lows;
  std::array<uint64_t, kKeys> highs;
};

// A batch, or a part of one, with the hash to take of it.
struct Keys {
  KeyForm form;
  const KeyHasher &hasher;
  size_t count;
  size_t first = 0;
  bool remixed = false;  // whether each digest's `low` goes through NextHash first

  Keys Part(size_t offset, size_t some) const {
    return {form, hasher, some, first + offset, remixed};
  }
  Keys Remixed() const { return {form, hasher, count, first, true}; }

  // The digests of `some` keys from `offset`, in the arrays; only a 128-bit hash writes `highs`.
  // Keys in the form Digests may be returned in place instead.
  Digests Hash(size_t offset, size_t some, uint64_t *lows, uint64_t *highs) const;
  template <size_t kKeys>
  Digests Hash(size_t offset, size_t some, DigestArrays<kKeys> &arrays) const {
    return Hash(offset, some, arrays.lows.data(), arrays.highs.data());
  }
  Digest DigestOf(size_t offset) const;

  // The keys, if they are integers that a kernel's loop can hash as it goes.
  const uint64_t *plain_integers() const {
    const auto *const integers = std::get_if<IntegerKeys>(&form);
    const bool plain = integers != nullptr && hasher.function == HashFunction::kXxh3;
    return plain ? integers->values + first : nullptr;
  }
};

}  // namespace bloomkit::core
