// One key, in each form that keys.h takes. Each can say whether it was given at all, make its
// digest, and stand as a batch of one.
#pragma once

#include "api/handles.h"

namespace bloomkit::core {

struct OneString {
  const char *str;

  bool given() const { return str != nullptr; }
  Digest Xxh3(const KeyHasher &hasher) const { return {hasher.Xxh3(StringKeys{&str}[0]), 0}; }
  Digest Hash(const KeyHasher &hasher) const { return hasher(StringKeys{&str}[0]); }
  KeyBatch batch() const { return {StringKeys{&str}, 1}; }
};

struct OneSlice {
  BloomSlice slice;

  bool given() const { return slice.data != nullptr || slice.size == 0; }
  Digest Xxh3(const KeyHasher &hasher) const { return {hasher.Xxh3(slice), 0}; }
  Digest Hash(const KeyHasher &hasher) const { return hasher(slice); }
  KeyBatch batch() const { return {SliceKeys{&slice}, 1}; }
};

struct OneInteger {
  uint64_t value;

  static bool given() { return true; }
  Digest Xxh3(const KeyHasher &hasher) const { return {hasher.Xxh3(IntegerKey(value).slice()), 0}; }
  Digest Hash(const KeyHasher &hasher) const { return hasher(IntegerKey(value).slice()); }
  KeyBatch batch() const { return {IntegerKeys{&value}, 1}; }
};

struct OneDigest {
  const BloomDigest *digest;

  bool given() const { return digest != nullptr; }
  Digest Xxh3(const KeyHasher & /*hasher*/) const { return {digest->low, 0}; }
  Digest Hash(const KeyHasher &hasher) const {
    return {digest->low, hasher.function == HashFunction::kXxh3Wide ? digest->high : 0};
  }
  KeyBatch batch() const { return {DigestKeys{digest}, 1}; }
};

// The rarer hashes, kept out of line so that the usual path saves no registers for them.
template <class Base, class Key, class OnDigest, class OnClassic>
BLOOMKIT_NOINLINE auto DispatchRare(Base &filter, Key key, OnDigest on_digest,
                                    OnClassic on_classic) {
  if (filter.kind == Kind::kClassic) return on_classic(As<ClassicFilter>(filter), key.batch());
  const Digest digest = key.Hash(filter.hasher);
  return VisitHashed(filter, [&](auto &kind) { return on_digest(kind, digest); });
}

// Calls on_digest(kind, digest), or for a classic filter on_classic(kind, batch).
template <class Base, class Key, class OnDigest, class OnClassic>
BLOOMKIT_INLINE auto Dispatch(Base &filter, Key key, OnDigest on_digest, OnClassic on_classic) {
  if (filter.hasher.function != HashFunction::kXxh3) [[unlikely]] {
    return DispatchRare(filter, key, on_digest, on_classic);
  }
  const Digest digest = key.Xxh3(filter.hasher);
  return VisitHashed(filter, [&](auto &kind) { return on_digest(kind, digest); });
}

}  // namespace bloomkit::core
