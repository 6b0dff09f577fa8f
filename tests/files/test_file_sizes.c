/* Huge files, real or only claimed. `./dev bigfiles` turns on the test that writes one. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "files/fixtures/forge.h"
#include "files/fixtures/posix.h"
#include "files/fixtures/ways.h"

static const uint64_t kGigabyte = 1000000000;

static uint64_t BytesOf(const char *field) {
  FILE *status = fopen("/proc/self/status", "r");
  assert_non_null(status);
  char line[256];
  uint64_t kibibytes = 0;
  while (fgets(line, sizeof line, status) != NULL) {
    if (strstr(line, field) == line) kibibytes = strtoull(line + strlen(field), NULL, 10);
  }
  fclose(status);
  return kibibytes * 1024;
}

/* Address space, since memory that is allocated but untouched shows nowhere else. */
static uint64_t PeakAddressSpace(void) { return BytesOf("VmPeak:"); }

static uint64_t ResidentFileBytes(void) { return BytesOf("RssFile:") + BytesOf("RssShmem:"); }

/* The first `size` bytes of a file with a table of `table_bytes`. */
static Bytes StartOfHugeFile(const Sample *sample, uint64_t table_bytes, size_t size) {
  const Bytes small = SavedSample(sample);
  const Bytes start = NewBytes(size);
  memcpy(start.data, small.data, kOneTableAt);
  PutLittle(start.data + kBitsAt, 8, 8 * table_bytes);
  Reseal(start.data, start.size);
  free(small.data);
  return start;
}

/* It comes first, while the peak is low. */
TEST(NothingIsAllocatedOnAHeadersWord) {
  const uint64_t before = PeakAddressSpace();
  for (const Sample *sample = kSamples; sample < kSamples + 2; ++sample) {
    for (size_t size = kOneTableAt; size < 2000000; size += 1000000) {
      const Bytes start = StartOfHugeFile(sample, 17 * kGigabyte, size);
      AssertEveryWayGives(BLOOM_DAMAGED, sample, start, 0);
      AssertEveryWayGives(BLOOM_DAMAGED, sample, start, BLOOM_FLAG_SKIP_CHECKSUM);
      free(start.data);
    }
  }
  assert_true(PeakAddressSpace() - before < kGigabyte / 10);

  Bitmap control;
  assert_ok(BitmapInit(&control, 8 * kGigabyte));
  BitmapDestroy(&control);
  if (PeakAddressSpace() - before < kGigabyte / 2) skip(); /* an emulator hides allocations */
}

TEST_IN_FOLDER(TenGigabytesMapWithoutBeingRead) {
  const Sample *sample = SampleNamed("blocked");
  const Bytes start = StartOfHugeFile(sample, 10 * kGigabyte, kOneTableAt);
  WriteBytes("file", start);
  assert_int_equal(truncate("file", (off_t)ClaimedSize(start.data, start.size)), 0);
  free(start.data);

  const BloomOpenOptions options = OpenOptionsFor(sample, BLOOM_FLAG_SKIP_CHECKSUM);
  BloomFilter filter;
  const BloomStatus status = BloomFilterMap(&filter, "file", &options);
  assert_in_range(ResidentFileBytes(), 1, kGigabyte / 10);
  assert_status(status, sizeof(void *) == 8 ? BLOOM_OK : BLOOM_NO_MEMORY);
  if (status != BLOOM_OK) return;
  assert_true(BloomFilterByteSize(&filter) == 10 * kGigabyte);
  assert_false(BloomFilterIsExistDigest(&filter, &(BloomDigest){UINT64_MAX, 0})); /* last block */
  BloomFilterDestroy(&filter);
}

static void AssertIsTheBigOne(Object *object) {
  assert_true(BloomFilterByteSize(&object->filter) > UINT32_MAX);
  for (size_t i = 0; i < 2 * kSampleKeys; ++i) assert_int_equal(HasKey(object, i), i < kSampleKeys);
  assert_true(BloomFilterIsExistDigest(&object->filter, &(BloomDigest){UINT64_MAX, 0}));
  DestroyObject(object);
}

TEST_IN_FOLDER(AFileOverFourGibibytesComesBackWhole) {
  if (getenv("BLOOMKIT_BIG_FILES") == NULL) skip();
  const Sample big = {"big", "blocked", "xxh3-64", .options = {.max_bytes = 44 * kGigabyte / 10}};
  Object object = MakeSample(&big);
  assert_ok(BloomFilterInsertDigest(&object.filter, &(BloomDigest){UINT64_MAX, 0}));
  assert_ok(BloomFilterSave(&object.filter, "file"));
  assert_int_equal(mkfifo("pipe", 0600), 0);
  const pid_t child = fork();
  if (child == 0) _exit(BloomFilterSave(&object.filter, "pipe"));
  AssertIsTheBigOne(&object);

  assert_ok(BloomFilterLoad(&object.filter, "pipe"));
  assert_int_equal(OutcomeOf(child), BLOOM_OK);
  AssertIsTheBigOne(&object);
  assert_ok(BloomFilterLoad(&object.filter, "file"));
  AssertIsTheBigOne(&object);
  assert_ok(BloomFilterMap(&object.filter, "file", NULL));
  AssertIsTheBigOne(&object);
}
