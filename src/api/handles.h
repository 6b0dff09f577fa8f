// From the C handles to the objects behind them.
#pragma once

#include <bloomkit/bloom.h>

#include "calls/insert_queue.h"
#include "calls/routes.h"
#include "format/stored_bitmap.h"

namespace bloomkit::core {

// Null for a NULL or empty handle.
inline Bits *Unwrap(Bitmap *bm) {
  return bm == nullptr || bm->impl == nullptr ? nullptr : &bm->impl->bits;
}
inline const Bits *Unwrap(const Bitmap *bm) { return Unwrap(const_cast<Bitmap *>(bm)); }
// Only for calls that go through the filter's route, which sees to its queue of inserts.
BLOOMKIT_INLINE Filter *UnwrapForRoute(const BloomFilter *bf) {
  return bf == nullptr ? nullptr : FilterIn(*bf);
}
// Every other call gets its filter here, and so finds no insert waiting.
inline Filter *Unwrap(BloomFilter *bf) {
  Filter *const filter = UnwrapForRoute(bf);
  if (filter != nullptr) CloseQueue(*filter);
  return filter;
}
inline const Filter *Unwrap(const BloomFilter *bf) { return Unwrap(const_cast<BloomFilter *>(bf)); }

inline bool IsWritable(const Bits &bits) { return bits.writable(); }
inline bool IsWritable(const Filter &filter) { return filter.writable; }

// BLOOM_OK if no pointer is null.
template <class... Pointers>
BLOOMKIT_INLINE BloomStatus Require(Pointers... pointers) {
  return ((pointers != nullptr) && ...) ? BLOOM_OK : BLOOM_NULL_ARGUMENT;
}

// An array may be NULL when it is empty.
inline BloomStatus RequireArray(const void *array, uint64_t count) {
  return count == 0 ? BLOOM_OK : Require(array);
}

inline BloomStatus RequireSlices(const BloomSlice *slices, size_t count) {
  BLOOMKIT_TRY(RequireArray(slices, count));
  for (const BloomSlice slice : std::span(slices, count))
    BLOOMKIT_TRY(RequireArray(slice.data, slice.size));
  return BLOOM_OK;
}

// Runs `action` on the object behind a handle: to read, or to write if the handle is not const.
// An action that returns nothing gives BLOOM_OK.
template <class Handle, class Action>
BLOOMKIT_INLINE BloomStatus With(Handle *handle, const Action &action) {
  auto *const object = Unwrap(handle);
  BLOOMKIT_TRY(Require(object));
  if (!std::is_const_v<Handle> && !IsWritable(*object)) return BLOOM_READ_ONLY;
  if constexpr (std::is_void_v<decltype(action(*object))>) {
    action(*object);
    return BLOOM_OK;
  } else {
    return action(*object);
  }
}

// What `getter` gives for the object behind a handle, or `otherwise` if there is none.
template <class Result, class Handle, class Getter>
BLOOMKIT_INLINE Result Get(const Handle *handle, const Getter &getter, Result otherwise = 0) {
  const auto *const object = Unwrap(handle);
  return object == nullptr ? otherwise : static_cast<Result>(getter(*object));
}

// Constructors. The handle is emptied first, and filled only if `make` succeeds.
template <class Make>
BloomStatus Construct(Bitmap *bm, const Make &make) {
  BLOOMKIT_TRY(Require(bm));
  bm->impl = nullptr;
  BitmapImpl made;
  BLOOMKIT_TRY(make(made));
  bm->impl = New<BitmapImpl>(std::move(made));
  return bm->impl == nullptr ? BLOOM_NO_MEMORY : BLOOM_OK;
}

template <class Make>
BloomStatus Construct(BloomFilter *bf, const Make &make) {
  BLOOMKIT_TRY(Require(bf));
  bf->impl = nullptr;
  Filter *made = nullptr;
  BLOOMKIT_TRY(make(made));
  ChooseRoute(*made);
  bf->impl = reinterpret_cast<BloomFilterImpl *>(made);
  return BLOOM_OK;
}

}  // namespace bloomkit::core
