/* Roaring's portable format: bytes worked out from its specification, round trips, and damage.
 * `./dev bench roaring-agreement` checks it against CRoaring. */
#include <stdio.h>

#include "sets.h"

#define U16(value) (uint8_t)((value)&0xff), (uint8_t)((value) >> 8)
#define U32(value) U16(value), 0, 0
#define U64(value) U32(value), U32(0)

typedef struct Width {
  BloomStatus (*from)(Bitmap *, const void *, size_t, uint64_t);
  uint64_t (*size)(const Bitmap *);
  BloomStatus (*to)(const Bitmap *, void *, size_t);
} Width;

static Width narrow;
static Width wide;

/* {1, 5} as an array, and 65,546 to 65,555 and 65,566 to 65,570 as runs. */
static const uint8_t kRuns[] = {U16(12347), U16(1), 2,      U16(0),  U16(1), U16(1),  U16(14),
                                U16(1),     U16(5), U16(2), U16(10), U16(9), U16(30), U16(4)};
/* {1, 5, 131,079} as two arrays, with offsets. */
static const uint8_t kPlain[] = {U32(12346), U32(2),  U16(0), U16(1), U16(2), U16(0),
                                 U32(24),    U32(28), U16(1), U16(5), U16(7)};
/* {3, 2^32 + 4} */
static const uint8_t kBuckets[] = {U64(2), U32(0),  U32(12346), U32(1),  U16(0),
                                   U16(0), U32(16), U16(3),     U32(1),  U32(12346),
                                   U32(1), U16(0),  U16(0),     U32(16), U16(4)};

/* From a copy that is unaligned and no longer than it must be, so that ASan sees any overrun. */
static BloomStatus Read(const Width *width, Bitmap *bm, const uint8_t *bytes, size_t size,
                        uint64_t limit) {
  uint8_t *copy = NEW_ARRAY(uint8_t, size + 1);
  memcpy(copy + 1, bytes, size);
  const BloomStatus status = width->from(bm, copy + 1, size, limit);
  assert_int_equal(bm->impl != NULL, status == BLOOM_OK);
  free(copy);
  return status;
}

/* Returns the bytes, to be freed. */
static uint8_t *RoundTrip(const Width *width, const Set *set) {
  const size_t size = (size_t)width->size(&set->bm);
  uint8_t *bytes = NEW_ARRAY(uint8_t, size);
  assert_status(width->to(&set->bm, bytes, size - 1), BLOOM_BUFFER_TOO_SMALL);
  assert_true(bytes[0] == 0 && memcmp(bytes, bytes + 1, size - 1) == 0);
  memset(bytes, 0xff, size);
  assert_ok(width->to(&set->bm, bytes, size));

  const uint64_t capacity = set->count == 0 ? 0 : set->values[set->count - 1] + 1;
  Bitmap back;
  if (capacity > 0) assert_status(Read(width, &back, bytes, size, capacity - 1), BLOOM_TOO_LARGE);
  assert_ok(Read(width, &back, bytes, size, capacity));
  assert_int_equal(BitmapCapacity(&back), capacity);
  AssertHolds(&back, set->values, set->count);
  BitmapDestroy(&back);
  return bytes;
}

static void AssertEncoding(const Width *width, Set set, const uint8_t *expected, size_t size) {
  assert_int_equal(width->size(&set.bm), size);
  uint8_t *bytes = RoundTrip(width, &set);
  assert_memory_equal(bytes, expected, size);
  free(bytes);
  FreeSet(&set);
}

TEST_ON_EACH_KERNEL(KnownBytes) {
  uint64_t runs[17] = {1, 5};
  for (uint64_t i = 0; i < 15; ++i) runs[2 + i] = 65546 + i + (i < 10 ? 0 : 10);
  AssertEncoding(&narrow, SetOf(70000, runs, 17), kRuns, sizeof kRuns);
  AssertEncoding(&narrow, SetOf(131080, (uint64_t[]){1, 5, 131079}, 3), kPlain, sizeof kPlain);
  const uint64_t far = (UINT64_C(1) << 32) + 4;
  AssertEncoding(&wide, SetOf(far + 1, (uint64_t[]){3, far}, 2), kBuckets, sizeof kBuckets);
  AssertEncoding(&narrow, SetOf(100, NULL, 0), (uint8_t[]){U32(12346), U32(0)}, 8);
  AssertEncoding(&wide, SetOf(0, NULL, 0), (uint8_t[]){U64(0)}, 8);
}

TEST_ON_EACH_KERNEL(EveryShapeComesBack) {
  static const uint64_t kCapacities[] = {1, 65, 65535, 65536, 65537, 3 * 65536, 4 * 65536, 600011};
  FOR_EACH(uint64_t, capacity, kCapacities) {
    for (int shape = 0; shape < kShapeCount; ++shape) {
      Set set = MakeSet(*capacity, shape, *capacity);
      free(RoundTrip(shape % 2 == 0 ? &narrow : &wide, &set));
      FreeSet(&set);
    }
  }
}

