/* Bytes that are not a sound file are refused, with the status that says why. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "files/fixtures/forge.h"
#include "files/fixtures/ways.h"
#include "files/reference_reader.h"

enum { kMagicBytes = 8 };

/* Files are slow to make, so only two samples go through them. */
static void AssertRefused(BloomStatus expected, const Sample *sample, Bytes bytes, uint32_t flags,
                          bool through_files) {
  const BloomOpenOptions options = OpenOptionsFor(sample, flags);
  FOR_EACH_WAY(way) {
    if (UsesFile(way) && !(through_files && sample < kSamples + 2)) continue;
    assert_status(TryOpen(way, sample, bytes, &options), expected);
  }
}

static void EveryTruncationIsRefused(void **state) {
  (void)state;
  FOR_EACH_SAMPLE(sample) {
    const Bytes whole = SavedSample(sample);
    for (size_t size = 0; size < whole.size; ++size) {
      const Bytes cut = CopyOf(whole.data, size);
      const BloomStatus expected = size == 0 ? BLOOM_NOT_OUR_FILE : BLOOM_DAMAGED;
      AssertRefused(expected, sample, cut, 0, true);
      AssertRefused(expected, sample, cut, BLOOM_FLAG_SKIP_CHECKSUM, false);
      free(cut.data);
    }
    free(whole.data);
  }
}

static void EveryFlippedBitIsRefused(void **state) {
  (void)state;
  FOR_EACH_SAMPLE(sample) {
    const Bytes bytes = SavedSample(sample);
    const uint64_t tables_at =
        kHeaderBytes + kEntryBytes * GetLittle(bytes.data + kTableCountAt, 4);
    for (size_t bit = 0; bit < 8 * bytes.size; ++bit) {
      const size_t at = bit / 8;
      const BloomStatus expected = at < kMagicBytes ? BLOOM_NOT_OUR_FILE : BLOOM_DAMAGED;
      bytes.data[at] ^= (uint8_t)(1 << bit % 8);
      AssertRefused(expected, sample, bytes, 0, bit % 9 == 0);
      if (at < tables_at) AssertRefused(expected, sample, bytes, BLOOM_FLAG_SKIP_CHECKSUM, false);
      bytes.data[at] ^= (uint8_t)(1 << bit % 8);
    }
    free(bytes.data);
  }
}

static void TheFlagSkipsTheTablesChecksum(void **state) {
  (void)state;
  FOR_EACH_SAMPLE(sample) {
    const Bytes bytes = SavedSample(sample);
    bytes.data[bytes.size - kChecksumBytes - 64] ^= 1;
    AssertEveryWayGives(BLOOM_DAMAGED, sample, bytes, 0);
    AssertEveryWayGives(BLOOM_OK, sample, bytes, BLOOM_FLAG_SKIP_CHECKSUM);
    free(bytes.data);
  }
}

static void OnlyAStreamMayGoOnAfterTheObject(void **state) {
  (void)state;
  const Sample *sample = SampleNamed("blocked");
  const Bytes bytes = SavedSample(sample);
  const Bytes longer = NewBytes(bytes.size + 1);
  memcpy(longer.data, bytes.data, bytes.size);
  FOR_EACH_WAY(way) {
    assert_status(TryOpen(way, sample, longer, NULL), way == kByStream ? BLOOM_OK : BLOOM_DAMAGED);
  }
  free(longer.data);
  free(bytes.data);
}

static void OtherFilesAreNotOurs(void **state) {
  (void)state;
  static const char *const kStarts[] = {"x", "PAR1", "\211PNG\r\n\032\n", "\211BLOOM\n\1",
                                        "\211BLOOM\r\r\n"};
  for (size_t i = 0; i < COUNT_OF(kStarts); ++i) {
    uint8_t file[300] = {0};
    memcpy(file, kStarts[i], strlen(kStarts[i]) + 1);
    AssertEveryWayGives(BLOOM_NOT_OUR_FILE, kSamples, (Bytes){file, strlen(kStarts[i])}, 0);
    AssertEveryWayGives(BLOOM_NOT_OUR_FILE, kSamples + 1, (Bytes){file, sizeof file}, 0);
  }
}

/* A later version keeps the header's checksum and names, and may change all the rest. */
static void LaterFilesAreRefusedByName(void **state) {
  (void)state;
  static const struct {
    uint32_t version;
    char kind[16], hash[16];
    BloomStatus status;
  } kCases[] = {
      {2, "blocked", "xxh3-64", BLOOM_NEWER_VERSION},
      {UINT32_MAX, "cuckoo", "", BLOOM_NEWER_VERSION},
      {1, "fifteen-letters", "xxh3-64", BLOOM_UNKNOWN_KIND},
      {1, "block", "xxh3-64", BLOOM_UNKNOWN_KIND},
      {1, "blocked", "siphash", BLOOM_UNKNOWN_KIND},
  };
  for (size_t i = 0; i < COUNT_OF(kCases); ++i) {
    uint8_t file[kHeaderBytes + 5] = "\211BLOOM\r\n";
    memset(file + kTableCountAt, 0xff, sizeof file - kTableCountAt);
    PutLittle(file + kVersionAt, 4, kCases[i].version);
    memcpy(file + kKindAt, kCases[i].kind, 16);
    memcpy(file + kHashAt, kCases[i].hash, 16);
    Reseal(file, sizeof file);
    AssertEveryWayGives(kCases[i].status, kSamples, (Bytes){file, sizeof file}, 0);
    AssertEveryWayGives(kCases[i].status, kSamples + 1, (Bytes){file, sizeof file}, 0);

    BloomFileInfo info = {.struct_size = sizeof info};
    WriteBytes("later.bloom", (Bytes){file, sizeof file});
    assert_ok(BloomFileGetInfo("later.bloom", &info));
    assert_int_equal(info.version, kCases[i].version);
    assert_string_equal(info.kind, kCases[i].kind);
    assert_string_equal(info.hash, kCases[i].hash);
  }
  assert_int_equal(remove("later.bloom"), 0);
}

