/* What a growing filter takes from a host's allocator, and how one that is loaded goes on. */
#include "core/fixtures/filters.h"

static size_t bytes_in_use;
static size_t largest_request;

enum { kHeader = 16 }; /* holds the block's size */

static void *CountAndAllocate(size_t size, void *context) {
  (void)context;
  uint8_t *block = NEW_ARRAY(uint8_t, kHeader + size);
  memcpy(block, &size, sizeof size);
  bytes_in_use += size;
  if (size > largest_request) largest_request = size;
  return block + kHeader;
}

static void CountAndRelease(void *memory, void *context) {
  (void)context;
  uint8_t *block = (uint8_t *)memory - kHeader;
  size_t size = 0;
  memcpy(&size, block, sizeof size);
  bytes_in_use -= size;
  free(block);
}

/* Only the first case to call it can set the allocator. */
static void UseCountingAllocator(void) {
  static bool is_set;
  const BloomAllocator allocator = {sizeof allocator, .allocate = CountAndAllocate,
                                    .release = CountAndRelease};
  if (!is_set) assert_ok(BloomSetAllocator(&allocator));
  is_set = true;
}

static void Replace(BloomFilter *bf, BloomFilter by) {
  BloomFilterDestroy(bf);
  *bf = by;
}

TEST(ASmallGuessStaysSmallThoughCopiedLoadedOrMerged) {
  UseCountingAllocator();
  const struct { size_t keys, most_bytes; } cases[] = {{100, 1500}, {300, 3000}, {1500, 8000}};
  for (size_t i = 0; i < COUNT_OF(cases); ++i) {
    BloomFilter bf = FILTER(.kind = BLOOM_KIND_GROWING, .keys = 100, .key_type = BLOOM_KEYS_TEXT);
    for (size_t key = 0; key < cases[i].keys; ++key)
      assert_ok(BloomFilterInsertU64(&bf, KeyNumber(key)));
    const uint64_t table_bytes = BloomFilterByteSize(&bf);
    assert_between(bytes_in_use, table_bytes, cases[i].most_bytes);
    Replace(&bf, Reopened(&bf));
    assert_between(bytes_in_use, table_bytes, cases[i].most_bytes);
    BloomFilter copy = CopyOf(&bf);
    assert_ok(BloomFilterMerge(&copy, &bf));
    Replace(&bf, copy);
    assert_between(bytes_in_use, table_bytes, cases[i].most_bytes);
    assert_holds(&bf, 0, cases[i].keys);
    assert_rate_at_most(&bf, 0.01, 50000);
    BloomFilterDestroy(&bf);
  }
}

/* Growth takes about as long as zeroing and filling the block that it asks for. */
TEST(ItGrowsInSmallBlocksEvenAfterLoading) {
  UseCountingAllocator();
  BloomFilter bf = FILTER(.kind = BLOOM_KIND_GROWING, .keys = 100);
  for (size_t held = 0; held < 2000000; held += 20000) {
    if (held == 1300000) Replace(&bf, Reopened(&bf));
    largest_request = 0;
    assert_ok(InsertRange(&bf, held, 20000));
    assert_between(largest_request, 0, 2 * MIB + KIB);
    assert_between(bytes_in_use, 0, 1.4 * (double)BloomFilterByteSize(&bf));
  }
  assert_holds(&bf, 0, 2000000);
  BloomFilterDestroy(&bf);
}

/* A view reads whole rows where they lie, and the filter itself has them packed. */
static void AssertAnswersAsItsView(const BloomFilter *bf, const BloomDigest *digests,
                                   size_t count) {
  uint8_t *bytes = SavedBytes(bf);
  BloomFilter view;
  assert_ok(BloomFilterView(&view, bytes, (size_t)BloomFilterSavedSize(bf), NULL));
  assert_true(BloomFilterByteSize(bf) < BloomFilterByteSize(&view));
  for (size_t i = 0; i < count; ++i) {
    assert_int_equal(BloomFilterIsExistDigest(bf, &digests[i]),
                     BloomFilterIsExistDigest(&view, &digests[i]));
  }
  BloomFilterDestroy(&view);
  free(bytes);
}

/* Whether the digest is remixed to the first 1/64 of the line. Such digests overflow a bucket. */
static bool IsCrowded(uint64_t low) { return (low ^ low >> 32) * 0x9e3779b97f4a7c15 >> 58 == 0; }

