/* Our format. Each input is tried as it is, and then with its length, hash check and checksums
 * repaired. Loading, streaming, viewing and the reference reader must all agree on it. */
#include <string.h>

#include "files/fixtures/forge.h"
#include "files/fixtures/streams.h"
#include "files/reference_reader.h"
#include "fuzz/exercise.h"

enum { kLargestRepair = 1 << 16 };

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
  ExerciseBitmap(&loaded, &view, Says(file->bytes, file->size, kKindAt, "live-"));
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
  RequireReferenceAnswers(file, &view);

  /* With locks, inserts and growth take other paths, so one file in four is opened that way. */
  BloomOpenOptions locking = *options;
  locking.flags = BLOOM_FLAG_CONCURRENT;
  BloomFilter concurrent;
  if (file->bytes[kHeaderChecksumAt] % 4 == 0 &&
      BloomFilterLoadBuffer(&concurrent, file->bytes, file->size, &locking) == BLOOM_OK) {
    BloomFilterDestroy(&loaded);
    loaded = concurrent;
  }
  ExerciseFilter(&loaded, &view, options);
}

static void Try(const uint8_t *bytes, size_t size) {
  const ReferenceFile file = Describe(bytes, size);
  const BloomOpenOptions options = {sizeof options, .hash = file.caller,
                                    .string_hashes = file.strings,
                                    .string_hash_count = file.string_count};
  const bool bitmap =
      Says(bytes, size, kKindAt, "bitmap") || Says(bytes, size, kKindAt, "live-bitmap");
  (bitmap ? TryBitmap : TryFilter)(&file, &options);
}

size_t LLVMFuzzerMutate(uint8_t *data, size_t size, size_t max_size);
size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t max_size, unsigned seed);

/* Most of a file is tables in which any bytes will do. So most changes go to the header and the
 * directory, or to the end, where a side table lies. */
size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t max_size, unsigned seed) {
  if (seed % 4 == 0 || size < kOneTableAt || ClaimedSize(data, size) == 0) {
    return LLVMFuzzerMutate(data, size, max_size);
  }
  const size_t part = seed % 4 == 1 ? 2 * kEntryBytes : TableStart(data, 0);
  LLVMFuzzerMutate(seed % 4 == 1 ? data + size - part : data, part, part);
  return size;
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
