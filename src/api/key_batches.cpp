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

// Defines BloomFilterInsertManyTexts and its like. `keys` is made of the parameters that follow it.
#define DEFINE_BATCHES(Form, given, keys, ...)                                               \
  BloomStatus BloomFilterInsertMany##Form(BloomFilter *bf, __VA_ARGS__, size_t count) {      \
    return InsertBatch<Given::given>(bf, keys, count);                                       \
  }                                                                                          \
  BloomStatus BloomFilterIsExistMany##Form(const BloomFilter *bf, __VA_ARGS__, size_t count, \
                                           uint8_t *results) {                               \
    return TestBatch<Given::given>(bf, keys, count, results);                                \
  }                                                                                          \
  BloomStatus BloomFilterInsertIsNewMany##Form(BloomFilter *bf, __VA_ARGS__, size_t count,   \
                                               uint8_t *is_new) {                            \
    return InsertIsNewBatch<Given::given>(bf, keys, count, is_new);                          \
  }                                                                                          \
  BloomStatus BloomFilterRemoveMany##Form(BloomFilter *bf, __VA_ARGS__, size_t count,        \
                                          uint8_t *removed) {                                \
    return RemoveBatch<Given::given>(bf, keys, count, removed);                              \
  }

DEFINE_BATCHES(Strings, kText, StringKeys{strs}, const char *const *strs)
DEFINE_BATCHES(Texts, kText, SliceKeys{texts}, const BloomSlice *texts)
DEFINE_BATCHES(Slices, kBytes, SliceKeys{keys}, const BloomSlice *keys)
DEFINE_BATCHES(Bytes, kBytes, (ArrowKeys<uint64_t>{data, offsets, count}), const void *data,
               const uint64_t *offsets)
DEFINE_BATCHES(Bytes32, kBytes, (ArrowKeys<uint32_t>{data, offsets, count}), const void *data,
               const uint32_t *offsets)
DEFINE_BATCHES(Fixed, kBytes, (FixedKeys{data, width}), const void *data, size_t width)
DEFINE_BATCHES(U64, kUnsigned, IntegerKeys{keys}, const uint64_t *keys)
DEFINE_BATCHES(I64, kSigned, SignedKeys(keys), const int64_t *keys)
DEFINE_BATCHES(Digests, kDigest, DigestKeys{digests}, const BloomDigest *digests)
