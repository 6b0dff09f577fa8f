/* Static filters as files. */
#include "files/fixtures/forge.h"
#include "static.h"

enum { kBucketsAt = 160, kShortBlocksAt = 168 }; /* in the first table's entry */

/* Each holds the integers from 0 to keys - 1. Of the next kStrangers, `passing` test present. */
typedef struct Golden {
  const char *path;
  const BloomFilterOptions *options;
  size_t keys;
  size_t passing;
} Golden;

enum { kStrangers = 10000 };

static const Golden kGoldens[] = {
    {GOLDEN_FOLDER "/static.bloom", OPTIONS(.kind = BLOOM_KIND_STATIC, .rate = 0.1), 20000, 972},
    {GOLDEN_FOLDER "/static-wide.bloom",
     OPTIONS(.kind = BLOOM_KIND_STATIC, .rate = 1e-9, .seed = 0x8899aabbccddeeff), 2000, 0},
    {GOLDEN_FOLDER "/static-caller.bloom",
     OPTIONS(.kind = BLOOM_KIND_STATIC, .rate = 1e-3, .hash = OwnHash), 500, 8}};

static BloomFilter Build(const Golden *golden) {
  BloomFilter bf = MakeFilter(golden->options);
  for (uint64_t key = 0; key < golden->keys; ++key) assert_ok(BloomFilterInsertU64(&bf, key));
  assert_ok(BloomFilterFreeze(&bf));
  return bf;
}

/* A batch's count, having checked each answer against a single call's. */
static size_t CountIntegers(const BloomFilter *bf, uint64_t first, size_t count) {
  uint64_t *keys = NEW_ARRAY(uint64_t, count);
  uint8_t *results = NEW_ARRAY(uint8_t, count);
  for (size_t i = 0; i < count; ++i) keys[i] = first + i;
  assert_ok(BloomFilterIsExistManyU64(bf, keys, count, results));
  size_t present = 0;
  for (size_t i = 0; i < count; ++i) {
    assert_int_equal(results[i], BloomFilterIsExistU64(bf, keys[i]));
    present += results[i];
  }
  free(keys);
  free(results);
  return present;
}

TEST_ON_EACH_KERNEL(GoldenFilesAnswerAndAreBuiltAlike) {
  FOR_EACH(Golden, golden, kGoldens) {
    const BloomOpenOptions open = {.struct_size = sizeof open, .hash = golden->options->hash};
    BloomFilter built = Build(golden);
    const size_t size = (size_t)BloomFilterSavedSize(&built);
    uint8_t *odd = NEW_ARRAY(uint8_t, size + 1);
    assert_ok(BloomFilterSaveBuffer(&built, odd + 1, size));

    BloomFilter opened[4];
    assert_ok(BloomFilterLoadWithOptions(&opened[0], golden->path, &open));
    assert_ok(BloomFilterMap(&opened[1], golden->path, &open));
    assert_ok(BloomFilterView(&opened[2], odd + 1, size, &open));
    opened[3] = CopyOf(&opened[1]);
    for (BloomFilter *bf = opened; bf != opened + COUNT_OF(opened); ++bf) {
      assert_int_equal(CountIntegers(bf, 0, golden->keys), golden->keys);
      assert_int_equal(CountIntegers(bf, golden->keys, kStrangers), golden->passing);
      assert_int_equal(StatsOf(bf).capacity, golden->keys);
      assert_status(BloomFilterInsert(bf, "late"), BLOOM_READ_ONLY);
      assert_same_filter(bf, &built);
      BloomFilterDestroy(bf);
    }
    BloomFilterDestroy(&built);
    free(odd);
  }
}

