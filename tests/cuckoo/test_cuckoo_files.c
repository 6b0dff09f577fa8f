/* Stored cuckoo filters. */
#include "cuckoo.h"
#include "files/fixtures/forge.h"

enum { kLayoutAt = 156, kBucketsAt = 160, kTwinsAt = 168, kStuckAt = 176, kSpareAt = 184 };
enum { kSideEntryBytes = 24, kCapacity = 100, kRepeats = 9, kMostBytes = 8192 };

typedef struct Golden {
  const char *path;
  double rate;
  size_t keys;
  uint64_t repeats; /* further inserts of key 0 */
} Golden;

/* The second has a side table, with a key's repeats and with keys that found no slot. */
static const Golden kGoldens[] = {{GOLDEN_FOLDER "/cuckoo-buckets.bloom", 0.01, kCapacity, 0},
                                  {GOLDEN_FOLDER "/cuckoo-overfull.bloom", 1e-18, 140, kRepeats}};

static BloomFilter Build(const Golden *golden) {
  BloomFilter bf = CUCKOO(.keys = kCapacity, .rate = golden->rate);
  assert_stored(InsertRange(&bf, 0, golden->keys));
  for (uint64_t i = 0; i < golden->repeats; ++i) assert_stored(InsertRange(&bf, 0, 1));
  return bf;
}

typedef struct File {
  uint8_t bytes[kMostBytes];
  size_t size;
} File;

static File Saved(const Golden *golden) {
  BloomFilter bf = Build(golden);
  File file = {.size = (size_t)BloomFilterSavedSize(&bf)};
  assert_ok(BloomFilterSaveBuffer(&bf, file.bytes, sizeof file.bytes));
  BloomFilterDestroy(&bf);
  return file;
}

static void AssertAnswers(const BloomFilter *bf, const Golden *golden) {
  assert_holds(bf, 0, golden->keys);
  assert_rate_at_most(bf, 2 * golden->rate, 5000);
  assert_int_equal(OccurrencesOf(bf, 0), 1 + golden->repeats);
  assert_int_equal(IsOverfull(bf), golden->keys > kCapacity);
}

TEST_ON_EACH_KERNEL(GoldenFilesOpenAndAreWhatEveryMachineBuilds) {
  FOR_EACH(Golden, golden, kGoldens) {
    BloomFilter built = Build(golden);
    BloomFilter loaded;
    BloomFilter mapped;
    assert_ok(BloomFilterLoad(&loaded, golden->path));
    assert_ok(BloomFilterMap(&mapped, golden->path, NULL));
    AssertAnswers(&loaded, golden);
    AssertAnswers(&mapped, golden);
    assert_same_filter(&loaded, &built);
    assert_same_filter(&mapped, &built);
    assert_status(BloomFilterRemoveU64(&mapped, KeyNumber(0)), BLOOM_READ_ONLY);
    assert_ok(RemoveRange(&loaded, 1, golden->keys - 1));
    assert_int_equal(CountPresent(&loaded, 0, golden->keys), 1);
    BloomFilterDestroy(&built);
    BloomFilterDestroy(&loaded);
    BloomFilterDestroy(&mapped);
  }
}

TEST_ON_EACH_KERNEL(AViewMayLieAtAnyAddress) {
  FOR_EACH(Golden, golden, kGoldens) {
    const File file = Saved(golden);
    for (size_t shift = 0; shift < 8; ++shift) {
      uint8_t *buffer = NEW_ARRAY(uint8_t, shift + file.size);
      BloomFilter view;
      assert_ok(
          BloomFilterView(&view, memcpy(buffer + shift, file.bytes, file.size), file.size, NULL));
      AssertAnswers(&view, golden);
      BloomFilterDestroy(&view);
      free(buffer);
    }
  }
}

static size_t SideTableAt(const File *file) {
  const size_t bits = (size_t)GetLittle(file->bytes + kBitsAt, 8);
  return kHeaderBytes + 2 * kEntryBytes + (bits + 511) / 512 * 64;
}

static BloomStatus Load(BloomFilter *bf, File *file) {
  Reseal(file->bytes, file->size);
  return BloomFilterLoadBuffer(bf, file->bytes, file->size, NULL);
}

