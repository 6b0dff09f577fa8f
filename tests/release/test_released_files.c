/* What 1.0.0 itself writes opens today, answers the same, takes more keys and merges. */
#include <dlfcn.h>

#include "core/fixtures/filters.h"

enum { kKeys = 20000, kStored = kKeys / 2, kMore = kKeys / 4, kProbes = 50000 };

static void *released;

/* 1.0.0's function of that name. */
#define OLD(name) (__extension__(__typeof__(&(name))) dlsym(released, #name))

static const Variant kReleased[] = {
    {"blocked", {.keys = kKeys}},
    {"blocked, by memory", {.max_bytes = 100000}},
    {"blocked, seeded", {.keys = kKeys, .rate = 1e-6, .seed = 1}},
    {"blocked, 128-bit hash", {.keys = kKeys, .rate = 1e-18}},
    {"blocked, own hash", {.keys = kKeys, .rate = 1e-4, .hash = OwnHash}},
    {"concurrent", {.keys = kKeys, .flags = BLOOM_FLAG_CONCURRENT}},
    {"growing", {.kind = BLOOM_KIND_GROWING}},
    {"growing, well guessed", {.kind = BLOOM_KIND_GROWING, .keys = kKeys}},
    {"growing, seeded", {.kind = BLOOM_KIND_GROWING, .keys = 100, .rate = 1e-4, .seed = 2}},
    {"growing, 1e-6", {.kind = BLOOM_KIND_GROWING, .rate = 1e-6}},
    {"growing, 1e-9", {.kind = BLOOM_KIND_GROWING, .rate = 1e-9}},
    {"growing, 1e-18", {.kind = BLOOM_KIND_GROWING, .rate = 1e-18}},
    {"growing, own hash", {.kind = BLOOM_KIND_GROWING, .hash = OwnHash}},
    {"counting", {.kind = BLOOM_KIND_COUNTING, .keys = kKeys}},
    {"counting, 128-bit hash", {.kind = BLOOM_KIND_COUNTING, .keys = kKeys, .rate = 1e-18}},
    {"counting, own hash", {.kind = BLOOM_KIND_COUNTING, .keys = kKeys, .hash = OwnHash}},
    {"parquet", {.kind = BLOOM_KIND_PARQUET, .keys = kKeys}},
    {"classic",
     {.kind = BLOOM_KIND_CLASSIC,
      .bits = 12 * kKeys + 7,
      .string_hashes = kClassicHashes,
      .string_hash_count = 3}},
};

/* One filter as 1.0.0 holds it and saves it. */
typedef struct Stored {
  BloomFilterOptions options;
  BloomOpenOptions open;
  BloomFilter old;
  uint8_t *bytes;
  size_t size;
} Stored;

static Stored Store(const Variant *variant) {
  print_message("%s\n", variant->name);
  Stored stored = {.options = variant->options,
                   .open = {sizeof stored.open, .hash = variant->options.hash,
                            .string_hashes = variant->options.string_hashes,
                            .string_hash_count = variant->options.string_hash_count}};
  stored.options.struct_size = offsetof(BloomFilterOptions, window); /* where 1.0.0's ended */
  uint64_t *keys = MakeRange(0, kStored);
  assert_ok(OLD(BloomFilterInitWithOptions)(&stored.old, &stored.options));
  assert_ok(OLD(BloomFilterInsertManyU64)(&stored.old, keys, kStored));
  free(keys);
  stored.size = (size_t)OLD(BloomFilterSavedSize)(&stored.old);
  stored.bytes = NEW_ARRAY(uint8_t, stored.size);
  assert_ok(OLD(BloomFilterSaveBuffer)(&stored.old, stored.bytes, stored.size));
  return stored;
}

static void Discard(Stored *stored) {
  OLD(BloomFilterDestroy)(&stored->old);
  free(stored->bytes);
}

static BloomFilter Load(const Stored *stored) {
  BloomFilter bf;
  assert_ok(BloomFilterLoadBuffer(&bf, stored->bytes, stored->size, &stored->open));
  return bf;
}

/* False positives included. */
static void AssertSameAnswers(const BloomFilter *bf, const BloomFilter *old) {
  static uint8_t answers[2][kProbes];
  uint64_t *keys = MakeRange(0, kProbes);
  assert_ok(BloomFilterIsExistManyU64(bf, keys, kProbes, answers[0]));
  assert_ok(OLD(BloomFilterIsExistManyU64)(old, keys, kProbes, answers[1]));
  assert_same_bytes(answers[0], answers[1], kProbes);
  assert_holds(bf, 0, kStored);
  free(keys);
}

static void AssertHoldsAllAtItsRate(const BloomFilter *bf, double promises) {
  assert_holds(bf, 0, kStored + kMore);
  const double rate = StatsOf(bf).promised_rate;
  if (rate > 0) assert_rate_at_most(bf, promises * rate, kProbes);
}

TEST(TheyAreTwoLibraries) {
  assert_string_equal(OLD(BloomVersionString)(), "1.0.0");
  assert_int_equal(BloomVersionNumber(), BLOOM_VERSION_NUMBER);
}

