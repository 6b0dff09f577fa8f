/* What saving by path does on Windows alone. */
#include <stdio.h>
#include <string.h>
#include <windows.h>

#define XXH_INLINE_ALL
#include <xxhash.h>

#include "support/support.h"

static BloomStatus SaveBits(const char *path, uint64_t capacity) {
  Bitmap bitmap;
  assert_ok(BitmapInit(&bitmap, capacity));
  const BloomStatus status = BitmapSave(&bitmap, path);
  BitmapDestroy(&bitmap);
  return status;
}

static uint64_t BitsIn(const char *path) {
  Bitmap bitmap;
  assert_ok(BitmapLoad(&bitmap, path));
  const uint64_t capacity = BitmapCapacity(&bitmap);
  BitmapDestroy(&bitmap);
  return capacity;
}

static void AssertRefused(const char *path, DWORD reason) {
  const BloomStatus status = SaveBits(path, 1);
  assert_int_equal(GetLastError(), reason);
  assert_status(status, BLOOM_IO_ERROR);
}

TEST(TheLongestNameWorksPastMaxPath) {
  char path[MAX_PATH + 16] = "./a/../folder/";
  memset(path + strlen(path), 'n', 255);
  CreateDirectoryA("folder", NULL);
  for (uint64_t bits = 1; bits <= 2; ++bits) {
    assert_ok(SaveBits(path, bits));
    assert_int_equal(BitsIn(path), bits);
  }
}

TEST(ADeviceIsWrittenTo) { assert_ok(SaveBits("NUL", 1)); }

TEST(WhatCannotBeWrittenIsLeftAlone) {
  assert_ok(SaveBits("locked", 7));
  HANDLE lock = CreateFileA("locked", GENERIC_READ, FILE_SHARE_READ, NULL, OPEN_EXISTING, 0, NULL);
  AssertRefused("locked", ERROR_SHARING_VIOLATION);
  assert_true(CloseHandle(lock));
  assert_int_equal(BitsIn("locked"), 7);

  CreateDirectoryA("folder", NULL);
  AssertRefused("folder", ERROR_ACCESS_DENIED);
  AssertRefused("not \xff UTF-8", ERROR_NO_UNICODE_TRANSLATION);
}

/* This reader lets the draft be written, but not put in place. */
TEST(AFailedReplacementLeavesTheOldFileAndNoDraft) {
  CreateDirectoryA("alone", NULL);
  assert_ok(SaveBits("alone/file", 7));
  HANDLE reader = CreateFileA("alone/file", GENERIC_READ, FILE_SHARE_READ | FILE_SHARE_WRITE, NULL,
                              OPEN_EXISTING, 0, NULL);
  AssertRefused("alone/file", ERROR_SHARING_VIOLATION);
  assert_true(CloseHandle(reader));
  assert_int_equal(BitsIn("alone/file"), 7);
  assert_true(DeleteFileA("alone/file"));
  assert_true(RemoveDirectoryA("alone")); /* only if it is empty */
}

/* Wine can delete a mapped file, so this leaves a version behind as Windows would. */
static void LeaveOldVersionOf(const char *name, char path[MAX_PATH]) {
  unsigned long long tag = 0;
  for (const char *letter = name; *letter != '\0'; ++letter) {
    tag = XXH3_64bits_withSeed(&(wint_t){(wint_t)*letter}, sizeof(wint_t), tag);
  }
  snprintf(path, MAX_PATH, "mapped/.bloomkit-%llx-1-1.old", tag);
  assert_ok(SaveBits(path, 1));
}

TEST(ASaveRemovesTheOldVersionsOfItsOwnFile) {
  CreateDirectoryA("mapped", NULL);
  assert_ok(SaveBits("mapped/file", 7));
  Bitmap mapped;
  assert_ok(BitmapMap(&mapped, "mapped/file", NULL));
  assert_ok(SaveBits("mapped/file", 8));
  assert_int_equal(BitmapCapacity(&mapped), 7);
  BitmapDestroy(&mapped);

  char own[MAX_PATH];
  char anothers[MAX_PATH];
  LeaveOldVersionOf("\\file", own);
  LeaveOldVersionOf("\\other", anothers);
  assert_ok(SaveBits("mapped/FILE", 9));
  assert_true(DeleteFileA("mapped/file") && DeleteFileA(anothers));
  assert_true(RemoveDirectoryA("mapped")); /* only if it is empty */
}
