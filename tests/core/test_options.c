/* Bad options, and structs from callers built against older or newer headers. */
#include "fixtures/filters.h"

static void CheckRefused(const BloomFilterOptions *options, BloomStatus expected) {
  BloomFilterPlan plan = {.struct_size = sizeof plan, .keys = 77};
  BloomFilter bf = {(struct BloomFilterImpl *)&plan}; /* garbage, which Init must not read */
  assert_status(BloomFilterInitWithOptions(&bf, options), expected);
  assert_null(bf.impl);
  assert_status(BloomFilterGetPlan(options, &plan), expected);
  assert_int_equal(plan.keys, 77);
}

#define REFUSED(status, ...) CheckRefused(OPTIONS(__VA_ARGS__), status)
#define CLASSIC .kind = BLOOM_KIND_CLASSIC, .string_hashes = kClassicHashes, .string_hash_count = 3

TEST(AbsurdRates) {
  BloomStatus (*const inits[])(BloomFilter *, uint64_t, double) = {
      BloomFilterInitSized, BloomFilterInitGrowing, BloomFilterInitCounting,
      BloomFilterInitParquet};
  const double rates[] = {0, -0.0, 1, 2, -0.01, NAN, INFINITY, 0.99 * BLOOM_MIN_RATE};
  FOR_EACH(double, rate, rates) {
    if (*rate != 0) REFUSED(BLOOM_INVALID_RATE, .keys = 100, .rate = *rate);
    for (size_t i = 0; i < COUNT_OF(inits); ++i) {
      BloomFilter bf;
      assert_status(inits[i](&bf, 100, *rate), BLOOM_INVALID_RATE);
      assert_null(bf.impl);
    }
  }
}

TEST(AbsurdSizes) {
  const uint32_t kinds[] = {BLOOM_KIND_BLOCKED, BLOOM_KIND_COUNTING, BLOOM_KIND_PARQUET};
  FOR_EACH(uint32_t, kind, kinds) {
    REFUSED(BLOOM_INVALID_SIZE, .kind = *kind, .rate = 0.01);
    REFUSED(BLOOM_INVALID_SIZE, .kind = *kind, .max_bytes = 1);
    REFUSED(BLOOM_TOO_LARGE, .kind = *kind, .keys = 1000000000000000000);
    REFUSED(BLOOM_TOO_LARGE, .kind = *kind, .keys = UINT64_MAX, .rate = 0.99);
    REFUSED(BLOOM_TOO_LARGE, .kind = *kind, .max_bytes = BLOOM_MAX_TABLE_BYTES + 1);
    REFUSED(BLOOM_RATE_UNREACHABLE, .kind = *kind, .keys = 1000000, .max_bytes = 1024);
    REFUSED(BLOOM_RATE_UNREACHABLE, .kind = *kind, .keys = UINT64_MAX, .max_bytes = 1024);
  }
  CheckRefused(NULL, BLOOM_INVALID_SIZE);
  REFUSED(BLOOM_TOO_LARGE, .kind = BLOOM_KIND_GROWING, .keys = 1000000000000000000);
  REFUSED(BLOOM_TOO_LARGE, .keys = 100, .threads = BLOOM_MAX_THREADS + 1);
  REFUSED(BLOOM_RATE_UNREACHABLE, .keys = 100, .rate = 1e-18, .hash = OwnHash);
  assert_int_equal(PlanOf(OPTIONS(.max_bytes = BLOOM_MAX_TABLE_BYTES)).byte_size,
                   BLOOM_MAX_TABLE_BYTES);
}

TEST(BadClassicFilters) {
  BloomHash hashes[BLOOM_MAX_STRING_HASHES + 1];
  for (size_t i = 0; i < COUNT_OF(hashes); ++i) hashes[i] = BKDRHash;
  BloomFilter bf;
  assert_status(BloomFilterInitWithHashes(&bf, 0, hashes, 1), BLOOM_INVALID_SIZE);
  assert_status(BloomFilterInitWithHashes(&bf, 100, hashes, 0), BLOOM_INVALID_SIZE);
  assert_status(BloomFilterInitWithHashes(&bf, UINT64_MAX, hashes, 1), BLOOM_TOO_LARGE);
  assert_status(BloomFilterInitWithHashes(&bf, 100, hashes, COUNT_OF(hashes)), BLOOM_TOO_LARGE);
  assert_status(BloomFilterInitWithHashes(&bf, 100, NULL, 1), BLOOM_NULL_ARGUMENT);
  assert_ok(BloomFilterInitWithHashes(&bf, 100, hashes, BLOOM_MAX_STRING_HASHES));
  BloomFilterDestroy(&bf);
  hashes[1] = NULL;
  assert_status(BloomFilterInitWithHashes(&bf, 100, hashes, 2), BLOOM_NULL_ARGUMENT);
}

