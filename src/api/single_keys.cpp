// keys.h: the calls that take one key.
#include <algorithm>

#include "api/handles.h"
#include "calls/each_filter.h"
#include "kinds/operations.h"

using namespace bloomkit::core;

namespace {

// Each form of key, as the caller gave it. Get is for one that is there.
struct CString {
  static constexpr Given kGiven = Given::kText;
  const char *str;
  bool IsMissing() const { return str == nullptr; }
  BloomSlice Get() const { return {str, std::strlen(str)}; }
};

template <Given kAs>
struct Sized {
  static constexpr Given kGiven = kAs;
  const void *data;
  size_t size;
  bool IsMissing() const { return data == nullptr && size > 0; }
  BloomSlice Get() const { return {data, size}; }
};
using Text = Sized<Given::kText>;
using Bytes = Sized<Given::kBytes>;

template <Given kAs, class Value>
struct Integer {
  static constexpr Given kGiven = kAs;
  Value value;
  static bool IsMissing() { return false; }
  uint64_t Get() const { return static_cast<uint64_t>(value); }
};
using Unsigned = Integer<Given::kUnsigned, uint64_t>;
using Signed = Integer<Given::kSigned, int64_t>;

struct Hashed {
  static constexpr Given kGiven = Given::kDigest;
  const BloomDigest *digest;
  bool IsMissing() const { return digest == nullptr; }
  BloomDigest Get() const { return *digest; }
};

template <class Key>
BLOOMKIT_INLINE int IsExist(const BloomFilter *bf, Key key) {
  const Filter *const filter = UnwrapForRoute(bf);
  if (filter == nullptr || key.IsMissing()) [[unlikely]]
    return 0;
  const auto routed = AsRouted(*filter, key.Get());
  return CallsFor<Key::kGiven>(*filter).test(*filter, routed);
}

template <class Key>
BLOOMKIT_INLINE void PrefetchFor(const BloomFilter *bf, Key key) {
  const Filter *const filter = UnwrapForRoute(bf);
  if (filter == nullptr || key.IsMissing()) [[unlikely]]
    return;
  const auto routed = AsRouted(*filter, key.Get());
  CallsFor<Key::kGiven>(*filter).prefetch(*filter, routed);
}

template <class Key>
BLOOMKIT_INLINE BloomStatus Insert(BloomFilter *bf, Key key) {
  Filter *const filter = UnwrapForRoute(bf);
  if (filter == nullptr || key.IsMissing()) [[unlikely]]
    return BLOOM_NULL_ARGUMENT;
  if (!filter->writable) [[unlikely]]
    return BLOOM_READ_ONLY;
  const auto routed = AsRouted(*filter, key.Get());
  return CallsFor<Key::kGiven>(*filter).insert(*filter, routed);
}

template <class Key>
BLOOMKIT_INLINE BloomStatus InsertIsNew(BloomFilter *bf, Key key, int *is_new) {
  Filter *const filter = UnwrapForRoute(bf);
  if (filter == nullptr || key.IsMissing() || is_new == nullptr) [[unlikely]]
    return BLOOM_NULL_ARGUMENT;
  if (!filter->writable) [[unlikely]]
    return BLOOM_READ_ONLY;
  const auto routed = AsRouted(*filter, key.Get());
  return CallsFor<Key::kGiven>(*filter).insert_is_new(*filter, routed, *is_new);
}

template <class Key>
BloomStatus IsExistInEach(const BloomFilter *filters, size_t count, Key key, uint8_t *results) {
  BLOOMKIT_TRY(RequireArray(filters, count));
  BLOOMKIT_TRY(RequireArray(results, count));
  const auto is_empty = [](const BloomFilter &handle) { return handle.impl == nullptr; };
  if (key.IsMissing() || std::any_of(filters, filters + count, is_empty))
    return BLOOM_NULL_ARGUMENT;
  TestInEach<Key::kGiven>({filters, count}, key.Get(), results);
  return BLOOM_OK;
}

template <class Key>
BloomStatus Remove(BloomFilter *bf, Key key) {
  if (key.IsMissing()) return BLOOM_NULL_ARGUMENT;
  return With(bf, [&](Filter &filter) -> BloomStatus {
    if (!Can(filter, kRemove)) return BLOOM_UNSUPPORTED;
    Digest digest{};
    const BloomStatus status = DigestOf<Key::kGiven>(filter, key.Get(), digest);
    if (status == BLOOM_INVALID_KEY) return BLOOM_NOT_FOUND;
    return status == BLOOM_OK ? Remove(filter, digest) : status;
  });
}

template <class Key>
BloomStatus Occurrences(const BloomFilter *bf, Key key, uint64_t *at_most) {
  if (key.IsMissing() || at_most == nullptr) return BLOOM_NULL_ARGUMENT;
  return With(bf, [&](const Filter &filter) -> BloomStatus {
    if (!Can(filter, kRemove)) return BLOOM_UNSUPPORTED;
    Digest digest{};
    const BloomStatus status = DigestOf<Key::kGiven>(filter, key.Get(), digest);
    if (status == BLOOM_OK) return Occurrences(filter, digest, *at_most);
    if (status != BLOOM_INVALID_KEY) return status;
    *at_most = 0;
    return BLOOM_OK;
  });
}

}  // namespace