TEST_ON_EACH_KERNEL(FieldsOutOfRangeAreRefused) {
  const File file = Saved(&kGoldens[1]);
  const uint64_t buckets = GetLittle(file.bytes + kBucketsAt, 8);
  const size_t side = SideTableAt(&file);
  const uint64_t tag = GetLittle(file.bytes + side + 8, 8);
  const struct {
    size_t at, size;
    uint64_t value;
  } edits[] = {{kRoundsAt, 4, 0},
               {kRoundsAt, 4, 63},
               {kRoundsAt, 4, 65},
               {kLayoutAt, 4, 1},
               {kBucketsAt, 8, 0},
               {kBucketsAt, 8, buckets + 2},
               {kBucketsAt, 8, buckets + (UINT64_C(1) << 32)},
               {kBitsAt, 8, 4 * 64 * buckets + 63},
               {kCapacityAt, 8, 0},
               {kCapacityAt, 8, 4 * buckets + 1},
               {kKeysAt, 8, 1000},
               {kTwinsAt, 8, 4 * buckets + 1},
               {kSpareAt, 8, 1},
               {kRateAt, 8, 0},
               {kLayoutAt + kEntryBytes, 4, 0},
               {side, 8, tag << 32}, /* print 0 */
               {side + 8, 8, buckets},
               {side + 8, 8, 1},
               {side + 16, 8, 0}};
  BloomFilter bf;
  for (size_t i = 0; i < COUNT_OF(edits); ++i) {
    File forged = file;
    PutLittle(forged.bytes + edits[i].at, edits[i].size, edits[i].value);
    if (Load(&bf, &forged) != BLOOM_DAMAGED) fail_msg("edit %zu was not refused", i);
  }
  File repeated = file;
  memcpy(repeated.bytes + side + kSideEntryBytes, repeated.bytes + side, kSideEntryBytes);
  assert_status(Load(&bf, &repeated), BLOOM_DAMAGED);
}

/* Any bytes are valid buckets. Tallies that do not match them spoil only statistics and statuses.
 */
TEST_ON_EACH_KERNEL(ForgedBucketsAndTalliesLoseNoKey) {
  uint64_t seed = 1;
  for (size_t round = 0; round < 100; ++round) {
    File file = Saved(&kGoldens[round % 2]);
    const uint64_t slots = 4 * GetLittle(file.bytes + kBucketsAt, 8);
    const size_t table = kOneTableAt + round % 2 * kEntryBytes;
    const size_t table_bytes = (size_t)GetLittle(file.bytes + kBitsAt, 8) / 8;
    for (size_t i = 0; i < table_bytes; ++i) {
      const uint8_t fills[] = {0, 0xff, (uint8_t)NextRandom(&seed)};
      file.bytes[table + i] = fills[round % 3];
    }
    PutLittle(file.bytes + kKeysAt, 8, round % 5 == 0 ? 0 : RandomBelow(&seed, slots + 1));
    PutLittle(file.bytes + kTwinsAt, 8, RandomBelow(&seed, slots + 1));
    PutLittle(file.bytes + kStuckAt, 8, round % 7 == 0 ? NextRandom(&seed) : 0);

    BloomFilter bf;
    assert_ok(Load(&bf, &file));
    RemoveRange(&bf, 0, 2000);
    assert_stored(InsertRange(&bf, 5000, 300));
    assert_stored(BloomFilterMerge(&bf, &bf));
    assert_ok(RemoveRange(&bf, 5000, 300));
    const BloomFilterStats stats = StatsOf(&bf);
    assert_true(fabs(stats.estimated_keys) < INFINITY && stats.fill <= 1 &&
                stats.present_rate <= 1);

    uint8_t *saved = SavedBytes(&bf);
    BloomFilter again;
    assert_ok(BloomFilterLoadBuffer(&again, saved, (size_t)BloomFilterSavedSize(&bf), NULL));
    assert_holds(&again, 5000, 300);
    free(saved);
    BloomFilterDestroy(&again);
    BloomFilterDestroy(&bf);
  }
}
