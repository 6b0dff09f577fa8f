// key_types.h.
#include "api/handles.h"
#include "key_types/joined_fields.h"
#include "key_types/parsing.h"

using namespace bloomkit::core;

uint32_t BloomFilterGetKeyType(const BloomFilter *bf) {
  return Get<uint32_t>(bf, [](const Filter &filter) { return filter.key_type; });
}

const char *BloomKeyTypeName(uint32_t key_type) {
  return key_type < kKeyTypeNames.size() ? kKeyTypeNames[key_type] : nullptr;
}

BloomStatus BloomParseKeys(uint32_t key_type, const BloomSlice *texts, size_t count,
                           uint64_t *values, size_t *parsed) {
  BLOOMKIT_TRY(Require(parsed));
  BLOOMKIT_TRY(RequireSlices(texts, count));
  if (key_type >= kKeyTypeNames.size()) return BLOOM_INVALID_OPTIONS;
  *parsed = ParseTexts(static_cast<KeyType>(key_type), {texts, count}, values);
  return *parsed == count ? BLOOM_OK : BLOOM_INVALID_KEY;
}

BloomStatus BloomConvertKey(uint32_t key_type, const void *text, size_t text_size, void *buffer,
                            size_t room, size_t *size) {
  BLOOMKIT_TRY(Require(size));
  BLOOMKIT_TRY(RequireArray(text, text_size));
  BLOOMKIT_TRY(RequireArray(buffer, room));
  if (key_type >= kKeyTypeNames.size()) return BLOOM_INVALID_OPTIONS;
  BLOOMKIT_TRY(WithKeyBytes(static_cast<KeyType>(key_type), {text, text_size}, [&](BloomSlice key) {
    *size = key.size;
    if (key.size > 0 && key.size <= room) std::memcpy(buffer, key.data, key.size);
  }));
  return *size <= room ? BLOOM_OK : BLOOM_BUFFER_TOO_SMALL;
}

BloomStatus BloomJoinFields(const BloomSlice *fields, size_t count, void *buffer, size_t room,
                            size_t *size) {
  BLOOMKIT_TRY(Require(size));
  BLOOMKIT_TRY(RequireSlices(fields, count));
  BLOOMKIT_TRY(RequireArray(buffer, room));
  if (count == 0) return BLOOM_INVALID_SIZE;
  const uint64_t joined = JoinFields({fields, count}, {static_cast<uint8_t *>(buffer), room});
  if (joined > PTRDIFF_MAX) return BLOOM_TOO_LARGE;
  *size = static_cast<size_t>(joined);
  return joined <= room ? BLOOM_OK : BLOOM_BUFFER_TOO_SMALL;
}