BloomStatus BloomFilterGetDigestBytes(const BloomFilter *bf, const void *key, size_t size,
                                      BloomDigest *digest) {
  BLOOMKIT_TRY(RequireArray(key, size));
  BLOOMKIT_TRY(Require(digest));
  return With(bf, [&](const Filter &filter) -> BloomStatus {
    if (!filter.hasher.makes_digests()) return BLOOM_UNSUPPORTED;
    Digest made{};
    BLOOMKIT_TRY(DigestOf<Given::kBytes>(filter, BloomSlice{key, size}, made));
    *digest = {made.low, made.high};
    return BLOOM_OK;
  });
}

BloomStatus BloomFilterInsert(BloomFilter *bf, const char *str) { return Insert(bf, CString{str}); }

BloomStatus BloomFilterInsertText(BloomFilter *bf, const char *text, size_t size) {
  return Insert(bf, Text{text, size});
}

BloomStatus BloomFilterInsertBytes(BloomFilter *bf, const void *key, size_t size) {
  return Insert(bf, Bytes{key, size});
}

BloomStatus BloomFilterInsertU64(BloomFilter *bf, uint64_t key) {
  return Insert(bf, Unsigned{key});
}

BloomStatus BloomFilterInsertI64(BloomFilter *bf, int64_t key) { return Insert(bf, Signed{key}); }

BloomStatus BloomFilterInsertDigest(BloomFilter *bf, const BloomDigest *digest) {
  return Insert(bf, Hashed{digest});
}

int BloomFilterIsExist(const BloomFilter *bf, const char *str) { return IsExist(bf, CString{str}); }

int BloomFilterIsExistText(const BloomFilter *bf, const char *text, size_t size) {
  return IsExist(bf, Text{text, size});
}

int BloomFilterIsExistBytes(const BloomFilter *bf, const void *key, size_t size) {
  return IsExist(bf, Bytes{key, size});
}

int BloomFilterIsExistU64(const BloomFilter *bf, uint64_t key) {
  return IsExist(bf, Unsigned{key});
}

int BloomFilterIsExistI64(const BloomFilter *bf, int64_t key) { return IsExist(bf, Signed{key}); }

int BloomFilterIsExistDigest(const BloomFilter *bf, const BloomDigest *digest) {
  return IsExist(bf, Hashed{digest});
}

void BloomFilterPrefetch(const BloomFilter *bf, const char *str) { PrefetchFor(bf, CString{str}); }

void BloomFilterPrefetchText(const BloomFilter *bf, const char *text, size_t size) {
  PrefetchFor(bf, Text{text, size});
}

void BloomFilterPrefetchBytes(const BloomFilter *bf, const void *key, size_t size) {
  PrefetchFor(bf, Bytes{key, size});
}

void BloomFilterPrefetchU64(const BloomFilter *bf, uint64_t key) { PrefetchFor(bf, Unsigned{key}); }

void BloomFilterPrefetchI64(const BloomFilter *bf, int64_t key) { PrefetchFor(bf, Signed{key}); }

void BloomFilterPrefetchDigest(const BloomFilter *bf, const BloomDigest *digest) {
  PrefetchFor(bf, Hashed{digest});
}

