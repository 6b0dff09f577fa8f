#include "key_types/joined_fields.h"

#include <cstring>

namespace bloomkit::core {
namespace {

// UTF-8 has neither. So text needs no escapes, and folding a joined key folds each of its fields.
constexpr uint8_t kSeparator = 0xFF;
constexpr uint8_t kEscape = 0xFE;

std::span<const uint8_t> BytesOf(BloomSlice field) {
  return {static_cast<const uint8_t *>(field.data), field.size};
}

bool NeedsEscape(uint8_t byte) { return byte == kEscape || byte == kSeparator; }

// Copies a word, and gives a value that is not zero if one of its bytes needs an escape.
template <class Word>
uint64_t CopyWord(const uint8_t *from, uint8_t *to) {
  constexpr uint64_t kOnes = 0x0101010101010101;
  Word word = 0;
  std::memcpy(&word, from, sizeof word);
  std::memcpy(to, &word, sizeof word);
  return word & ((word & 0x7F * kOnes) + 2 * kOnes) & 0x80 * kOnes;
}

// Likewise for a field. Fields are short, so words that overlap are about twice as fast as memcpy
// and a search.
uint64_t CopyField(const uint8_t *from, size_t size, uint8_t *to) {
  const auto copy_ends = [&]<class Word>(Word) {
    const size_t last = size - sizeof(Word);
    return CopyWord<Word>(from, to) | CopyWord<Word>(from + last, to + last);
  };
  if (size == 0) return 0;
  if (size < 4) return copy_ends(uint8_t{}) | CopyWord<uint8_t>(from + size / 2, to + size / 2);
  if (size < 8) return copy_ends(uint32_t{});
  uint64_t escapes = copy_ends(uint64_t{});
  for (size_t at = 8; at + 8 < size; at += 8) escapes |= CopyWord<uint64_t>(from + at, to + at);
  return escapes;
}

// False if that is not the key, because a field needs escapes.
bool JoinAsTheyAre(std::span<const BloomSlice> fields, uint8_t *end) {
  uint64_t escapes = 0;
  for (const BloomSlice &field : fields) {
    if (&field != fields.data()) *end++ = kSeparator;
    escapes |= CopyField(BytesOf(field).data(), field.size, end);
    end += field.size;
  }
  return escapes == 0 || fields.size() == 1;
}

}  // namespace

uint64_t JoinFields(std::span<const BloomSlice> fields, std::span<uint8_t> buffer) {
  uint64_t size = fields.size() - 1;
  for (const BloomSlice field : fields) size += field.size;
  if (size <= buffer.size() && JoinAsTheyAre(fields, buffer.data())) return size;
  if (fields.size() == 1) return size;  // it is its own key

  for (const BloomSlice field : fields) {
    for (const uint8_t byte : BytesOf(field)) size += NeedsEscape(byte) ? 1U : 0U;
  }
  if (size > buffer.size()) return size;
  uint8_t *end = buffer.data();
  for (const BloomSlice &field : fields) {
    if (&field != fields.data()) *end++ = kSeparator;
    for (const uint8_t byte : BytesOf(field)) {
      if (NeedsEscape(byte)) *end++ = kEscape;
      *end++ = byte;
    }
  }
  return size;
}

}  // namespace bloomkit::core
