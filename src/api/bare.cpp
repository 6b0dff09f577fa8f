// bare.h.
#include "api/handles.h"
#include "bare/build.h"
#include "bare/sizing.h"
#include "platform/xxh.h"

using namespace bloomkit::core;

uint64_t BloomBareHash(const void *key, size_t size) {
  return RequireArray(key, size) == BLOOM_OK ? XXH3_64bits(key, size) : 0;
}

size_t BloomBareSize(uint64_t keys, double rate) { return bare::SizeFor(keys, rate); }

BloomStatus BloomBareBuild(void *bytes, size_t size, const uint64_t *hashes, size_t count) {
  BLOOMKIT_TRY(RequireArray(bytes, size));
  BLOOMKIT_TRY(RequireArray(hashes, count));
  if (std::cmp_greater(size, BLOOM_MAX_TABLE_BYTES)) return BLOOM_TOO_LARGE;
  bare::Build({static_cast<uint8_t *>(bytes), size}, {hashes, count});
  return BLOOM_OK;
}

int BloomBareIsExist(const void *bytes, size_t size, uint64_t hash) {
  return ActiveLoops<bare::Loops>().test(static_cast<const uint8_t *>(bytes), size, hash);
}

BloomStatus BloomBareIsExistInEach(const BloomSlice *filters, size_t count, uint64_t hash,
                                   uint8_t *results) {
  BLOOMKIT_TRY(RequireArray(filters, count));
  BLOOMKIT_TRY(RequireArray(results, count));
  const auto test = ActiveLoops<bare::Loops>().test;
  for (size_t i = 0; i < count; ++i) {
    const auto [bytes, size] = filters[i];
    results[i] = static_cast<uint8_t>(test(static_cast<const uint8_t *>(bytes), size, hash));
  }
  return BLOOM_OK;
}
