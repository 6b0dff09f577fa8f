#include "fuzz/exercise.h"

#include <float.h>
#include <stdbool.h>
#include <string.h>

/* A few keys go one by one, so there are enough for the kernels' batch loops: more than the 64
 * that they take at once, and not a multiple of their groups of 8. */
enum { kKeys = 141, kFewKeys = 3 };

/* More than a growing filter's smallest table takes before it splits. */
enum { kKeysToGrow = 4500 };

/* The empty string, and then short and long ones. */
static const char *const *Texts(void) {
  static char room[kKeys][40];
  static const char *texts[kKeys];
  for (int i = 0; texts[kKeys - 1] == NULL; ++i) {
    if (i > 0) snprintf(room[i], sizeof room[i], "%c%*d", 'a' + i % 26, i % 30, i);
    texts[i] = room[i];
  }
  return texts;
}

static bool Stored(BloomStatus status) { return status == BLOOM_OK || status == BLOOM_OVERFULL; }

static BloomFilterStats FiniteStats(const BloomFilter *filter) {
  BloomFilterStats stats = {.struct_size = sizeof stats};
  REQUIRE(BloomFilterGetStats(filter, &stats) == BLOOM_OK);
  REQUIRE(stats.estimated_keys <= DBL_MAX && stats.estimated_keys >= 0);
  REQUIRE(stats.fill >= 0 && stats.fill <= 1 && stats.present_rate >= 0 && stats.present_rate <= 1);
  return stats;
}

/* One filter's batch against the other's single calls. Returns how many keys are present. */
static size_t RequireSameAnswers(const BloomFilter *a, const BloomFilter *b) {
  uint8_t results[kKeys];
  size_t present = 0;
  REQUIRE(BloomFilterIsExistManyStrings(a, Texts(), kKeys, results) == BLOOM_OK);
  for (size_t i = 0; i < kKeys; ++i) {
    REQUIRE(results[i] == BloomFilterIsExist(b, Texts()[i]));
    present += results[i];
  }
  return present;
}

/* What the library writes, both readers accept. Returns how many keys are present. */
static size_t RequireItReopens(const BloomFilter *filter, const BloomOpenOptions *options) {
  const size_t size = (size_t)BloomFilterSavedSize(filter);
  uint8_t *bytes = malloc(size);
  BloomFilter reopened;
  REQUIRE(BloomFilterSaveBuffer(filter, bytes, size) == BLOOM_OK);
  REQUIRE(BloomFilterView(&reopened, bytes, size, options) == BLOOM_OK);
  const size_t present = RequireSameAnswers(&reopened, filter);

  const ReferenceFile file = {bytes,
                              size,
                              options->hash,
                              options->hash_context,
                              options->string_hashes,
                              options->string_hash_count};
  REQUIRE(ReferenceAccepts(&file));
  BloomFilterDestroy(&reopened);
  free(bytes);
  return present;
}

void RequireReferenceAnswers(const ReferenceFile *file, const BloomFilter *filter) {
  for (size_t i = 0; i < kKeys; i += 4) {
    const char *key = Texts()[i];
    REQUIRE(ReferenceHasKey(file, key, strlen(key)) == BloomFilterIsExist(filter, key));
  }
}

static void InsertEveryKey(BloomFilter *filter) {
  uint8_t is_new[kKeys];
  REQUIRE(Stored(BloomFilterInsert(filter, Texts()[0])));
  REQUIRE(Stored(BloomFilterInsertManyStrings(filter, Texts() + 1, kFewKeys)));
  REQUIRE(Stored(
      BloomFilterInsertIsNewManyStrings(filter, Texts() + kFewKeys, kKeys - kFewKeys, is_new)));
  REQUIRE(is_new[0] == 0);
}

/* ---- The calls that only some kinds take ---- */

/* Takes one key's count past what a counter holds, and back. Every key is in it. */
static void RepeatAndRemove(BloomFilter *filter, const BloomOpenOptions *options) {
  enum { kRepeats = 20 };
  uint64_t count = 0;
  for (int i = 0; i < kRepeats; ++i) REQUIRE(Stored(BloomFilterInsert(filter, "a")));
  REQUIRE(BloomFilterOccurrences(filter, "a", &count) == BLOOM_OK && count >= kRepeats);
  REQUIRE(RequireItReopens(filter, options) == kKeys);
  for (int i = 0; i < kRepeats; ++i) REQUIRE(BloomFilterRemove(filter, "a") == BLOOM_OK);
  REQUIRE(Stored(BloomFilterInsertManyStrings(filter, Texts(), kKeys)));
  REQUIRE(BloomFilterRemoveManyStrings(filter, Texts(), kKeys, NULL) == BLOOM_OK);
}

static void Grow(BloomFilter *filter) {
  static uint64_t keys[kKeysToGrow];
  for (size_t i = 0; i < kKeysToGrow; ++i) keys[i] = i;
  REQUIRE(Stored(BloomFilterInsertManyU64(filter, keys, kKeysToGrow)));
}

/* Keys that were just inserted last for a whole window. */
static void AdvanceOneWindow(BloomFilter *filter) {
  const BloomFilterStats stats = FiniteStats(filter);
  const uint64_t step =
      stats.window < UINT64_MAX - stats.time ? stats.window : UINT64_MAX - stats.time;
  REQUIRE(stats.time == 0 || BloomFilterAdvance(filter, stats.time - 1) == BLOOM_TIME_WENT_BACK);
  REQUIRE(BloomFilterAdvance(filter, stats.time + step / 2) == BLOOM_OK);
  REQUIRE(BloomFilterAdvance(filter, stats.time + step) == BLOOM_OK);
}