TEST_ON_EACH_KERNEL(PackedRowsAnswerAsWholeOnes) {
  enum { kHeld = 600, kAsked = 20000 };
  UseCountingAllocator();
  static BloomDigest digests[kAsked];
  const double rates[] = {1e-2, 1e-3, 1e-6, 1e-18};
  FOR_EACH(double, rate, rates) for (int crowded = 0; crowded < 2; ++crowded) {
    uint64_t seed = 1;
    for (size_t i = 0; i < kAsked;) {
      digests[i].low = NextRandom(&seed);
      i += !crowded || IsCrowded(digests[i].low);
    }
    BloomFilter bf = FILTER(.kind = BLOOM_KIND_GROWING, .keys = 10, .rate = *rate);
    assert_ok(BloomFilterInsertManyDigests(&bf, digests, kHeld));
    for (size_t i = 0; i < kHeld; ++i) assert_true(BloomFilterIsExistDigest(&bf, &digests[i]));
    AssertAnswersAsItsView(&bf, digests, kAsked);
    BloomFilterDestroy(&bf);
  }
}

/* No writer leaves an empty slot within a full row, but a reader accepts one. */
TEST(AFileWithAGapInAFullRowCanBeSavedAndLoadedAgain) {
  enum { kRows = 224, kRowBytes = 64, kTablesAt = 128 + 5 * 64 };
  UseCountingAllocator();
  BloomFilter bf = FILTER(.kind = BLOOM_KIND_GROWING, .keys = 10);
  const size_t rows_at = kTablesAt + (size_t)BloomFilterByteSize(&bf); /* after the guess */
  for (uint64_t seed = 1, held = 0; held < 600;) {
    const BloomDigest digest = {NextRandom(&seed), 0};
    if (!IsCrowded(digest.low)) continue;
    assert_ok(BloomFilterInsertDigest(&bf, &digest));
    ++held;
  }
  const size_t size = (size_t)BloomFilterSavedSize(&bf);
  uint8_t *bytes = SavedBytes(&bf);
  BloomFilterDestroy(&bf);
  size_t gaps = 0;
  for (size_t row = 0; row < kRows; ++row) {
    uint8_t *slots = bytes + rows_at + row * kRowBytes;
    if ((slots[kRowBytes - 2] | slots[kRowBytes - 1]) == 0) continue;
    slots[10] = slots[11] = 0;
    ++gaps;
  }
  assert_between(gaps, 1, 8);
  const BloomOpenOptions options = {sizeof options, .flags = BLOOM_FLAG_SKIP_CHECKSUM};
  assert_ok(BloomFilterLoadBuffer(&bf, bytes, size, &options));
  Replace(&bf, Reopened(&bf));
  assert_ok(InsertRange(&bf, 0, 10000));
  Replace(&bf, Reopened(&bf));
  assert_holds(&bf, 0, 10000);
  BloomFilterDestroy(&bf);
  free(bytes);
}

/* As a server's replica does. The keys repeat, and the original takes them one at a time. */
TEST_ON_EACH_KERNEL(ALoadedFilterGrowsAsTheOriginalInBatchesOfAnySize) {
  enum { kKeys = 30000 };
  UseCountingAllocator();
  static uint8_t is_new[kKeys];
  uint64_t *keys = MakeNumbers(kKeys, 2 * kKeys, SPREAD_EVEN, 1);
  const uint64_t guesses[] = {0, 1, 100, 10000};
  const double rates[] = {1e-2, 1e-3, 1e-9};
  uint64_t seed = 1;
  FOR_EACH(uint64_t, guess, guesses) FOR_EACH(double, rate, rates) {
    BloomFilter original = FILTER(.kind = BLOOM_KIND_GROWING, .keys = *guess, .rate = *rate);
    BloomFilter replica = Reopened(&original);
    for (size_t done = 0, count = 1; done + count <= kKeys;) {
      assert_ok(BloomFilterInsertIsNewManyU64(&replica, keys + done, count, is_new));
      for (size_t i = 0; i < count; ++i) {
        int fresh = 0;
        assert_ok(BloomFilterInsertIsNewU64(&original, keys[done + i], &fresh));
        assert_int_equal(fresh, is_new[i]);
      }
      assert_same_filter(&replica, &original);
      if (RandomBelow(&seed, 2) == 0) Replace(&replica, Reopened(&replica));
      done += count;
      count = 1 + (size_t)RandomBelow(&seed, 30 + done / 4);
    }
    BloomFilterDestroy(&original);
    BloomFilterDestroy(&replica);
  }
  free(keys);
}
