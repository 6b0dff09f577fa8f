/* Saving and opening by path, as far as every system behaves alike. */
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>

#ifdef _WIN32
#include <windows.h>
#endif

#include "files/fixtures/samples.h"

static void AssertMissing(BloomStatus status) {
#ifdef _WIN32
  const DWORD reason = GetLastError();
  assert_true(reason == ERROR_FILE_NOT_FOUND || reason == ERROR_PATH_NOT_FOUND);
  SetLastError(0);
#else
  assert_int_equal(errno, ENOENT);
  errno = 0;
#endif
  assert_status(status, BLOOM_IO_ERROR);
}

TEST(TheSystemsReasonSurvives) {
  Object object = MakeSample(SampleNamed("blocked"));
  BloomFilter filter;
  Bitmap bitmap;
  BloomFileInfo info = {.struct_size = sizeof info};
  AssertMissing(BloomFilterLoad(&filter, "missing.bloom"));
  AssertMissing(BloomFilterMap(&filter, "missing.bloom", NULL));
  AssertMissing(BitmapLoad(&bitmap, "missing/file.bloom"));
  AssertMissing(BloomFileGetInfo("missing.bloom", &info));
  AssertMissing(BloomFilterSave(&object.filter, "missing/file.bloom"));
  AssertMissing(BloomFilterSave(&object.filter, ""));
  DestroyObject(&object);
}

TEST(PathsAreUtf8) {
  static const char kPath[] = "f\xc3\xbcr \xe5\xb8\x83\xf0\x9f\x8c\xb8.bloom";
  Object object = MakeSample(SampleNamed("blocked"));
  const Bytes bytes = Saved(&object);
  assert_ok(BloomFilterSave(&object.filter, kPath));
  assert_ok(BloomFilterSave(&object.filter, kPath));
  DestroyObject(&object);

  assert_ok(BloomFilterLoad(&object.filter, kPath));
  AssertSavesAs(&object, bytes);
  DestroyObject(&object);
  assert_ok(BloomFilterMap(&object.filter, kPath, NULL));
  AssertSavesAs(&object, bytes);
  DestroyObject(&object);
  free(bytes.data);
#ifdef _WIN32
  assert_true(DeleteFileW(L"f\u00fcr \u5e03\U0001f338.bloom"));
#else
  assert_int_equal(remove(kPath), 0);
#endif
}

TEST(AMappedFileCanBeReplaced) {
  Object old = MakeSample(SampleNamed("growing"));
  Object new = MakeSample(SampleNamed("blocked"));
  const Bytes old_bytes = Saved(&old);
  const Bytes new_bytes = Saved(&new);
  assert_ok(BloomFilterSave(&old.filter, "mapped.bloom"));
  DestroyObject(&old);
  assert_ok(BloomFilterMap(&old.filter, "mapped.bloom", NULL));

  assert_ok(BloomFilterSave(&old.filter, "mapped.bloom")); /* onto the very file that it reads */
  assert_true(FileHolds("mapped.bloom", old_bytes));
  Object second = {.sample = old.sample};
  assert_ok(BloomFilterMap(&second.filter, "mapped.bloom", NULL));
  assert_ok(BloomFilterSave(&new.filter, "mapped.bloom"));
  assert_true(FileHolds("mapped.bloom", new_bytes));
  AssertSavesAs(&old, old_bytes);
  AssertSavesAs(&second, old_bytes);

  DestroyObject(&second);
  DestroyObject(&old);
  DestroyObject(&new);
  free(old_bytes.data);
  free(new_bytes.data);
  assert_int_equal(remove("mapped.bloom"), 0);
}

TEST(InfoNamesEachKindFromTheHeaderAlone) {
  FOR_EACH_SAMPLE(sample) {
    const Bytes bytes = SavedSample(sample);
    BloomFileInfo info = {.struct_size = sizeof info};
    WriteBytes("header.bloom", (Bytes){bytes.data, 128});
    assert_ok(BloomFileGetInfo("header.bloom", &info));
    assert_int_equal(info.version, sample->version);
    assert_string_equal(info.kind, sample->kind);
    assert_string_equal(info.hash, sample->hash);
    assert_string_equal(info.label, sample->label == NULL ? "" : sample->label);
    WriteBytes("header.bloom", (Bytes){bytes.data, 127});
    assert_status(BloomFileGetInfo("header.bloom", &info), BLOOM_DAMAGED);
    WriteBytes("header.bloom", (Bytes){bytes.data + 1, 128});
    assert_status(BloomFileGetInfo("header.bloom", &info), BLOOM_NOT_OUR_FILE);
    free(bytes.data);
  }
  assert_int_equal(remove("header.bloom"), 0);
}
