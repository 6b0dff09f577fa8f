// bitmap.h.
#include "api/handles.h"
#include "bitmap/batches.h"
#include "platform/spin_lock.h"

using namespace bloomkit::core;

namespace {

// Runs `action` on a bitmap's bits, to read them.
template <class Action>
BLOOMKIT_INLINE BloomStatus WithBits(const Bitmap *bm, const Action &action) {
  [[maybe_unused]] const RacyReads racy;  // a shared bit is old or new, and either will do
  return With(bm, action);
}

// Or to change them.
template <class Action>
BLOOMKIT_INLINE BloomStatus WithBits(Bitmap *bm, const Action &action) {
  const BloomStatus status = With(bm, action);
  if (status == BLOOM_OK && !bm->impl->live) {
    bm->impl->revisions.NoteChange();
    bm->impl->revisions.AllowDirectWrites(bm->impl->bits.direct_bits());
  }
  return status;
}

template <class Result, class Getter>
BLOOMKIT_INLINE Result Ask(const Bitmap *bm, const Getter &getter, Result answer = 0) {
  WithBits(bm, [&](const Bits &bits) { answer = static_cast<Result>(getter(bits)); });
  return answer;
}

BloomStatus CheckRange(uint64_t size, uint64_t first, uint64_t length) {
  return first <= size && length <= size - first ? BLOOM_OK : BLOOM_OUT_OF_RANGE;
}

template <class Handle, class Action>
BLOOMKIT_INLINE BloomStatus WithRange(Handle *bm, uint64_t first, uint64_t length,
                                      const Action &action) {
  return WithBits(bm, [&](auto &bits) -> BloomStatus {
    BLOOMKIT_TRY(CheckRange(bits.size(), first, length));
    action(bits);
    return BLOOM_OK;
  });
}

template <WordOp kOp>
BLOOMKIT_NOINLINE BloomStatus CheckAndChange(Bitmap *bm, uint64_t index, int *was_set) {
  return WithRange(bm, index, 1, [&](Bits &bits) {
    const bool before = bits.Change(kOp, index);
    if (was_set != nullptr) *was_set = before ? 1 : 0;
  });
}

// The usual write needs just one comparison: see bitmap/revisions.h.
template <WordOp kOp>
BLOOMKIT_INLINE BloomStatus ChangeBit(Bitmap *bm, uint64_t index, int *was_set = nullptr) {
  if (Unwrap(bm) == nullptr || index >= bm->impl->revisions.direct_bits()) [[unlikely]] {
    return CheckAndChange<kOp>(bm, index, was_set);
  }
  uint8_t &byte = bm->impl->bits.bytes()[index / 8];
  const uint8_t before = std::exchange(byte, Changed(kOp, byte, Bits::ByteMask(index)));
  if (was_set != nullptr) *was_set = before >> index % 8 & 1;
  return BLOOM_OK;
}

// Not through WithBits, whose bookkeeping is for one writer at a time.
BloomStatus ChangeBitAtomically(WordOp op, Bitmap *bm, uint64_t index, int *was_set = nullptr) {
  return With(bm, [&](Bits &bits) -> BloomStatus {
    BLOOMKIT_TRY(CheckRange(bits.size(), index, 1));
    bm->impl->revisions.NoteChange();
    const bool before = bits.AtomicChange(op, index);
    if (was_set != nullptr) *was_set = before ? 1 : 0;
    return BLOOM_OK;
  });
}

template <class Handle, class Action>
BloomStatus WithWords(Handle *bm, uint64_t first, const void *words, size_t count,
                      const Action &action) {
  BLOOMKIT_TRY(RequireArray(words, count));
  return WithBits(bm, [&](auto &bits) -> BloomStatus {
    BLOOMKIT_TRY(CheckRange(bits.words(), first, count));
    for (size_t i = 0; i < count; ++i) action(bits, static_cast<size_t>(first) + i, i);
    return BLOOM_OK;
  });
}

template <class Handle, class Action>
BloomStatus WithPair(Handle *a, const Bitmap *b, const Action &action) {
  return WithBits(b, [&](const Bits &other) {
    return WithBits(a, [&](auto &bits) -> BloomStatus {
      if (bits.size() != other.size()) return BLOOM_INCOMPATIBLE;
      action(bits, other);
      return BLOOM_OK;
    });
  });
}

BloomStatus Combine(WordOp op, Bitmap *into, const Bitmap *from) {
  return WithPair(into, from, [&](Bits &bits, const Bits &other) { bits.Combine(op, other); });
}

BloomStatus Count(WordOp op, const Bitmap *a, const Bitmap *b, uint64_t *count) {
  BLOOMKIT_TRY(Require(count));
  return WithPair(a, b,
                  [&](const Bits &bits, const Bits &other) { *count = bits.Count(op, other); });
}

template <class Predicate>
int Compare(const Bitmap *a, const Bitmap *b, const Predicate &predicate) {
  return Ask<int>(
      a, [&](const Bits &bits) { return Unwrap(b) != nullptr && predicate(bits, *Unwrap(b)); });
}

template <class Index>
BloomStatus SetBatch(Bitmap *bm, const Index *indexes, size_t count, uint8_t *was_set) {
  BLOOMKIT_TRY(RequireArray(indexes, count));
  return WithBits(bm,
                  [&](Bits &bits) { return SetMany(bits, std::span(indexes, count), was_set); });
}

template <class Index>
BloomStatus TestAndSetBatch(Bitmap *bm, const Index *indexes, size_t count, uint8_t *was_set) {
  BLOOMKIT_TRY(RequireArray(was_set, count));
  return SetBatch(bm, indexes, count, was_set);
}

template <class Index>
BloomStatus TestBatch(const Bitmap *bm, const Index *indexes, size_t count, uint8_t *results) {
  BLOOMKIT_TRY(RequireArray(indexes, count));
  BLOOMKIT_TRY(RequireArray(results, count));
  return WithBits(bm,
                  [&](const Bits &bits) { TestMany(bits, std::span(indexes, count), results); });
}

BloomStatus AssignRange(Bitmap *bm, uint64_t first, uint64_t length, bool value) {
  return WithRange(bm, first, length, [&](Bits &bits) { bits.AssignRange(first, length, value); });
}

uint64_t Next(const Bitmap *bm, bool value, uint64_t from) {
  return Ask(
      bm, [&](const Bits &bits) { return bits.Next(value, from); }, BITMAP_NONE);
}

uint64_t Previous(const Bitmap *bm, bool value, uint64_t from) {
  return Ask(
      bm, [&](const Bits &bits) { return bits.Previous(value, from); }, BITMAP_NONE);
}

uint64_t CapacityOf(const Bitmap *bm) {
  return Ask<uint64_t>(bm, [](const Bits &bits) { return bits.size(); });
}

}  // namespace

