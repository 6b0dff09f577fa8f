/* A file's bytes depend on its contents alone, and are those that docs/format.md shows. */
#include <stdlib.h>
#include <string.h>

#include "files/fixtures/parts.h"
#include "files/fixtures/ways.h"

/* Where the bytes depend on the order of the keys, it gets them in order. Clear keeps a window
 * filter's time, and cannot bring back a version 1 growing filter. */
TEST_ON_EACH_KERNEL(HistoryLeavesNoTrace) {
  FOR_EACH_SAMPLE(sample) {
    if (IsKind(sample, "static") || (Grows(sample) && sample->version == 1)) continue;
    const bool counting = IsKind(sample, "counting");
    const bool in_order = Grows(sample) || IsKind(sample, "cuckoo");
    Object object = MakeSample(sample);
    const Bytes bytes = Saved(&object);
    AddKeys(&object, kSampleKeys, 2000);
    if (Grows(sample)) AddIntegers(&object.filter, 10000, 18000);
    assert_ok(IsBitmap(sample) ? BitmapClear(&object.bitmap) : BloomFilterClear(&object.filter));
    if (sample->prepare != NULL) sample->prepare(&object);
    for (size_t i = kSampleKeys; !in_order && i-- > 0;) AddKeys(&object, i, i + 1);
    AddKeys(&object, 0, counting ? 3 : kSampleKeys);
    for (size_t i = 0; counting && i < 3; ++i) {
      assert_ok(BloomFilterRemove(&object.filter, KeyNumber(i).text));
    }
    AssertSavesAs(&object, bytes);
    DestroyObject(&object);
    free(bytes.data);
  }
}

TEST_ON_EACH_KERNEL(SettingsLeaveNoTrace) {
  Sample concurrent = *SampleNamed("blocked");
  const Bytes bytes = SavedSample(&concurrent);
  concurrent.options.flags = BLOOM_FLAG_CONCURRENT;
  concurrent.options.threads = 2;
  Object objects[] = {MakeSample(&concurrent),
                      MustOpen(kByBuffer, &concurrent, bytes, BLOOM_FLAG_CONCURRENT)};
  for (size_t i = 0; i < COUNT_OF(objects); ++i) {
    BloomFilterStats stats = {.struct_size = sizeof stats};
    assert_ok(BloomFilterGetStats(&objects[i].filter, &stats));
    assert_int_equal(stats.flags, BLOOM_FLAG_CONCURRENT);
    AssertSavesAs(&objects[i], bytes);
    DestroyObject(&objects[i]);
  }
  free(bytes.data);
}

TEST_ON_EACH_KERNEL(RawBitsSaveWithoutWhatFollowsThem) {
  const Bytes ones = NewBytes(10);
  memset(ones.data, 0xff, ones.size);
  Object owned = {.sample = SampleNamed("bitmap")};
  Object view = owned;
  assert_ok(BitmapInit(&owned.bitmap, 67));
  assert_ok(BitmapFill(&owned.bitmap));
  assert_ok(BitmapViewBits(&view.bitmap, ones.data + 1, 67));
  const Bytes bytes = Saved(&owned);
  AssertSavesAs(&view, bytes);
  DestroyObject(&view);
  DestroyObject(&owned);
  free(bytes.data);
  free(ones.data);
}

TEST_ON_EACH_KERNEL(ATablesPaddingIsIgnored) {
  const Sample *sample = SampleNamed("bitmap");
  const Bytes bytes = SavedSample(sample);
  const Bytes padded = SavedSample(sample);
  for (size_t bit = (size_t)sample->options.bits; bit < 1024; ++bit) {
    padded.data[kOneTableAt + bit / 8] |= (uint8_t)(1 << bit % 8);
  }
  Reseal(padded.data, padded.size);
  FOR_EACH_WAY(way) {
    Object object = MustOpen(way, sample, padded, 0);
    assert_int_equal(BitmapCount(&object.bitmap), kSampleKeys);
    AssertSavesAs(&object, bytes);
    DestroyObject(&object);
  }
  free(padded.data);
  free(bytes.data);
}

TEST_ON_EACH_KERNEL(NoSecretIsWritten) {
  const Sample *sample = SampleNamed("blocked-caller");
  const Bytes bytes = SavedSample(sample);
  for (size_t at = 0; at + 8 <= bytes.size; ++at) {
    assert_true(GetLittle(bytes.data + at, 8) != *(uint64_t *)sample->options.hash_context);
  }
  free(bytes.data);
}

/* ---- The page's test vectors ---- */

