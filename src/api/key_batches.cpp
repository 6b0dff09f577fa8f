// keys.h: the calls that take a batch. It goes one of three ways: converted for the filter's key
// type; a key at a time, if it is too small to be worth starting a loop for; or whole, to its kind.
#include <algorithm>

#include "api/handles.h"
#include "calls/converted_batches.h"
#include "kinds/operations.h"

using namespace bloomkit::core;

namespace {

IntegerKeys SignedKeys(const int64_t *keys) {
  return {.values = reinterpret_cast<const uint64_t *>(keys), .are_signed = true};
}

// The Check functions are for batches that are not empty.
BloomStatus Check(StringKeys keys, size_t count) {
  BLOOMKIT_TRY(Require(keys.strs));
  return std::find(keys.strs, keys.strs + count, nullptr) == keys.strs + count
             ? BLOOM_OK
             : BLOOM_NULL_ARGUMENT;
}

bool Ascend(const uint64_t *offsets, size_t count) {
  constexpr size_t kWorthVectorsFrom = 24;
  return count < kWorthVectorsFrom ? std::is_sorted(offsets, offsets + count + 1)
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

BloomStatus Check(SliceKeys keys, size_t count) { return RequireSlices(keys.slices, count); }

BloomStatus Check(FixedKeys keys, size_t count) {
  return keys.width > PTRDIFF_MAX / count ? BLOOM_TOO_LARGE : RequireArray(keys.data, keys.width);
}

BloomStatus Check(IntegerKeys keys, size_t /*count*/) { return Require(keys.values); }
BloomStatus Check(DigestKeys keys, size_t /*count*/) { return Require(keys.digests); }

// `Object` is const for a call that only reads.
template <class Object, class Form>
BloomStatus CheckBatch(Object *filter, Form keys, size_t count) {
  BLOOMKIT_TRY(Require(filter));
  if (!std::is_const_v<Object> && !filter->writable) return BLOOM_READ_ONLY;
  return count > 0 ? Check(keys, count) : BLOOM_OK;
}

template <Given kGiven>
bool IsConverted(const Filter &filter, size_t count) {
  return count > 0 && Converts(filter.key_type, kGiven);
}

template <Given kGiven>
bool GoesOneByOne(const Filter &filter, size_t count) {
  return count > 0 && count < filter.least_batch && !Converts(filter.key_type, kGiven);
}

template <Given kGiven, class Form>
BloomStatus InsertBatch(BloomFilter *bf, Form keys, size_t count) {
  Filter *const filter = UnwrapForRoute(bf);  // a few keys may join those in the queue
  BLOOMKIT_TRY(CheckBatch(filter, keys, count));
  if (!GoesOneByOne<kGiven>(*filter, count)) {
    const Keys batch{keys, filter->hasher, count};
    return IsConverted<kGiven>(*filter, count) ? InsertConverted(*Unwrap(bf), batch)
                                               : InsertMany(*Unwrap(bf), batch);
  }
  BloomStatus status = BLOOM_OK;
  for (size_t i = 0; i < count; ++i) {
    status = CallsFor<kGiven>(*filter).insert(*filter, AsRouted(*filter, keys[i]));
  }
  return status;
}

template <Given kGiven, class Form>
BloomStatus InsertIsNewBatch(BloomFilter *bf, Form keys, size_t count, uint8_t *is_new) {
  Filter *const filter = Unwrap(bf);
  BLOOMKIT_TRY(RequireArray(is_new, count));
  BLOOMKIT_TRY(CheckBatch(filter, keys, count));
  if (!GoesOneByOne<kGiven>(*filter, count)) {
    const Keys batch{keys, filter->hasher, count};
    return IsConverted<kGiven>(*filter, count) ? InsertConvertedIsNew(*filter, batch, is_new)
                                               : InsertIsNewMany(*filter, batch, is_new);
  }
  const auto insert_is_new = CallsFor<kGiven>(*filter).insert_is_new;
  BloomStatus status = BLOOM_OK;
  for (size_t i = 0; i < count; ++i) {
    int fresh = 0;
    status = insert_is_new(*filter, AsRouted(*filter, keys[i]), fresh);
    is_new[i] = static_cast<uint8_t>(fresh);
  }
  return status;
}

template <Given kGiven, class Form>
BloomStatus TestBatch(const BloomFilter *bf, Form keys, size_t count, uint8_t *results) {
  const Filter *const filter = Unwrap(bf);
  BLOOMKIT_TRY(RequireArray(results, count));
  BLOOMKIT_TRY(CheckBatch(filter, keys, count));
  if (!GoesOneByOne<kGiven>(*filter, count)) {
    const Keys batch{keys, filter->hasher, count};
    return IsConverted<kGiven>(*filter, count) ? TestConverted(*filter, batch, results)
                                               : TestMany(*filter, batch, results);
  }
  const auto test = CallsFor<kGiven>(*filter).test;
  for (size_t i = 0; i < count; ++i) {
    results[i] = static_cast<uint8_t>(test(*filter, AsRouted(*filter, keys[i])));
  }
  return BLOOM_OK;
}

template <Given kGiven, class Form>
BloomStatus RemoveBatch(BloomFilter *bf, Form keys, size_t count, uint8_t *removed) {
  Filter *const filter = Unwrap(bf);
  BLOOMKIT_TRY(CheckBatch(filter, keys, count));
  const Keys batch{keys, filter->hasher, count};
  return IsConverted<kGiven>(*filter, count) ? RemoveConverted(*filter, batch, removed)
                                             : RemoveMany(*filter, batch, removed);
}

}  // namespace

BloomStatus BloomFilterInsertManyStrings(BloomFilter *bf, const char *const *strs, size_t count) {
  return InsertBatch<Given::kText>(bf, StringKeys{strs}, count);
}

BloomStatus BloomFilterInsertManyTexts(BloomFilter *bf, const BloomSlice *texts, size_t count) {
  return InsertBatch<Given::kText>(bf, SliceKeys{texts}, count);
}

BloomStatus BloomFilterInsertManyBytes(BloomFilter *bf, const void *data, const uint64_t *offsets,
                                       size_t count) {
  return InsertBatch<Given::kBytes>(bf, ArrowKeys<uint64_t>{data, offsets, count}, count);
}

BloomStatus BloomFilterInsertManyBytes32(BloomFilter *bf, const void *data, const uint32_t *offsets,
                                         size_t count) {
  return InsertBatch<Given::kBytes>(bf, ArrowKeys<uint32_t>{data, offsets, count}, count);
}

BloomStatus BloomFilterInsertManySlices(BloomFilter *bf, const BloomSlice *keys, size_t count) {
  return InsertBatch<Given::kBytes>(bf, SliceKeys{keys}, count);
}

BloomStatus BloomFilterInsertManyFixed(BloomFilter *bf, const void *data, size_t width,
                                       size_t count) {
  return InsertBatch<Given::kBytes>(bf, FixedKeys{data, width}, count);
}

BloomStatus BloomFilterInsertManyU64(BloomFilter *bf, const uint64_t *keys, size_t count) {
  return InsertBatch<Given::kUnsigned>(bf, IntegerKeys{keys}, count);
}

BloomStatus BloomFilterInsertManyI64(BloomFilter *bf, const int64_t *keys, size_t count) {
  return InsertBatch<Given::kSigned>(bf, SignedKeys(keys), count);
}

BloomStatus BloomFilterInsertManyDigests(BloomFilter *bf, const BloomDigest *digests,
                                         size_t count) {
  return InsertBatch<Given::kDigest>(bf, DigestKeys{digests}, count);
}

BloomStatus BloomFilterIsExistManyStrings(const BloomFilter *bf, const char *const *strs,
                                          size_t count, uint8_t *results) {
  return TestBatch<Given::kText>(bf, StringKeys{strs}, count, results);
}

BloomStatus BloomFilterIsExistManyTexts(const BloomFilter *bf, const BloomSlice *texts,
                                        size_t count, uint8_t *results) {
  return TestBatch<Given::kText>(bf, SliceKeys{texts}, count, results);
}

BloomStatus BloomFilterIsExistManyBytes(const BloomFilter *bf, const void *data,
                                        const uint64_t *offsets, size_t count, uint8_t *results) {
  return TestBatch<Given::kBytes>(bf, ArrowKeys<uint64_t>{data, offsets, count}, count, results);
}

BloomStatus BloomFilterIsExistManyBytes32(const BloomFilter *bf, const void *data,
                                          const uint32_t *offsets, size_t count, uint8_t *results) {
  return TestBatch<Given::kBytes>(bf, ArrowKeys<uint32_t>{data, offsets, count}, count, results);
}

BloomStatus BloomFilterIsExistManySlices(const BloomFilter *bf, const BloomSlice *keys,
                                         size_t count, uint8_t *results) {
  return TestBatch<Given::kBytes>(bf, SliceKeys{keys}, count, results);
}

BloomStatus BloomFilterIsExistManyFixed(const BloomFilter *bf, const void *data, size_t width,
                                        size_t count, uint8_t *results) {
  return TestBatch<Given::kBytes>(bf, FixedKeys{data, width}, count, results);
}

BloomStatus BloomFilterIsExistManyU64(const BloomFilter *bf, const uint64_t *keys, size_t count,
                                      uint8_t *results) {
  return TestBatch<Given::kUnsigned>(bf, IntegerKeys{keys}, count, results);
}

BloomStatus BloomFilterIsExistManyI64(const BloomFilter *bf, const int64_t *keys, size_t count,
                                      uint8_t *results) {
  return TestBatch<Given::kSigned>(bf, SignedKeys(keys), count, results);
}

BloomStatus BloomFilterIsExistManyDigests(const BloomFilter *bf, const BloomDigest *digests,
                                          size_t count, uint8_t *results) {
  return TestBatch<Given::kDigest>(bf, DigestKeys{digests}, count, results);
}

BloomStatus BloomFilterInsertIsNewManyStrings(BloomFilter *bf, const char *const *strs,
                                              size_t count, uint8_t *is_new) {
  return InsertIsNewBatch<Given::kText>(bf, StringKeys{strs}, count, is_new);
}

BloomStatus BloomFilterInsertIsNewManyTexts(BloomFilter *bf, const BloomSlice *texts, size_t count,
                                            uint8_t *is_new) {
  return InsertIsNewBatch<Given::kText>(bf, SliceKeys{texts}, count, is_new);
}

BloomStatus BloomFilterInsertIsNewManyBytes(BloomFilter *bf, const void *data,
                                            const uint64_t *offsets, size_t count,
                                            uint8_t *is_new) {
  return InsertIsNewBatch<Given::kBytes>(bf, ArrowKeys<uint64_t>{data, offsets, count}, count,
                                         is_new);
}

BloomStatus BloomFilterInsertIsNewManyBytes32(BloomFilter *bf, const void *data,
                                              const uint32_t *offsets, size_t count,
                                              uint8_t *is_new) {
  return InsertIsNewBatch<Given::kBytes>(bf, ArrowKeys<uint32_t>{data, offsets, count}, count,
                                         is_new);
}

BloomStatus BloomFilterInsertIsNewManySlices(BloomFilter *bf, const BloomSlice *keys, size_t count,
                                             uint8_t *is_new) {
  return InsertIsNewBatch<Given::kBytes>(bf, SliceKeys{keys}, count, is_new);
}

BloomStatus BloomFilterInsertIsNewManyFixed(BloomFilter *bf, const void *data, size_t width,
                                            size_t count, uint8_t *is_new) {
  return InsertIsNewBatch<Given::kBytes>(bf, FixedKeys{data, width}, count, is_new);
}

BloomStatus BloomFilterInsertIsNewManyU64(BloomFilter *bf, const uint64_t *keys, size_t count,
                                          uint8_t *is_new) {
  return InsertIsNewBatch<Given::kUnsigned>(bf, IntegerKeys{keys}, count, is_new);
}

BloomStatus BloomFilterInsertIsNewManyI64(BloomFilter *bf, const int64_t *keys, size_t count,
                                          uint8_t *is_new) {
  return InsertIsNewBatch<Given::kSigned>(bf, SignedKeys(keys), count, is_new);
}

BloomStatus BloomFilterInsertIsNewManyDigests(BloomFilter *bf, const BloomDigest *digests,
                                              size_t count, uint8_t *is_new) {
  return InsertIsNewBatch<Given::kDigest>(bf, DigestKeys{digests}, count, is_new);
}

BloomStatus BloomFilterRemoveManyStrings(BloomFilter *bf, const char *const *strs, size_t count,
                                         uint8_t *removed) {
  return RemoveBatch<Given::kText>(bf, StringKeys{strs}, count, removed);
}

BloomStatus BloomFilterRemoveManyTexts(BloomFilter *bf, const BloomSlice *texts, size_t count,
                                       uint8_t *removed) {
  return RemoveBatch<Given::kText>(bf, SliceKeys{texts}, count, removed);
}

BloomStatus BloomFilterRemoveManyBytes(BloomFilter *bf, const void *data, const uint64_t *offsets,
                                       size_t count, uint8_t *removed) {
  return RemoveBatch<Given::kBytes>(bf, ArrowKeys<uint64_t>{data, offsets, count}, count, removed);
}

BloomStatus BloomFilterRemoveManyBytes32(BloomFilter *bf, const void *data, const uint32_t *offsets,
                                         size_t count, uint8_t *removed) {
  return RemoveBatch<Given::kBytes>(bf, ArrowKeys<uint32_t>{data, offsets, count}, count, removed);
}

BloomStatus BloomFilterRemoveManySlices(BloomFilter *bf, const BloomSlice *keys, size_t count,
                                        uint8_t *removed) {
  return RemoveBatch<Given::kBytes>(bf, SliceKeys{keys}, count, removed);
}

BloomStatus BloomFilterRemoveManyFixed(BloomFilter *bf, const void *data, size_t width,
                                       size_t count, uint8_t *removed) {
  return RemoveBatch<Given::kBytes>(bf, FixedKeys{data, width}, count, removed);
}

BloomStatus BloomFilterRemoveManyU64(BloomFilter *bf, const uint64_t *keys, size_t count,
                                     uint8_t *removed) {
  return RemoveBatch<Given::kUnsigned>(bf, IntegerKeys{keys}, count, removed);
}

BloomStatus BloomFilterRemoveManyI64(BloomFilter *bf, const int64_t *keys, size_t count,
                                     uint8_t *removed) {
  return RemoveBatch<Given::kSigned>(bf, SignedKeys(keys), count, removed);
}

BloomStatus BloomFilterRemoveManyDigests(BloomFilter *bf, const BloomDigest *digests, size_t count,
                                         uint8_t *removed) {
  return RemoveBatch<Given::kDigest>(bf, DigestKeys{digests}, count, removed);
}