BloomStatus BitmapInit(Bitmap *bm, uint64_t capacity) {
  return Construct(bm, [&](BitmapImpl &made) { return made.bits.Resize(capacity); });
}

BloomStatus BitmapCopy(Bitmap *copy, const Bitmap *from) {
  if (copy != nullptr && copy == from) return BLOOM_INCOMPATIBLE;
  return Construct(copy, [&](BitmapImpl &made) {
    return WithBits(from, [&](const Bits &bits) {
      made.label = from->impl->label;
      return made.bits.CopyFrom(bits);
    });
  });
}

BloomStatus BitmapViewBits(Bitmap *bm, const void *bits, uint64_t capacity) {
  return Construct(bm, [&](BitmapImpl &made) -> BloomStatus {
    BLOOMKIT_TRY(RequireArray(bits, capacity));
    if (capacity > kMaxBits || capacity / 8 > PTRDIFF_MAX) return BLOOM_TOO_LARGE;
    made.bits = Bits(Storage::Borrow(bits, static_cast<size_t>(DivideUp(capacity, 8))), capacity);
    return BLOOM_OK;
  });
}

void BitmapDestroy(Bitmap *bm) {
  if (Unwrap(bm) != nullptr) std::exchange(bm->impl, nullptr)->Destroy();
}

