/* Roaring's portable format. Each input is tried as the 32-bit form and as the 64-bit one. */
#include "fuzz/exercise.h"

/* Large enough for a bitmap that tracks its pages, and small enough to fill quickly. */
static const uint64_t kMaxCapacity = UINT64_C(1) << 26;

typedef struct Width {
  BloomStatus (*from)(Bitmap *, const void *, size_t, uint64_t);
  uint64_t (*size)(const Bitmap *);
  BloomStatus (*to)(const Bitmap *, void *, size_t);
} Width;

static void RequireItRewrites(const Width *width, const Bitmap *bm) {
  const size_t size = (size_t)width->size(bm);
  uint8_t *bytes = malloc(size);
  Bitmap back;
  REQUIRE(width->to(bm, bytes, size) == BLOOM_OK);
  REQUIRE(width->from(&back, bytes, size, kMaxCapacity) == BLOOM_OK);
  REQUIRE(BitmapIsEqual(&back, bm));
  BitmapDestroy(&back);
  free(bytes);
}

static void Try(const Width *width, const uint8_t *bytes, size_t size) {
  Bitmap bm;
  const BloomStatus status = width->from(&bm, bytes, size, kMaxCapacity);
  REQUIRE(status == BLOOM_OK || status == BLOOM_DAMAGED || status == BLOOM_TOO_LARGE);
  if (status != BLOOM_OK) return;
  const uint64_t capacity = BitmapCapacity(&bm);
  REQUIRE(capacity <= kMaxCapacity && (capacity == 0 || BitmapTest(&bm, capacity - 1)));
  RequireItRewrites(width, &bm);
  BitmapDestroy(&bm);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
  Try(&(Width){BitmapFromRoaring, BitmapRoaringSize, BitmapToRoaring}, data, size);
  Try(&(Width){BitmapFromRoaring64, BitmapRoaringSize64, BitmapToRoaring64}, data, size);
  return 0;
}
