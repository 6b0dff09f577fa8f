/* Parquet's header. Each input is tried as it is, and then with room for a bitset after it. */
#include <string.h>

#include "fuzz/exercise.h"

enum { kBitsetRoom = 4096 };

/* What is written must read back as the same bitset. */
static void RequireItRewrites(const BloomFilter *filter) {
  const size_t size = (size_t)BloomFilterParquetSize(filter);
  uint8_t *bytes = malloc(2 * size);
  BloomFilter reopened;
  REQUIRE(BloomFilterToParquet(filter, bytes, size) == BLOOM_OK);
  REQUIRE(BloomFilterViewParquet(&reopened, bytes, size) == BLOOM_OK);
  REQUIRE(BloomFilterToParquet(&reopened, bytes + size, size) == BLOOM_OK);
  REQUIRE(memcmp(bytes, bytes + size, size) == 0);
  BloomFilterDestroy(&reopened);
  free(bytes);
}

static void Try(const uint8_t *bytes, size_t size) {
  BloomFilter loaded;
  BloomFilter view;
  const BloomStatus status = BloomFilterFromParquet(&loaded, bytes, size);
  REQUIRE(BloomFilterViewParquet(&view, bytes, size) == status);
  REQUIRE(status == BLOOM_OK || status == BLOOM_DAMAGED || status == BLOOM_UNKNOWN_KIND);
  if (status != BLOOM_OK) return;
  REQUIRE(BloomFilterByteSize(&view) % 32 == 0 && BloomFilterParquetSize(&view) <= size);
  RequireItRewrites(&view);
  ExerciseFilter(&loaded, &view, &(BloomOpenOptions){.struct_size = sizeof(BloomOpenOptions)});
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
  Try(data, size);
  uint8_t *padded = calloc(size + kBitsetRoom, 1);
  memcpy(padded, data, size);
  Try(padded, size + kBitsetRoom);
  free(padded);
  return 0;
}
