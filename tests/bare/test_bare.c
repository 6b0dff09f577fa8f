/* Bare filters on each kernel: their bytes, and what they make of any others. */
#define XXH_INLINE_ALL
#include <xxhash.h>

#include "core/fixtures/basics.h"
#include "files/reference/bare.h"

static uint64_t HashOf(const char *key) { return BloomBareHash(key, strlen(key)); }

/* At an odd address, and with nothing after it, so that ASan sees a step past the end. */
typedef struct Filter {
  uint8_t *bytes;
  size_t size;
} Filter;

static Filter Build(size_t size, const uint64_t *hashes, size_t count) {
  const Filter filter = {NEW_ARRAY(uint8_t, size + 1) + 1, size};
  memset(filter.bytes, 0xa5, size);
  assert_ok(BloomBareBuild(filter.bytes, size, hashes, count));
  assert_int_equal(filter.bytes[-1], 0);
  return filter;
}

static void Free(Filter filter) { free(filter.bytes - 1); }

/* Those of docs/format.md. */
TEST_ON_EACH_KERNEL(TestVectors) {
  static const uint8_t kHello[] = {0x66, 0xa8, 0x69, 0xbc};
  static const struct {
    size_t size, keys, repeats;
    uint8_t tag;
    uint64_t checksum;
  } kVectors[] = {
      {126, 100, 1, 0xb6, 0x2e7da3cd49d519ee},   {126, 100, 5, 0xae, 0xf4dcf5914a644911},
      {1152, 200, 1, 0xf8, 0x9e778d4dec1a1862},  {1153, 2000, 1, 0x43, 0xa14f24e5591347aa},
      {1349, 1000, 1, 0x48, 0x130bd9ea0409dd0f}, {6000, 1000, 1, 0x60, 0x8381deab809a104a},
  };
  const uint64_t hashes[] = {HashOf("hello"), HashOf("world")};
  assert_int_equal(hashes[0], 0x9555e8555c62dcfd);
  Filter filter = Build(sizeof kHello, hashes, 2);
  assert_memory_equal(filter.bytes, kHello, sizeof kHello);
  Free(filter);

  for (size_t v = 0; v < COUNT_OF(kVectors); ++v) {
    const size_t count = kVectors[v].keys * kVectors[v].repeats;
    uint64_t *many = NEW_ARRAY(uint64_t, count);
    for (size_t i = 0; i < count; ++i) {
      const size_t number = i % kVectors[v].keys;
      const uint8_t key[8] = {(uint8_t)number, (uint8_t)(number >> 8)};
      many[i] = BloomBareHash(key, sizeof key);
    }
    filter = Build(kVectors[v].size, many, count);
    assert_int_equal(filter.bytes[filter.size - 1], kVectors[v].tag);
    assert_int_equal(XXH3_64bits(filter.bytes, filter.size), kVectors[v].checksum);
    Free(filter);
    free(many);
  }
}

TEST_ON_EACH_KERNEL(TheHashIsXxh3) {
  uint8_t key[1100];
  for (size_t size = 0; size < sizeof key; ++size) {
    key[size] = (uint8_t)(size * 37);
    assert_int_equal(BloomBareHash(key, size + 1), XXH3_64bits(key, size + 1));
  }
  assert_int_equal(BloomBareHash(NULL, 0), HashOf(""));
  assert_int_equal(BloomBareHash(NULL, 1), 0);
}

static void AssertAnswersAsTheReference(Filter filter, uint64_t *state) {
  for (int i = 0; i < 20; ++i) {
    const uint64_t hash = i < 2 ? 0 - (uint64_t)i : NextRandom(state);
    assert_int_equal(BloomBareIsExist(filter.bytes, filter.size, hash),
                     BareHas(filter.bytes, filter.size, hash));
  }
}

/* Returns the probes that it got. */
static uint64_t CheckAgainstTheReference(size_t size, size_t count, uint64_t *state) {
  const uint64_t distinct = RandomBelow(state, 4) == 0 ? 1 + RandomBelow(state, count + 1) : count;
  uint64_t *hashes = NEW_ARRAY(uint64_t, count);
  for (size_t i = 0; i < count; ++i)
    hashes[i] = i < distinct ? NextRandom(state) : hashes[i - distinct];
  const Filter filter = Build(size, hashes, count);
  uint8_t *expected = NEW_ARRAY(uint8_t, size);
  BareWrite(expected, size, hashes, count);
  assert_same_bytes(filter.bytes, expected, size);
  for (size_t i = 0; i < count; ++i) assert_true(BloomBareIsExist(filter.bytes, size, hashes[i]));
  AssertAnswersAsTheReference(filter, state);
  const uint64_t probes = BareProbes(filter.bytes, size);
  Free(filter);
  free(expected);
  free(hashes);
  return probes;
}

TEST_ON_EACH_KERNEL(EverySizeAndLoadGivesTheSpecifiedBytes) {
  uint64_t state = 1;
  uint64_t seen[2] = {0}; /* a bit for each number of probes, scattered and in blocks */
  for (size_t size = 0; size < 1400; size += size < 200 || size > 1130 ? 1 : 31) {
    const double bits_a_key = pow(2, (double)RandomBelow(&state, 700) / 100 - 1);
    const size_t count = (size_t)(8 * (double)size / bits_a_key);
    seen[size > kMostScattered] |= UINT64_C(1) << CheckAgainstTheReference(size, count, &state);
  }
  assert_int_equal(seen[0], 0x1111155ff);
  assert_int_equal(seen[1], 0x10101013e);
  CheckAgainstTheReference(MIB + 3, 3000, &state); /* large enough to prefetch */
}

