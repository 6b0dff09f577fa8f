// The three ways of a batch, in one of the forms of hash/keys.h: converted for the filter's key
// type; a key at a time, if it is too small to be worth starting a loop for; or whole, to its kind.
#pragma once

#include "calls/converted_batches.h"
#include "calls/routes.h"
#include "kinds/operations.h"

namespace bloomkit::core {

template <Given kGiven>
bool IsConverted(const Filter &filter, size_t count) {
  return count > 0 && Converts(filter.key_type, kGiven);
}

inline bool IsSmall(const Filter &filter, size_t count) {
  return count > 0 && count < filter.least_batch;
}

template <Given kGiven, class Form>
BloomStatus TestBatch(const Filter &filter, Form keys, size_t count, uint8_t *results) {
  if (IsConverted<kGiven>(filter, count))
    return TestConverted(filter, {keys, filter.hasher, count}, results);
  if (!IsSmall(filter, count)) return TestMany(filter, {keys, filter.hasher, count}, results);
  const auto test = CallsFor<kGiven>(filter).test;
  for (size_t i = 0; i < count; ++i)
    results[i] = static_cast<uint8_t>(test(filter, AsRouted(filter, keys[i])));
  return BLOOM_OK;
}

template <Given kGiven, class Form>
BloomStatus InsertBatch(Filter &filter, Form keys, size_t count) {
  if (IsConverted<kGiven>(filter, count))
    return InsertConverted(filter, {keys, filter.hasher, count});
  if (!IsSmall(filter, count)) return InsertMany(filter, {keys, filter.hasher, count});
  BloomStatus status = BLOOM_OK;
  for (size_t i = 0; i < count; ++i)
    status = CallsFor<kGiven>(filter).insert(filter, AsRouted(filter, keys[i]));
  return status;
}

template <Given kGiven, class Form>
BloomStatus InsertIsNewBatch(Filter &filter, Form keys, size_t count, uint8_t *is_new) {
  if (IsConverted<kGiven>(filter, count))
    return InsertConvertedIsNew(filter, {keys, filter.hasher, count}, is_new);
  if (!IsSmall(filter, count)) return InsertIsNewMany(filter, {keys, filter.hasher, count}, is_new);
  const auto insert_is_new = CallsFor<kGiven>(filter).insert_is_new;
  BloomStatus status = BLOOM_OK;
  for (size_t i = 0; i < count; ++i) {
    int fresh = 0;
    status = insert_is_new(filter, AsRouted(filter, keys[i]), fresh);
    is_new[i] = static_cast<uint8_t>(fresh);
  }
  return status;
}

template <Given kGiven, class Form>
BloomStatus RemoveBatch(Filter &filter, Form keys, size_t count, uint8_t *removed) {
  const Keys batch{keys, filter.hasher, count};
  return IsConverted<kGiven>(filter, count) ? RemoveConverted(filter, batch, removed)
                                            : RemoveMany(filter, batch, removed);
}

}  // namespace bloomkit::core