/* On each side of where one form becomes smaller than another. The runs end with the container. */
TEST_ON_EACH_KERNEL(EachContainerTakesItsSmallestForm) {
  enum { kPlainHeader = 16, kRunsHeader = 9 };
  typedef struct Case {
    size_t runs, length, size;
  } Case;
  static const Case kCases[] = {{1, 3, kPlainHeader + 6},       {1, 4, kRunsHeader + 6},
                                {4096, 1, kPlainHeader + 8192}, {4097, 1, kPlainHeader + 8192},
                                {4095, 1, kPlainHeader + 8190}, {2047, 3, kRunsHeader + 8190},
                                {2048, 3, kPlainHeader + 8192}, {1, 65536, kRunsHeader + 6}};
  uint64_t *values = NEW_ARRAY(uint64_t, 65536);
  FOR_EACH(Case, each, kCases) {
    const size_t count = each->runs * each->length;
    for (size_t i = 0; i < count; ++i) values[count - 1 - i] = 65535 - i - i / each->length;
    Set set = SetOf(65536, values, count);
    assert_int_equal(BitmapRoaringSize(&set.bm), each->size);
    free(RoundTrip(&narrow, &set));
    FreeSet(&set);
  }
  free(values);
}

TEST_ON_EACH_KERNEL(ValuesPastThirtyTwoBitsNeedTheWideForm) {
  const uint64_t edge = UINT64_C(1) << 32;
  Set set = SetOf(edge + 70000, (uint64_t[]){0, edge - 1}, 2);
  free(RoundTrip(&narrow, &set));
  uint8_t buffer[100];
  assert_ok(BitmapSet(&set.bm, edge));
  assert_int_equal(BitmapRoaringSize(&set.bm), 0);
  assert_status(BitmapToRoaring(&set.bm, buffer, sizeof buffer), BLOOM_TOO_LARGE);
  FreeSet(&set);

  Bitmap bm;
  memcpy(buffer, kBuckets, sizeof kBuckets);
  buffer[31] = 1; /* the second bucket's high half */
  assert_status(Read(&wide, &bm, buffer, sizeof kBuckets, UINT64_MAX), BLOOM_TOO_LARGE);
  memset(buffer + 30, 0xff, 4);
  memset(buffer + 42, 0xff, 2);
  memset(buffer + 50, 0xff, 2); /* 2^64 - 1 */
  assert_status(Read(&wide, &bm, buffer, sizeof kBuckets, UINT64_MAX), BLOOM_TOO_LARGE);
}

/* Other writers leave an emptied bucket in, or two runs side by side. */
TEST_ON_EACH_KERNEL(WastefulEncodingsAreRead) {
  const uint8_t bytes[] = {U64(2), U32(0), U16(12347), U16(0), 1,        U16(0),     U16(2), U16(2),
                           U16(7), U16(0), U16(8),     U16(1), U32(900), U32(12346), U32(0)};
  Bitmap bm;
  assert_ok(Read(&wide, &bm, bytes, sizeof bytes, 10));
  AssertHolds(&bm, (uint64_t[]){7, 8, 9}, 3);
  BitmapDestroy(&bm);
}

static void AssertDamaged(const Width *width, const uint8_t *bytes, size_t size) {
  Bitmap bm;
  assert_status(Read(width, &bm, bytes, size, UINT64_MAX), BLOOM_DAMAGED);
}

typedef struct Edit {
  size_t at;
  uint16_t value;
} Edit;

static void AssertAllDamage(const Width *width, const uint8_t *sound, size_t size,
                            const Edit *edits, size_t count) {
  uint8_t bytes[100] = {0};
  memcpy(bytes, sound, size);
  for (size_t cut = 0; cut <= size + 8; ++cut) {
    if (cut != size) AssertDamaged(width, bytes, cut);
  }
  AssertDamaged(width == &wide ? &narrow : &wide, bytes, size);
  for (size_t i = 0; i < count; ++i) {
    memcpy(bytes, sound, size);
    memcpy(bytes + edits[i].at, (uint8_t[]){U16(edits[i].value)}, 2);
    AssertDamaged(width, bytes, size);
  }
}

