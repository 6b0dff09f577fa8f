// The keys that wait to be built into a layer.
#pragma once

#include "kernels/kernel.h"
#include "platform/storage.h"

namespace bloomkit::core::ribbon {

// A key is its hash in that layer, followed by its digest's high half if that has one.
struct KeySpan {
  uint64_t *words;
  size_t count;
  bool wide;

  size_t width() const { return wide ? 2 : 1; }
  uint64_t *at(size_t i) const { return words + i * width(); }
  uint64_t hash(size_t i) const { return *at(i); }
  uint64_t high(size_t i) const { return wide ? at(i)[1] : 0; }
  KeySpan Part(size_t first, size_t some) const { return {at(first), some, wide}; }

  // For a layer after the first, a digest's `low` is the key's hash in the layer before.
  void Set(size_t i, Digest digest) const;
  void SetAll(Digests digests) const;
};

class KeyList {
 public:
  KeyList(bool wide, uint32_t threads) : wide_(wide), threads_(threads) {}

  size_t size() const { return count_; }
  size_t bytes() const { return count_ * key_bytes(); }
  KeySpan span() { return {reinterpret_cast<uint64_t *>(storage_.data()), count_, wide_}; }
  // How many threads so many keys are worth, with the working memory that each one takes.
  size_t UsefulThreads() const;

  // Makes room for `more` keys, by dropping repeats if there are many and otherwise by growing.
  [[nodiscard]] BloomStatus MakeRoom(uint64_t more) {
    return more <= capacity_ - count_ ? BLOOM_OK : Grow(more);
  }
  // Adds keys for the caller to set. There must be room.
  KeySpan Extend(size_t more) {
    count_ += more;
    return span().Part(count_ - more, more);
  }

  [[nodiscard]] BloomStatus SortDistinct();
  [[nodiscard]] BloomStatus CopyFrom(const KeyList &other);
  void Clear() { *this = KeyList(wide_, threads_); }
  KeyList EmptyLikeThis() const { return {wide_, threads_}; }

 private:
  size_t key_bytes() const { return wide_ ? 16 : 8; }
  [[nodiscard]] BloomStatus Grow(uint64_t more);
  [[nodiscard]] BloomStatus SetCapacity(uint64_t keys);

  Storage storage_;
  size_t count_ = 0;
  size_t capacity_ = 0;
  bool wide_;
  uint32_t threads_;
};

}  // namespace bloomkit::core::ribbon
