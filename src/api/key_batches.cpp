// keys.h: the calls that take a batch.
#include <algorithm>

#include "api/handles.h"
#include "calls/batches.h"

using namespace bloomkit::core;

namespace {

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

// Runs `action` on the filter, once the whole batch is known to be valid.
template <class Handle, class Form, class Action>
BLOOMKIT_INLINE BloomStatus WithBatch(Handle *bf, Form keys, size_t count, const Action &action) {
  return With(bf, [&](auto &filter) -> BloomStatus {
    if (count > 0) BLOOMKIT_TRY(Check(keys, count));
    return action(filter);
  });
}

template <Given kGiven, class Form>
BloomStatus InsertMany(BloomFilter *bf, Form keys, size_t count) {
  return WithBatch(bf, keys, count,
                   [&](Filter &filter) { return InsertBatch<kGiven>(filter, keys, count); });
}

template <Given kGiven, class Form>
BloomStatus InsertIsNewMany(BloomFilter *bf, Form keys, size_t count, uint8_t *is_new) {
  BLOOMKIT_TRY(RequireArray(is_new, count));
  return WithBatch(bf, keys, count, [&](Filter &filter) {
    return InsertIsNewBatch<kGiven>(filter, keys, count, is_new);
  });
}

template <Given kGiven, class Form>
BloomStatus IsExistMany(const BloomFilter *bf, Form keys, size_t count, uint8_t *results) {
  BLOOMKIT_TRY(RequireArray(results, count));
  return WithBatch(bf, keys, count, [&](const Filter &filter) {
    return TestBatch<kGiven>(filter, keys, count, results);
  });
}

template <Given kGiven, class Form>
BloomStatus RemoveMany(BloomFilter *bf, Form keys, size_t count, uint8_t *removed) {
  return WithBatch(bf, keys, count, [&](Filter &filter) {
    return RemoveBatch<kGiven>(filter, keys, count, removed);
  });
}

}  // namespace

BloomStatus BloomFilterInsertManyStrings(BloomFilter *bf, const char *const *strs, size_t count) {
  return InsertMany<Given::kText>(bf, StringKeys{strs}, count);
}

BloomStatus BloomFilterInsertManyTexts(BloomFilter *bf, const BloomSlice *texts, size_t count) {
  return InsertMany<Given::kText>(bf, SliceKeys{texts}, count);
}

BloomStatus BloomFilterInsertManyBytes(BloomFilter *bf, const void *data, const uint64_t *offsets,
                                       size_t count) {
  return InsertMany<Given::kBytes>(bf, ArrowKeys<uint64_t>{data, offsets, count}, count);
}

BloomStatus BloomFilterInsertManyBytes32(BloomFilter *bf, const void *data, const uint32_t *offsets,
                                         size_t count) {
  return InsertMany<Given::kBytes>(bf, ArrowKeys<uint32_t>{data, offsets, count}, count);
}

BloomStatus BloomFilterInsertManySlices(BloomFilter *bf, const BloomSlice *keys, size_t count) {
  return InsertMany<Given::kBytes>(bf, SliceKeys{keys}, count);
}

BloomStatus BloomFilterInsertManyFixed(BloomFilter *bf, const void *data, size_t width,
                                       size_t count) {
  return InsertMany<Given::kBytes>(bf, FixedKeys{data, width}, count);
}

BloomStatus BloomFilterInsertManyU64(BloomFilter *bf, const uint64_t *keys, size_t count) {
  return InsertMany<Given::kInteger>(bf, IntegerKeys{keys}, count);
}

BloomStatus BloomFilterInsertManyDigests(BloomFilter *bf, const BloomDigest *digests,
                                         size_t count) {
  return InsertMany<Given::kDigest>(bf, DigestKeys{digests}, count);
}

BloomStatus BloomFilterIsExistManyStrings(const BloomFilter *bf, const char *const *strs,
                                          size_t count, uint8_t *results) {
  return IsExistMany<Given::kText>(bf, StringKeys{strs}, count, results);
}

BloomStatus BloomFilterIsExistManyTexts(const BloomFilter *bf, const BloomSlice *texts,
                                        size_t count, uint8_t *results) {
  return IsExistMany<Given::kText>(bf, SliceKeys{texts}, count, results);
}

BloomStatus BloomFilterIsExistManyBytes(const BloomFilter *bf, const void *data,
                                        const uint64_t *offsets, size_t count, uint8_t *results) {
  return IsExistMany<Given::kBytes>(bf, ArrowKeys<uint64_t>{data, offsets, count}, count, results);
}

BloomStatus BloomFilterIsExistManyBytes32(const BloomFilter *bf, const void *data,
                                          const uint32_t *offsets, size_t count, uint8_t *results) {
  return IsExistMany<Given::kBytes>(bf, ArrowKeys<uint32_t>{data, offsets, count}, count, results);
}

BloomStatus BloomFilterIsExistManySlices(const BloomFilter *bf, const BloomSlice *keys,
                                         size_t count, uint8_t *results) {
  return IsExistMany<Given::kBytes>(bf, SliceKeys{keys}, count, results);
}

