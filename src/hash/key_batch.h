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
  BloomSlice operator[](size_t i) const {
    return {static_cast<const uint8_t *>(data) + offsets[i],
            static_cast<size_t>(offsets[i + 1] - offsets[i])};
  }
};

struct SliceKeys {
  const BloomSlice *slices;
  BloomSlice operator[](size_t i) const { return slices[i]; }
};

struct IntegerKeys {
  const uint64_t *values;
  uint64_t operator[](size_t i) const { return values[i]; }
};

struct DigestKeys {
  const BloomDigest *digests;
  BloomDigest operator[](size_t i) const { return digests[i]; }
};

using KeyForm = std::variant<StringKeys, ArrowKeys<uint64_t>, ArrowKeys<uint32_t>, SliceKeys,
                             IntegerKeys, DigestKeys, Digests>;

struct KeyBatch {
  KeyForm form;
  size_t count;

  // The digests of `some` keys from `first`, written to the arrays; only a 128-bit hash writes
  // `highs`. The form Digests, in which a filter hands hashed keys on to its tables, is used in
  // place instead. A caller's batch never has that form.
  Digests Hash(const KeyHasher &hasher, size_t first, size_t some, uint64_t *lows,
               uint64_t *highs) const;
};

}  // namespace bloomkit::core
