/* A constructor that is refused memory, at any point, leaves an empty handle and no leak. */
#include <unistd.h>

#include "fixtures/filters.h"
#include "fixtures/refusals.h"

/* What an attempt starts from, and what it makes. */
static struct {
  BloomFilterOptions options;
  BloomOpenOptions open;
  BloomFilter filter;
  Bitmap bitmap;
  uint8_t *bytes;
  size_t size;
  size_t bytes_read;
  char path[32];
  int call;
} given;

static int64_t ReadGiven(void *buffer, size_t size, void *context) {
  (void)context;
  memcpy(buffer, given.bytes + given.bytes_read, size);
  given.bytes_read += size;
  return (int64_t)size;
}

static void MakeFile(void) {
  memcpy(given.path, "no_memory.XXXXXX", sizeof "no_memory.XXXXXX");
  const int file = mkstemp(given.path);
  assert_int_equal(write(file, given.bytes, given.size), given.size);
  assert_int_equal(close(file), 0);
}

enum { INIT, COPY, LOAD, LOAD_BUFFER, LOAD_STREAM, MAP, VIEW, CONSTRUCTOR_COUNT };

static BloomStatus ConstructFilter(BloomFilter *bf) {
  switch (given.call) {
    case INIT: return BloomFilterInitWithOptions(bf, &given.options);
    case COPY: return BloomFilterCopy(bf, &given.filter);
    case LOAD: return BloomFilterLoadWithOptions(bf, given.path, &given.open);
    case LOAD_BUFFER: return BloomFilterLoadBuffer(bf, given.bytes, given.size, &given.open);
    case LOAD_STREAM: return BloomFilterLoadStream(bf, ReadGiven, NULL, &given.open);
    case MAP: return BloomFilterMap(bf, given.path, &given.open);
    default: return BloomFilterView(bf, given.bytes, given.size, &given.open);
  }
}

static void AttemptFilter(void) {
  BloomFilter bf = given.filter; /* stale contents */
  given.bytes_read = 0;
  Refuse();
  if (Succeeded(ConstructFilter(&bf))) {
    assert_true(given.call == INIT || SaveAlike(&bf, &given.filter));
    BloomFilterDestroy(&bf);
  }
  assert_null(bf.impl);
}

static BloomStatus ConstructBitmap(Bitmap *bm) {
  switch (given.call) {
    case INIT: return BitmapInit(bm, BitmapCapacity(&given.bitmap));
    case COPY: return BitmapCopy(bm, &given.bitmap);
    case LOAD: return BitmapLoad(bm, given.path);
    case LOAD_BUFFER: return BitmapLoadBuffer(bm, given.bytes, given.size, NULL);
    case LOAD_STREAM: return BitmapLoadStream(bm, ReadGiven, NULL, NULL);
    case MAP: return BitmapMap(bm, given.path, NULL);
    case VIEW: return BitmapView(bm, given.bytes, given.size, NULL);
    default: return BitmapViewBits(bm, given.bytes, 8);
  }
}

static void AttemptBitmap(void) {
  Bitmap bm = given.bitmap;
  given.bytes_read = 0;
  Refuse();
  if (Succeeded(ConstructBitmap(&bm))) {
    assert_true(given.call == INIT || given.call > VIEW || BitmapIsEqual(&bm, &given.bitmap));
    BitmapDestroy(&bm);
  }
  assert_null(bm.impl);
}

/* Frees the given bytes. */
static void CheckConstructors(void (*attempt)(void), int count) {
  MakeFile();
  for (given.call = INIT; given.call < count; ++given.call) RefuseEachRequest(attempt);
  assert_int_equal(unlink(given.path), 0);
  free(given.bytes);
}

TEST(FilterConstructors) {
  FOR_EACH(Variant, variant, kVariants) {
    /* Tables on the heap, and on pages. */
    for (size_t keys = 2000; keys <= (variant->options.rate == 1e-2 ? 300000 : 2000); keys *= 150) {
      given.options = OptionsFor(variant, keys);
      given.open = (BloomOpenOptions){.struct_size = sizeof given.open,
                                      .hash = given.options.hash,
                                      .string_hashes = given.options.string_hashes,
                                      .string_hash_count = given.options.string_hash_count};
      given.filter = MakeFilter(&given.options);
      assert_ok(InsertRange(&given.filter, 0, keys));
      given.size = (size_t)BloomFilterSavedSize(&given.filter);
      given.bytes = SavedBytes(&given.filter);
      CheckConstructors(AttemptFilter, CONSTRUCTOR_COUNT);
      BloomFilterDestroy(&given.filter);
    }
  }
}

TEST(BitmapConstructors) {
  const uint64_t capacities[] = {100, 8 * 5 * MIB};
  FOR_EACH(uint64_t, capacity, capacities) {
    assert_ok(BitmapInit(&given.bitmap, *capacity));
    assert_ok(BitmapSet(&given.bitmap, *capacity - 1));
    given.size = (size_t)BitmapSavedSize(&given.bitmap);
    given.bytes = NEW_ARRAY(uint8_t, given.size);
    assert_ok(BitmapSaveBuffer(&given.bitmap, given.bytes, given.size));
    CheckConstructors(AttemptBitmap, CONSTRUCTOR_COUNT + 1);
    BitmapDestroy(&given.bitmap);
  }
}

static void AttemptParquet(void) {
  BloomFilter bf = given.filter;
  Refuse();
  if (Succeeded((given.call == 0 ? BloomFilterFromParquet : BloomFilterViewParquet)(
          &bf, given.bytes, given.size))) {
    assert_holds(&bf, 0, 100);
    BloomFilterDestroy(&bf);
  }
  assert_null(bf.impl);
}

TEST(ParquetConstructors) {
  given.filter = FILTER(.kind = BLOOM_KIND_PARQUET, .keys = 100);
  assert_ok(InsertRange(&given.filter, 0, 100));
  given.size = (size_t)BloomFilterParquetSize(&given.filter);
  given.bytes = NEW_ARRAY(uint8_t, given.size);
  assert_ok(BloomFilterToParquet(&given.filter, given.bytes, given.size));
  CheckConstructors(AttemptParquet, 2);
  BloomFilterDestroy(&given.filter);
}

TEST(PlansAndAbsurdOptionsAskForNothing) {
  BloomFilterPlan plan = {.struct_size = sizeof plan};
  BloomFilter bf;
  FailRequests(NO_REQUEST, NO_REQUEST);
  const BloomStatus statuses[] = {BloomFilterGetPlan(OPTIONS(.keys = 10000000000), &plan),
                                  BloomFilterInitSized(&bf, 1000000000000000000, 0.01),
                                  BloomFilterInitSized(&bf, 1000, NAN)};
  assert_int_equal(StopFailing().requests, 0);
  assert_ok(statuses[0]);
  assert_status(statuses[1], BLOOM_TOO_LARGE);
  assert_status(statuses[2], BLOOM_INVALID_RATE);
}