TEST_ON_EACH_KERNEL(AnEmptyFilterHasNoKeyAndOneByteHasAll) {
  for (size_t size = 0; size < 1300; size += 1 + size / 4) {
    const Filter filter = Build(size, NULL, 0);
    assert_int_equal(BloomBareIsExist(filter.bytes, size, HashOf("a")), size < 2);
    Free(filter);
  }
}

/* Random bytes, with every last byte. Endings of the right size reach the layouts in blocks. */
TEST_ON_EACH_KERNEL(AnyBytesAreSafeToAsk) {
  static const size_t kSizes[] = {1, 2, 3, 9, 64, 1152, 1153, 1157, 1184, 1189};
  uint64_t state = 2;
  FOR_EACH(size_t, size, kSizes) {
    const Filter filter = Build(*size, NULL, 0);
    for (size_t i = 0; i + (*size > kMostScattered ? 5 : 1) < *size; ++i) {
      filter.bytes[i] = (uint8_t) ~(1U << RandomBelow(&state, 8)); /* so that some keys pass */
    }
    for (int tag = 0; tag < 256; ++tag) {
      filter.bytes[*size - 1] = (uint8_t)tag;
      AssertAnswersAsTheReference(filter, &state);
    }
    Free(filter);
  }
}

TEST_ON_EACH_KERNEL(WhatIsNotUnderstoodMayBePresent) {
  const uint64_t absent = HashOf("absent");
  assert_int_equal(BloomBareIsExist(NULL, 0, absent), 1);
  assert_int_equal(BloomBareIsExist(NULL, 100, absent), 1);

  static const size_t kSizes[] = {100, 2000};
  FOR_EACH(size_t, size, kSizes) {
    const Filter filter = Build(*size, NULL, 0);
    assert_int_equal(BloomBareIsExist(filter.bytes, *size, absent), 0);
    for (size_t cut = 1; cut < (*size > kMostScattered ? *size : 8); ++cut) {
      assert_int_equal(BloomBareIsExist(filter.bytes, *size - cut, absent), 1);
      assert_int_equal(BloomBareIsExist(filter.bytes + cut, *size - cut, absent), 1);
    }
    assert_int_equal(BloomBareIsExist(filter.bytes - 1, *size + 1, absent), 1);
    for (uint8_t tag = 0; tag <= 0x40; ++tag) { /* LevelDB's own, and some for later releases */
      filter.bytes[*size - 1] = tag;
      assert_int_equal(BloomBareIsExist(filter.bytes, *size, absent), 1);
    }
    Free(filter);
  }
}

TEST_ON_EACH_KERNEL(InEachGivesTheSingleAnswers) {
  enum { kFilters = 50 };
  uint64_t *hashes = MakeNumbers(kFilters * 10, UINT64_MAX, SPREAD_EVEN, 3);
  Filter filters[kFilters];
  BloomSlice slices[kFilters];
  for (size_t i = 0; i < kFilters; ++i) {
    filters[i] = Build(i * i, hashes + 5 * i, 5 * i);
    slices[i] = (BloomSlice){i == 7 ? NULL : filters[i].bytes, filters[i].size};
  }
  for (size_t count = 0; count <= kFilters; ++count) {
    uint8_t *results = NEW_ARRAY(uint8_t, count);
    const uint64_t hash = hashes[4 * count];
    assert_ok(BloomBareIsExistInEach(slices, count, hash, results));
    for (size_t i = 0; i < count; ++i) {
      assert_int_equal(results[i], BloomBareIsExist(slices[i].data, slices[i].size, hash));
    }
    free(results);
  }
  FOR_EACH(Filter, filter, filters) Free(*filter);
  free(hashes);
}

TEST_ON_EACH_KERNEL(BadArgumentsChangeNothing) {
  uint8_t bytes[4] = {1, 2, 3, 4};
  const uint64_t hash = 1;
  const BloomSlice slice = {bytes, sizeof bytes};
  assert_ok(BloomBareBuild(NULL, 0, &hash, 1));
  assert_status(BloomBareBuild(NULL, 4, &hash, 1), BLOOM_NULL_ARGUMENT);
  assert_status(BloomBareBuild(bytes, 4, NULL, 1), BLOOM_NULL_ARGUMENT);
#if SIZE_MAX > UINT32_MAX
  assert_status(BloomBareBuild(bytes, BLOOM_MAX_TABLE_BYTES + 1, &hash, 1), BLOOM_TOO_LARGE);
#endif
  assert_ok(BloomBareIsExistInEach(NULL, 0, hash, NULL));
  assert_status(BloomBareIsExistInEach(NULL, 1, hash, bytes), BLOOM_NULL_ARGUMENT);
  assert_status(BloomBareIsExistInEach(&slice, 1, hash, NULL), BLOOM_NULL_ARGUMENT);
  assert_memory_equal(bytes, "\1\2\3\4", sizeof bytes);
}
