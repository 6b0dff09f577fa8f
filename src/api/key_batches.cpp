// keys.h: the calls that take a batch.
#include <algorithm>

#include "api/one_key.h"

using namespace bloomkit::core;

namespace {

// Fewer keys than this are done one by one, sooner than the pipeline could be started.
constexpr size_t kFewKeys = 24;

// The Check functions are for batches that are not empty.
BloomStatus Check(StringKeys keys, size_t count) {
  BLOOMKIT_TRY(Require(keys.strs));
  return std::find(keys.strs, keys.strs + count, nullptr) == keys.strs + count
             ? BLOOM_OK
             : BLOOM_NULL_ARGUMENT;
}

bool Ascend(const uint64_t *offsets, size_t count) {
  return count < kFewKeys ? std::is_sorted(offsets, offsets + count + 1)
                          : ActiveKernel().offsets_ascend(offsets, count);
}

// Without an early exit, so that it vectorises.
bool Ascend(const uint32_t *offsets, size_t count) {
  uint32_t descents = 0;
  for (size_t i = 0; i < count; ++i) descents |= offsets[i + 1] < offsets[i] ? 1 : 0;
  return descents == 0;
}

template <class Offset>
BloomStatus Check(ArrowKeys<Offset> keys, size_t count) {
  BLOOMKIT_TRY(Require(keys.offsets));
  const uint64_t end = keys.offsets[count];
  if (end > PTRDIFF_MAX || !Ascend(keys.offsets, count)) return BLOOM_INVALID_OFFSETS;
  return RequireArray(keys.data, end);
}

BloomStatus Check(SliceKeys keys, size_t count) {
  BLOOMKIT_TRY(Require(keys.slices));
  for (const BloomSlice key : std::span(keys.slices, count))
    BLOOMKIT_TRY(RequireArray(key.data, key.size));
  return BLOOM_OK;
}

BloomStatus Check(IntegerKeys keys, size_t /*count*/) { return Require(keys.values); }
BloomStatus Check(DigestKeys keys, size_t /*count*/) { return Require(keys.digests); }

template <class Keys>
BLOOMKIT_INLINE BloomStatus CheckBatch(Keys keys, size_t count) {
  return count == 0 ? BLOOM_OK : Check(keys, count);
}

// A classic filter must see the whole batch, to refuse it before anything changes.
bool GoesOneByOne(const Filter &filter, size_t count) {
  return count > 0 && count < kFewKeys && filter.kind != Kind::kClassic;
}

BloomStatus InsertBatch(Filter &filter, const KeyBatch &batch, uint8_t *is_new) {
  return Visit(filter, [&](auto &kind) { return kind.InsertMany(batch, is_new); });
}

template <class Keys>
BloomStatus InsertMany(BloomFilter *bf, Keys keys, size_t count) {
  return With(bf, [&](Filter &filter) {
    BLOOMKIT_TRY(CheckBatch(keys, count));
    if (!GoesOneByOne(filter, count)) return InsertBatch(filter, {keys, count}, nullptr);
    BloomStatus status = BLOOM_OK;
    for (size_t i = 0; i < count; ++i) status = InsertOne(filter, keys[i]);
    return status;
  });
}

template <class Keys>
BloomStatus InsertIsNewMany(BloomFilter *bf, Keys keys, size_t count, uint8_t *is_new) {
  BLOOMKIT_TRY(RequireArray(is_new, count));
  return With(bf, [&](Filter &filter) {
    BLOOMKIT_TRY(CheckBatch(keys, count));
    if (!GoesOneByOne(filter, count)) return InsertBatch(filter, {keys, count}, is_new);
    BloomStatus status = BLOOM_OK;
    for (size_t i = 0; i < count; ++i) {
      int fresh = 0;
      status = InsertOneIsNew(filter, keys[i], &fresh);
      is_new[i] = static_cast<uint8_t>(fresh);
    }
    return status;
  });
}

template <class Keys>
BloomStatus IsExistMany(const BloomFilter *bf, Keys keys, size_t count, uint8_t *results) {
  BLOOMKIT_TRY(RequireArray(results, count));
  return With(bf, [&](const Filter &filter) -> BloomStatus {
    BLOOMKIT_TRY(CheckBatch(keys, count));
    if (std::is_same_v<Keys, DigestKeys> && count > 0 && filter.kind == Kind::kClassic) {
      return BLOOM_UNSUPPORTED;
    }
    if (GoesOneByOne(filter, count)) {
      for (size_t i = 0; i < count; ++i)
        results[i] = static_cast<uint8_t>(TestOne(filter, keys[i]));
    } else {
      Visit(filter, [&](const auto &kind) { kind.TestMany({keys, count}, results); });
    }
    return BLOOM_OK;
  });
}

template <class Keys>
BloomStatus RemoveMany(BloomFilter *bf, Keys keys, size_t count, uint8_t *removed) {
  return WithCounting(bf, [&](SizedFilter &filter) {
    BLOOMKIT_TRY(CheckBatch(keys, count));
    return filter.RemoveMany({keys, count}, removed);
  });
}

}  // namespace

BloomStatus BloomFilterInsertManyStrings(BloomFilter *bf, const char *const *strs, size_t count) {
  return InsertMany(bf, StringKeys{strs}, count);
}

BloomStatus BloomFilterInsertManyBytes(BloomFilter *bf, const void *data, const uint64_t *offsets,
                                       size_t count) {
  return InsertMany(bf, ArrowKeys<uint64_t>{data, offsets}, count);
}

