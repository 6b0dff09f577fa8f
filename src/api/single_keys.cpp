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

// Defines BloomFilterInsertText and its like. `key` is made of the parameters that follow it.
#define DEFINE_CALLS(Form, key, ...)                                                            \
  BloomStatus BloomFilterInsert##Form(BloomFilter *bf, __VA_ARGS__) { return Insert(bf, key); } \
  int BloomFilterIsExist##Form(const BloomFilter *bf, __VA_ARGS__) { return IsExist(bf, key); } \
  void BloomFilterPrefetch##Form(const BloomFilter *bf, __VA_ARGS__) { PrefetchFor(bf, key); }  \
  BloomStatus BloomFilterInsertIsNew##Form(BloomFilter *bf, __VA_ARGS__, int *is_new) {         \
    return InsertIsNew(bf, key, is_new);                                                        \
  }                                                                                             \
  BloomStatus BloomFilterRemove##Form(BloomFilter *bf, __VA_ARGS__) { return Remove(bf, key); } \
  BloomStatus BloomFilterOccurrences##Form(const BloomFilter *bf, __VA_ARGS__,                  \
                                           uint64_t *at_most) {                                 \
    return Occurrences(bf, key, at_most);                                                       \
  }

DEFINE_CALLS(, CString{str}, const char *str)
DEFINE_CALLS(Text, (Text{text, size}), const char *text, size_t size)
DEFINE_CALLS(Bytes, (Bytes{key, size}), const void *key, size_t size)
DEFINE_CALLS(U64, Unsigned{key}, uint64_t key)
DEFINE_CALLS(I64, Signed{key}, int64_t key)
DEFINE_CALLS(Digest, Hashed{digest}, const BloomDigest *digest)

// There is none for a digest, which is good only for filters that hash alike.
#define DEFINE_IN_EACH(Form, key, ...)                                                 \
  BloomStatus BloomFilterIsExistInEach##Form(const BloomFilter *filters, size_t count, \
                                             __VA_ARGS__, uint8_t *results) {          \
    return IsExistInEach(filters, count, key, results);                                \
  }

DEFINE_IN_EACH(, CString{str}, const char *str)
DEFINE_IN_EACH(Text, (Text{text, size}), const char *text, size_t size)
DEFINE_IN_EACH(Bytes, (Bytes{key, size}), const void *key, size_t size)
DEFINE_IN_EACH(U64, Unsigned{key}, uint64_t key)
DEFINE_IN_EACH(I64, Signed{key}, int64_t key)