TEST(FiltersOpenAndAnswerTheSame) {
  FOR_EACH(Variant, variant, kReleased) {
    Stored stored = Store(variant);
    BloomFilter loaded = Load(&stored);
    BloomFilter viewed;
    assert_ok(BloomFilterView(&viewed, stored.bytes, stored.size, &stored.open));
    AssertSameAnswers(&loaded, &stored.old);
    AssertSameAnswers(&viewed, &stored.old);
    BloomFilterDestroy(&loaded);
    BloomFilterDestroy(&viewed);
    Discard(&stored);
  }
}

TEST(FiltersTakeMoreKeysAndAreSavedAgain) {
  FOR_EACH(Variant, variant, kReleased) {
    Stored stored = Store(variant);
    BloomFilter bf = Load(&stored);
    assert_ok(InsertRange(&bf, kStored,
                          variant->options.kind == BLOOM_KIND_GROWING ? 10 * kKeys : kMore));
    uint8_t *bytes = SavedBytes(&bf);
    BloomFilter again;
    assert_ok(
        BloomFilterLoadBuffer(&again, bytes, (size_t)BloomFilterSavedSize(&bf), &stored.open));
    AssertHoldsAllAtItsRate(&again, 1);
    free(bytes);
    BloomFilterDestroy(&again);
    BloomFilterDestroy(&bf);
    Discard(&stored);
  }
}

/* Either way round. The rates of growing filters add up. */
TEST(FiltersMergeWithNewOnesOfTheSameOptions) {
  FOR_EACH(Variant, variant, kReleased) {
    Stored stored = Store(variant);
    const bool grows = variant->options.kind == BLOOM_KIND_GROWING;
    for (size_t into = 0; into < 2; ++into) {
      BloomFilter pair[] = {Load(&stored), MakeFilter(&stored.options)};
      assert_ok(InsertRange(&pair[1], kStored, kMore));
      const BloomStatus status = BloomFilterMerge(&pair[into], &pair[1 - into]);
      assert_in_range(status, BLOOM_OK, grows ? BLOOM_OVERFULL : BLOOM_OK);
      AssertHoldsAllAtItsRate(&pair[into], status == BLOOM_OK ? 1 : 2);
      BloomFilterDestroy(&pair[0]);
      BloomFilterDestroy(&pair[1]);
    }
    Discard(&stored);
  }
}

TEST(FiltersOfFixedSizeAreStillWrittenAlike) {
  FOR_EACH(Variant, variant, kReleased) {
    if (variant->options.kind == BLOOM_KIND_GROWING) continue;
    Stored stored = Store(variant);
    BloomFilter bf = MakeFilter(&stored.options);
    assert_ok(InsertRange(&bf, 0, kStored));
    uint8_t *bytes = SavedBytes(&bf);
    assert_int_equal(BloomFilterSavedSize(&bf), stored.size);
    assert_same_bytes(bytes, stored.bytes, stored.size);
    free(bytes);
    BloomFilterDestroy(&bf);
    Discard(&stored);
  }
}

/* Through files, since a sparse bitmap is now saved with holes. */
TEST(BitmapsPassBothWays) {
  enum { kCapacity = 50000003, kSet = 20 };
  uint64_t *indexes = MakeNumbers(kSet, kCapacity, SPREAD_EVEN, 1);
  Bitmap old;
  Bitmap old_again;
  Bitmap today;
  assert_ok(OLD(BitmapInit)(&old, kCapacity));
  assert_ok(OLD(BitmapSetMany)(&old, indexes, kSet / 2));
  assert_ok(OLD(BitmapSave)(&old, "bitmap.bloom"));
  assert_ok(BitmapLoad(&today, "bitmap.bloom"));
  assert_ok(BitmapSetMany(&today, indexes + kSet / 2, kSet / 2));
  assert_ok(BitmapSave(&today, "bitmap.bloom"));
  assert_ok(OLD(BitmapLoad)(&old_again, "bitmap.bloom"));
  assert_ok(OLD(BitmapSetMany)(&old, indexes, kSet));
  assert_true(OLD(BitmapIsEqual)(&old, &old_again));
  OLD(BitmapDestroy)(&old);
  OLD(BitmapDestroy)(&old_again);
  BitmapDestroy(&today);
  free(indexes);
}

int main(void) {
  released = dlopen(RELEASED_LIBRARY, RTLD_NOW | RTLD_LOCAL);
  if (released == NULL) return print_error("%s\n", dlerror()), 1;
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(TheyAreTwoLibraries),
      cmocka_unit_test(FiltersOpenAndAnswerTheSame),
      cmocka_unit_test(FiltersTakeMoreKeysAndAreSavedAgain),
      cmocka_unit_test(FiltersMergeWithNewOnesOfTheSameOptions),
      cmocka_unit_test(FiltersOfFixedSizeAreStillWrittenAlike),
      cmocka_unit_test(BitmapsPassBothWays),
  };
  return RUN_ONCE(tests);
}