BloomStatus BloomFilterIsExistInEach(const BloomFilter *filters, size_t count, const char *str,
                                     uint8_t *results) {
  return IsExistInEach(filters, count, CString{str}, results);
}

BloomStatus BloomFilterIsExistInEachText(const BloomFilter *filters, size_t count, const char *text,
                                         size_t size, uint8_t *results) {
  return IsExistInEach(filters, count, Text{text, size}, results);
}

BloomStatus BloomFilterIsExistInEachBytes(const BloomFilter *filters, size_t count, const void *key,
                                          size_t size, uint8_t *results) {
  return IsExistInEach(filters, count, Bytes{key, size}, results);
}

BloomStatus BloomFilterIsExistInEachU64(const BloomFilter *filters, size_t count, uint64_t key,
                                        uint8_t *results) {
  return IsExistInEach(filters, count, Unsigned{key}, results);
}

BloomStatus BloomFilterIsExistInEachI64(const BloomFilter *filters, size_t count, int64_t key,
                                        uint8_t *results) {
  return IsExistInEach(filters, count, Signed{key}, results);
}

BloomStatus BloomFilterInsertIsNew(BloomFilter *bf, const char *str, int *is_new) {
  return InsertIsNew(bf, CString{str}, is_new);
}

BloomStatus BloomFilterInsertIsNewText(BloomFilter *bf, const char *text, size_t size,
                                       int *is_new) {
  return InsertIsNew(bf, Text{text, size}, is_new);
}

BloomStatus BloomFilterInsertIsNewBytes(BloomFilter *bf, const void *key, size_t size,
                                        int *is_new) {
  return InsertIsNew(bf, Bytes{key, size}, is_new);
}

BloomStatus BloomFilterInsertIsNewU64(BloomFilter *bf, uint64_t key, int *is_new) {
  return InsertIsNew(bf, Unsigned{key}, is_new);
}

BloomStatus BloomFilterInsertIsNewI64(BloomFilter *bf, int64_t key, int *is_new) {
  return InsertIsNew(bf, Signed{key}, is_new);
}

BloomStatus BloomFilterInsertIsNewDigest(BloomFilter *bf, const BloomDigest *digest, int *is_new) {
  return InsertIsNew(bf, Hashed{digest}, is_new);
}

BloomStatus BloomFilterRemove(BloomFilter *bf, const char *str) { return Remove(bf, CString{str}); }

BloomStatus BloomFilterRemoveText(BloomFilter *bf, const char *text, size_t size) {
  return Remove(bf, Text{text, size});
}

BloomStatus BloomFilterRemoveBytes(BloomFilter *bf, const void *key, size_t size) {
  return Remove(bf, Bytes{key, size});
}

BloomStatus BloomFilterRemoveU64(BloomFilter *bf, uint64_t key) {
  return Remove(bf, Unsigned{key});
}

BloomStatus BloomFilterRemoveI64(BloomFilter *bf, int64_t key) { return Remove(bf, Signed{key}); }

BloomStatus BloomFilterRemoveDigest(BloomFilter *bf, const BloomDigest *digest) {
  return Remove(bf, Hashed{digest});
}

BloomStatus BloomFilterOccurrences(const BloomFilter *bf, const char *str, uint64_t *at_most) {
  return Occurrences(bf, CString{str}, at_most);
}

BloomStatus BloomFilterOccurrencesText(const BloomFilter *bf, const char *text, size_t size,
                                       uint64_t *at_most) {
  return Occurrences(bf, Text{text, size}, at_most);
}

BloomStatus BloomFilterOccurrencesBytes(const BloomFilter *bf, const void *key, size_t size,
                                        uint64_t *at_most) {
  return Occurrences(bf, Bytes{key, size}, at_most);
}

BloomStatus BloomFilterOccurrencesU64(const BloomFilter *bf, uint64_t key, uint64_t *at_most) {
  return Occurrences(bf, Unsigned{key}, at_most);
}

BloomStatus BloomFilterOccurrencesI64(const BloomFilter *bf, int64_t key, uint64_t *at_most) {
  return Occurrences(bf, Signed{key}, at_most);
}

BloomStatus BloomFilterOccurrencesDigest(const BloomFilter *bf, const BloomDigest *digest,
                                         uint64_t *at_most) {
  return Occurrences(bf, Hashed{digest}, at_most);
}
