/* What an earlier release itself writes opens today, answers the same, takes more keys and merges.
 * The arguments are that release's library and its version. */
#include <dlfcn.h>
#include <stdio.h>

#include "core/fixtures/filters.h"

enum { kKeys = 20000, kStored = kKeys / 2, kMore = kKeys / 4, kProbes = 50000, kWindow = 100 };

static void *released;
static const char *version;

/* That release's function of that name. */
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
    /* From 1.1.0 on. */
    {"blocked, for speed", {.keys = kKeys, .rate = 1e-4, .flags = BLOOM_FLAG_PREFER_SPEED}},
    {"growing, concurrent", {.kind = BLOOM_KIND_GROWING, .flags = BLOOM_FLAG_CONCURRENT}},
    {"window", {.kind = BLOOM_KIND_WINDOW, .window = kWindow}},
    {"window, 1e-12", {.kind = BLOOM_KIND_WINDOW, .window = kWindow, .rate = 1e-12}},
    {"static", {.kind = BLOOM_KIND_STATIC}},
    {"static, 128-bit hash", {.kind = BLOOM_KIND_STATIC, .rate = 1e-12, .seed = 3}},
    {"cuckoo", {.kind = BLOOM_KIND_CUCKOO, .keys = kKeys}},
    {"cuckoo, 1e-6", {.kind = BLOOM_KIND_CUCKOO, .keys = kKeys, .rate = 1e-6, .hash = OwnHash}},
    {"cuckoo, 128-bit hash", {.kind = BLOOM_KIND_CUCKOO, .keys = kKeys, .rate = 1e-15}},
};
enum { kVariantsOfTheFirst = 18 };

static bool IsTheFirst(void) { return strcmp(version, "1.0.0") == 0; }

#define FOR_EACH_RELEASED(variant)                                                          \
  for (const Variant *(variant) = kReleased;                                                \
       (variant) != kReleased + (IsTheFirst() ? kVariantsOfTheFirst : COUNT_OF(kReleased)); \
       ++(variant))

static bool IsKind(const Variant *variant, uint32_t kind) { return variant->options.kind == kind; }

static bool Grows(const Variant *variant) {
  return IsKind(variant, BLOOM_KIND_GROWING) || IsKind(variant, BLOOM_KIND_WINDOW);
}

/* One filter as that release holds it and saves it. */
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
  /* Where that release's options ended. */
  stored.options.struct_size =
      (uint32_t)(offsetof(BloomFilterOptions, window) + (IsTheFirst() ? 0 : sizeof(uint64_t)));
  uint64_t *keys = MakeRange(0, kStored);
  assert_ok(OLD(BloomFilterInitWithOptions)(&stored.old, &stored.options));
  for (size_t quarter = 0; quarter < 4; ++quarter) {
    if (IsKind(variant, BLOOM_KIND_WINDOW)) {
      assert_ok(OLD(BloomFilterAdvance)(&stored.old, quarter * kWindow / 4));
    }
    assert_ok(
        OLD(BloomFilterInsertManyU64)(&stored.old, keys + quarter * kStored / 4, kStored / 4));
  }
  if (IsKind(variant, BLOOM_KIND_STATIC)) assert_ok(OLD(BloomFilterFreeze)(&stored.old));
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
  assert_string_equal(OLD(BloomVersionString)(), version);
  assert_true(OLD(BloomVersionString) != BloomVersionString);
  assert_int_equal(BloomVersionNumber(), BLOOM_VERSION_NUMBER);
}

