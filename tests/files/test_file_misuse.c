/* A sound file, opened with the wrong hash, type, options or arguments. */
#include <ctype.h>
#include <stdlib.h>
#include <string.h>

#include "files/fixtures/streams.h"
#include "files/fixtures/ways.h"

/* Near misses of KeyedHash, each of which would lose some keys. */

static uint64_t Truncating(const void *key, size_t size, void *secret) {
  return KeyedHash(key, size < 128 ? size : 128, secret);
}

static uint64_t StoppingAtNul(const void *key, size_t size, void *secret) {
  const char *nul = memchr(key, 0, size);
  return KeyedHash(key, nul == NULL ? size : (size_t)(nul - (const char *)key), secret);
}

static uint64_t Trimming(const void *key, size_t size, void *secret) {
  while (size > 0 && ((const char *)key)[size - 1] == ' ') --size;
  return KeyedHash(key, size, secret);
}

static uint64_t FoldingCase(const void *key, size_t size, void *secret) {
  uint64_t hash = *(uint64_t *)secret;
  for (size_t i = 0; i < size; ++i) {
    const uint8_t byte = (uint8_t)tolower(((const uint8_t *)key)[i]);
    hash = KeyedHash(&byte, 1, &hash);
  }
  return hash;
}

static uint64_t SignedBKDR(const char *key) {
  uint64_t hash = 0;
  while (*key != '\0') hash = hash * 131 + (uint64_t)(int8_t)*key++;
  return hash;
}

static void AssertMismatch(const Sample *sample, BloomFilterOptions given) {
  const Bytes bytes = SavedSample(sample);
  const Sample wrong = {sample->name, sample->kind, .options = given};
  AssertEveryWayGives(BLOOM_HASH_MISMATCH, &wrong, bytes, 0);
  AssertEveryWayGives(BLOOM_HASH_MISMATCH, &wrong, bytes, BLOOM_FLAG_SKIP_CHECKSUM);
  free(bytes.data);
}

TEST(AMissingOrUncalledForHashIsRefused) {
  static const char *const kHashes[] = {"blocked", "blocked-caller", "classic"};
  FOR_EACH_SAMPLE(sample) {
    for (size_t i = 0; i < COUNT_OF(kHashes); ++i) {
      const BloomFilterOptions given = SampleNamed(kHashes[i])->options;
      if (given.hash != sample->options.hash ||
          given.string_hashes != sample->options.string_hashes) {
        AssertMismatch(sample, given);
      }
    }
  }
}

TEST(AnotherKeyHashIsRefused) {
  static const BloomKeyHash kNearMisses[] = {Truncating, StoppingAtNul, Trimming, FoldingCase};
  const Sample *sample = SampleNamed("blocked-caller");
  BloomFilterOptions given = sample->options;
  for (size_t i = 0; i < COUNT_OF(kNearMisses); ++i) {
    given.hash = kNearMisses[i];
    AssertMismatch(sample, given);
  }
  uint64_t other_secret = *(uint64_t *)given.hash_context ^ UINT64_C(1) << 63;
  AssertMismatch(sample, (BloomFilterOptions){.hash = KeyedHash, .hash_context = &other_secret});
}

TEST(OtherStringHashesAreRefused) {
  static const struct {
    size_t count;
    BloomHash hashes[4];
  } kCases[] = {{2, {BKDRHash, SDBMHash}},
                {4, {BKDRHash, SDBMHash, RSHash, RSHash}},
                {3, {BKDRHash, SDBMHash, SDBMHash}},
                {3, {SDBMHash, BKDRHash, RSHash}},
                {3, {SignedBKDR, SDBMHash, RSHash}}};
  for (size_t i = 0; i < COUNT_OF(kCases); ++i) {
    AssertMismatch(SampleNamed("classic"),
                   (BloomFilterOptions){.string_hashes = kCases[i].hashes,
                                        .string_hash_count = kCases[i].count});
  }
}

TEST(ABitmapIsNoFilterAndAFilterNoBitmap) {
  FOR_EACH_SAMPLE(sample) {
    const Bytes bytes = SavedSample(sample);
    AssertEveryWayGives(BLOOM_WRONG_KIND, SampleNamed(IsBitmap(sample) ? "blocked" : "bitmap"),
                        bytes, 0);
    free(bytes.data);
  }
}

