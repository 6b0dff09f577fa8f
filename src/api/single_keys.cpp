// keys.h: the calls that take one key.
#include "api/one_key.h"

using namespace bloomkit::core;

namespace {

template <class Key>
BLOOMKIT_INLINE int IsExist(const BloomFilter *bf, Key key) {
  const Filter *const filter = Unwrap(bf);
  if (filter == nullptr || !key.given()) return 0;
  return Dispatch(
      *filter, key, [](const auto &kind, Digest digest) -> int { return kind.Test(digest); },
      [](const ClassicFilter &classic, const KeyBatch &batch) -> int {
        uint8_t found = 0;
        classic.TestMany(batch, &found);
        return found;
      });
}

template <class Key>
BLOOMKIT_INLINE BloomStatus Insert(BloomFilter *bf, Key key) {
  if (!key.given()) return BLOOM_NULL_ARGUMENT;
  return With(bf, [key](Filter &filter) {
    return Dispatch(
        filter, key, [](auto &kind, Digest digest) { return kind.Insert(digest); },
        [](ClassicFilter &classic, const KeyBatch &batch) {
          return classic.InsertMany(batch, nullptr);
        });
  });
}

template <class Key>
BLOOMKIT_INLINE BloomStatus InsertIsNew(BloomFilter *bf, Key key, int *is_new) {
  if (!key.given() || is_new == nullptr) return BLOOM_NULL_ARGUMENT;
  const auto on_digest = [is_new](auto &kind, Digest digest) {
    bool fresh = false;
    const BloomStatus status = kind.InsertIsNew(digest, fresh);
    *is_new = fresh ? 1 : 0;
    return status;
  };
  const auto on_classic = [is_new](ClassicFilter &classic, const KeyBatch &batch) -> BloomStatus {
    uint8_t fresh = 0;
    BLOOMKIT_TRY(classic.InsertMany(batch, &fresh));
    *is_new = fresh;
    return BLOOM_OK;
  };
  return With(bf, [&](Filter &filter) { return Dispatch(filter, key, on_digest, on_classic); });
}

template <class Key>
BloomStatus Remove(BloomFilter *bf, Key key) {
  if (!key.given()) return BLOOM_NULL_ARGUMENT;
  return WithCounting(bf,
                      [&](SizedFilter &filter) { return filter.RemoveMany(key.batch(), nullptr); });
}

template <class Key>
BloomStatus Occurrences(const BloomFilter *bf, Key key, uint64_t *at_most) {
  if (!key.given() || at_most == nullptr) return BLOOM_NULL_ARGUMENT;
  return WithCounting(bf, [&](const SizedFilter &filter) {
    *at_most = filter.Occurrences(key.Hash(filter.hasher));
    return BLOOM_OK;
  });
}

}  // namespace

BloomStatus BloomFilterGetDigest(const BloomFilter *bf, const void *key, size_t size,
                                 BloomDigest *digest) {
  BLOOMKIT_TRY(RequireArray(key, size));
  BLOOMKIT_TRY(Require(Unwrap(bf), digest));
  if (Unwrap(bf)->kind == Kind::kClassic) return BLOOM_UNSUPPORTED;
  const auto [low, high] = Unwrap(bf)->hasher({key, size});
  *digest = {low, high};
  return BLOOM_OK;
}

BloomStatus BloomFilterInsert(BloomFilter *bf, const char *str) {
  return Insert(bf, OneString{str});
}

BloomStatus BloomFilterInsertBytes(BloomFilter *bf, const void *key, size_t size) {
  return Insert(bf, OneSlice{{key, size}});
}

BloomStatus BloomFilterInsertU64(BloomFilter *bf, uint64_t key) {
  return Insert(bf, OneInteger{key});
}

BloomStatus BloomFilterInsertDigest(BloomFilter *bf, const BloomDigest *digest) {
  return Insert(bf, OneDigest{digest});
}

int BloomFilterIsExist(const BloomFilter *bf, const char *str) {
  return IsExist(bf, OneString{str});
}

int BloomFilterIsExistBytes(const BloomFilter *bf, const void *key, size_t size) {
  return IsExist(bf, OneSlice{{key, size}});
}

int BloomFilterIsExistU64(const BloomFilter *bf, uint64_t key) {
  return IsExist(bf, OneInteger{key});
}

int BloomFilterIsExistDigest(const BloomFilter *bf, const BloomDigest *digest) {
  return IsExist(bf, OneDigest{digest});
}

BloomStatus BloomFilterInsertIsNew(BloomFilter *bf, const char *str, int *is_new) {
  return InsertIsNew(bf, OneString{str}, is_new);
}

BloomStatus BloomFilterInsertIsNewBytes(BloomFilter *bf, const void *key, size_t size,
                                        int *is_new) {
  return InsertIsNew(bf, OneSlice{{key, size}}, is_new);
}

BloomStatus BloomFilterInsertIsNewU64(BloomFilter *bf, uint64_t key, int *is_new) {
  return InsertIsNew(bf, OneInteger{key}, is_new);
}

BloomStatus BloomFilterInsertIsNewDigest(BloomFilter *bf, const BloomDigest *digest, int *is_new) {
  return InsertIsNew(bf, OneDigest{digest}, is_new);
}

BloomStatus BloomFilterRemove(BloomFilter *bf, const char *str) {
  return Remove(bf, OneString{str});
}

BloomStatus BloomFilterRemoveBytes(BloomFilter *bf, const void *key, size_t size) {
  return Remove(bf, OneSlice{{key, size}});
}

BloomStatus BloomFilterRemoveU64(BloomFilter *bf, uint64_t key) {
  return Remove(bf, OneInteger{key});
}

BloomStatus BloomFilterRemoveDigest(BloomFilter *bf, const BloomDigest *digest) {
  return Remove(bf, OneDigest{digest});
}

BloomStatus BloomFilterOccurrences(const BloomFilter *bf, const char *str, uint64_t *at_most) {
  return Occurrences(bf, OneString{str}, at_most);
}

BloomStatus BloomFilterOccurrencesBytes(const BloomFilter *bf, const void *key, size_t size,
                                        uint64_t *at_most) {
  return Occurrences(bf, OneSlice{{key, size}}, at_most);
}

BloomStatus BloomFilterOccurrencesU64(const BloomFilter *bf, uint64_t key, uint64_t *at_most) {
  return Occurrences(bf, OneInteger{key}, at_most);
}

BloomStatus BloomFilterOccurrencesDigest(const BloomFilter *bf, const BloomDigest *digest,
                                         uint64_t *at_most) {
  return Occurrences(bf, OneDigest{digest}, at_most);
}
