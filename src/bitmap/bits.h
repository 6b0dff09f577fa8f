// The bitmap, which is also where every filter keeps its table.
#pragma once

#include <bloomkit/bitmap.h>
#include <bloomkit/library.h>

#include <span>

#include "bitmap/page_map.h"
#include "kernels/kernel.h"
#include "platform/bytes.h"
#include "platform/storage.h"

namespace bloomkit::core {

inline constexpr uint64_t kMaxBits = BLOOM_MAX_TABLE_BYTES * 8;

// Smaller tables stay in the nearest caches, where prefetching only costs time.
inline constexpr uint64_t kPrefetchFromBits = uint64_t{256} << 13;

inline size_t WordOf(uint64_t index) { return static_cast<size_t>(index / 64); }
inline uint64_t WordMask(uint64_t index) { return uint64_t{1} << index % 64; }

// The three ways to change some bits: kOr sets those of the mask, kAndNot clears them, and kXor
// flips them.
template <class Word>
BLOOMKIT_INLINE Word Changed(WordOp op, Word bits, Word mask) {
  return static_cast<Word>(op == WordOp::kOr    ? bits | mask
                           : op == WordOp::kXor ? bits ^ mask
                                                : bits & ~mask);
}

// Bit i is bit i % 8 of byte i / 8. Writable storage is whole words, with no bit set past the size.
// Borrowed storage promises neither, so whatever reads the last word goes through Word().
//
// A filter's table is dense. A bitmap is made sparse, and when large keeps a PageMap: whoever
// writes to its bytes() calls WillWrite first.
//
// Shared storage is written a word at a time, each in one atomic step, so what another process
// writes to the word's other bits is never undone.
//
// Callers check indexes, sizes and writability first.
class Bits {
 public:
  // Words from `begin` up to `end`.
  struct Run {
    size_t begin;
    size_t end;

    size_t size() const { return end - begin; }
  };

  Bits() = default;
  explicit Bits(Density density) : density_(density) {}
  Bits(Storage storage, uint64_t size);

  static uint64_t BytesFor(uint64_t size) { return DivideUp(size, 64) * 8; }

  [[nodiscard]] BloomStatus Resize(uint64_t size);
  [[nodiscard]] BloomStatus CopyFrom(const Bits &from);  // into an empty one

  uint64_t size() const { return size_; }
  size_t words() const { return static_cast<size_t>(DivideUp(size_, 64)); }
  size_t whole_words() const { return static_cast<size_t>(size_ / 64); }
  bool writable() const { return storage_.writable(); }
  bool shared() const { return storage_.shared(); }
  uint8_t *bytes() { return storage_.data(); }
  const uint8_t *bytes() const { return storage_.data(); }
  Density density() const { return density_; }
  const PageMap &pages() const { return pages_; }
  // Bits below this lie in our own memory, on pages in use, so a plain store can change them.
  uint64_t direct_bits() const {
    return storage_.owned() ? std::min(size_, pages_.solid_bits()) : 0;
  }

  void WillWrite(uint64_t index) {
    if (!pages_.HasBit(index)) pages_.Mark(static_cast<size_t>(index / kPageBits), storage_);
  }

  // The first stretch of `words` that may hold a bit, here or in `other`. Empty if none may.
  Run FirstUsed(Run words, const Bits &other) const;

  // Copies whole words to a part that is all zero, from word `first` on.
  void FillFrom(size_t first, const uint8_t *from, size_t count);

  // Bits past the size read as 0, and are dropped when written.
  uint64_t Word(size_t word) const {
    return word < whole_words() ? LoadLittle(bytes() + 8 * word) : PartialWord(word);
  }
  void SetWord(size_t word, uint64_t value);
  void ClearPadding();  // after writing whole words to bytes()

  bool Test(uint64_t index) const {
    return pages_.HasBit(index) && (bytes()[index / 8] >> index % 8 & 1) != 0;
  }
  // With an `op` that Changed takes. They return what the bit was.
  bool Change(WordOp op, uint64_t index) {
    return (ChangeWord(op, WordOf(index), WordMask(index)) & WordMask(index)) != 0;
  }
  bool AtomicChange(WordOp op, uint64_t index);
  bool AtomicTest(uint64_t index) const;

  void Clear();
  void Fill() { AssignRange(0, size_, true); }
  void AssignRange(uint64_t first, uint64_t length, bool value);
  uint64_t CountRange(uint64_t first, uint64_t length) const;
  uint64_t Count() const { return Count(WordOp::kFirst, *this); }

  // The nearest bit that equals `value`, or BITMAP_NONE.
  uint64_t Next(bool value, uint64_t from) const;
  uint64_t Previous(bool value, uint64_t from) const;
  size_t Decode(uint64_t &cursor, std::span<uint64_t> indexes) const;

  // With a bitmap of the same size.
  void Combine(WordOp op, const Bits &other);
  uint64_t Count(WordOp op, const Bits &other) const;
  // With one of any size: whether op(this, other) has a bit set within this one's size.
  bool Any(WordOp op, const Bits &other) const;

  static uint8_t ByteMask(uint64_t index) { return static_cast<uint8_t>(1U << index % 8); }

 private:
  [[nodiscard]] BloomStatus ResizeStorage(uint64_t bytes);
  // These return the word as it was.
  uint64_t ChangeWord(WordOp op, size_t word, uint64_t mask) {
    if (shared()) return ChangeSharedWord(op, word, mask);
    if (op == WordOp::kAndNot && !pages_.HasBit(uint64_t{64} * word)) return 0;
    WillWrite(uint64_t{64} * word);
    const uint64_t before = LoadLittle(bytes() + 8 * word);
    StoreLittle(bytes() + 8 * word, Changed(op, before, mask));
    return before;
  }
  uint64_t ChangeSharedWord(WordOp op, size_t word, uint64_t mask);
  uint64_t ChangeWordAtomically(WordOp op, size_t word, uint64_t mask);
  void CombineShared(WordOp op, const Bits &other);
  uint64_t PartialWord(size_t word) const;
  std::array<uint8_t, 16> WordPair(const Bits &other, size_t word) const;
  uint64_t CountInWord(WordOp op, const Bits &other, size_t word) const;
  uint64_t CountInWords(WordOp op, const Bits &other, Run words) const;
  template <class Visit>
  void ForEachUsed(Run words, const Bits &other, const Visit &visit) const;
  template <class Needs, class Write>
  void WriteWhereNeeded(Run words, const Needs &needs, const Write &write);

  Storage storage_;
  uint64_t size_ = 0;
  PageMap pages_;
  Density density_ = Density::kDense;
};

}  // namespace bloomkit::core
