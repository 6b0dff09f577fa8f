/* Parquet's filter: its bits and its sizes. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "files/fixtures/bytes.h"
#include "files/fixtures/forge.h"

static BloomFilter EmptyOfSize(uint64_t bytes) {
  const BloomFilterOptions options = {sizeof options, BLOOM_KIND_PARQUET, .max_bytes = bytes};
  BloomFilter filter;
  assert_ok(BloomFilterInitWithOptions(&filter, &options));
  assert_int_equal(BloomFilterByteSize(&filter), bytes);
  return filter;
}

static Bytes Encoded(const BloomFilter *filter) {
  const Bytes bytes = NewBytes((size_t)BloomFilterParquetSize(filter));
  assert_ok(BloomFilterToParquet(filter, bytes.data, bytes.size));
  return bytes;
}

TEST_ON_EACH_KERNEL(HelloSetsTheBitsOfTheSpecification) {
  static const int kBits[8] = {20, 9, 10, 7, 9, 31, 28, 27};
  uint8_t expected[16 + 1024] = "\x15\x80\x10\x1c\x1c\0\0\x1c\x1c\0\0\x1c\x1c\0\0";
  for (size_t i = 0; i < 8; ++i) PutLittle(&expected[16 + 4 * 32 + 4 * i], 4, 1U << kBits[i]);
  BloomFilter filter = EmptyOfSize(1024);
  assert_ok(BloomFilterInsert(&filter, "hello"));
  const Bytes bytes = Encoded(&filter);
  assert_true(SameBytes(bytes, (Bytes){expected, sizeof expected}));
  free(bytes.data);
  BloomFilterDestroy(&filter);
}

static void AssertHoldsJust(const BloomFilter *filter, const char *const *keys, size_t count) {
  for (size_t i = 0; i < count; ++i) assert_true(BloomFilterIsExist(filter, keys[i]));
  assert_false(BloomFilterIsExist(filter, "") || BloomFilterIsExist(filter, "doing") ||
               BloomFilterIsExist(filter, "HELLO"));
  for (int i = 0; i < 1000; ++i) {
    char key[32];
    snprintf(key, sizeof key, "absent%d", i);
    assert_false(BloomFilterIsExist(filter, key));
  }
}

/* PARQUET_TEST_DATA names the data folder of apache/parquet-testing, for those who have it. */
TEST_ON_EACH_KERNEL(TheOfficialFilesMatch) {
  static const char *const kFew[] = {"hello", "parquet", "bloom", "filter"};
  static const char *const kMore[] = {"Hello",   "This is", "a",        "test",      "How",
                                      "are you", "doing ",  "today",    "the quick", "brown fox",
                                      "jumps",   "over",    "the lazy", "dog"};
  static const struct {
    const char *name;
    size_t at, bitset_bytes;
    const char *const *keys;
    size_t count;
  } kFiles[] = {
      {"bloom_filter.xxhash.bin", 0, 1024, kFew, 4},
      {"data_index_bloom_encoding_stats.parquet", 192, 1024, kMore, 14},
      {"data_index_bloom_encoding_with_length.parquet", 253, 2048, kMore, 14},
  };
  const char *const folder = getenv("PARQUET_TEST_DATA");
  if (folder == NULL) skip();
  for (size_t i = 0; i < COUNT_OF(kFiles); ++i) {
    char path[4096];
    (void)snprintf(path, sizeof path, "%s/%s", folder, kFiles[i].name);
    const Bytes file = ReadBytes(path);
    const Bytes rest = {file.data + kFiles[i].at, file.size - kFiles[i].at};
    BloomFilter filters[3] = {EmptyOfSize(kFiles[i].bitset_bytes)};
    assert_ok(BloomFilterInsertManyStrings(&filters[0], kFiles[i].keys, kFiles[i].count));
    assert_ok(BloomFilterFromParquet(&filters[1], rest.data, rest.size));
    assert_ok(BloomFilterViewParquet(&filters[2], rest.data, rest.size));
    for (size_t f = 0; f < COUNT_OF(filters); ++f) {
      AssertHoldsJust(&filters[f], kFiles[i].keys, kFiles[i].count);
      const Bytes bytes = Encoded(&filters[f]);
      assert_true(SameBytes(bytes, (Bytes){rest.data, 16 + kFiles[i].bitset_bytes}));
      free(bytes.data);
      BloomFilterDestroy(&filters[f]);
    }
    free(file.data);
  }
}

/* A plain statement of the algorithm. */
static void SetBits(uint8_t *bitset, size_t blocks, uint64_t hash) {
  static const uint32_t kSalts[8] = {0x47b6137b, 0x44974d91, 0x8824ad5b, 0xa2b7289d,
                                     0x705495c7, 0x2df1424b, 0x9efc4947, 0x5c6bfb31};
  uint8_t *block = &bitset[32 * ((hash >> 32) * blocks >> 32)];
  for (size_t lane = 0; lane < 8; ++lane) {
    const uint32_t bit = (uint32_t)hash * kSalts[lane] >> 27;
    block[4 * lane + bit / 8] |= (uint8_t)(1 << bit % 8);
  }
}

