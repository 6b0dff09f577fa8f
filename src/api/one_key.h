// Looking up and inserting one key, which is a BloomSlice, a uint64_t or a BloomDigest.
#pragma once

#include "api/handles.h"

namespace bloomkit::core {

inline KeyBatch BatchOf(const BloomSlice &key) { return {SliceKeys{&key}, 1}; }
inline KeyBatch BatchOf(const uint64_t &key) { return {IntegerKeys{&key}, 1}; }
inline KeyBatch BatchOf(const BloomDigest &key) { return {DigestKeys{&key}, 1}; }

// The rarer hashes, kept out of line so that the usual path saves no registers for them.
template <class Base, class Key, class OnDigest, class OnClassic>
BLOOMKIT_NOINLINE auto DispatchRare(Base &filter, Key key, OnDigest on_digest,
                                    OnClassic on_classic) {
  if (filter.kind == Kind::kClassic) return on_classic(As<ClassicFilter>(filter), BatchOf(key));
  const Digest digest = filter.hasher(key);
  return VisitHashed(filter, [&](auto &kind) { return on_digest(kind, digest); });
}

// Calls on_digest(kind, digest), or for a classic filter on_classic(kind, batch).
template <class Base, class Key, class OnDigest, class OnClassic>
BLOOMKIT_INLINE auto Dispatch(Base &filter, Key key, OnDigest on_digest, OnClassic on_classic) {
  if (filter.hasher.function != HashFunction::kXxh3) [[unlikely]] {
    return DispatchRare(filter, key, on_digest, on_classic);
  }
  const Digest digest{filter.hasher.Xxh3(key), 0};
  return VisitHashed(filter, [&](auto &kind) { return on_digest(kind, digest); });
}

template <class Key>
BLOOMKIT_INLINE int TestOne(const Filter &filter, Key key) {
  return Dispatch(
      filter, key, [](const auto &kind, Digest digest) { return kind.Test(digest); },
      [](const ClassicFilter &classic, const KeyBatch &batch) -> int {
        uint8_t found = 0;
        classic.TestMany(batch, &found);
        return found;
      });
}

template <class Key>
BLOOMKIT_INLINE BloomStatus InsertOne(Filter &filter, Key key) {
  return Dispatch(
      filter, key, [](auto &kind, Digest digest) { return kind.Insert(digest); },
      [](ClassicFilter &classic, const KeyBatch &batch) {
        return classic.InsertMany(batch, nullptr);
      });
}

template <class Key>
BLOOMKIT_INLINE BloomStatus InsertOneIsNew(Filter &filter, Key key, int *is_new) {
  return Dispatch(
      filter, key,
      [is_new](auto &kind, Digest digest) { return kind.InsertIsNew(digest, *is_new); },
      [is_new](ClassicFilter &classic, const KeyBatch &batch) -> BloomStatus {
        uint8_t fresh = 0;
        BLOOMKIT_TRY(classic.InsertMany(batch, &fresh));
        *is_new = fresh;
        return BLOOM_OK;
      });
}

}  // namespace bloomkit::core