BloomStatus BloomFilterInsertManyBytes32(BloomFilter *bf, const void *data, const uint32_t *offsets,
                                         size_t count) {
  return InsertMany(bf, ArrowKeys<uint32_t>{data, offsets}, count);
}

BloomStatus BloomFilterInsertManySlices(BloomFilter *bf, const BloomSlice *keys, size_t count) {
  return InsertMany(bf, SliceKeys{keys}, count);
}

BloomStatus BloomFilterInsertManyU64(BloomFilter *bf, const uint64_t *keys, size_t count) {
  return InsertMany(bf, IntegerKeys{keys}, count);
}

BloomStatus BloomFilterInsertManyDigests(BloomFilter *bf, const BloomDigest *digests,
                                         size_t count) {
  return InsertMany(bf, DigestKeys{digests}, count);
}

BloomStatus BloomFilterIsExistManyStrings(const BloomFilter *bf, const char *const *strs,
                                          size_t count, uint8_t *results) {
  return IsExistMany(bf, StringKeys{strs}, count, results);
}

BloomStatus BloomFilterIsExistManyBytes(const BloomFilter *bf, const void *data,
                                        const uint64_t *offsets, size_t count, uint8_t *results) {
  return IsExistMany(bf, ArrowKeys<uint64_t>{data, offsets}, count, results);
}

BloomStatus BloomFilterIsExistManyBytes32(const BloomFilter *bf, const void *data,
                                          const uint32_t *offsets, size_t count, uint8_t *results) {
  return IsExistMany(bf, ArrowKeys<uint32_t>{data, offsets}, count, results);
}

BloomStatus BloomFilterIsExistManySlices(const BloomFilter *bf, const BloomSlice *keys,
                                         size_t count, uint8_t *results) {
  return IsExistMany(bf, SliceKeys{keys}, count, results);
}

BloomStatus BloomFilterIsExistManyU64(const BloomFilter *bf, const uint64_t *keys, size_t count,
                                      uint8_t *results) {
  return IsExistMany(bf, IntegerKeys{keys}, count, results);
}

BloomStatus BloomFilterIsExistManyDigests(const BloomFilter *bf, const BloomDigest *digests,
                                          size_t count, uint8_t *results) {
  return IsExistMany(bf, DigestKeys{digests}, count, results);
}

BloomStatus BloomFilterInsertIsNewManyStrings(BloomFilter *bf, const char *const *strs,
                                              size_t count, uint8_t *is_new) {
  return InsertIsNewMany(bf, StringKeys{strs}, count, is_new);
}

BloomStatus BloomFilterInsertIsNewManyBytes(BloomFilter *bf, const void *data,
                                            const uint64_t *offsets, size_t count,
                                            uint8_t *is_new) {
  return InsertIsNewMany(bf, ArrowKeys<uint64_t>{data, offsets}, count, is_new);
}

BloomStatus BloomFilterInsertIsNewManyBytes32(BloomFilter *bf, const void *data,
                                              const uint32_t *offsets, size_t count,
                                              uint8_t *is_new) {
  return InsertIsNewMany(bf, ArrowKeys<uint32_t>{data, offsets}, count, is_new);
}

BloomStatus BloomFilterInsertIsNewManySlices(BloomFilter *bf, const BloomSlice *keys, size_t count,
                                             uint8_t *is_new) {
  return InsertIsNewMany(bf, SliceKeys{keys}, count, is_new);
}

BloomStatus BloomFilterInsertIsNewManyU64(BloomFilter *bf, const uint64_t *keys, size_t count,
                                          uint8_t *is_new) {
  return InsertIsNewMany(bf, IntegerKeys{keys}, count, is_new);
}

BloomStatus BloomFilterInsertIsNewManyDigests(BloomFilter *bf, const BloomDigest *digests,
                                              size_t count, uint8_t *is_new) {
  return InsertIsNewMany(bf, DigestKeys{digests}, count, is_new);
}

BloomStatus BloomFilterRemoveManyStrings(BloomFilter *bf, const char *const *strs, size_t count,
                                         uint8_t *removed) {
  return RemoveMany(bf, StringKeys{strs}, count, removed);
}

BloomStatus BloomFilterRemoveManyBytes(BloomFilter *bf, const void *data, const uint64_t *offsets,
                                       size_t count, uint8_t *removed) {
  return RemoveMany(bf, ArrowKeys<uint64_t>{data, offsets}, count, removed);
}

BloomStatus BloomFilterRemoveManyBytes32(BloomFilter *bf, const void *data, const uint32_t *offsets,
                                         size_t count, uint8_t *removed) {
  return RemoveMany(bf, ArrowKeys<uint32_t>{data, offsets}, count, removed);
}

BloomStatus BloomFilterRemoveManySlices(BloomFilter *bf, const BloomSlice *keys, size_t count,
                                        uint8_t *removed) {
  return RemoveMany(bf, SliceKeys{keys}, count, removed);
}

BloomStatus BloomFilterRemoveManyU64(BloomFilter *bf, const uint64_t *keys, size_t count,
                                     uint8_t *removed) {
  return RemoveMany(bf, IntegerKeys{keys}, count, removed);
}

BloomStatus BloomFilterRemoveManyDigests(BloomFilter *bf, const BloomDigest *digests, size_t count,
                                         uint8_t *removed) {
  return RemoveMany(bf, DigestKeys{digests}, count, removed);
}