TEST_ON_EACH_KERNEL(MalformedBytesAreDamaged) {
  static const Edit kToPlain[] = {
      {0, 12345}, {2, 1},     /* the cookie */
      {4, 3},     {6, 65535}, /* more containers than there are */
      {12, 0},    {8, 3},     /* keys repeat, or go down */
      {20, 26},               /* an offset */
      {26, 1},    {26, 0},    /* values repeat, or go down */
  };
  static const Edit kToRuns[] = {
      {11, 13},             /* the count of values */
      {17, 0},     {17, 3}, /* the count of runs */
      {23, 19},    {23, 0}, /* runs overlap, or go down */
      {23, 65532},          /* one ends past the container */
  };
  static const Edit kToBuckets[] = {{0, 1}, {0, 3}, {6, 65535}, {30, 0}, {8, 2}};
  AssertAllDamage(&narrow, kPlain, sizeof kPlain, kToPlain, COUNT_OF(kToPlain));
  AssertAllDamage(&narrow, kRuns, sizeof kRuns, kToRuns, COUNT_OF(kToRuns));
  AssertAllDamage(&wide, kBuckets, sizeof kBuckets, kToBuckets, COUNT_OF(kToBuckets));

  Set set = MakeSet(65536, 2, 0); /* a bitset, which then has one bit too many or too few */
  uint8_t *bytes = RoundTrip(&narrow, &set);
  bytes[1000] ^= 1;
  AssertDamaged(&narrow, bytes, 16 + 8192);
  free(bytes);
  FreeSet(&set);
}

TEST_ON_EACH_KERNEL(NullsAndEmptyHandles) {
  const Width widths[] = {narrow, wide};
  FOR_EACH(Width, width, widths) {
    Bitmap bm;
    uint8_t buffer[8];
    assert_status(width->from(NULL, kPlain, sizeof kPlain, 1), BLOOM_NULL_ARGUMENT);
    assert_status(width->from(&bm, NULL, 8, 1), BLOOM_NULL_ARGUMENT);
    assert_status(width->from(&bm, NULL, 0, 1), BLOOM_DAMAGED);
    assert_int_equal(width->size(&bm) + width->size(NULL), 0);
    assert_status(width->to(&bm, buffer, sizeof buffer), BLOOM_NULL_ARGUMENT);
    assert_ok(BitmapInit(&bm, 1));
    assert_status(width->to(&bm, NULL, 8), BLOOM_NULL_ARGUMENT);
    assert_status(width->to(&bm, NULL, 0), BLOOM_BUFFER_TOO_SMALL);
    BitmapDestroy(&bm);
  }
}

/* ROARING_TEST_DATA names a folder with these files of RoaringBitmap/RoaringFormatSpec. */
static size_t ReadOfficialFile(const char *name, uint8_t *bytes, size_t room) {
  char path[4096];
  assert_in_range(snprintf(path, sizeof path, "%s/%s", getenv("ROARING_TEST_DATA"), name), 0,
                  sizeof path - 1);
  FILE *file = fopen(path, "rb");
  assert_non_null(file);
  const size_t size = fread(bytes, 1, room, file);
  assert_int_equal(fclose(file), 0);
  return size;
}

TEST_ON_EACH_KERNEL(TheOfficialFiles) {
  if (getenv("ROARING_TEST_DATA") == NULL) skip();
  static uint8_t bytes[100000];
  static uint64_t values[200100];
  size_t count = 0;
  for (uint64_t value = 0; value < 100000; value += 1000) values[count++] = value;
  for (uint64_t value = 300000; value < 600000; value += 3) values[count++] = value;
  for (uint64_t value = 700000; value < 800000; ++value) values[count++] = value;

  Bitmap bm;
  size_t size = ReadOfficialFile("bitmapwithoutruns.bin", bytes, sizeof bytes);
  assert_ok(Read(&narrow, &bm, bytes, size, 800000));
  AssertHolds(&bm, values, count);
  BitmapDestroy(&bm);
  size = ReadOfficialFile("bitmapwithruns.bin", bytes, sizeof bytes);
  AssertEncoding(&narrow, SetOf(800000, values, count), bytes, size);

  /* Its last bucket holds only 2^48, which is past our limit, and takes 22 bytes. */
  size = ReadOfficialFile("bitmap64.bin", bytes, sizeof bytes);
  assert_status(Read(&wide, &bm, bytes, size, UINT64_MAX), BLOOM_TOO_LARGE);
  --bytes[0];
  assert_ok(Read(&wide, &bm, bytes, size - 22, UINT64_MAX));
  assert_int_equal(BitmapCount(&bm), 32768 + 1000000);
  for (uint64_t value = 0; value < 65536; value += 2) assert_true(BitmapTest(&bm, value));
  assert_int_equal(BitmapNextSet(&bm, 65535), UINT64_C(1) << 32);
  assert_int_equal(BitmapCapacity(&bm), (UINT64_C(1) << 32) + 1000000);
  BitmapDestroy(&bm);
}

int main(void) {
  narrow = (Width){BitmapFromRoaring, BitmapRoaringSize, BitmapToRoaring};
  wide = (Width){BitmapFromRoaring64, BitmapRoaringSize64, BitmapToRoaring64};
  return RunTests();
}
