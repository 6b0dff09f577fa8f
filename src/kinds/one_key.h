// Looking up and inserting one key, which is a BloomSlice, a uint64_t or a BloomDigest; and batches
// too small to be worth starting a kernel's loop for. All of this is inlined into the C calls.
#pragma once

#include "kinds/blocked/blocked.h"
#include "kinds/growing/growing.h"
#include "kinds/operations.h"

namespace bloomkit::core {

inline KeyForm FormOf(const BloomSlice &key) { return SliceKeys{&key}; }
inline KeyForm FormOf(const uint64_t &key) { return IntegerKeys{&key}; }
inline KeyForm FormOf(const BloomDigest &key) { return DigestKeys{&key}; }

// The rarer hashes, kept out of line so that the usual path saves no registers for them.
template <class Base, class Key, class OnDigest, class OnBatch>
BLOOMKIT_NOINLINE auto HashRarely(Base &filter, Key key, OnDigest on_digest, OnBatch on_batch) {
  if (filter.hasher.makes_digests()) return on_digest(filter, filter.hasher(key));
  return on_batch(filter, Keys{FormOf(key), filter.hasher, 1});
}

// Calls on_digest(filter, digest), or if the hash makes none, on_batch(filter, the one key).
template <class Base, class Key, class OnDigest, class OnBatch>
BLOOMKIT_INLINE auto Hash(Base &filter, Key key, OnDigest on_digest, OnBatch on_batch) {
  if (filter.hasher.function != HashFunction::kXxh3) [[unlikely]] {
    return HashRarely(filter, key, on_digest, on_batch);
  }
  return on_digest(filter, Digest{filter.hasher.Xxh3(key), 0});
}

template <class Key>
BLOOMKIT_INLINE int TestOne(const Filter &filter, Key key) {
  return Hash(
      filter, key,
      [](const Filter &any, Digest digest) {
        if (any.kind == Kind::kBlocked) [[likely]]
          return As<BlockedFilter>(any).Test(digest);
        if (any.kind == Kind::kGrowing) return As<GrowingFilter>(any).Test(digest);
        return TestDigest(any, digest);
      },
      [](const Filter &any, const Keys &keys) -> int {
        uint8_t found = 0;
        TestMany(any, keys, &found);
        return found;
      });
}

template <class Key>
BLOOMKIT_INLINE BloomStatus InsertOne(Filter &filter, Key key) {
  return Hash(
      filter, key,
      [](Filter &any, Digest digest) {
        if (any.kind == Kind::kBlocked) [[likely]]
          return As<BlockedFilter>(any).Insert(digest);
        if (any.kind == Kind::kGrowing) return As<GrowingFilter>(any).Insert(digest);
        return InsertDigest(any, digest);
      },
      [](Filter &any, const Keys &keys) { return InsertMany(any, keys); });
}

template <class Key>
BLOOMKIT_INLINE BloomStatus InsertOneIsNew(Filter &filter, Key key, int *is_new) {
  return Hash(
      filter, key,
      [is_new](Filter &any, Digest digest) {
        if (any.kind == Kind::kBlocked) [[likely]]
          return As<BlockedFilter>(any).InsertIsNew(digest, *is_new);
        if (any.kind == Kind::kGrowing) return As<GrowingFilter>(any).InsertIsNew(digest, *is_new);
        return InsertDigestIsNew(any, digest, *is_new);
      },
      [is_new](Filter &any, const Keys &keys) -> BloomStatus {
        uint8_t fresh = 0;
        BLOOMKIT_TRY(InsertIsNewMany(any, keys, &fresh));
        *is_new = fresh;
        return BLOOM_OK;
      });
}

// ---- A batch of any size, in one of the forms of hash/keys.h ----

inline bool GoesOneByOne(const Filter &filter, size_t count) {
  return count > 0 && count < filter.least_batch;
}

template <class Form>
BloomStatus TestBatch(const Filter &filter, Form keys, size_t count, uint8_t *results) {
  if (!GoesOneByOne(filter, count)) return TestMany(filter, {keys, filter.hasher, count}, results);
  for (size_t i = 0; i < count; ++i) results[i] = static_cast<uint8_t>(TestOne(filter, keys[i]));
  return BLOOM_OK;
}

template <class Form>
BloomStatus InsertBatch(Filter &filter, Form keys, size_t count) {
  if (!GoesOneByOne(filter, count)) return InsertMany(filter, {keys, filter.hasher, count});
  BloomStatus status = BLOOM_OK;
  for (size_t i = 0; i < count; ++i) status = InsertOne(filter, keys[i]);
  return status;
}

template <class Form>
BloomStatus InsertIsNewBatch(Filter &filter, Form keys, size_t count, uint8_t *is_new) {
  if (!GoesOneByOne(filter, count)) {
    return InsertIsNewMany(filter, {keys, filter.hasher, count}, is_new);
  }
  BloomStatus status = BLOOM_OK;
  for (size_t i = 0; i < count; ++i) {
    int fresh = 0;
    status = InsertOneIsNew(filter, keys[i], &fresh);
    is_new[i] = static_cast<uint8_t>(fresh);
  }
  return status;
}

}  // namespace bloomkit::core
