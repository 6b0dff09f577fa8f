#include "key_types/case_folding.h"

#include <algorithm>
#include <bit>
#include <cstring>

#include "key_types/case_folding_table.h"
#include "platform/bytes.h"

namespace bloomkit::core {
namespace {

uint8_t Lowered(uint8_t byte) {
  return static_cast<uint8_t>(byte + (static_cast<uint8_t>(byte - 'A') < 26 ? 'a' - 'A' : 0));
}

constexpr uint64_t kEachByte = 0x0101010101010101;
constexpr uint64_t kTopBits = 0x80 * kEachByte;

// Eight ASCII bytes at once. One sum sets a byte's top bit from 'A' on, and the other past 'Z'.
uint64_t LoweredWord(uint64_t word) {
  const uint64_t capitals = (word + (0x80 - 'A') * kEachByte) & ~(word + (0x7F - 'Z') * kEachByte);
  return word | (capitals & kTopBits) >> 2;
}

// These two return the OR of the bytes, in some order. This one takes 4 to 16 bytes, as four runs
// that may overlap, since a branch on the size of words would often be mispredicted.
uint64_t LowerShort(const uint8_t *bytes, size_t size, uint8_t *folded) {
  const size_t inward = (size - 1) / 2 & 4;
  uint64_t seen = 0;
  for (const size_t at : {size_t{0}, size - 4 - inward}) {
    const uint64_t word = LoadLittle<uint32_t>(bytes + at) |
                          uint64_t{LoadLittle<uint32_t>(bytes + at + inward)} << 32;
    seen |= word;
    StoreLittle(folded + at, static_cast<uint32_t>(LoweredWord(word)));
    StoreLittle(folded + at + inward, static_cast<uint32_t>(LoweredWord(word) >> 32));
  }
  return seen;
}

// In runs of 16 bytes, which compilers make vectors of. The last overlaps the one before.
uint64_t LowerLong(const uint8_t *bytes, size_t size, uint8_t *folded) {
  std::array<uint8_t, 16> seen{};
  const auto lower_run = [&](size_t at) {
    std::array<uint8_t, 16> run;
    std::memcpy(run.data(), bytes + at, run.size());
    for (size_t i = 0; i < run.size(); ++i) {
      seen[i] |= run[i];
      run[i] = Lowered(run[i]);
    }
    std::memcpy(folded + at, run.data(), run.size());
  };
  for (size_t at = 0; at + seen.size() < size; at += seen.size()) lower_run(at);
  lower_run(size - seen.size());
  return LoadLittle(seen.data()) | LoadLittle(seen.data() + 8);
}

size_t Utf8Size(uint32_t code) {
  return code < 0x80 ? 1 : code < 0x800 ? 2 : code < 0x10000 ? 3 : 4;
}

// The code point that these bytes start with, if it takes several; 0 for malformed bytes.
uint32_t DecodeUtf8(const uint8_t *bytes, size_t available) {
  const auto size = static_cast<size_t>(std::countl_one(bytes[0]));
  if (size < 2 || size > std::min<size_t>(available, 4)) return 0;
  uint32_t code = bytes[0] & (0x7FU >> size);
  for (size_t i = 1; i < size; ++i) {
    if ((bytes[i] & 0xC0) != 0x80) return 0;
    code = code << 6 | (bytes[i] & 0x3FU);
  }
  return Utf8Size(code) == size ? code : 0;
}

uint8_t *EncodeUtf8(uint32_t code, uint8_t *bytes) {
  const size_t size = Utf8Size(code);
  for (size_t i = size - 1; i > 0; --i, code >>= 6) bytes[i] = 0x80 | (code & 0x3F);
  bytes[0] = static_cast<uint8_t>(size == 1 ? code : code | 0xFF00U >> size);
  return bytes + size;
}

uint8_t *EncodeFolded(uint32_t code, uint8_t *bytes) {
  const auto range = std::partition_point(kFoldedRanges.begin(), kFoldedRanges.end(),
                                          [=](const FoldedRange &r) { return r.last < code; });
  if (range != kFoldedRanges.end() && code >= range->first &&
      (code - range->first) % range->step == 0) {
    return EncodeUtf8(code + static_cast<uint32_t>(range->shift), bytes);
  }
  const auto expansion =
      std::partition_point(kFoldedExpansions.begin(), kFoldedExpansions.end(),
                           [=](const FoldedExpansion &e) { return e.code < code; });
  if (expansion == kFoldedExpansions.end() || expansion->code != code)
    return EncodeUtf8(code, bytes);
  for (const uint16_t part : expansion->folded) {
    if (part != 0) bytes = EncodeUtf8(part, bytes);
  }
  return bytes;
}

}  // namespace

BLOOMKIT_FLATTEN bool FoldAscii(BloomSlice text, uint8_t *folded) {
  const auto *const bytes = static_cast<const uint8_t *>(text.data);
  if (text.size > 16) return (LowerLong(bytes, text.size, folded) & kTopBits) == 0;
  if (text.size >= 4) return (LowerShort(bytes, text.size, folded) & kTopBits) == 0;
  std::transform(bytes, bytes + text.size, folded, Lowered);
  return std::all_of(bytes, bytes + text.size, [](uint8_t byte) { return byte < 0x80; });
}

size_t FoldCase(BloomSlice text, uint8_t *folded) {
  const auto *const bytes = static_cast<const uint8_t *>(text.data);
  uint8_t *end = folded;
  for (size_t at = 0; at < text.size;) {
    if (const uint32_t code = DecodeUtf8(bytes + at, text.size - at); code != 0) {
      end = EncodeFolded(code, end);
      at += Utf8Size(code);
    } else {
      *end++ = Lowered(bytes[at++]);
    }
  }
  return static_cast<size_t>(end - folded);
}

}  // namespace bloomkit::core