TEST(BadOptionsAreRefused) {
  enum { kSize = sizeof(BloomOpenOptions) };
  static const struct {
    const char *sample;
    BloomOpenOptions options;
    BloomStatus loading, viewing;
  } kCases[] = {
      {"blocked", {.struct_size = 0}, BLOOM_INVALID_OPTIONS, BLOOM_INVALID_OPTIONS},
      {"blocked", {kSize, .reserved = 1}, BLOOM_INVALID_OPTIONS, BLOOM_INVALID_OPTIONS},
      {"blocked",
       {kSize, .flags = BLOOM_FLAG_OVERFULL},
       BLOOM_INVALID_OPTIONS,
       BLOOM_INVALID_OPTIONS},
      {"blocked", {kSize, .string_hash_count = 1}, BLOOM_NULL_ARGUMENT, BLOOM_NULL_ARGUMENT},
      {"blocked", {kSize, .flags = BLOOM_FLAG_CONCURRENT}, BLOOM_OK, BLOOM_READ_ONLY},
      {"growing", {kSize, .flags = BLOOM_FLAG_CONCURRENT}, BLOOM_OK, BLOOM_READ_ONLY},
      {"growing-merged", {kSize, .flags = BLOOM_FLAG_CONCURRENT}, BLOOM_OK, BLOOM_READ_ONLY},
      {"window", {kSize, .flags = BLOOM_FLAG_CONCURRENT}, BLOOM_OK, BLOOM_READ_ONLY},
      {"counting", {kSize, .flags = BLOOM_FLAG_CONCURRENT}, BLOOM_UNSUPPORTED, BLOOM_UNSUPPORTED},
      {"static-strings",
       {kSize, .flags = BLOOM_FLAG_CONCURRENT},
       BLOOM_UNSUPPORTED,
       BLOOM_UNSUPPORTED},
      {"bitmap",
       {kSize, .flags = BLOOM_FLAG_CONCURRENT},
       BLOOM_INVALID_OPTIONS,
       BLOOM_INVALID_OPTIONS},
  };
  for (size_t i = 0; i < COUNT_OF(kCases); ++i) {
    const Sample *sample = SampleNamed(kCases[i].sample);
    const Bytes bytes = SavedSample(sample);
    FOR_EACH_WAY(way) {
      assert_status(TryOpen(way, sample, bytes, &kCases[i].options),
                    IsReadOnly(way) ? kCases[i].viewing : kCases[i].loading);
    }
    free(bytes.data);
  }
}

TEST(NullsAreRefused) {
  uint8_t byte = 0;
  BloomFileInfo info = {.struct_size = sizeof info};
  for (const Sample *sample = kSamples; sample < kSamples + 2; ++sample) {
    Object object = MakeSample(sample);
    Object empty = {.sample = sample};
    const BloomStatus statuses[] = {CALL(Save, &object, NULL),
                                    CALL(SaveBuffer, &object, NULL, 1000),
                                    CALL(SaveStream, &object, NULL, NULL),
                                    CALL(Save, &empty, "never.bloom"),
                                    CALL(SaveBuffer, &empty, &byte, 1),
                                    CALL(SaveStream, &empty, WriteMemory, NULL),
                                    CALL(Load, &empty, NULL),
                                    CALL(Map, &empty, NULL, NULL),
                                    CALL(LoadBuffer, &empty, NULL, 1, NULL),
                                    CALL(View, &empty, NULL, 1, NULL),
                                    CALL(LoadStream, &empty, NULL, NULL, NULL),
                                    BloomFilterLoad(NULL, "never.bloom"),
                                    BitmapView(NULL, &byte, 1, NULL),
                                    BloomFileGetInfo(NULL, &info),
                                    BloomFileGetInfo("never.bloom", NULL)};
    for (size_t i = 0; i < COUNT_OF(statuses); ++i) assert_status(statuses[i], BLOOM_NULL_ARGUMENT);
    assert_status(CALL(View, &empty, NULL, 0, NULL), BLOOM_NOT_OUR_FILE);
    assert_int_equal(BloomFilterSavedSize(&empty.filter) + BitmapSavedSize(NULL), 0);
    DestroyObject(&object);
  }
}
