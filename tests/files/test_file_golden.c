/* The files in golden/ are never remade: every release must open them. Given a folder, this program
 * saves each sample there instead, which is how a new kind gets its file. */
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "files/fixtures/forge.h"
#include "files/fixtures/ways.h"

enum { kKeysAsked = 2000 };

/* Returns how many of the keys test present. */
static size_t AssertReferenceAgrees(const Object *object, Bytes bytes, size_t keys) {
  const Sample *sample = object->sample;
  const ReferenceFile reference = ReferenceFor(sample, bytes);
  assert_true(ReferenceAccepts(&reference));
  size_t present = 0;
  for (size_t i = 0; i < keys; ++i) {
    const SampleKey key = KeyNumber(i);
    const bool answer = IsBitmap(sample) ? ReferenceHasBit(&reference, BitNumber(sample, i))
                                         : ReferenceHasKey(&reference, key.text, key.size);
    if (answer != HasKey(object, i)) fail_msg("%s: the readers differ on key %zu", sample->name, i);
    present += answer;
  }
  return present;
}

/* Likewise for the integers from `first` up to `end`. */
static size_t AssertReferenceAgreesOnIntegers(const Object *object, Bytes bytes, uint64_t first,
                                              uint64_t end) {
  const ReferenceFile reference = ReferenceFor(object->sample, bytes);
  assert_true(ReferenceAccepts(&reference));
  size_t present = 0;
  for (uint64_t i = first; i < end; ++i) {
    uint8_t key[8];
    PutLittle(key, sizeof key, i);
    const bool answer = ReferenceHasKey(&reference, (const char *)key, sizeof key);
    if (answer != BloomFilterIsExistU64(&object->filter, i)) {
      fail_msg("%s: the readers differ on the integer %" PRIu64, object->sample->name, i);
    }
    present += answer;
  }
  return present;
}

TEST_ON_EACH_KERNEL(GoldenFilesOpenAndAnswer) {
  FOR_EACH_SAMPLE(sample) {
    const Bytes golden = GoldenBytes(sample->name);
    assert_int_equal(GetLittle(golden.data + kVersionAt, 4), sample->version);
    assert_string_equal((const char *)golden.data + kKindAt, sample->kind);
    assert_string_equal((const char *)golden.data + kHashAt, sample->hash);
    FOR_EACH_WAY(way) {
      Object object = MustOpen(way, sample, golden, 0);
      assert_int_equal(AssertReferenceAgrees(&object, golden, kSampleKeys), kSampleKeys);
      assert_in_range(AssertReferenceAgrees(&object, golden, 1000), kSampleKeys, kSampleKeys + 60);
      AssertSavesAs(&object, golden);
      DestroyObject(&object);
    }
    free(golden.data);
  }
}

/* Each holds, or has held, runs of integers beside its sample keys. The last three files are
 * those of tests/static. */
TEST_ON_EACH_KERNEL(GoldenFilesHoldTheirIntegers) {
  static uint64_t fnv_basis = 0xcbf29ce484222325;
  static const Sample kStatic[] = {
      {"static", .kind = "static"},
      {"static-wide", .kind = "static"},
      {"static-caller", "static", .options = {.hash = KeyedHash, .hash_context = &fnv_basis}}};
  const struct {
    const Sample *sample;
    uint64_t first, end;
    size_t least, most;
  } cases[] = {{SampleNamed("growing-guessed"), 0, 950, 950, 950},
               {SampleNamed("growing-checks"), 0, 9000, 7000, 7000},
               {SampleNamed("growing-merged"), 0, 300, 300, 300},
               {SampleNamed("growing-merged"), 1000, 1300, 300, 300},
               {SampleNamed("growing-merged"), 2000, 2300, 300, 300},
               {SampleNamed("window"), 0, 300, 0, 15},
               {SampleNamed("window"), 1000, 1300, 300, 300},
               {SampleNamed("window"), 2000, 2600, 600, 600},
               {SampleNamed("window"), 3000, 3200, 200, 200},
               {&kStatic[0], 0, 30000, 20972, 20972},
               {&kStatic[1], 0, 12000, 2000, 2000},
               {&kStatic[2], 0, 10500, 508, 508}};
  for (size_t i = 0; i < COUNT_OF(cases); ++i) {
    const Bytes golden = GoldenBytes(cases[i].sample->name);
    Object object = MustOpen(kByView, cases[i].sample, golden, 0);
    assert_in_range(AssertReferenceAgreesOnIntegers(&object, golden, cases[i].first, cases[i].end),
                    cases[i].least, cases[i].most);
    DestroyObject(&object);
    free(golden.data);
  }
}

