/* Bytes that are not a sound file are refused, with the status that says why. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "files/fixtures/forge.h"
#include "files/fixtures/ways.h"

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

/* How far to step from byte `at`. Only the tables of large files are not tried in full. */
static size_t StepAt(Bytes file, size_t at) {
  const bool inside = at >= TableStart(file.data, 0) && at + 200 < file.size;
  return file.size > 6000 && inside ? 191 : 1;
}

TEST(EveryTruncationIsRefused) {
  FOR_EACH_SAMPLE(sample) {
    const Bytes whole = SavedSample(sample);
    for (size_t size = 0; size < whole.size; size += StepAt(whole, size)) {
      const Bytes cut = CopyOf(whole.data, size);
      const BloomStatus expected = size == 0 ? BLOOM_NOT_OUR_FILE : BLOOM_DAMAGED;
      AssertRefused(expected, sample, cut, 0, true);
      AssertRefused(expected, sample, cut, BLOOM_FLAG_SKIP_CHECKSUM, false);
      free(cut.data);
    }
    free(whole.data);
  }
}

TEST(EveryFlippedBitIsRefused) {
  FOR_EACH_SAMPLE(sample) {
    const Bytes bytes = SavedSample(sample);
    const size_t tables_at = TableStart(bytes.data, 0);
    for (size_t bit = 0; bit < 8 * bytes.size; bit += StepAt(bytes, bit / 8)) {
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

TEST(TheFlagSkipsTheTablesChecksum) {
  FOR_EACH_SAMPLE(sample) {
    const Bytes bytes = SavedSample(sample);
    bytes.data[TableStart(bytes.data, 0)] ^= 1;
    AssertEveryWayGives(BLOOM_DAMAGED, sample, bytes, 0);
    AssertEveryWayGives(BLOOM_OK, sample, bytes, BLOOM_FLAG_SKIP_CHECKSUM);
    free(bytes.data);
  }
}

TEST(ALiveFileHasNoLastChecksumButIsCheckedOtherwise) {
  static const char *const kNames[] = {"live-bitmap", "live-blocked"};
  for (size_t i = 0; i < COUNT_OF(kNames); ++i) {
    const Sample *sample = SampleNamed(kNames[i] + strlen("live-"));
    const Bytes bytes = GoldenBytes(kNames[i]);
    for (size_t at = kMagicBytes; at < bytes.size; ++at) {
      AssertRefused(BLOOM_DAMAGED, sample, (Bytes){bytes.data, at}, 0, false);
      bytes.data[at] ^= 0x80;
      AssertEveryWayGives(at < kOneTableAt ? BLOOM_DAMAGED : BLOOM_OK, sample, bytes, 0);
      const ReferenceFile reference = ReferenceFor(sample, bytes);
      assert_int_equal(ReferenceAccepts(&reference), at >= kOneTableAt);
      bytes.data[at] ^= 0x80;
    }
    free(bytes.data);
  }
}

TEST(OnlyAStreamMayGoOnAfterTheObject) {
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

TEST(OtherFilesAreNotOurs) {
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
TEST(LaterFilesAreRefusedByName) {
  static const struct {
    uint32_t version;
    char kind[16], hash[16];
    BloomStatus status;
  } kCases[] = {
      {4, "blocked", "xxh3-64", BLOOM_NEWER_VERSION},
      {2, "later", "xxh3-64", BLOOM_UNKNOWN_KIND},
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
    assert_string_equal(info.label, "");
  }
  assert_int_equal(remove("later.bloom"), 0);
}
