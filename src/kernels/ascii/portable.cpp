#include "kernels/isa/prelude.h"

// After the prelude.
#include "kernels/ascii/generic.h"

namespace bloomkit::core {
namespace {

constexpr uint64_t kEachByte = 0x0101010101010101;
constexpr uint64_t kTopBits = 0x80 * kEachByte;

// Eight bytes at once. Each sum sets a byte's top bit from one end of the range on.
uint64_t LoweredWord(uint64_t word) {
  const uint64_t low = word & ~kTopBits;
  const uint64_t capitals = (low + (0x80 - 'A') * kEachByte) & ~(low + (0x7F - 'Z') * kEachByte);
  return word | (capitals & ~word & kTopBits) >> 2;
}

// From the OR of each byte's top bit, and of what folding did to it.
Letters LettersOf(uint64_t marks) { return {(marks & ~kTopBits) != 0, (marks & kTopBits) != 0}; }

uint8_t MarksOf(uint8_t byte) { return (byte & 0x80) | (byte ^ Lowered(byte)); }

// 4 to 16 bytes, as four runs that may overlap. A branch on the size would often be mispredicted.
BLOOMKIT_INLINE Letters FoldShort(const uint8_t *bytes, size_t size, uint8_t *folded) {
  const size_t inward = (size - 1) / 2 & 4;
  uint64_t marks = 0;
  for (const size_t at : {size_t{0}, size - 4 - inward}) {
    const uint64_t word = LoadLittle<uint32_t>(bytes + at) |
                          uint64_t{LoadLittle<uint32_t>(bytes + at + inward)} << 32;
    marks |= (word & kTopBits) | (word ^ LoweredWord(word));
    StoreLittle(folded + at, static_cast<uint32_t>(LoweredWord(word)));
    StoreLittle(folded + at + inward, static_cast<uint32_t>(LoweredWord(word) >> 32));
  }
  return LettersOf(marks);
}

// In runs of 16 bytes, which compilers make vectors of. The last overlaps the one before.
BLOOMKIT_INLINE Letters FoldLong(const uint8_t *bytes, size_t size, uint8_t *folded) {
  std::array<uint8_t, 16> marks{};
  const auto fold_run = [&](size_t at) {
    std::array<uint8_t, 16> run;
    std::memcpy(run.data(), bytes + at, run.size());
    for (size_t i = 0; i < run.size(); ++i) {
      marks[i] |= MarksOf(run[i]);
      run[i] = Lowered(run[i]);
    }
    std::memcpy(folded + at, run.data(), run.size());
  };
  for (size_t at = 0; at + marks.size() < size; at += marks.size()) fold_run(at);
  fold_run(size - marks.size());
  return LettersOf(LoadLittle(marks.data()) | LoadLittle(marks.data() + 8));
}

BLOOMKIT_FLATTEN inline Letters Fold(BloomSlice text, uint8_t *folded) {
  const auto *const bytes = static_cast<const uint8_t *>(text.data);
  if (text.size > 16) return FoldLong(bytes, text.size, folded);
  if (text.size >= 4) return FoldShort(bytes, text.size, folded);
  uint8_t marks = 0;
  for (size_t i = 0; i < text.size; ++i) {
    marks |= MarksOf(bytes[i]);
    folded[i] = Lowered(bytes[i]);
  }
  return LettersOf(marks);
}

}  // namespace

// Only AVX-512 has a better way, as it can load part of a vector.
constinit const AsciiLoops AsciiLoops::kPortable = MakeAsciiLoops<Fold>();
constinit const AsciiLoops AsciiLoops::kAvx2 = MakeAsciiLoops<Fold>();
constinit const AsciiLoops AsciiLoops::kNeon = MakeAsciiLoops<Fold>();

}  // namespace bloomkit::core