TEST_ON_EACH_KERNEL(AnyMultipleOf32BytesIsReadAndFilled) {
  enum { kHeader = 16, kMostBlocks = 255 };
  uint64_t random = 1;
  for (size_t blocks = 2; blocks <= kMostBlocks; ++blocks) {
    uint8_t encoded[kHeader + 32 * kMostBlocks] = "\x15??\x1c\x1c\0\0\x1c\x1c\0\0\x1c\x1c\0\0";
    encoded[1] = (uint8_t)(64 * blocks | 0x80);
    encoded[2] = (uint8_t)(64 * blocks >> 7);
    const Bytes expected = {encoded, kHeader + 32 * blocks};
    BloomFilter filter;
    assert_ok(BloomFilterFromParquet(&filter, expected.data, expected.size));

    BloomDigest digests[100];
    for (size_t i = 0; i < COUNT_OF(digests); ++i) {
      const uint64_t hash = NextRandom(&random);
      SetBits(encoded + kHeader, blocks, hash);
      digests[i] = (BloomDigest){hash, 0};
    }
    assert_ok(BloomFilterInsertDigest(&filter, digests));
    assert_ok(BloomFilterInsertManyDigests(&filter, digests + 1, COUNT_OF(digests) - 1));
    const Bytes bytes = Encoded(&filter);
    assert_true(SameBytes(bytes, expected));
    free(bytes.data);
    BloomFilterDestroy(&filter);
  }
}

/* parquet-java takes a size of any number of bytes from its user, and probes the whole blocks. */
TEST_ON_EACH_KERNEL(AFilterOf50000BytesIsReadAsItsWholeBlocks) {
  enum { kHeader = 17, kBitset = 50000, kWhole = kBitset / 32 * 32, kKeys = 20000 };
  static uint8_t encoded[kHeader + kBitset] =
      "\x15\xa0\x8d\x06\x1c\x1c\0\0\x1c\x1c\0\0\x1c\x1c\0\0";
  memset(encoded + kHeader + kWhole, 0xff, kBitset - kWhole);
  uint64_t random = 1;
  for (size_t i = 0; i < kKeys; ++i) SetBits(encoded + kHeader, kWhole / 32, NextRandom(&random));

  BloomFilter filters[2];
  assert_status(BloomFilterFromParquet(&filters[0], encoded, sizeof encoded - 1), BLOOM_DAMAGED);
  assert_ok(BloomFilterFromParquet(&filters[0], encoded, sizeof encoded));
  assert_ok(BloomFilterViewParquet(&filters[1], encoded, sizeof encoded));
  for (size_t f = 0; f < COUNT_OF(filters); ++f) {
    size_t present[2] = {0, 0}; /* of its keys, and of as many others */
    random = 1;
    for (size_t i = 0; i < 2 * kKeys; ++i) {
      const BloomDigest digest = {NextRandom(&random), 0};
      present[i / kKeys] += (size_t)BloomFilterIsExistDigest(&filters[f], &digest);
    }
    assert_int_equal(present[0], kKeys);
    assert_in_range(present[1], 0, kKeys / 500);

    const Bytes bytes = Encoded(&filters[f]);
    assert_int_equal(bytes.size, kHeader + kWhole);
    assert_memory_equal(bytes.data, "\x15\x80\x8d\x06", 4);
    assert_memory_equal(bytes.data + 4, encoded + 4, bytes.size - 4);
    free(bytes.data);
    BloomFilterDestroy(&filters[f]);
  }
}

static uint64_t PlannedBytes(uint64_t keys, double rate, BloomStatus expected) {
  const BloomFilterOptions options = {sizeof options, BLOOM_KIND_PARQUET, .keys = keys,
                                      .rate = rate};
  BloomFilterPlan plan = {.struct_size = sizeof plan};
  assert_status(BloomFilterGetPlan(&options, &plan), expected);
  return plan.byte_size;
}

static double MeasuredRate(uint64_t keys, double rate) {
  static uint64_t batch[4096];
  static uint8_t results[COUNT_OF(batch)];
  BloomFilter filter;
  assert_ok(BloomFilterInitParquet(&filter, keys, rate));
  uint64_t key = 0;
  while (key < keys) assert_ok(BloomFilterInsertU64(&filter, key++));
  double passed = 0;
  while ((double)(key - keys) * rate < 1000) {
    for (size_t i = 0; i < COUNT_OF(batch); ++i) batch[i] = key++;
    assert_ok(BloomFilterIsExistManyU64(&filter, batch, COUNT_OF(batch), results));
    for (size_t i = 0; i < COUNT_OF(batch); ++i) passed += results[i];
  }
  BloomFilterDestroy(&filter);
  return passed / (double)(key - keys);
}

/* Bits per key are from the specification's table. The formula that some writers use would keep
 * the size for 3% more keys than that, and miss the rate. */
TEST_ON_EACH_KERNEL(SizesFollowTheTrueModel) {
  enum { kBytes = 1 << 17 };
  static const struct {
    double rate, bits_per_key;
  } kCases[] = {{0.1, 6.0}, {0.01, 10.5}, {0.001, 16.9}, {0.0001, 26.4}};
  for (size_t i = 0; i < COUNT_OF(kCases); ++i) {
    const double rate = kCases[i].rate;
    const double keys = 8 * kBytes / kCases[i].bits_per_key;
    assert_int_equal(PlannedBytes((uint64_t)(keys * 0.96), rate, BLOOM_OK), kBytes);
    assert_int_equal(PlannedBytes((uint64_t)(keys * 1.01), rate, BLOOM_OK), 2 * kBytes);
    if (rate < 0.001) continue; /* too slow to measure under an emulator */
    const double measured = MeasuredRate((uint64_t)(keys * 0.96), rate);
    assert_true(measured <= rate && measured > 0.7 * rate);
  }
}

TEST_ON_EACH_KERNEL(SizesArePowersOfTwoUpTo128MiB) {
  for (uint64_t keys = 1; keys < 100000000; keys = 3 * keys + 1) {
    const uint64_t bytes = PlannedBytes(keys, 0.01, BLOOM_OK);
    assert_true(bytes >= 32 && (bytes & (bytes - 1)) == 0);
  }
  assert_int_equal(PlannedBytes(100000000, 0.01, BLOOM_OK), 128 << 20);
  PlannedBytes(105000000, 0.01, BLOOM_TOO_LARGE);
}
