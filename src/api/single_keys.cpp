// keys.h: the calls that take one key.
#include <optional>

#include "api/handles.h"
#include "kinds/one_key.h"

using namespace bloomkit::core;

namespace {

// Each form of key, or nothing where a pointer is missing.
BLOOMKIT_INLINE std::optional<BloomSlice> KeyOf(const void *key, size_t size) {
  if (key == nullptr && size > 0) return {};
  return BloomSlice{key, size};
}

BLOOMKIT_INLINE std::optional<BloomSlice> KeyOf(const char *str) {
  return str == nullptr ? std::nullopt : KeyOf(str, std::strlen(str));
}

BLOOMKIT_INLINE std::optional<uint64_t> KeyOf(uint64_t key) { return key; }

BLOOMKIT_INLINE std::optional<BloomDigest> KeyOf(const BloomDigest *digest) {
  return digest == nullptr ? std::nullopt : std::optional(*digest);
}

template <class Key>
BLOOMKIT_INLINE int IsExist(const BloomFilter *bf, std::optional<Key> key) {
  const Filter *const filter = Unwrap(bf);
  return filter == nullptr || !key ? 0 : TestOne(*filter, *key);
}

template <class Key>
BLOOMKIT_INLINE BloomStatus Insert(BloomFilter *bf, std::optional<Key> key) {
  if (!key) return BLOOM_NULL_ARGUMENT;
  return With(bf, [&](Filter &filter) { return InsertOne(filter, *key); });
}

template <class Key>
BLOOMKIT_INLINE BloomStatus InsertIsNew(BloomFilter *bf, std::optional<Key> key, int *is_new) {
  if (!key || is_new == nullptr) return BLOOM_NULL_ARGUMENT;
  return With(bf, [&](Filter &filter) { return InsertOneIsNew(filter, *key, is_new); });
}

template <class Key>
BloomStatus Remove(BloomFilter *bf, std::optional<Key> key) {
  if (!key) return BLOOM_NULL_ARGUMENT;
  return With(bf,
              [&](Filter &filter) { return Remove(filter, [&] { return filter.hasher(*key); }); });
}

template <class Key>
BloomStatus Occurrences(const BloomFilter *bf, std::optional<Key> key, uint64_t *at_most) {
  if (!key || at_most == nullptr) return BLOOM_NULL_ARGUMENT;
  return With(bf, [&](const Filter &filter) {
    return Occurrences(
        filter, [&] { return filter.hasher(*key); }, *at_most);
  });
}

}  // namespace

BloomStatus BloomFilterGetDigestBytes(const BloomFilter *bf, const void *key, size_t size,
                                      BloomDigest *digest) {
  BLOOMKIT_TRY(RequireArray(key, size));
  BLOOMKIT_TRY(Require(Unwrap(bf), digest));
  if (!Unwrap(bf)->hasher.makes_digests()) return BLOOM_UNSUPPORTED;
  const auto [low, high] = Unwrap(bf)->hasher(BloomSlice{key, size});
  *digest = {low, high};
  return BLOOM_OK;
}

BloomStatus BloomFilterInsert(BloomFilter *bf, const char *str) { return Insert(bf, KeyOf(str)); }

BloomStatus BloomFilterInsertBytes(BloomFilter *bf, const void *key, size_t size) {
  return Insert(bf, KeyOf(key, size));
}

BloomStatus BloomFilterInsertU64(BloomFilter *bf, uint64_t key) { return Insert(bf, KeyOf(key)); }

BloomStatus BloomFilterInsertDigest(BloomFilter *bf, const BloomDigest *digest) {
  return Insert(bf, KeyOf(digest));
}

int BloomFilterIsExist(const BloomFilter *bf, const char *str) { return IsExist(bf, KeyOf(str)); }

int BloomFilterIsExistBytes(const BloomFilter *bf, const void *key, size_t size) {
  return IsExist(bf, KeyOf(key, size));
}

int BloomFilterIsExistU64(const BloomFilter *bf, uint64_t key) { return IsExist(bf, KeyOf(key)); }

int BloomFilterIsExistDigest(const BloomFilter *bf, const BloomDigest *digest) {
  return IsExist(bf, KeyOf(digest));
}

BloomStatus BloomFilterInsertIsNew(BloomFilter *bf, const char *str, int *is_new) {
  return InsertIsNew(bf, KeyOf(str), is_new);
}

BloomStatus BloomFilterInsertIsNewBytes(BloomFilter *bf, const void *key, size_t size,
                                        int *is_new) {
  return InsertIsNew(bf, KeyOf(key, size), is_new);
}

BloomStatus BloomFilterInsertIsNewU64(BloomFilter *bf, uint64_t key, int *is_new) {
  return InsertIsNew(bf, KeyOf(key), is_new);
}

BloomStatus BloomFilterInsertIsNewDigest(BloomFilter *bf, const BloomDigest *digest, int *is_new) {
  return InsertIsNew(bf, KeyOf(digest), is_new);
}

BloomStatus BloomFilterRemove(BloomFilter *bf, const char *str) { return Remove(bf, KeyOf(str)); }

BloomStatus BloomFilterRemoveBytes(BloomFilter *bf, const void *key, size_t size) {
  return Remove(bf, KeyOf(key, size));
}

BloomStatus BloomFilterRemoveU64(BloomFilter *bf, uint64_t key) { return Remove(bf, KeyOf(key)); }

BloomStatus BloomFilterRemoveDigest(BloomFilter *bf, const BloomDigest *digest) {
  return Remove(bf, KeyOf(digest));
}

BloomStatus BloomFilterOccurrences(const BloomFilter *bf, const char *str, uint64_t *at_most) {
  return Occurrences(bf, KeyOf(str), at_most);
}

BloomStatus BloomFilterOccurrencesBytes(const BloomFilter *bf, const void *key, size_t size,
                                        uint64_t *at_most) {
  return Occurrences(bf, KeyOf(key, size), at_most);
}

BloomStatus BloomFilterOccurrencesU64(const BloomFilter *bf, uint64_t key, uint64_t *at_most) {
  return Occurrences(bf, KeyOf(key), at_most);
}

BloomStatus BloomFilterOccurrencesDigest(const BloomFilter *bf, const BloomDigest *digest,
                                         uint64_t *at_most) {
  return Occurrences(bf, KeyOf(digest), at_most);
}
