#include "key_types/joined_fields.h"

#include <algorithm>

namespace bloomkit::core {
namespace {

// UTF-8 has neither. So text needs no escapes, and folding a joined key folds each of its fields.
constexpr uint8_t kSeparator = 0xFF;
constexpr uint8_t kEscape = 0xFE;

std::span<const uint8_t> BytesOf(BloomSlice field) {
  return {static_cast<const uint8_t *>(field.data), field.size};
}

bool NeedsEscape(uint8_t byte) { return byte == kEscape || byte == kSeparator; }

}  // namespace

uint64_t JoinFields(std::span<const BloomSlice> fields, std::span<uint8_t> buffer) {
  uint64_t size = fields.size() - 1;
  uint64_t escapes = 0;
  for (const BloomSlice field : fields) {
    size += field.size;
    if (fields.size() == 1) break;  // it is its own key
    for (const uint8_t byte : BytesOf(field)) escapes += NeedsEscape(byte) ? 1U : 0U;
  }
  if (size + escapes > buffer.size()) return size + escapes;

  uint8_t *end = buffer.data();
  for (const BloomSlice &field : fields) {
    if (&field != fields.data()) *end++ = kSeparator;
    if (escapes == 0) {
      end = std::copy_n(BytesOf(field).data(), field.size, end);
      continue;
    }
    for (const uint8_t byte : BytesOf(field)) {
      if (NeedsEscape(byte)) *end++ = kEscape;
      *end++ = byte;
    }
  }
  return size + escapes;
}

}  // namespace bloomkit::core
