#include "fuzz/exercise.h"

#include <float.h>
#include <stdbool.h>
#include <string.h>

enum { kKeys = 12 };
static const char *const kTexts[kKeys] = {
    "", "a", "b", "c", "d", "e", "f", "g", "h", "i", "j", "a key of more than sixteen bytes"};

static bool Stored(BloomStatus status) { return status == BLOOM_OK || status == BLOOM_OVERFULL; }

static void RequireEveryKey(const BloomFilter *filter) {
  uint8_t results[kKeys];
  REQUIRE(BloomFilterIsExistManyStrings(filter, kTexts, kKeys, results) == BLOOM_OK);
  REQUIRE(memchr(results, 0, kKeys) == NULL);
}

static void RequireFiniteStats(const BloomFilter *filter) {
  BloomFilterStats stats = {.struct_size = sizeof stats};
  REQUIRE(BloomFilterGetStats(filter, &stats) == BLOOM_OK);
  REQUIRE(stats.estimated_keys <= DBL_MAX && stats.estimated_keys >= 0);
  REQUIRE(stats.fill >= 0 && stats.fill <= 1 && stats.present_rate >= 0 && stats.present_rate <= 1);
}

static void RequireItReopens(const BloomFilter *filter, const BloomOpenOptions *options) {
  const size_t size = (size_t)BloomFilterSavedSize(filter);
  uint8_t *bytes = malloc(size);
  BloomFilter reopened;
  REQUIRE(BloomFilterSaveBuffer(filter, bytes, size) == BLOOM_OK);
  REQUIRE(BloomFilterView(&reopened, bytes, size, options) == BLOOM_OK);
  RequireEveryKey(&reopened);
  BloomFilterDestroy(&reopened);
  free(bytes);
}

void ExerciseFilter(BloomFilter *loaded, BloomFilter *view, const BloomOpenOptions *options) {
  uint8_t results[kKeys];
  REQUIRE(BloomFilterIsExistManyStrings(view, kTexts, kKeys, results) == BLOOM_OK);
  for (size_t i = 0; i < kKeys; ++i) REQUIRE(results[i] == BloomFilterIsExist(loaded, kTexts[i]));
  REQUIRE(BloomFilterInsert(view, "a") == BLOOM_READ_ONLY);
  RequireFiniteStats(view);

  BloomFilterRemoveManyStrings(loaded, kTexts, kKeys, results);
  BloomFilterIntersect(loaded, view);
  REQUIRE(Stored(BloomFilterInsert(loaded, kTexts[0])));
  REQUIRE(Stored(BloomFilterInsertIsNewManyStrings(loaded, kTexts + 1, kKeys - 1, results)));
  RequireItReopens(loaded, options);

  double keys = 0;
  BloomFilterEstimateIntersection(loaded, view, &keys);
  REQUIRE(keys >= 0 && keys <= DBL_MAX);
  const BloomStatus merged = BloomFilterMerge(loaded, view);
  REQUIRE(Stored(merged) || merged == BLOOM_UNSUPPORTED);
  BloomFilterShrink(loaded, 0.3);
  RequireFiniteStats(loaded);
  RequireItReopens(loaded, options);

  REQUIRE(BloomFilterFill(loaded) == BLOOM_OK);
  RequireItReopens(loaded, options);
  BloomFilterDestroy(loaded);
  BloomFilterDestroy(view);
}

void ExerciseBitmap(Bitmap *loaded, Bitmap *view) {
  const uint64_t capacity = BitmapCapacity(view);
  const uint64_t count = BitmapCount(view);
  const uint64_t last = BitmapPreviousSet(view, UINT64_MAX);
  REQUIRE(BitmapIsEqual(loaded, view) && BitmapCount(loaded) == count);
  REQUIRE(count == 0 ? last == BITMAP_NONE : last < capacity);
  REQUIRE(BitmapResize(loaded, capacity + 600) == BLOOM_OK && BitmapCount(loaded) == count);
  REQUIRE(BitmapResize(loaded, capacity) == BLOOM_OK && BitmapNot(loaded) == BLOOM_OK);
  REQUIRE(BitmapXor(loaded, view) == BLOOM_OK && BitmapCount(loaded) == capacity);
  BitmapDestroy(loaded);
  BitmapDestroy(view);
}