TEST_ON_EACH_KERNEL(TheVectorsOfProbesHold) {
  static const struct {
    const char *sample;
    BloomDigest digest;
    uint32_t rounds;
    size_t cells[16]; /* in a table of 1,536 bits */
  } kVectors[] = {
      {"blocked",
       {0x9555e8555c62dcfd, 0},
       2,
       {512, 615, 648, 715, 803, 836, 927, 1017, 59, 95, 142, 244, 261, 365, 419, 488}},
      {"blocked-wide",
       {0xc779cfaa5e523818, 0xb5e9c1ad071b3e7f},
       2,
       {1085, 1127, 1198, 1278, 1285, 1398, 1448, 1519, 33, 114, 159, 204, 314, 368, 398, 484}},
      {"counting", {0x9555e8555c62dcfd, 0}, 2, {128, 179, 196, 229, 29, 47, 71, 122}},
      {"parquet", {0x26c7827d889f6da3, 0}, 1, {20, 41, 74, 103, 137, 191, 220, 251}},
  };
  for (size_t v = 0; v < COUNT_OF(kVectors); ++v) {
    const Sample *sample = SampleNamed(kVectors[v].sample);
    const size_t cell_bits = strcmp(sample->kind, "counting") == 0 ? 4 : 1;
    uint8_t file[kOneTableAt + 1536 / 8 + kChecksumBytes] = {0};
    const Bytes bytes = SavedSample(sample);
    memcpy(file, bytes.data, kOneTableAt);
    PutLittle(file + kSeedAt, 8, 0);
    PutLittle(file + kBitsAt, 8, 1536);
    PutLittle(file + kRoundsAt, 4, kVectors[v].rounds);
    Reseal(file, sizeof file);

    Object object = MustOpen(kByBuffer, sample, (Bytes){file, sizeof file}, 0);
    BloomDigest digest;
    assert_ok(BloomFilterGetDigestBytes(&object.filter, "hello", 5, &digest));
    assert_memory_equal(&digest, &kVectors[v].digest, sizeof digest);
    assert_ok(BloomFilterInsert(&object.filter, "hello"));
    for (size_t i = 0; i < kVectors[v].rounds * (cell_bits == 4 ? 4 : 8); ++i) {
      const size_t bit = kVectors[v].cells[i] * cell_bits;
      file[kOneTableAt + bit / 8] |= (uint8_t)(1 << bit % 8);
    }
    Reseal(file, sizeof file);
    AssertSavesAs(&object, (Bytes){file, sizeof file});
    DestroyObject(&object);
    free(bytes.data);
  }
}

TEST_ON_EACH_KERNEL(TheVectorsOfFingerprintsHold) {
  static const struct {
    char hash[16];
    size_t rows, width, row;
    uint64_t slot, check;
  } kVectors[] = {{"xxh3-64", 224, 0, 67, 0xa1e1, 0},
                  {"xxh3-64", 300, 5, 270, 0x43c1, 0x18},
                  {"xxh3-128", 500, 18, 311, 0x03b5, 0x36d25}};
  const Sample *sample = SampleNamed("growing-unguessed");
  const Bytes golden = GoldenBytes(sample->name);
  for (size_t v = 0; v < COUNT_OF(kVectors); ++v) {
    Parts parts = TakeApart(golden);
    memcpy(parts.header + kHashAt, kVectors[v].hash, 16);
    parts.parts[1].table.size = 0;
    SetField(&parts.parts[1], kBits, 512 * kVectors[v].rows);
    SetField(&parts.parts[2], kBits, 32 * kVectors[v].rows * kVectors[v].width);
    SetField(&parts.parts[2], kRounds, kVectors[v].width);
    const Bytes empty = PutTogether(&parts);
    Object object = MustOpen(kByBuffer, sample, empty, 0);
    assert_ok(BloomFilterInsert(&object.filter, "hello"));

    SetField(&parts.parts[0], kKeys, GetField(&parts.parts[0], kKeys) + 1);
    const Bytes expected = PutTogether(&parts);
    uint8_t *slots = expected.data + TableStart(expected.data, 1);
    uint8_t *checks = expected.data + TableStart(expected.data, 2);
    PutLittle(slots + 64 * kVectors[v].row, 2, kVectors[v].slot);
    PutLittle(checks + 4 * kVectors[v].width * kVectors[v].row, 4, kVectors[v].check);
    Reseal(expected.data, expected.size);
    AssertSavesAs(&object, expected);
    DestroyObject(&object);
    free(expected.data);
    free(empty.data);
  }
  free(golden.data);
}

TEST_ON_EACH_KERNEL(TheVectorOfTheHashCheckHolds) {
  const Bytes bytes = SavedSample(SampleNamed("classic"));
  assert_int_equal(GetLittle(bytes.data + kHashCheckAt, 8), 0x127683d78c51b129);
  free(bytes.data);
}

TEST_ON_EACH_KERNEL(TheVectorOfABitmapHolds) {
  uint8_t file[264] = "\211BLOOM\r\n\1\0\0\0\1\0\0\0bitmap";
  PutLittle(file + kDirectoryChecksumAt, 8, 0xa97110171ca4279e);
  PutLittle(file + kHeaderChecksumAt, 8, 0x759b13b9a3765bdf);
  file[kBitsAt] = 10;
  file[kOneTableAt] = 0x09;
  file[kOneTableAt + 1] = 0x02;
  PutLittle(file + 256, 8, 0xc724618e2edd8dbe);
  Object object = MustOpen(kByBuffer, SampleNamed("bitmap"), (Bytes){file, sizeof file}, 0);
  uint64_t word = 0;
  assert_ok(BitmapExportWords(&object.bitmap, 0, &word, 1));
  assert_int_equal(word, 1 << 0 | 1 << 3 | 1 << 9);
  DestroyObject(&object);
}