TEST_ON_EACH_KERNEL(ForgedEntriesAreRefused) {
  static const struct Forgery {
    size_t at;
    size_t size;
    uint64_t change; /* is XORed in */
  } kForgeries[] = {{kBitsAt, 8, 1},
                    {kCapacityAt, 8, 1},
                    {kKeysAt, 8, 1 << 20},
                    {kRoundsAt, 4, 7},
                    {kRoundsAt, 4, 8},
                    {kRoundsAt, 4, 64},
                    {kRoundsAt + 4, 4, 1},
                    {kBucketsAt, 8, 64},
                    {kBucketsAt + 4, 4, 1},
                    {kShortBlocksAt, 8, 1 << 20},
                    {kShortBlocksAt + 4, 4, 1},
                    {kShortBlocksAt + 8, 8, 1},
                    {kShortBlocksAt + 16, 8, 1},
                    {kRateAt + 7, 1, 0x80}};
  BloomFilter bf = Frozen(STATIC(.rate = 0.01), 2000);
  const size_t size = (size_t)BloomFilterSavedSize(&bf);
  FOR_EACH(struct Forgery, forgery, kForgeries) {
    uint8_t *bytes = SavedBytes(&bf);
    uint8_t *field = bytes + forgery->at;
    PutLittle(field, forgery->size, GetLittle(field, forgery->size) ^ forgery->change);
    Reseal(bytes, size);
    assert_status(BloomFilterView(&(BloomFilter){0}, bytes, size, NULL), BLOOM_DAMAGED);
    free(bytes);
  }
  BloomFilterDestroy(&bf);
}

/* Fills in an entry with a shape that the builder may never choose. Returns the table's bytes. */
static size_t ForgeEntry(uint8_t *entry, uint64_t *state) {
  const uint64_t buckets = 1 + RandomBelow(state, RandomBelow(state, 4) == 0 ? 1100 : 3);
  const uint64_t blocks = buckets + (buckets + 511) / 512;
  const uint64_t columns = 1 + RandomBelow(state, 64);
  const uint64_t short_blocks = columns == 1 ? 0 : RandomBelow(state, blocks + 1);
  const uint64_t used = 4 * (blocks * columns - short_blocks) + (buckets + 3) / 4 + 32;
  const uint64_t bytes = (used + 63) / 64 * 64;
  PutLittle(entry + kBitsAt, 8, 8 * bytes);
  PutLittle(entry + kRoundsAt, 4, columns);
  PutLittle(entry + kBucketsAt, 8, buckets);
  PutLittle(entry + kShortBlocksAt, 8, short_blocks);
  return (size_t)bytes;
}

/* The bytes are viewed in place, so a sanitizer sees a look-up that overruns the last table. */
TEST_ON_EACH_KERNEL(AnyTablesAreSafeToAsk) {
  static const double kRates[] = {0.01, 1e-12};
  uint64_t state = 1;
  for (size_t trial = 0; trial < 120; ++trial) {
    const size_t layers = trial < 4 ? 32 + trial / 2 : 1 + trial % 3;
    uint8_t preamble[kHeaderBytes + 33 * kEntryBytes] = {0};
    BloomFilter bf = Frozen(STATIC(.rate = kRates[trial % 2]), 0);
    uint8_t *bytes = SavedBytes(&bf);
    memcpy(preamble, bytes, kHeaderBytes);
    BloomFilterDestroy(&bf);
    free(bytes);

    PutLittle(preamble + kTableCountAt, 4, layers);
    const size_t tables_at = kHeaderBytes + layers * kEntryBytes;
    size_t size = tables_at + kChecksumBytes;
    for (size_t i = 0; i < layers; ++i) size += ForgeEntry(preamble + i * kEntryBytes, &state);
    bytes = NEW_ARRAY(uint8_t, size);
    memcpy(bytes, preamble, tables_at);
    const bool bump_all = trial % 5 == 0;
    for (size_t at = tables_at; at < size; at += 8) {
      PutLittle(bytes + at, 8, bump_all ? UINT64_MAX : NextRandom(&state));
    }
    Reseal(bytes, size);

    assert_status(BloomFilterView(&bf, bytes, size, NULL), layers > 32 ? BLOOM_DAMAGED : BLOOM_OK);
    if (layers <= 32) {
      assert_in_range(CountIntegers(&bf, 0, 1001), 0, bump_all ? 0 : 1001);
      assert_between(StatsOf(&bf).present_rate, 0, bump_all ? 0 : 1);
    }
    BloomFilterDestroy(&bf);
    free(bytes);
  }
}
