/* Our format. Each input is tried as it is, and then with its length, hash check and checksums
 * repaired. Loading, streaming, viewing and the reference reader must all agree on it. */
#include <string.h>

#include "files/fixtures/forge.h"
#include "files/fixtures/streams.h"
#include "files/reference_reader.h"
#include "fuzz/exercise.h"

enum { kLargestRepair = 1 << 14 };

static uint64_t FirstByte(const void *key, size_t size, void *context) {
  (void)context;
  return size == 0 ? 0 : *(const uint8_t *)key;
}

static bool Says(const uint8_t *bytes, size_t size, size_t at, const char *name) {
  return size >= kOneTableAt && memcmp(bytes + at, name, strlen(name)) == 0;
}

/* With the functions that the header asks for. */
static ReferenceFile Describe(const uint8_t *bytes, size_t size) {
  static BloomHash hashes[BLOOM_MAX_STRING_HASHES];
  ReferenceFile file = {bytes, size, .strings = hashes};
  if (Says(bytes, size, kHashAt, "caller")) file.caller = FirstByte;
  if (Says(bytes, size, kHashAt, "strings")) {
    file.string_count = (bytes[kRoundsAt] - 1U) % BLOOM_MAX_STRING_HASHES + 1;
    for (size_t i = 0; i < file.string_count; ++i) hashes[i] = i % 2 ? BKDRHash : RSHash;
  }
  return file;
}

static void TryBitmap(const ReferenceFile *file, const BloomOpenOptions *options) {
  Bitmap loaded;
  Bitmap view;
  const BloomStatus status = BitmapLoadBuffer(&loaded, file->bytes, file->size, options);
  REQUIRE(BitmapView(&view, file->bytes, file->size, options) == status);
  REQUIRE(ReferenceAccepts(file) == (status == BLOOM_OK));
  if (status != BLOOM_OK) return;
  REQUIRE(ReferenceHasBit(file, 77) == BitmapTest(&view, 77));
  ExerciseBitmap(&loaded, &view);
}

static void TryFilter(const ReferenceFile *file, const BloomOpenOptions *options) {
  BloomFilter loaded;
  BloomFilter view;
  const BloomStatus status = BloomFilterLoadBuffer(&loaded, file->bytes, file->size, options);
  REQUIRE(BloomFilterView(&view, file->bytes, file->size, options) == status);
  REQUIRE(ReferenceAccepts(file) == (status == BLOOM_OK));

  MemoryStream stream = {(uint8_t *)file->bytes, file->size, .step = 1000};
  BloomFilter streamed;
  const bool opened = BloomFilterLoadStream(&streamed, ReadMemory, &stream, options) == BLOOM_OK;
  REQUIRE((opened && stream.position == file->size) == (status == BLOOM_OK));
  BloomFilterDestroy(&streamed);
  if (status != BLOOM_OK) return;
  REQUIRE(ReferenceHasKey(file, "key", 3) == BloomFilterIsExist(&view, "key"));
  ExerciseFilter(&loaded, &view, options);
}

static void Try(const uint8_t *bytes, size_t size) {
  const ReferenceFile file = Describe(bytes, size);
  const BloomOpenOptions options = {sizeof options, .hash = file.caller,
                                    .string_hashes = file.strings,
                                    .string_hash_count = file.string_count};
  (Says(bytes, size, kKindAt, "bitmap") ? TryBitmap : TryFilter)(&file, &options);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
  Try(data, size);
  if (size < kOneTableAt) return 0;

  const uint64_t claimed = ClaimedSize(data, size);
  const size_t length =
      claimed >= kOneTableAt && claimed <= kLargestRepair ? (size_t)claimed : size;
  uint8_t *repaired = calloc(length, 1);
  memcpy(repaired, data, size < length ? size : length);
  const ReferenceFile file = Describe(repaired, length);
  PutLittle(repaired + kHashCheckAt, 8, ReferenceHashCheck(&file));
  Reseal(repaired, length);
  Try(repaired, length);
  free(repaired);
  return 0;
}
