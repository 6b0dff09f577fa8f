/* Labels: what one may hold, where it goes, and what it does to a file. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "files/fixtures/forge.h"
#include "files/fixtures/ways.h"

static const char *LabelOf(const Object *object) {
  return IsBitmap(object->sample) ? BitmapGetLabel(&object->bitmap)
                                  : BloomFilterGetLabel(&object->filter);
}

static Object Copied(const Object *object) {
  Object copy = {.sample = object->sample};
  assert_ok(IsBitmap(object->sample) ? BitmapCopy(&copy.bitmap, &object->bitmap)
                                     : BloomFilterCopy(&copy.filter, &object->filter));
  return copy;
}

TEST(ALabelIsSavedOpenedAndCopied) {
  FOR_EACH_SAMPLE(plain) {
    Sample sample = *plain;
    sample.label = "%s \"quoted\" \\n";
    const Bytes bytes = SavedSample(&sample);
    const bool new_kind =
        IsKind(plain, "window") || IsKind(plain, "static") || IsKind(plain, "cuckoo");
    const ReferenceFile reference = ReferenceFor(&sample, bytes);
    assert_true(ReferenceAccepts(&reference));
    assert_int_equal(GetLittle(bytes.data + kVersionAt, 4), new_kind ? 1 : 2);
    assert_string_equal((const char *)bytes.data + kLabelAt, sample.label);
    FOR_EACH_WAY(way) {
      Object opened = MustOpen(way, &sample, bytes, 0);
      Object copy = Copied(&opened);
      if (IsReadOnly(way)) assert_status(CALL(SetLabel, &opened, "other"), BLOOM_READ_ONLY);
      assert_string_equal(LabelOf(&opened), sample.label);
      DestroyObject(&opened);
      assert_string_equal(LabelOf(&copy), sample.label);
      AssertSavesAs(&copy, bytes);
      DestroyObject(&copy);
    }
    free(bytes.data);
  }
}

/* So release 1.0 opens the file again, if it could before. */
TEST(AReplacedLabelLeavesNoTrace) {
  FOR_EACH_SAMPLE(sample) {
    if (IsKind(sample, "static")) continue; /* read-only */
    const char *own = sample->label == NULL ? "" : sample->label;
    Object object = MakeSample(sample);
    const Bytes bytes = Saved(&object);
    assert_string_equal(LabelOf(&object), own);
    assert_ok(CALL(SetLabel, &object, "a label that fills all its room"));
    assert_ok(CALL(SetLabel, &object, own));
    AssertSavesAs(&object, bytes);
    DestroyObject(&object);
    free(bytes.data);
  }
}

TEST(ABadLabelIsRefusedAndTheOldOneKept) {
  static const char *const kBad[] = {
      "thirty-two letters is 1 too many", "tab\t", "line\n", "\x1f", "\x7f", "f\xc3\xbcr"};
  static const char *const kNames[] = {"bitmap-labelled", "blocked-labelled"};
  for (size_t n = 0; n < COUNT_OF(kNames); ++n) {
    Object object = MakeSample(SampleNamed(kNames[n]));
    Object empty = {.sample = object.sample};
    for (size_t i = 0; i < COUNT_OF(kBad); ++i) {
      assert_status(CALL(SetLabel, &object, kBad[i]), BLOOM_INVALID_LABEL);
    }
    assert_status(CALL(SetLabel, &object, NULL), BLOOM_NULL_ARGUMENT);
    assert_status(CALL(SetLabel, &empty, "label"), BLOOM_NULL_ARGUMENT);
    assert_string_equal(LabelOf(&object), object.sample->label);
    assert_string_equal(LabelOf(&empty), "");
    DestroyObject(&object);
  }
  assert_string_equal(BloomFilterGetLabel(NULL), "");
  assert_string_equal(BitmapGetLabel(NULL), "");
}

TEST(TheTextIsCopiedEvenFromTheLabelItself) {
  for (const Sample *sample = kSamples; sample < kSamples + 2; ++sample) {
    Object object = MakeSample(sample);
    char text[] = "lower case";
    assert_ok(CALL(SetLabel, &object, text));
    memset(text, 'x', sizeof text - 1);
    assert_ok(CALL(SetLabel, &object, LabelOf(&object) + 2));
    assert_string_equal(LabelOf(&object), "wer case");
    DestroyObject(&object);
  }
}

TEST(ALabelOutlastsChangesToTheContents) {
  FOR_EACH_SAMPLE(sample) {
    if (IsKind(sample, "static")) continue;
    Object object = MakeSample(sample);
    Object other = Copied(&object);
    assert_ok(CALL(SetLabel, &object, "mine"));
    assert_ok(CALL(SetLabel, &other, "theirs"));
    if (IsBitmap(sample)) {
      assert_true(BitmapIsEqual(&object.bitmap, &other.bitmap));
      assert_ok(BitmapOr(&object.bitmap, &other.bitmap));
      assert_ok(BitmapResize(&object.bitmap, 100000));
      assert_ok(BitmapClear(&object.bitmap));
    } else {
      if (!IsKind(sample, "window")) {
        assert_in_range(BloomFilterMerge(&object.filter, &other.filter), BLOOM_OK, BLOOM_OVERFULL);
      }
      assert_ok(BloomFilterClear(&object.filter));
      if (IsKind(sample, "blocked")) assert_ok(BloomFilterShrink(&object.filter, 0.1));
      assert_ok(BloomFilterFill(&object.filter));
    }
    assert_string_equal(LabelOf(&object), "mine");
    DestroyObject(&other);
    DestroyObject(&object);
  }
}

/* A program may print what BloomFileGetInfo says, whoever made the file. */
TEST(AForgedLabelIsRefusedAndNeverPrintsControlCodes) {
  static const char kForged[][33] = {"\033[2J", "f\xc3\xbcr", "hidden\0text",
                                     "thirty-two letters and no end..."};
  const Sample *sample = SampleNamed("blocked-labelled");
  const Bytes bytes = SavedSample(sample);
  for (size_t i = 0; i < COUNT_OF(kForged); ++i) {
    memcpy(bytes.data + kLabelAt, kForged[i], 32);
    Reseal(bytes.data, bytes.size);
    AssertEveryWayGives(BLOOM_DAMAGED, sample, bytes, 0);
    const ReferenceFile reference = ReferenceFor(sample, bytes);
    assert_false(ReferenceAccepts(&reference));

    BloomFileInfo info = {.struct_size = sizeof info};
    WriteBytes("forged.bloom", bytes);
    assert_ok(BloomFileGetInfo("forged.bloom", &info));
    assert_string_equal(info.label, kForged[i][0] == 'h' ? "hidden" : "");
  }
  assert_int_equal(remove("forged.bloom"), 0);
  free(bytes.data);
}