BloomStatus BitmapResize(Bitmap *bm, uint64_t capacity) {
  return WithBits(bm, [&](Bits &bits) { return bits.Resize(capacity); });
}

uint64_t BitmapCapacity(const Bitmap *bm) { return CapacityOf(bm); }

BloomStatus BitmapSet(Bitmap *bm, uint64_t index) { return ChangeBit<WordOp::kOr>(bm, index); }
BloomStatus BitmapUnset(Bitmap *bm, uint64_t index) {
  return ChangeBit<WordOp::kAndNot>(bm, index);
}
BloomStatus BitmapFlip(Bitmap *bm, uint64_t index) { return ChangeBit<WordOp::kXor>(bm, index); }

int BitmapTest(const Bitmap *bm, uint64_t index) {
  const Bits *const bits = Unwrap(bm);
  if (bits == nullptr || index >= bits->size()) [[unlikely]]
    return 0;
  [[maybe_unused]] const RacyReads racy;
  return bits->Test(index) ? 1 : 0;
}

BloomStatus BitmapTestAndSet(Bitmap *bm, uint64_t index, int *was_set) {
  BLOOMKIT_TRY(Require(was_set));
  return ChangeBit<WordOp::kOr>(bm, index, was_set);
}

BloomStatus BitmapAtomicSet(Bitmap *bm, uint64_t index) {
  return ChangeBitAtomically(WordOp::kOr, bm, index);
}

BloomStatus BitmapAtomicUnset(Bitmap *bm, uint64_t index) {
  return ChangeBitAtomically(WordOp::kAndNot, bm, index);
}

int BitmapAtomicTest(const Bitmap *bm, uint64_t index) {
  return Get<int>(bm,
                  [&](const Bits &bits) { return index < bits.size() && bits.AtomicTest(index); });
}

BloomStatus BitmapAtomicTestAndSet(Bitmap *bm, uint64_t index, int *was_set) {
  BLOOMKIT_TRY(Require(was_set));
  return ChangeBitAtomically(WordOp::kOr, bm, index, was_set);
}

BloomStatus BitmapSetMany(Bitmap *bm, const uint64_t *indexes, size_t count) {
  return SetBatch(bm, indexes, count, nullptr);
}

BloomStatus BitmapSetManyU32(Bitmap *bm, const uint32_t *indexes, size_t count) {
  return SetBatch(bm, indexes, count, nullptr);
}

BloomStatus BitmapTestMany(const Bitmap *bm, const uint64_t *indexes, size_t count,
                           uint8_t *results) {
  return TestBatch(bm, indexes, count, results);
}

BloomStatus BitmapTestManyU32(const Bitmap *bm, const uint32_t *indexes, size_t count,
                              uint8_t *results) {
  return TestBatch(bm, indexes, count, results);
}

BloomStatus BitmapTestAndSetMany(Bitmap *bm, const uint64_t *indexes, size_t count,
                                 uint8_t *was_set) {
  return TestAndSetBatch(bm, indexes, count, was_set);
}

BloomStatus BitmapTestAndSetManyU32(Bitmap *bm, const uint32_t *indexes, size_t count,
                                    uint8_t *was_set) {
  return TestAndSetBatch(bm, indexes, count, was_set);
}

BloomStatus BitmapFill(Bitmap *bm) { return AssignRange(bm, 0, CapacityOf(bm), true); }

BloomStatus BitmapClear(Bitmap *bm) {
  return WithBits(bm, [](Bits &bits) { bits.Clear(); });
}

BloomStatus BitmapNot(Bitmap *bm) { return Combine(WordOp::kNot, bm, bm); }

uint64_t BitmapCount(const Bitmap *bm) {
  return Ask<uint64_t>(bm, [](const Bits &bits) { return bits.Count(); });
}

