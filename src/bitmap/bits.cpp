#include "bitmap/bits.h"

#include <algorithm>
#include <bit>
#include <cstring>

namespace bloomkit::core {
namespace {

size_t WordOf(uint64_t index) { return static_cast<size_t>(index / 64); }
uint64_t MaskFrom(uint64_t index) { return UINT64_MAX << index % 64; }
uint64_t MaskUpTo(uint64_t index) { return UINT64_MAX >> (63 - index % 64); }

// Splits a range into edge(word, mask) at its ends and middle(word, count) between them.
template <class Edge, class Middle>
void SplitRange(uint64_t first, uint64_t length, const Edge &edge, const Middle &middle) {
  if (length == 0) return;
  const uint64_t last = first + length - 1;
  if (WordOf(first) == WordOf(last)) return edge(WordOf(first), MaskFrom(first) & MaskUpTo(last));
  edge(WordOf(first), MaskFrom(first));
  middle(WordOf(first) + 1, WordOf(last) - WordOf(first) - 1);
  edge(WordOf(last), MaskUpTo(last));
}

}  // namespace

Bits::Bits(Storage storage, uint64_t size) : storage_(std::move(storage)), size_(size) {
  if (storage_.owned()) ClearPadding();
}

BloomStatus Bits::Resize(uint64_t size) {
  if (size > kMaxBits) return BLOOM_TOO_LARGE;
  BLOOMKIT_TRY(storage_.Resize(BytesFor(size)));
  const bool shrinks = size < size_;
  size_ = size;
  if (shrinks) ClearPadding();
  return BLOOM_OK;
}

BloomStatus Bits::CopyFrom(const Bits &from) {
  BLOOMKIT_TRY(Resize(from.size_));
  std::copy_n(from.bytes(), DivideUp(size_, 8), bytes());
  ClearPadding();
  return BLOOM_OK;
}

uint64_t Bits::PartialWord(size_t word) const {
  if (word >= words()) return 0;
  std::array<uint8_t, 8> last{};
  std::copy_n(bytes() + 8 * word, DivideUp(size_ % 64, 8), last.data());
  return LoadLittle(last.data()) & ~MaskFrom(size_);
}

void Bits::SetWord(size_t word, uint64_t value) {
  StoreLittle(bytes() + 8 * word, word < whole_words() ? value : value & ~MaskFrom(size_));
}

void Bits::ClearPadding() {
  if (size_ % 64 != 0) SetWord(whole_words(), Word(whole_words()));
}

bool Bits::AtomicTest(uint64_t index) const {
  if (!writable()) return Test(index);  // it may be unaligned, and nobody writes it
  return (LittleEndian(AtomicWord(bytes() + 8 * WordOf(index)).load()) >> index % 64 & 1) != 0;
}

bool Bits::AtomicAssign(uint64_t index, bool value) {
  auto &word = AtomicWord(bytes() + 8 * WordOf(index));
  const uint64_t mask = LittleEndian(uint64_t{1} << index % 64);
  return ((value ? word.fetch_or(mask) : word.fetch_and(~mask)) & mask) != 0;
}

void Bits::AssignRange(uint64_t first, uint64_t length, bool value) {
  SplitRange(
      first, length,
      [&](size_t word, uint64_t mask) {
        SetWord(word, value ? Word(word) | mask : Word(word) & ~mask);
      },
      [&](size_t word, size_t count) {
        std::memset(bytes() + 8 * word, value ? 0xff : 0, 8 * count);
      });
}

uint64_t Bits::CountRange(uint64_t first, uint64_t length) const {
  uint64_t total = 0;
  SplitRange(
      first, length,
      [&](size_t word, uint64_t mask) {
        total += static_cast<uint64_t>(std::popcount(Word(word) & mask));
      },
      [&](size_t word, size_t count) {
        total +=
            ActiveKernel().count(WordOp::kFirst, bytes() + 8 * word, bytes() + 8 * word, count);
      });
  return total;
}

uint64_t Bits::Next(bool value, uint64_t from) const {
  if (from >= size_) return BITMAP_NONE;
  const uint64_t flip = value ? 0 : UINT64_MAX;
  size_t word = WordOf(from);
  uint64_t matches = (Word(word) ^ flip) & MaskFrom(from);
  while (matches == 0) {
    if (++word == words()) return BITMAP_NONE;
    matches = Word(word) ^ flip;
  }
  const uint64_t index = uint64_t{64} * word + static_cast<uint64_t>(std::countr_zero(matches));
  return index < size_ ? index : BITMAP_NONE;
}

uint64_t Bits::Previous(bool value, uint64_t from) const {
  if (size_ == 0) return BITMAP_NONE;
  from = std::min(from, size_ - 1);
  const uint64_t flip = value ? 0 : UINT64_MAX;
  size_t word = WordOf(from);
  uint64_t matches = (Word(word) ^ flip) & MaskUpTo(from);
  while (matches == 0) {
    if (word-- == 0) return BITMAP_NONE;
    matches = Word(word) ^ flip;
  }
  return uint64_t{64} * word + static_cast<uint64_t>(63 - std::countl_zero(matches));
}

// The kernel takes whole words while it has room to spare, and the edges go bit by bit.
size_t Bits::Decode(uint64_t &cursor, std::span<uint64_t> indexes) const {
  size_t listed = 0;
  uint64_t from = cursor;
  while (from < size_ && listed < indexes.size()) {
    size_t word = WordOf(from);
    if (from % 64 == 0) {
      listed += ActiveKernel().decode(bytes(), word, whole_words(), &indexes[listed],
                                      indexes.size() - listed);
    }
    const uint64_t base = uint64_t{64} * word;
    uint64_t rest = Word(word) & MaskFrom(from);
    for (; rest != 0 && listed < indexes.size(); rest &= rest - 1) {
      indexes[listed++] = base + static_cast<uint64_t>(std::countr_zero(rest));
    }
    from = std::min(size_, base + static_cast<uint64_t>(std::countr_zero(rest)));
  }
  cursor = from;
  return listed;
}

void Bits::Combine(WordOp op, const Bits &other) {
  const size_t whole = whole_words();
  ActiveKernel().combine(op, bytes(), other.bytes(), whole);
  if (whole == words()) return;
  std::array<uint8_t, 8> last{};
  StoreLittle(last.data(), other.Word(whole));
  ActiveKernel().combine(op, bytes() + 8 * whole, last.data(), 1);
  ClearPadding();
}

uint64_t Bits::CountInWord(WordOp op, const Bits &other, size_t word) const {
  std::array<uint8_t, 16> pair{};
  StoreLittle(pair.data(), Word(word));
  StoreLittle(&pair[8], other.Word(word));
  return ActiveKernel().count(op, pair.data(), &pair[8], 1);
}

uint64_t Bits::Count(WordOp op, const Bits &other) const {
  const uint64_t total = ActiveKernel().count(op, bytes(), other.bytes(), whole_words());
  return size_ % 64 == 0 ? total : total + CountInWord(op, other, whole_words());
}

bool Bits::Any(WordOp op, const Bits &other) const {
  constexpr size_t kStep = 512;  // words between chances to stop early
  const size_t shared = std::min(whole_words(), other.whole_words());
  for (size_t word = 0; word < shared; word += kStep) {
    const size_t count = std::min(kStep, shared - word);
    if (ActiveKernel().count(op, bytes() + 8 * word, other.bytes() + 8 * word, count) != 0) {
      return true;
    }
  }
  if (CountInWord(op, other, shared) != 0) return true;
  // From here on the other is all zeros, or this one has ended.
  return op != WordOp::kAnd && Next(true, uint64_t{64} * (shared + 1)) != BITMAP_NONE;
}

}  // namespace bloomkit::core