static void LoosenRate(BloomFilter *filter) {
  const BloomStatus status = BloomFilterSetRate(filter, 0.3);
  REQUIRE(status == (FiniteStats(filter).present_rate > 0.3 ? BLOOM_RATE_UNREACHABLE : BLOOM_OK));
}

/* ---- A filter's life ---- */

static void ChangeFilter(BloomFilter *filter, const BloomFilter *view, uint32_t kind,
                         const BloomOpenOptions *options) {
  BloomFilterRemoveManyStrings(filter, Texts(), kKeys, NULL);
  BloomFilterIntersect(filter, view);
  InsertEveryKey(filter);
  if (kind == BLOOM_KIND_COUNTING || kind == BLOOM_KIND_CUCKOO) RepeatAndRemove(filter, options);
  if (kind == BLOOM_KIND_GROWING || kind == BLOOM_KIND_WINDOW) Grow(filter);
  if (kind == BLOOM_KIND_WINDOW) AdvanceOneWindow(filter);
  REQUIRE(RequireItReopens(filter, options) == kKeys);

  double keys = 0;
  BloomFilterEstimateIntersection(filter, view, &keys);
  REQUIRE(keys >= 0 && keys <= DBL_MAX);
  const BloomStatus merged = BloomFilterMerge(filter, view);
  REQUIRE(kind == BLOOM_KIND_WINDOW ? merged == BLOOM_UNSUPPORTED : Stored(merged));
  if (kind == BLOOM_KIND_GROWING) LoosenRate(filter);
  BloomFilterShrink(filter, 0.3);
  FiniteStats(filter);
  REQUIRE(RequireItReopens(filter, options) == kKeys);

  if (kind == BLOOM_KIND_WINDOW) REQUIRE(BloomFilterAdvance(filter, UINT64_MAX) == BLOOM_OK);
  REQUIRE(BloomFilterClear(filter) == BLOOM_OK && RequireItReopens(filter, options) == 0);
  InsertEveryKey(filter);
  REQUIRE(BloomFilterFill(filter) == BLOOM_OK && RequireItReopens(filter, options) == kKeys);
}

void ExerciseFilter(BloomFilter *loaded, BloomFilter *view, const BloomOpenOptions *options) {
  const uint32_t kind = FiniteStats(view).kind;
  RequireSameAnswers(view, loaded);
  REQUIRE(BloomFilterInsert(view, "a") == BLOOM_READ_ONLY);
  REQUIRE(strcmp(BloomFilterGetLabel(view), BloomFilterGetLabel(loaded)) == 0);

  BloomFilter copy;
  REQUIRE(BloomFilterCopy(&copy, view) == BLOOM_OK);
  REQUIRE(RequireItReopens(&copy, options) == RequireSameAnswers(&copy, view));
  BloomFilterDestroy(&copy);

  if (kind == BLOOM_KIND_STATIC) {
    REQUIRE(BloomFilterInsert(loaded, "a") == BLOOM_READ_ONLY);
    REQUIRE(Stored(BloomFilterFreeze(loaded)));
  } else {
    ChangeFilter(loaded, view, kind, options);
  }
  BloomFilterDestroy(loaded);
  BloomFilterDestroy(view);
}

/* ---- Bitmaps ---- */

/* Others may be writing to a live file, so a view of one refuses both. */
static void RankAndExport(const Bitmap *view, bool live) {
  const BloomStatus expected = live ? BLOOM_UNSUPPORTED : BLOOM_OK;
  const uint64_t count = BitmapCount(view);
  BitmapRanks ranks;
  REQUIRE(BitmapRanksInit(&ranks, view) == expected);
  REQUIRE(live || BitmapRank(&ranks, UINT64_MAX) == count);
  REQUIRE(live || BitmapSelect(&ranks, count - 1) == BitmapPreviousSet(view, UINT64_MAX));
  BitmapRanksDestroy(&ranks);

  const size_t size = (size_t)BitmapRoaringSize(view) + 1;
  uint8_t *bytes = malloc(size);
  REQUIRE(BitmapToRoaring(view, bytes, size) == expected);
  free(bytes);
}

void ExerciseBitmap(Bitmap *loaded, Bitmap *view, bool live) {
  const uint64_t capacity = BitmapCapacity(view);
  const uint64_t count = BitmapCount(view);
  const uint64_t last = BitmapPreviousSet(view, UINT64_MAX);
  REQUIRE(BitmapIsEqual(loaded, view) && BitmapCount(loaded) == count);
  REQUIRE(count == 0 ? last == BITMAP_NONE : last < capacity);
  REQUIRE(strcmp(BitmapGetLabel(view), BitmapGetLabel(loaded)) == 0);
  RankAndExport(view, live);
  RankAndExport(loaded, false);
  REQUIRE(BitmapResize(loaded, capacity + 600) == BLOOM_OK && BitmapCount(loaded) == count);
  REQUIRE(BitmapResize(loaded, capacity) == BLOOM_OK && BitmapNot(loaded) == BLOOM_OK);
  REQUIRE(BitmapXor(loaded, view) == BLOOM_OK && BitmapCount(loaded) == capacity);
  BitmapDestroy(loaded);
  BitmapDestroy(view);
}
