#include "bitmap/bits.h"

#include <algorithm>
#include <bit>
#include <cstring>

#include "bitmap/ranges.h"
#include "platform/spin_lock.h"

namespace bloomkit::core {
namespace {

// A smaller bitmap has too little to save by keeping a PageMap.
constexpr uint64_t kSparseFromBytes = 2 * kHugePage;

// For WriteWhereNeeded.
bool Always(Bits::Run /*words*/) { return true; }

}  // namespace

Bits::Run Bits::FirstUsed(Run words, const Bits &other) const {
  constexpr size_t kGroupWords = PageMap::kGroupPages * kPageWords;
  const uint64_t solid = std::max(pages_.solid_bits(), other.pages_.solid_bits()) / 64;
  if (words.begin < solid)
    return {words.begin, static_cast<size_t>(std::min<uint64_t>(words.end, solid))};
  for (size_t word = words.begin; word < words.end; word += kGroupWords - word % kGroupWords) {
    const size_t group = word / kGroupWords;
    const uint64_t used =
        (pages_.Group(group) | other.pages_.Group(group)) & MaskFrom(word / kPageWords);
    if (used == 0) continue;
    const int skipped = std::countr_zero(used);
    const size_t begin = group * kGroupWords + kPageWords * static_cast<size_t>(skipped);
    const size_t end = begin + kPageWords * static_cast<size_t>(std::countr_one(used >> skipped));
    return {std::clamp(begin, word, words.end), std::min(end, words.end)};
  }
  return {words.end, words.end};
}

template <class Visit>
void Bits::ForEachUsed(Run words, const Bits &other, const Visit &visit) const {
  while (words.size() > 0) {
    const Run run = FirstUsed(words, other);
    visit(run);
    words.begin = run.end;
  }
}

// Calls write(run) for those of `words` whose page is in use already, or for which needs(run) says
// so. All of a huge page is marked before any is written, so that it can start huge.
template <class Needs, class Write>
void Bits::WriteWhereNeeded(Run words, const Needs &needs, const Write &write) {
  if (uint64_t{64} * words.end <= pages_.solid_bits()) return write(words);
  const auto up_to_next = [&](size_t word, size_t unit) {
    return Run{word, std::min(words.end, word - word % unit + unit)};
  };
  while (words.size() > 0) {
    const Run region = up_to_next(words.begin, kHugePage / 8);
    for (size_t word = region.begin; word < region.end;) {
      const Run page = up_to_next(word, kPageWords);
      if (!pages_.Has(word / kPageWords) && needs(page)) pages_.Mark(word / kPageWords, storage_);
      word = page.end;
    }
    ForEachUsed(region, *this, write);
    words.begin = region.end;
  }
}

Bits::Bits(Storage storage, uint64_t size) : storage_(std::move(storage)), size_(size) {
  if (storage_.owned()) ClearPadding();
}

BloomStatus Bits::ResizeStorage(uint64_t bytes) {
  const Density density = bytes >= kSparseFromBytes ? density_ : Density::kDense;
  PageMap pages;
  if (density == Density::kSparse) BLOOMKIT_TRY(pages.Init(bytes, pages_));
  const bool starts_marking = pages.keeps_marks() && !pages_.keeps_marks();
  Storage other;
  BLOOMKIT_TRY((starts_marking ? other : storage_).Resize(bytes, density));
  pages_ = std::move(pages);
  if (starts_marking) {
    std::swap(storage_, other);
    FillFrom(0, other.data(), other.size() / 8);
  }
  return BLOOM_OK;
}

BloomStatus Bits::Resize(uint64_t size) {
  if (shared()) return BLOOM_UNSUPPORTED;
  if (size > kMaxBits) return BLOOM_TOO_LARGE;
  BLOOMKIT_TRY(ResizeStorage(BytesFor(size)));
  const bool shrinks = size < size_;
  size_ = size;
  if (shrinks) ClearPadding();
  return BLOOM_OK;
}

BloomStatus Bits::CopyFrom(const Bits &from) {
  BLOOMKIT_TRY(Resize(from.size_));
  from.ForEachUsed({0, whole_words()}, from,
                   [&](Run run) { FillFrom(run.begin, from.bytes() + 8 * run.begin, run.size()); });
  if (size_ % 64 != 0) SetWord(whole_words(), from.Word(whole_words()));
  return BLOOM_OK;
}

void Bits::FillFrom(size_t first, const uint8_t *from, size_t count) {
  const auto source = [=](Run run) { return from + 8 * (run.begin - first); };
  WriteWhereNeeded(
      {first, first + count}, [&](Run run) { return !IsZero(source(run), 8 * run.size()); },
      [&](Run run) { std::copy_n(source(run), 8 * run.size(), bytes() + 8 * run.begin); });
}

void Bits::Clear() {
  if (!pages_.keeps_marks() && !shared()) return storage_.Zero();
  if (storage_.size() >= Storage::kReleaseFrom && storage_.Release()) return pages_.UnmarkAll();
  AssignRange(0, size_, false);
}

uint64_t Bits::PartialWord(size_t word) const {
  if (word >= words()) return 0;
  std::array<uint8_t, 8> last{};
  std::copy_n(bytes() + 8 * word, DivideUp(size_ % 64, 8), last.data());
  return LoadLittle(last.data()) & ~MaskFrom(size_);
}

void Bits::SetWord(size_t word, uint64_t value) {
  if (value == 0 && !pages_.HasBit(uint64_t{64} * word)) return;
  WillWrite(uint64_t{64} * word);
  if (word >= whole_words()) value &= ~MaskFrom(size_);
  if (shared()) return AtomicWord(bytes() + 8 * word).store(LittleEndian(value));
  StoreLittle(bytes() + 8 * word, value);
}

void Bits::ClearPadding() {
  if (size_ % 64 != 0) SetWord(whole_words(), Word(whole_words()));
}

bool Bits::AtomicTest(uint64_t index) const {
  if (!writable()) return Test(index);  // it may be unaligned, and nobody writes it
  return (LittleEndian(AtomicWord(bytes() + 8 * WordOf(index)).load()) >> index % 64 & 1) != 0;
}

bool Bits::AtomicChange(WordOp op, uint64_t index) {
  if (!pages_.HasBit(index)) {
    if (op == WordOp::kAndNot && !AtomicTest(index)) return false;
    pages_.MarkAtomically(static_cast<size_t>(index / kPageBits), storage_);
  }
  return (ChangeWordAtomically(op, WordOf(index), WordMask(index)) & WordMask(index)) != 0;
}

uint64_t Bits::ChangeWordAtomically(WordOp op, size_t word, uint64_t mask) {
  auto &atomic = AtomicWord(bytes() + 8 * word);
  mask = LittleEndian(mask);
  if (op == WordOp::kOr) return LittleEndian(atomic.fetch_or(mask));
  return LittleEndian(op == WordOp::kXor ? atomic.fetch_xor(mask) : atomic.fetch_and(~mask));
}

// A word that is right already is not written, so its page stays clean and its cache line stays
// with the other cores.
uint64_t Bits::ChangeSharedWord(WordOp op, size_t word, uint64_t mask) {
  const uint64_t before = LittleEndian(AtomicWord(bytes() + 8 * word).load());
  return Changed(op, before, mask) == before ? before : ChangeWordAtomically(op, word, mask);
}

void Bits::AssignRange(uint64_t first, uint64_t length, bool value) {
  const WordOp op = value ? WordOp::kOr : WordOp::kAndNot;
  const auto change = [&](size_t word, uint64_t mask) { ChangeWord(op, word, mask); };
  const auto write = [&](Run run) {
    if (shared()) {
      for (size_t word = run.begin; word < run.end; ++word) change(word, UINT64_MAX);
    } else {
      std::memset(bytes() + 8 * run.begin, value ? 0xff : 0, 8 * run.size());
    }
  };
  SplitRange(first, length, change, [&](Run words) {
    value ? WriteWhereNeeded(words, Always, write) : ForEachUsed(words, *this, write);
  });
}

uint64_t Bits::CountRange(uint64_t first, uint64_t length) const {
  uint64_t total = 0;
  SplitRange(
      first, length,
      [&](size_t word, uint64_t mask) {
        total += static_cast<uint64_t>(std::popcount(Word(word) & mask));
      },
      [&](Run words) { total += CountInWords(WordOp::kFirst, *this, words); });
  return total;
}

uint64_t Bits::Next(bool value, uint64_t from) const {
  if (from >= size_) return BITMAP_NONE;
  const uint64_t flip = value ? 0 : UINT64_MAX;
  size_t word = WordOf(from);
  uint64_t matches = (Word(word) ^ flip) & MaskFrom(from);
  while (matches == 0) {
    if (++word % kPageWords == 0 && value) word = FirstUsed({word, words()}, *this).begin;
    if (word == words()) return BITMAP_NONE;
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
    while (value && word % kPageWords == 0 && word > 0 && !pages_.Has(word / kPageWords - 1)) {
      word -= kPageWords;
    }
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
      const Run run = FirstUsed({word, whole_words()}, *this);
      word = run.begin;
      listed +=
          ActiveKernel().decode(bytes(), word, run.end, &indexes[listed], indexes.size() - listed);
      from = uint64_t{64} * word;
      if (word == run.end && word < whole_words()) continue;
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

void Bits::CombineShared(WordOp op, const Bits &other) {
  if (op == WordOp::kAnd && &other == this) return;  // it could clear a bit that was set just now
  [[maybe_unused]] const RacyReads racy;  // each bit of the other is old or new, and either will do
  for (size_t word = 0; word < words(); ++word) {
    const uint64_t all = word < whole_words() ? UINT64_MAX : ~MaskFrom(size_);
    if (op == WordOp::kNot) {
      ChangeSharedWord(WordOp::kXor, word, all);
    } else if (op == WordOp::kAnd) {
      ChangeSharedWord(WordOp::kAndNot, word, all & ~other.Word(word));
    } else {
      ChangeSharedWord(op, word, other.Word(word));
    }
  }
}

void Bits::Combine(WordOp op, const Bits &other) {
  if (shared()) return CombineShared(op, other);
  const size_t whole = whole_words();
  const auto combine = [&](Run run) {
    ActiveKernel().combine(op, bytes() + 8 * run.begin, other.bytes() + 8 * run.begin, run.size());
  };
  const auto adds_bits = [&](Run run) {
    return !IsZero(other.bytes() + 8 * run.begin, 8 * run.size());
  };
  if (op == WordOp::kNot) {
    WriteWhereNeeded({0, whole}, Always, combine);
  } else if (op == WordOp::kOr || op == WordOp::kXor) {
    other.ForEachUsed({0, whole}, other,
                      [&](Run run) { WriteWhereNeeded(run, adds_bits, combine); });
  } else {
    ForEachUsed({0, whole}, *this, combine);
  }
  if (whole == words()) return;
  std::array<uint8_t, 16> pair = WordPair(other, whole);
  ActiveKernel().combine(op, pair.data(), &pair[8], 1);
  SetWord(whole, LoadLittle(pair.data()));
}

std::array<uint8_t, 16> Bits::WordPair(const Bits &other, size_t word) const {
  std::array<uint8_t, 16> pair{};
  StoreLittle(pair.data(), Word(word));
  StoreLittle(&pair[8], other.Word(word));
  return pair;
}

uint64_t Bits::CountInWord(WordOp op, const Bits &other, size_t word) const {
  const std::array<uint8_t, 16> pair = WordPair(other, word);
  return ActiveKernel().count(op, pair.data(), &pair[8], 1);
}

uint64_t Bits::CountInWords(WordOp op, const Bits &other, Run words) const {
  uint64_t total = 0;
  ForEachUsed(words, other, [&](Run run) {
    total += ActiveKernel().count(op, bytes() + 8 * run.begin, other.bytes() + 8 * run.begin,
                                  run.size());
  });
  return total;
}

uint64_t Bits::Count(WordOp op, const Bits &other) const {
  const uint64_t total = CountInWords(op, other, {0, whole_words()});
  return size_ % 64 == 0 ? total : total + CountInWord(op, other, whole_words());
}

bool Bits::Any(WordOp op, const Bits &other) const {
  constexpr size_t kStep = 512;  // words between chances to stop early
  const size_t common = std::min(whole_words(), other.whole_words());
  for (size_t word = 0; word < common; word += kStep) {
    word = FirstUsed({word, common}, other).begin;
    if (CountInWords(op, other, {word, std::min(word + kStep, common)}) != 0) return true;
  }
  if (CountInWord(op, other, common) != 0) return true;
  // From here on the other is all zeros, or this one has ended.
  return op != WordOp::kAnd && Next(true, uint64_t{64} * (common + 1)) != BITMAP_NONE;
}

}  // namespace bloomkit::core