/* The files of tests/cuckoo and tests/shared, whose keys have the top bit of each byte set. */
TEST_ON_EACH_KERNEL(TheReferenceReadsCuckooAndLiveFiles) {
  static const char *const kNames[] = {"cuckoo-buckets", "cuckoo-overfull", "live-blocked"};
  const uint64_t first = 0x8080808080808080;
  for (size_t i = 0; i < COUNT_OF(kNames); ++i) {
    const Sample sample = {kNames[i], .kind = "filter"};
    const Bytes golden = GoldenBytes(sample.name);
    Object object = MustOpen(kByView, &sample, golden, 0);
    assert_int_equal(AssertReferenceAgreesOnIntegers(&object, golden, first, first + 100), 100);
    assert_in_range(AssertReferenceAgreesOnIntegers(&object, golden, first, first + 5000), 100,
                    200);
    DestroyObject(&object);
    free(golden.data);
  }
  const Bytes golden = GoldenBytes("live-bitmap");
  const ReferenceFile reference = ReferenceFor(SampleNamed("bitmap"), golden);
  assert_true(ReferenceAccepts(&reference));
  for (uint64_t i = 0; i < 1100; ++i) {
    assert_int_equal(ReferenceHasBit(&reference, i), i < 1000 && i % 3 == 0);
  }
  free(golden.data);
}

TEST_ON_EACH_KERNEL(GoldenCountsComeDownExactly) {
  static const char *const kNames[] = {"counting-repeats", "cuckoo-repeats"};
  for (size_t i = 0; i < COUNT_OF(kNames); ++i) {
    const Bytes golden = GoldenBytes(kNames[i]);
    Object object = MustOpen(kByBuffer, SampleNamed(kNames[i]), golden, 0);
    for (uint64_t left = 40; left > 0; --left) {
      for (uint64_t key = 0; key < 2; ++key) {
        uint64_t count = 0;
        assert_ok(BloomFilterOccurrencesU64(&object.filter, key, &count));
        assert_int_equal(count, left);
        assert_ok(BloomFilterRemoveU64(&object.filter, key));
      }
    }
    const Bytes bytes = Saved(&object);
    assert_int_equal(TableCount(golden.data), 2);
    assert_int_equal(TableCount(bytes.data), 1);
    assert_int_equal(GetLittle(bytes.data + kVersionAt, 4), 1);
    assert_int_equal(AssertReferenceAgrees(&object, bytes, kSampleKeys), kSampleKeys);
    DestroyObject(&object);
    free(bytes.data);
    free(golden.data);
  }
}

/* In either version. A fingerprint must survive several splits on the way. */
TEST_ON_EACH_KERNEL(GoldenFiltersGoOnGrowingWithinTheirRate) {
  enum { kFirst = 10000, kEnd = 50000, kStrangers = 10000, kHeldAsked = 2000 };
  FOR_EACH_SAMPLE(sample) {
    if (!Grows(sample)) continue;
    const Bytes golden = GoldenBytes(sample->name);
    Object object = MustOpen(kByBuffer, sample, golden, 0);
    for (uint64_t key = kFirst; key < kEnd; ++key) {
      assert_ok(BloomFilterInsertU64(&object.filter, key));
    }
    const Bytes bytes = Saved(&object);
    DestroyObject(&object);

    object = MustOpen(kByView, sample, bytes, 0);
    assert_int_equal(AssertReferenceAgrees(&object, bytes, kSampleKeys), kSampleKeys);
    assert_int_equal(AssertReferenceAgreesOnIntegers(&object, bytes, kFirst, kFirst + kHeldAsked),
                     kHeldAsked);
    assert_in_range(AssertReferenceAgreesOnIntegers(&object, bytes, kEnd, kEnd + kStrangers), 0,
                    (size_t)(1.2 * sample->options.rate * kStrangers) + 5);
    DestroyObject(&object);
    free(bytes.data);
    free(golden.data);
  }
}