TEST(UnknownAndConflictingFields) {
  const BloomFilterOptions *all[] = {
      OPTIONS(.keys = 100, .kind = BLOOM_KIND_CUCKOO + 1),
      OPTIONS(.keys = 100, .kind = 256),
      OPTIONS(.keys = 100, .flags = BLOOM_FLAG_SKIP_CHECKSUM),
      OPTIONS(.keys = 100, .flags = 1U << 31),
      OPTIONS(.keys = 100, .bits = 1000),
      OPTIONS(.keys = 100, .string_hashes = kClassicHashes, .string_hash_count = 1),
      OPTIONS(.kind = BLOOM_KIND_GROWING, .max_bytes = MIB),
      OPTIONS(.kind = BLOOM_KIND_PARQUET, .keys = 100, .seed = 1),
      OPTIONS(.kind = BLOOM_KIND_PARQUET, .keys = 100, .hash = OwnHash),
      OPTIONS(CLASSIC, .bits = 1000, .keys = 100),
      OPTIONS(CLASSIC, .bits = 1000, .rate = 0.01),
      OPTIONS(CLASSIC, .bits = 1000, .max_bytes = MIB),
      OPTIONS(CLASSIC, .bits = 1000, .seed = 1),
      OPTIONS(CLASSIC, .bits = 1000, .hash = OwnHash),
  };
  for (size_t i = 0; i < COUNT_OF(all); ++i) CheckRefused(all[i], BLOOM_INVALID_OPTIONS);
}

TEST(OnlySomeKindsAreConcurrent) {
  FOR_EACH(Variant, variant, kVariants) {
    BloomFilterOptions options = OptionsFor(variant, 100);
    options.flags = BLOOM_FLAG_CONCURRENT;
    const bool may_be = options.kind == BLOOM_KIND_BLOCKED || options.kind == BLOOM_KIND_GROWING;
    if (!may_be) CheckRefused(&options, BLOOM_UNSUPPORTED);
  }
}

TEST(BadStructSizes) {
  const uint32_t sizes[] = {0, 4, sizeof(BloomFilterPlan) - 1, 0xcccccccc};
  BloomFilter bf = FILTER(.keys = 100);
  FOR_EACH(uint32_t, size, sizes) {
    BloomFilterPlan plan = {.struct_size = *size};
    BloomFilterStats stats = {.struct_size = *size};
    CheckRefused(&(BloomFilterOptions){.struct_size = *size, .keys = 100}, BLOOM_INVALID_OPTIONS);
    assert_status(BloomFilterGetPlan(OPTIONS(.keys = 100), &plan), BLOOM_INVALID_OPTIONS);
    assert_status(BloomFilterGetStats(&bf, &stats), BLOOM_INVALID_OPTIONS);
  }
  BloomFilterDestroy(&bf);
}

TEST(ShorterStructsAreReadAndWrittenNoFurther) {
  BloomFilterOptions options;
  memset(&options, 0xff, sizeof options);
  memcpy(&options, OPTIONS(.keys = 1000), offsetof(BloomFilterOptions, rate));
  options.struct_size = offsetof(BloomFilterOptions, rate);
  BloomFilter bf = MakeFilter(&options);
  BloomFilter by_default = FILTER(.keys = 1000);
  assert_same_filter(&bf, &by_default);

  BloomFilterStats stats = {.struct_size = offsetof(BloomFilterStats, seed), .seed = 77};
  assert_ok(BloomFilterGetStats(&bf, &stats));
  assert_int_equal(stats.struct_size, offsetof(BloomFilterStats, seed));
  assert_int_equal(stats.byte_size, BloomFilterByteSize(&bf));
  assert_true(stats.seed == 77 && stats.capacity == 0);

  BloomFilterPlan plan = {.struct_size = offsetof(BloomFilterPlan, keys), .keys = 77};
  assert_ok(BloomFilterGetPlan(&options, &plan));
  assert_true(plan.byte_size == stats.byte_size && plan.keys == 77);
  BloomFilterDestroy(&bf);
  BloomFilterDestroy(&by_default);
}

TEST(LongerStructsWorkWhileTheirNewFieldsAreZero) {
  struct {
    BloomFilterOptions today;
    uint64_t later;
  } options = {{.struct_size = sizeof options, .keys = 1000}, 0};
  struct {
    BloomFilterStats today;
    uint64_t later;
  } stats = {{.struct_size = sizeof stats}, 77};
  BloomFilter bf = MakeFilter(&options.today);
  assert_ok(BloomFilterGetStats(&bf, &stats.today));
  assert_true(stats.today.capacity == 1000 && stats.later == 0);
  BloomFilterDestroy(&bf);

  options.later = 1;
  CheckRefused(&options.today, BLOOM_INVALID_OPTIONS);
}
