/* The files in golden/ are never remade: every release must open them. Given a folder, this program
 * saves each sample there instead, which is how a new kind gets its file. */
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "files/fixtures/forge.h"
#include "files/fixtures/ways.h"
#include "files/reference_reader.h"

enum { kKeysAsked = 2000 };

static const char *PathOf(const char *folder, const Sample *sample) {
  static char path[4096];
  snprintf(path, sizeof path, "%s/%s.bloom", folder, sample->name);
  return path;
}

static Bytes Golden(const Sample *sample) { return ReadBytes(PathOf(GOLDEN_FOLDER, sample)); }

static ReferenceFile ReferenceFor(const Sample *sample, Bytes bytes) {
  const BloomFilterOptions *own = &sample->options;
  return (ReferenceFile){bytes.data,        bytes.size,         own->hash,
                         own->hash_context, own->string_hashes, own->string_hash_count};
}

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

static void GoldenFilesOpenAndAnswer(void **state) {
  (void)state;
  FOR_EACH_SAMPLE(sample) {
    const Bytes golden = Golden(sample);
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

/* The shape comes from the file and not from today's sizing. Only the last table is emptied, so
 * that a growing filter has no stage to plan. */
static void RefillingGivesTheGoldenBytes(void **state) {
  (void)state;
  FOR_EACH_SAMPLE(sample) {
    const Bytes golden = Golden(sample);
    const Bytes emptied = Golden(sample);
    uint8_t *last = emptied.data + kEntryBytes * (GetLittle(emptied.data + kTableCountAt, 4) - 1);
    const size_t table_bytes = (size_t)(GetLittle(last + kBitsAt, 8) + 511) / 512 * 64;
    memset(emptied.data + emptied.size - kChecksumBytes - table_bytes, 0, table_bytes);
    PutLittle(last + kKeysAt, 8, 0);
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
static void EveryMachineBuildsTheSameFiles(void **state) {
  (void)state;
  uint64_t checksums = 0;
  FOR_EACH_SAMPLE(sample) {
    const Bytes bytes = SavedSample(sample);
    checksums ^= GetLittle(bytes.data + bytes.size - kChecksumBytes, 8);
    free(bytes.data);
  }
  if (checksums != 0x713883bf9e0e4c66) fail_msg("the checksums come to 0x%" PRIx64, checksums);
}

/* Overfilled, even a strict filter has false positives, and the readers must share them. */
static void TheReferenceSharesFalsePositives(void **state) {
  (void)state;
  FOR_EACH_SAMPLE(sample) {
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
      WriteBytes(PathOf(argv[1], sample), bytes);
      free(bytes.data);
    }
    return 0;
  }
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(GoldenFilesOpenAndAnswer),
      cmocka_unit_test(RefillingGivesTheGoldenBytes),
      cmocka_unit_test(EveryMachineBuildsTheSameFiles),
      cmocka_unit_test(TheReferenceSharesFalsePositives),
  };
  return RUN_ON_EACH_KERNEL(tests);
}