BloomStatus BitmapSetRange(Bitmap *bm, uint64_t first, uint64_t length) {
  return AssignRange(bm, first, length, true);
}

BloomStatus BitmapUnsetRange(Bitmap *bm, uint64_t first, uint64_t length) {
  return AssignRange(bm, first, length, false);
}

BloomStatus BitmapCountRange(const Bitmap *bm, uint64_t first, uint64_t length, uint64_t *count) {
  BLOOMKIT_TRY(Require(count));
  return WithRange(bm, first, length,
                   [&](const Bits &bits) { *count = bits.CountRange(first, length); });
}

uint64_t BitmapNextSet(const Bitmap *bm, uint64_t from) { return Next(bm, true, from); }
uint64_t BitmapNextClear(const Bitmap *bm, uint64_t from) { return Next(bm, false, from); }
uint64_t BitmapPreviousSet(const Bitmap *bm, uint64_t from) { return Previous(bm, true, from); }
uint64_t BitmapPreviousClear(const Bitmap *bm, uint64_t from) { return Previous(bm, false, from); }

BloomStatus BitmapDecode(const Bitmap *bm, uint64_t *cursor, uint64_t *indexes, size_t room,
                         size_t *count) {
  BLOOMKIT_TRY(Require(Unwrap(bm), cursor, count));
  BLOOMKIT_TRY(RequireArray(indexes, room));
  if (room == 0) return BLOOM_BUFFER_TOO_SMALL;
  return WithBits(bm, [&](const Bits &bits) { *count = bits.Decode(*cursor, {indexes, room}); });
}

BloomStatus BitmapAnd(Bitmap *into, const Bitmap *from) {
  return Combine(WordOp::kAnd, into, from);
}
BloomStatus BitmapOr(Bitmap *into, const Bitmap *from) { return Combine(WordOp::kOr, into, from); }
BloomStatus BitmapXor(Bitmap *into, const Bitmap *from) {
  return Combine(WordOp::kXor, into, from);
}
BloomStatus BitmapAndNot(Bitmap *into, const Bitmap *from) {
  return Combine(WordOp::kAndNot, into, from);
}

BloomStatus BitmapAndCount(const Bitmap *a, const Bitmap *b, uint64_t *count) {
  return Count(WordOp::kAnd, a, b, count);
}

BloomStatus BitmapOrCount(const Bitmap *a, const Bitmap *b, uint64_t *count) {
  return Count(WordOp::kOr, a, b, count);
}

BloomStatus BitmapXorCount(const Bitmap *a, const Bitmap *b, uint64_t *count) {
  return Count(WordOp::kXor, a, b, count);
}

BloomStatus BitmapAndNotCount(const Bitmap *a, const Bitmap *b, uint64_t *count) {
  return Count(WordOp::kAndNot, a, b, count);
}

int BitmapIsEqual(const Bitmap *a, const Bitmap *b) {
  return Compare(a, b, [](const Bits &x, const Bits &y) {
    return x.size() == y.size() && !x.Any(WordOp::kXor, y);
  });
}

int BitmapIsSubset(const Bitmap *a, const Bitmap *b) {
  return Compare(a, b, [](const Bits &x, const Bits &y) { return !x.Any(WordOp::kAndNot, y); });
}

int BitmapIntersects(const Bitmap *a, const Bitmap *b) {
  return Compare(a, b, [](const Bits &x, const Bits &y) { return x.Any(WordOp::kAnd, y); });
}

BloomStatus BitmapImportWords(Bitmap *bm, uint64_t first_word, const uint64_t *words,
                              size_t count) {
  return WithWords(bm, first_word, words, count,
                   [&](Bits &bits, size_t word, size_t i) { bits.SetWord(word, words[i]); });
}

BloomStatus BitmapExportWords(const Bitmap *bm, uint64_t first_word, uint64_t *words,
                              size_t count) {
  return WithWords(bm, first_word, words, count,
                   [&](const Bits &bits, size_t word, size_t i) { words[i] = bits.Word(word); });
}