TEST(FiltersOpenAndAnswerTheSame) {
  FOR_EACH_RELEASED(variant) {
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
  FOR_EACH_RELEASED(variant) {
    if (IsKind(variant, BLOOM_KIND_STATIC)) continue;
    Stored stored = Store(variant);
    BloomFilter bf = Load(&stored);
    assert_ok(InsertRange(&bf, kStored, Grows(variant) ? 10 * kKeys : kMore));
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
  FOR_EACH_RELEASED(variant) {
    if (IsKind(variant, BLOOM_KIND_STATIC) || IsKind(variant, BLOOM_KIND_WINDOW)) continue;
    Stored stored = Store(variant);
    for (size_t into = 0; into < 2; ++into) {
      BloomFilter pair[] = {Load(&stored), MakeFilter(&stored.options)};
      assert_ok(InsertRange(&pair[1], kStored, kMore));
      const BloomStatus status = BloomFilterMerge(&pair[into], &pair[1 - into]);
      assert_in_range(status, BLOOM_OK, Grows(variant) ? BLOOM_OVERFULL : BLOOM_OK);
      AssertHoldsAllAtItsRate(&pair[into], status == BLOOM_OK ? 1 : 2);
      BloomFilterDestroy(&pair[0]);
      BloomFilterDestroy(&pair[1]);
    }
    Discard(&stored);
  }
}

TEST(FiltersOfFixedSizeAreStillWrittenAlike) {
  FOR_EACH_RELEASED(variant) {
    if (Grows(variant)) continue;
    Stored stored = Store(variant);
    BloomFilter bf = MakeFilter(&stored.options);
    assert_ok(InsertRange(&bf, 0, kStored));
    if (IsKind(variant, BLOOM_KIND_STATIC)) assert_ok(BloomFilterFreeze(&bf));
    uint8_t *bytes = SavedBytes(&bf);
    assert_int_equal(BloomFilterSavedSize(&bf), stored.size);
    assert_same_bytes(bytes, stored.bytes, stored.size);
    free(bytes);
    BloomFilterDestroy(&bf);
    Discard(&stored);
  }
}

TEST(AWindowKeepsItsTimeAndForgetsAlike) {
  FOR_EACH_RELEASED(variant) {
    if (!IsKind(variant, BLOOM_KIND_WINDOW)) continue;
    Stored stored = Store(variant);
    BloomFilter bf = Load(&stored);
    assert_status(BloomFilterAdvance(&bf, kWindow / 2), BLOOM_TIME_WENT_BACK);
    assert_ok(BloomFilterAdvance(&bf, kWindow * 3 / 2));
    assert_holds(&bf, kStored / 2, kStored / 2);
    assert_between(CountPresent(&bf, 0, kStored / 2), 0, MostHits(kStored / 2, 0.01));
    BloomFilterDestroy(&bf);
    Discard(&stored);
  }
}

/* Repeats put entries in the side table, and a label changes the file's version. */
TEST(RepeatsAndLabelsAreKept) {
  enum { kRepeats = 40, kRepeated = 100 };
  if (IsTheFirst()) return;
  FOR_EACH_RELEASED(variant) {
    if (!IsKind(variant, BLOOM_KIND_COUNTING) && !IsKind(variant, BLOOM_KIND_CUCKOO)) continue;
    Stored stored = Store(variant);
    uint64_t *keys = MakeRange(kStored, kRepeated);
    for (int i = 0; i < kRepeats; ++i) {
      assert_ok(OLD(BloomFilterInsertManyU64)(&stored.old, keys, kRepeated));
    }
    assert_ok(OLD(BloomFilterSetLabel)(&stored.old, "a note"));
    assert_ok(OLD(BloomFilterSave)(&stored.old, "repeats.bloom"));
    BloomFilter bf;
    assert_ok(BloomFilterLoadWithOptions(&bf, "repeats.bloom", &stored.open));
    assert_string_equal(BloomFilterGetLabel(&bf), "a note");
    for (int i = 0; i < kRepeats; ++i) assert_ok(RemoveRange(&bf, kStored, kRepeated));
    assert_holds(&bf, 0, kStored);
    assert_between(CountPresent(&bf, kStored, kRepeated), 0, MostHits(kRepeated, 0.01));
    free(keys);
    BloomFilterDestroy(&bf);
    Discard(&stored);
  }
}

/* As during an upgrade, when processes of both releases run. */
TEST(LiveFilesAreSharedWithIt) {
  if (IsTheFirst()) return;
  const BloomFilterOptions options = {offsetof(BloomFilterOptions, window), .keys = kKeys};
  uint64_t *keys = MakeRange(0, kStored);
  BloomFilter old;
  BloomFilter today;
  (void)remove("filter.live");
  assert_ok(OLD(BloomFilterOpenShared)(&old, "filter.live", &options));
  assert_ok(BloomFilterOpenShared(&today, "filter.live", &options));
  assert_ok(OLD(BloomFilterInsertManyU64)(&old, keys, kStored / 2));
  assert_ok(InsertRange(&today, kStored / 2, kStored / 2));
  AssertSameAnswers(&today, &old);
  OLD(BloomFilterDestroy)(&old);
  BloomFilterDestroy(&today);
  free(keys);

  Bitmap old_bits;
  Bitmap bits;
  (void)remove("bitmap.live");
  assert_ok(OLD(BitmapOpenShared)(&old_bits, "bitmap.live", 1000));
  assert_ok(BitmapOpenShared(&bits, "bitmap.live", 1000));
  assert_ok(OLD(BitmapSet)(&old_bits, 7));
  assert_ok(BitmapSet(&bits, 999));
  assert_true(BitmapTest(&bits, 7) && OLD(BitmapTest)(&old_bits, 999));
  OLD(BitmapDestroy)(&old_bits);
  BitmapDestroy(&bits);
}

/* The same key for each type: as that release is given it, and in another spelling. */
static const char *const kSpellings[][2] = {[BLOOM_KEYS_TEXT] = {"-5", "-5"},
                                            [BLOOM_KEYS_CASEFOLD] = {"Fu\xc3\x9f", "FUSS"},
                                            [BLOOM_KEYS_HEX] = {"0xC0FFEE", "c0ffee"},
                                            [BLOOM_KEYS_U64] = {"-5", "18446744073709551611"},
                                            [BLOOM_KEYS_IPV4] = {"192.0.2.1", " 192.0.2.1"}};

static bool HasKeyTypes(void) { return strcmp(version, "1.2.0") >= 0; }

static void AssertHoldsTyped(const BloomFilter *bf, uint32_t type) {
  assert_int_equal(BloomFilterGetKeyType(bf), type);
  assert_true(BloomFilterIsExistText(bf, kSpellings[type][1], strlen(kSpellings[type][1])));
  assert_true(BloomFilterIsExistI64(bf, 42));
  assert_int_equal(BloomFilterIsExistI64(bf, -5),
                   type == BLOOM_KEYS_TEXT || type == BLOOM_KEYS_U64);
}

TEST(TypedFilesOfEveryKindKeepTheirKeys) {
  if (!HasKeyTypes()) return;
  for (uint32_t kind = 0; BloomKindName(kind) != NULL; ++kind) {
    for (uint32_t type = 1; kind != BLOOM_KIND_CLASSIC && type < COUNT_OF(kSpellings); ++type) {
      BloomFilter old;
      BloomFilter today;
      assert_ok(OLD(BloomFilterInitWithOptions)(
          &old, OPTIONS(.kind = kind, .keys = 100, .rate = 1e-6, .key_type = type,
                        .window = kind == BLOOM_KIND_WINDOW ? kWindow : 0)));
      assert_ok(OLD(BloomFilterInsert)(&old, kSpellings[type][0]));
      assert_ok(OLD(BloomFilterInsertU64)(&old, 42));
      if (kind == BLOOM_KIND_STATIC) assert_ok(OLD(BloomFilterFreeze)(&old));
      assert_ok(OLD(BloomFilterSave)(&old, "typed.bloom"));
      assert_ok(BloomFilterLoad(&today, "typed.bloom"));
      AssertHoldsTyped(&today, type);
      BloomFilterDestroy(&today);
      OLD(BloomFilterDestroy)(&old);
    }
  }
}

TEST(TypedLiveFilesAreSharedWithIt) {
  if (!HasKeyTypes()) return;
  for (uint32_t type = 1; type < COUNT_OF(kSpellings); ++type) {
    BloomFilter old;
    BloomFilter today;
    (void)remove("typed.live");
    assert_ok(
        OLD(BloomFilterOpenShared)(&old, "typed.live", OPTIONS(.keys = 100, .key_type = type)));
    assert_ok(BloomFilterOpenShared(&today, "typed.live", NULL));
    assert_ok(OLD(BloomFilterInsert)(&old, kSpellings[type][0]));
    assert_ok(BloomFilterInsertI64(&today, 42));
    AssertHoldsTyped(&today, type);
    assert_true(OLD(BloomFilterIsExistU64)(&old, 42));
    BloomFilterDestroy(&today);
    OLD(BloomFilterDestroy)(&old);
  }
}

TEST(BareFiltersHoldTheirKeys) {
  if (!HasKeyTypes()) return; /* they came in the same release */
  static const size_t kCounts[] = {1, 10, 100, 900, 1000, 1100, kKeys};
  static const double kRates[] = {0.1, 0.01, 1e-4, 1e-6};
  static uint64_t hashes[kProbes];
  for (size_t i = 0; i < kProbes; ++i) hashes[i] = OLD(BloomBareHash)(&i, sizeof i);
  assert_true(hashes[0] == BloomBareHash(&(size_t){0}, sizeof(size_t)));
  FOR_EACH(size_t, count, kCounts) FOR_EACH(double, rate, kRates) {
    const size_t size = OLD(BloomBareSize)(*count, *rate);
    assert_int_equal(BloomBareSize(*count, *rate), size);
    uint8_t *bytes = NEW_ARRAY(uint8_t, size);
    assert_ok(OLD(BloomBareBuild)(bytes, size, hashes, *count));
    for (size_t i = 0; i < kProbes; ++i) {
      assert_int_equal(BloomBareIsExist(bytes, size, hashes[i]),
                       i < *count || OLD(BloomBareIsExist)(bytes, size, hashes[i]));
    }
    free(bytes);
  }
}

/* Through files, since a sparse bitmap is saved with holes. */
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

int main(int argc, char **argv) {
  if (argc != 3) return print_error("usage: %s LIBRARY VERSION\n", argv[0]), 2;
  version = argv[2];
  released = dlopen(argv[1], RTLD_NOW | RTLD_LOCAL);
  if (released == NULL) return print_error("%s\n", dlerror()), 1;
  return RunTests();
}
