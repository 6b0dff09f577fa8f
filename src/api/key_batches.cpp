// keys.h: the calls that take a batch.
#include "api/handles.h"

using namespace bloomkit::core;

namespace {

BloomStatus InsertMany(BloomFilter *bf, const KeyBatch &batch, uint8_t *is_new = nullptr) {
  return With(bf, [&](Filter &filter) {
    BLOOMKIT_TRY(batch.Check());
    return Visit(filter, [&](auto &kind) { return kind.InsertMany(batch, is_new); });
  });
}

BloomStatus InsertIsNewMany(BloomFilter *bf, const KeyBatch &batch, uint8_t *is_new) {
  BLOOMKIT_TRY(RequireArray(is_new, batch.count));
  return InsertMany(bf, batch, is_new);
}

BloomStatus IsExistMany(const BloomFilter *bf, const KeyBatch &batch, uint8_t *results) {
  BLOOMKIT_TRY(RequireArray(results, batch.count));
  return With(bf, [&](const Filter &filter) -> BloomStatus {
    BLOOMKIT_TRY(batch.Check());
    Visit(filter, [&](const auto &kind) { kind.TestMany(batch, results); });
    return BLOOM_OK;
  });
}

BloomStatus RemoveMany(BloomFilter *bf, const KeyBatch &batch, uint8_t *removed) {
  return WithCounting(bf, [&](SizedFilter &filter) {
    BLOOMKIT_TRY(batch.Check());
    return filter.RemoveMany(batch, removed);
  });
}

}  // namespace

BloomStatus BloomFilterInsertManyStrings(BloomFilter *bf, const char *const *strs, size_t count) {
  return InsertMany(bf, {StringKeys{strs}, count});
}

BloomStatus BloomFilterInsertManyBytes(BloomFilter *bf, const void *data, const uint64_t *offsets,
                                       size_t count) {
  return InsertMany(bf, {ArrowKeys<uint64_t>{data, offsets}, count});
}

BloomStatus BloomFilterInsertManyBytes32(BloomFilter *bf, const void *data, const uint32_t *offsets,
                                         size_t count) {
  return InsertMany(bf, {ArrowKeys<uint32_t>{data, offsets}, count});
}

BloomStatus BloomFilterInsertManySlices(BloomFilter *bf, const BloomSlice *keys, size_t count) {
  return InsertMany(bf, {SliceKeys{keys}, count});
}

BloomStatus BloomFilterInsertManyU64(BloomFilter *bf, const uint64_t *keys, size_t count) {
  return InsertMany(bf, {IntegerKeys{keys}, count});
}

BloomStatus BloomFilterInsertManyDigests(BloomFilter *bf, const BloomDigest *digests,
                                         size_t count) {
  return InsertMany(bf, {DigestKeys{digests}, count});
}

BloomStatus BloomFilterIsExistManyStrings(const BloomFilter *bf, const char *const *strs,
                                          size_t count, uint8_t *results) {
  return IsExistMany(bf, {StringKeys{strs}, count}, results);
}

BloomStatus BloomFilterIsExistManyBytes(const BloomFilter *bf, const void *data,
                                        const uint64_t *offsets, size_t count, uint8_t *results) {
  return IsExistMany(bf, {ArrowKeys<uint64_t>{data, offsets}, count}, results);
}

BloomStatus BloomFilterIsExistManyBytes32(const BloomFilter *bf, const void *data,
                                          const uint32_t *offsets, size_t count, uint8_t *results) {
  return IsExistMany(bf, {ArrowKeys<uint32_t>{data, offsets}, count}, results);
}

BloomStatus BloomFilterIsExistManySlices(const BloomFilter *bf, const BloomSlice *keys,
                                         size_t count, uint8_t *results) {
  return IsExistMany(bf, {SliceKeys{keys}, count}, results);
}

BloomStatus BloomFilterIsExistManyU64(const BloomFilter *bf, const uint64_t *keys, size_t count,
                                      uint8_t *results) {
  return IsExistMany(bf, {IntegerKeys{keys}, count}, results);
}

BloomStatus BloomFilterIsExistManyDigests(const BloomFilter *bf, const BloomDigest *digests,
                                          size_t count, uint8_t *results) {
  return IsExistMany(bf, {DigestKeys{digests}, count}, results);
}

BloomStatus BloomFilterInsertIsNewManyStrings(BloomFilter *bf, const char *const *strs,
                                              size_t count, uint8_t *is_new) {
  return InsertIsNewMany(bf, {StringKeys{strs}, count}, is_new);
}

BloomStatus BloomFilterInsertIsNewManyBytes(BloomFilter *bf, const void *data,
                                            const uint64_t *offsets, size_t count,
                                            uint8_t *is_new) {
  return InsertIsNewMany(bf, {ArrowKeys<uint64_t>{data, offsets}, count}, is_new);
}

BloomStatus BloomFilterInsertIsNewManyBytes32(BloomFilter *bf, const void *data,
                                              const uint32_t *offsets, size_t count,
                                              uint8_t *is_new) {
  return InsertIsNewMany(bf, {ArrowKeys<uint32_t>{data, offsets}, count}, is_new);
}

BloomStatus BloomFilterInsertIsNewManySlices(BloomFilter *bf, const BloomSlice *keys, size_t count,
                                             uint8_t *is_new) {
  return InsertIsNewMany(bf, {SliceKeys{keys}, count}, is_new);
}

BloomStatus BloomFilterInsertIsNewManyU64(BloomFilter *bf, const uint64_t *keys, size_t count,
                                          uint8_t *is_new) {
  return InsertIsNewMany(bf, {IntegerKeys{keys}, count}, is_new);
}

BloomStatus BloomFilterInsertIsNewManyDigests(BloomFilter *bf, const BloomDigest *digests,
                                              size_t count, uint8_t *is_new) {
  return InsertIsNewMany(bf, {DigestKeys{digests}, count}, is_new);
}

BloomStatus BloomFilterRemoveManyStrings(BloomFilter *bf, const char *const *strs, size_t count,
                                         uint8_t *removed) {
  return RemoveMany(bf, {StringKeys{strs}, count}, removed);
}

BloomStatus BloomFilterRemoveManyBytes(BloomFilter *bf, const void *data, const uint64_t *offsets,
                                       size_t count, uint8_t *removed) {
  return RemoveMany(bf, {ArrowKeys<uint64_t>{data, offsets}, count}, removed);
}

BloomStatus BloomFilterRemoveManyBytes32(BloomFilter *bf, const void *data, const uint32_t *offsets,
                                         size_t count, uint8_t *removed) {
  return RemoveMany(bf, {ArrowKeys<uint32_t>{data, offsets}, count}, removed);
}

BloomStatus BloomFilterRemoveManySlices(BloomFilter *bf, const BloomSlice *keys, size_t count,
                                        uint8_t *removed) {
  return RemoveMany(bf, {SliceKeys{keys}, count}, removed);
}

BloomStatus BloomFilterRemoveManyU64(BloomFilter *bf, const uint64_t *keys, size_t count,
                                     uint8_t *removed) {
  return RemoveMany(bf, {IntegerKeys{keys}, count}, removed);
}

BloomStatus BloomFilterRemoveManyDigests(BloomFilter *bf, const BloomDigest *digests, size_t count,
                                         uint8_t *removed) {
  return RemoveMany(bf, {DigestKeys{digests}, count}, removed);
}