BloomStatus BloomFilterIsExistManyFixed(const BloomFilter *bf, const void *data, size_t width,
                                        size_t count, uint8_t *results) {
  return IsExistMany<Given::kBytes>(bf, FixedKeys{data, width}, count, results);
}

BloomStatus BloomFilterIsExistManyU64(const BloomFilter *bf, const uint64_t *keys, size_t count,
                                      uint8_t *results) {
  return IsExistMany<Given::kInteger>(bf, IntegerKeys{keys}, count, results);
}

BloomStatus BloomFilterIsExistManyDigests(const BloomFilter *bf, const BloomDigest *digests,
                                          size_t count, uint8_t *results) {
  return IsExistMany<Given::kDigest>(bf, DigestKeys{digests}, count, results);
}

BloomStatus BloomFilterInsertIsNewManyStrings(BloomFilter *bf, const char *const *strs,
                                              size_t count, uint8_t *is_new) {
  return InsertIsNewMany<Given::kText>(bf, StringKeys{strs}, count, is_new);
}

BloomStatus BloomFilterInsertIsNewManyTexts(BloomFilter *bf, const BloomSlice *texts, size_t count,
                                            uint8_t *is_new) {
  return InsertIsNewMany<Given::kText>(bf, SliceKeys{texts}, count, is_new);
}

BloomStatus BloomFilterInsertIsNewManyBytes(BloomFilter *bf, const void *data,
                                            const uint64_t *offsets, size_t count,
                                            uint8_t *is_new) {
  return InsertIsNewMany<Given::kBytes>(bf, ArrowKeys<uint64_t>{data, offsets, count}, count,
                                        is_new);
}

BloomStatus BloomFilterInsertIsNewManyBytes32(BloomFilter *bf, const void *data,
                                              const uint32_t *offsets, size_t count,
                                              uint8_t *is_new) {
  return InsertIsNewMany<Given::kBytes>(bf, ArrowKeys<uint32_t>{data, offsets, count}, count,
                                        is_new);
}

BloomStatus BloomFilterInsertIsNewManySlices(BloomFilter *bf, const BloomSlice *keys, size_t count,
                                             uint8_t *is_new) {
  return InsertIsNewMany<Given::kBytes>(bf, SliceKeys{keys}, count, is_new);
}

BloomStatus BloomFilterInsertIsNewManyFixed(BloomFilter *bf, const void *data, size_t width,
                                            size_t count, uint8_t *is_new) {
  return InsertIsNewMany<Given::kBytes>(bf, FixedKeys{data, width}, count, is_new);
}

BloomStatus BloomFilterInsertIsNewManyU64(BloomFilter *bf, const uint64_t *keys, size_t count,
                                          uint8_t *is_new) {
  return InsertIsNewMany<Given::kInteger>(bf, IntegerKeys{keys}, count, is_new);
}

BloomStatus BloomFilterInsertIsNewManyDigests(BloomFilter *bf, const BloomDigest *digests,
                                              size_t count, uint8_t *is_new) {
  return InsertIsNewMany<Given::kDigest>(bf, DigestKeys{digests}, count, is_new);
}

BloomStatus BloomFilterRemoveManyStrings(BloomFilter *bf, const char *const *strs, size_t count,
                                         uint8_t *removed) {
  return RemoveMany<Given::kText>(bf, StringKeys{strs}, count, removed);
}

BloomStatus BloomFilterRemoveManyTexts(BloomFilter *bf, const BloomSlice *texts, size_t count,
                                       uint8_t *removed) {
  return RemoveMany<Given::kText>(bf, SliceKeys{texts}, count, removed);
}

BloomStatus BloomFilterRemoveManyBytes(BloomFilter *bf, const void *data, const uint64_t *offsets,
                                       size_t count, uint8_t *removed) {
  return RemoveMany<Given::kBytes>(bf, ArrowKeys<uint64_t>{data, offsets, count}, count, removed);
}

BloomStatus BloomFilterRemoveManyBytes32(BloomFilter *bf, const void *data, const uint32_t *offsets,
                                         size_t count, uint8_t *removed) {
  return RemoveMany<Given::kBytes>(bf, ArrowKeys<uint32_t>{data, offsets, count}, count, removed);
}

BloomStatus BloomFilterRemoveManySlices(BloomFilter *bf, const BloomSlice *keys, size_t count,
                                        uint8_t *removed) {
  return RemoveMany<Given::kBytes>(bf, SliceKeys{keys}, count, removed);
}

BloomStatus BloomFilterRemoveManyFixed(BloomFilter *bf, const void *data, size_t width,
                                       size_t count, uint8_t *removed) {
  return RemoveMany<Given::kBytes>(bf, FixedKeys{data, width}, count, removed);
}

BloomStatus BloomFilterRemoveManyU64(BloomFilter *bf, const uint64_t *keys, size_t count,
                                     uint8_t *removed) {
  return RemoveMany<Given::kInteger>(bf, IntegerKeys{keys}, count, removed);
}

BloomStatus BloomFilterRemoveManyDigests(BloomFilter *bf, const BloomDigest *digests, size_t count,
                                         uint8_t *removed) {
  return RemoveMany<Given::kDigest>(bf, DigestKeys{digests}, count, removed);
}
