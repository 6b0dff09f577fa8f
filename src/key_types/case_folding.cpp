#include "key_types/case_folding.h"

#include <algorithm>
#include <bit>

#include "kernels/ascii/loops.h"
#include "key_types/case_folding_table.h"

namespace bloomkit::core {
namespace {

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