TEST_ON_EACH_KERNEL(Version1StagesTakeNoMoreKeys) {
  const Bytes golden = GoldenBytes("growing");
  Object object = MustOpen(kByBuffer, SampleNamed("growing"), golden, 0);
  AddKeys(&object, 0, kSampleKeys);
  AssertSavesAs(&object, golden);
  AddKeys(&object, kSampleKeys, 2 * kSampleKeys);
  const Bytes bytes = Saved(&object);
  assert_int_equal(GetLittle(bytes.data + kVersionAt, 4), 2);
  assert_memory_equal(bytes.data + TableStart(bytes.data, 0),
                      golden.data + TableStart(golden.data, 0),
                      golden.size - kChecksumBytes - TableStart(golden.data, 0));
  DestroyObject(&object);
  free(bytes.data);
  free(golden.data);
}

/* The shape comes from the file and not from today's sizing. This is for the files whose one table
 * depends on the sample keys alone, and can take them again. */
TEST_ON_EACH_KERNEL(RefillingGivesTheGoldenBytes) {
  FOR_EACH_SAMPLE(sample) {
    if (sample->prepare != NULL || Grows(sample) || IsKind(sample, "static")) continue;
    const Bytes golden = GoldenBytes(sample->name);
    const Bytes emptied = GoldenBytes(sample->name);
    memset(emptied.data + kOneTableAt, 0, emptied.size - kOneTableAt);
    Reseal(emptied.data, emptied.size);

    Object object = MustOpen(kByBuffer, sample, emptied, 0);
    assert_false(HasKey(&object, kSampleKeys - 1));
    AddKeys(&object, 0, kSampleKeys);
    AssertSavesAs(&object, golden);
    DestroyObject(&object);
    free(emptied.data);
    free(golden.data);
  }
}

/* Sizing uses floating point, and must come out the same everywhere. It is no part of the format:
 * when it is changed on purpose, change this number. */
TEST_ON_EACH_KERNEL(EveryMachineBuildsTheSameFiles) {
  uint64_t checksums = 0;
  FOR_EACH_SAMPLE(sample) {
    const Bytes bytes = SavedSample(sample);
    checksums ^= GetLittle(bytes.data + bytes.size - kChecksumBytes, 8);
    free(bytes.data);
  }
  if (checksums != 0x0f58b85d1167e567) fail_msg("the checksums come to 0x%" PRIx64, checksums);
}

/* Overfilled, even a strict filter has false positives, and the readers must share them. */
TEST_ON_EACH_KERNEL(TheReferenceSharesFalsePositives) {
  FOR_EACH_SAMPLE(sample) {
    if (IsKind(sample, "static")) continue;
    Object object = MakeSample(sample);
    for (size_t keys = kSampleKeys; keys <= 800; keys *= 2) {
      AddKeys(&object, keys, 2 * keys);
      const Bytes bytes = Saved(&object);
      assert_true(AssertReferenceAgrees(&object, bytes, kKeysAsked) >= 2 * keys);
      free(bytes.data);
    }
    DestroyObject(&object);
  }
}

int main(int argc, char **argv) {
  if (argc == 2) {
    FOR_EACH_SAMPLE(sample) {
      const Bytes bytes = SavedSample(sample);
      char path[4096];
      snprintf(path, sizeof path, "%s/%s.bloom", argv[1], sample->name);
      WriteBytes(path, bytes);
      free(bytes.data);
    }
    return 0;
  }
  return RunTests();
}