/* Each file has good checksums and the size that it claims, and breaks one rule. */
static void EachRuleOfValidityIsEnforced(void **state) {
  (void)state;
  static const struct {
    const char *sample;
    size_t at, size;
    uint64_t value;
  } kCases[] = {
      {"blocked", kVersionAt, 4, 0},
      {"blocked", kKindAt, 1, '\033'},
      {"blocked", kKindAt + 15, 1, 'x'},
      {"blocked", kHashAt, 1, 0x80},
      {"blocked", kHashAt, 8, 0x3436687878}, /* "xxh64" */
      {"blocked", kHashCheckAt, 8, 1},
      {"blocked", kRateAt, 8, 0},
      {"blocked", kRateAt, 8, 0x3c32725dd1d243ab}, /* just under 1e-18 */
      {"blocked", kRateAt, 8, 0x3ff0000000000000}, /* 1 */
      {"blocked", kRateAt, 8, 0x7ff8000000000000}, /* not a number */
      {"blocked", kRateAt + 8, 1, 1},
      {"blocked", kTableCountAt, 4, 0},
      {"blocked", kBitsAt, 8, 0},
      {"blocked", kBitsAt, 8, 768},
      {"blocked", kBitsAt, 8, UINT64_MAX - 511},
      {"blocked", kCapacityAt, 8, 0},
      {"blocked", kCapacityAt, 8, 100000},
      {"blocked", kKeysAt, 8, 1},
      {"blocked", kRoundsAt, 4, 0},
      {"blocked", kRoundsAt, 4, 17},
      {"blocked", kRoundsAt + 4, 1, 1},
      {"growing", kKindAt, 8, 0x64656b636f6c62}, /* "blocked", with two tables */
      {"growing", kTableCountAt, 4, 33},
      {"growing", kKeysAt + kEntryBytes, 8, UINT64_MAX},
      {"classic", kSeedAt, 8, 1},
      {"classic", kRateAt, 8, 0x8000000000000000}, /* -0.0 */
      {"classic", kRoundsAt, 4, 65},
      {"parquet", kSeedAt, 8, 1},
      {"parquet", kBitsAt, 8, 384},
      {"parquet", kRoundsAt, 4, 2},
      {"bitmap", kHashAt, 1, 'x'},
      {"bitmap", kTableCountAt, 4, 0},
      {"bitmap", kBitsAt, 8, UINT64_MAX},
      {"bitmap", kRoundsAt, 4, 1},
  };
  for (size_t i = 0; i < COUNT_OF(kCases); ++i) {
    const Sample *sample = SampleNamed(kCases[i].sample);
    const Bytes bytes = SavedSample(sample);
    Bytes forged = bytes;
    PutLittle(forged.data + kCases[i].at, kCases[i].size, kCases[i].value);
    const uint64_t claimed = ClaimedSize(forged.data, forged.size);
    if (claimed > 0 && claimed < forged.size) forged.size = (size_t)claimed;
    Reseal(forged.data, forged.size);
    AssertEveryWayGives(BLOOM_DAMAGED, sample, forged, 0);
    const ReferenceFile reference = {forged.data, forged.size,
                                     .strings = sample->options.string_hashes,
                                     .string_count = sample->options.string_hash_count};
    assert_false(ReferenceAccepts(&reference));
    free(bytes.data);
  }
}

static void AStageAtItsLimitTakesKeysAndStillReopens(void **state) {
  (void)state;
  BloomFilter filter;
  assert_ok(BloomFilterInitGrowing(&filter, 1, 0.01));
  uint8_t file[kOneTableAt + 64 + kChecksumBytes];
  assert_ok(BloomFilterSaveBuffer(&filter, file, sizeof file));
  PutLittle(file + kKeysAt, 8, GetLittle(file + kBitsAt, 8));
  Reseal(file, sizeof file);
  for (int pass = 0; pass < 2; ++pass) {
    BloomFilterDestroy(&filter);
    assert_ok(BloomFilterLoadBuffer(&filter, file, sizeof file, NULL));
    assert_int_equal(BloomFilterIsExist(&filter, "a"), pass);
    assert_status(BloomFilterInsert(&filter, "a"), BLOOM_OVERFULL);
    assert_ok(BloomFilterSaveBuffer(&filter, file, sizeof file));
  }
  BloomFilterDestroy(&filter);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(EveryTruncationIsRefused),
      cmocka_unit_test(EveryFlippedBitIsRefused),
      cmocka_unit_test(TheFlagSkipsTheTablesChecksum),
      cmocka_unit_test(OnlyAStreamMayGoOnAfterTheObject),
      cmocka_unit_test(OtherFilesAreNotOurs),
      cmocka_unit_test(LaterFilesAreRefusedByName),
      cmocka_unit_test(EachRuleOfValidityIsEnforced),
      cmocka_unit_test(AStageAtItsLimitTakesKeysAndStillReopens),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
