/* Digests that are chosen to crowd one bucket, or a range of them. */
#include "core/fixtures/filters.h"

static uint64_t steps;

#ifdef COUNTS_STEPS
// NOLINTBEGIN(bugprone-reserved-identifier): the compiler calls it
void __sanitizer_cov_trace_pc(void);
void __sanitizer_cov_trace_pc(void) { ++steps; }
// NOLINTEND(bugprone-reserved-identifier)
#endif

/* Undoes `next` of docs/format.md, for values of x that share their top bits. */
static BloomDigest *MakeCrowd(size_t count, int shared_bits, bool is_wide, uint64_t seed) {
  BloomDigest *digests = NEW_ARRAY(BloomDigest, count);
  for (size_t i = 0; i < count; ++i) {
    const uint64_t x = 0x6000000000000000 ^ (NextRandom(&seed) >> 1 >> (shared_bits - 1));
    const uint64_t high = is_wide ? NextRandom(&seed) : 0;
    const uint64_t folded = (x - high) * 0xf1de83e19937733d;
    digests[i] = (BloomDigest){folded ^ folded >> 32, high};
  }
  return digests;
}

static size_t CountFound(const BloomFilter *bf, const BloomDigest *digests, size_t count) {
  uint8_t *found = NEW_ARRAY(uint8_t, count);
  assert_ok(BloomFilterIsExistManyDigests(bf, digests, count, found));
  size_t total = 0;
  for (size_t i = 0; i < count; ++i) total += found[i];
  free(found);
  return total;
}

/* Inserts, growth, a reload, a merge and look-ups. */
static void CheckCrowd(const BloomFilterOptions *options, int shared_bits, size_t count) {
  const bool is_wide = options->rate < 1e-9;
  BloomDigest *crowd = MakeCrowd(count, shared_bits, is_wide, 1);
  BloomDigest *strangers = MakeCrowd(count, shared_bits, is_wide, 2);
  steps = 0;
  BloomFilter bf = MakeFilter(options);
  assert_ok(BloomFilterInsertManyDigests(&bf, crowd, count));
  assert_ok(InsertRange(&bf, 0, 2 * count)); /* so that the crowd's buckets are split */
  assert_between(BloomFilterByteSize(&bf), 0, 256 * KIB + 80 * count);
  BloomFilter loaded = Reopened(&bf);
  if (options->kind == BLOOM_KIND_GROWING) {
    BloomFilterDestroy(&bf);
    bf = MakeFilter(options);
    assert_in_range(BloomFilterMerge(&bf, &loaded), BLOOM_OK,
                    options->keys > 0 ? BLOOM_OVERFULL : BLOOM_OK);
  }
  assert_int_equal(CountFound(&bf, crowd, count), count);
  assert_int_equal(CountFound(&loaded, crowd, count), count);
  assert_holds(&bf, 0, 2 * count);
  /* Their checks still tell them apart. A guess's block is simply full. */
  if (is_wide && options->keys == 0) assert_in_range(CountFound(&bf, strangers, count), 0, 2);
  BloomFilterDestroy(&bf);
  BloomFilterDestroy(&loaded);
  free(crowd);
  free(strangers);
  /* Scanning the larger crowd for each key would take over ten times this. */
  assert_between(steps, 0, 50 * (double)count * pow(log2((double)count), 2));
}

TEST(CrowdsTakeLinearTimeAndMemory) {
  const BloomFilterOptions *all[] = {
      OPTIONS(.kind = BLOOM_KIND_GROWING, .rate = 0.01),
      OPTIONS(.kind = BLOOM_KIND_GROWING, .rate = 1e-12),
      OPTIONS(.kind = BLOOM_KIND_GROWING, .rate = 1e-12, .keys = 500),
      OPTIONS(.kind = BLOOM_KIND_GROWING, .rate = 1e-12, .flags = BLOOM_FLAG_CONCURRENT),
      OPTIONS(.kind = BLOOM_KIND_WINDOW, .rate = 1e-12, .window = 10)};
  const int shared_bits[] = {6, 10, 20, 64};
  for (size_t i = 0; i < COUNT_OF(all); ++i) {
    FOR_EACH(int, bits, shared_bits) {
      CheckCrowd(all[i], *bits, 2000);
      CheckCrowd(all[i], *bits, 20000);
    }
  }
#ifdef COUNTS_STEPS
  assert_true(steps > 0);
#endif
}

/* The crowd's first keys have no checks and few bits of slot left, and the last have all. */
TEST(ACrowdMatchesEntriesOfEveryLength) {
  enum { kPart = 300, kParts = 4 };
  const double rates[kParts] = {1e-2, 1e-4, 1e-6, 1e-8};
  BloomDigest *crowd = MakeCrowd(kParts * kPart, 9, false, 1);
  BloomFilter all = FILTER(.kind = BLOOM_KIND_GROWING, .rate = 0.5);
  for (size_t part = 0; part < kParts; ++part) {
    BloomFilter bf = FILTER(.kind = BLOOM_KIND_GROWING);
    assert_ok(BloomFilterSetRate(&bf, rates[part]));
    assert_ok(InsertRange(&bf, 0, 5000 * part));
    assert_ok(BloomFilterInsertManyDigests(&bf, crowd + part * kPart, kPart));
    assert_ok(BloomFilterMerge(&all, &bf));
    assert_int_equal(CountFound(&all, crowd, (part + 1) * kPart), (part + 1) * kPart);
    BloomFilterDestroy(&bf);
  }
  BloomFilterDestroy(&all);
  free(crowd);
}
