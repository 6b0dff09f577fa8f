/* What sparse sets cost in memory and on disk, and that dense ones still get huge pages. */
#include <stdio.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include "core/fixtures/basics.h"

static const uint64_t kFourBillion = UINT64_C(1) << 32;
static const char kPath[] = "sparse_costs.bloom";

/* A field of /proc/self/smaps_rollup. */
static double Mebibytes(const char *field) {
  FILE *file = fopen("/proc/self/smaps_rollup", "r");
  if (file == NULL) skip();
  double kibibytes = 0;
  for (char line[256]; fgets(line, sizeof line, file) != NULL;) {
    if (strncmp(line, field, strlen(field)) == 0) kibibytes = strtod(line + strlen(field), NULL);
  }
  assert_int_equal(fclose(file), 0);
  return kibibytes / 1024;
}

static double Resident(void) { return Mebibytes("Anonymous:"); }

static bool FileHas(const char *path, const char *text) {
  char line[256] = "";
  FILE *file = fopen(path, "r");
  if (file == NULL) return false;
  const bool has = fgets(line, sizeof line, file) != NULL && strstr(line, text) != NULL;
  assert_int_equal(fclose(file), 0);
  return has;
}

static bool HugePagesAreOff(void) {
  return FileHas("/sys/kernel/mm/transparent_hugepage/enabled", "[never]");
}

/* What a lone bit may cost. Linux before 6.1 has no MADV_COLLAPSE, so bitmaps start on huge pages.
 */
static double PageMebibytes(void) {
  const bool small = HugePagesAreOff() || madvise(NULL, 0, 25) == 0;
  return small ? (double)sysconf(_SC_PAGESIZE) / (double)MIB : 2;
}

static Bitmap Scattered(uint64_t capacity, size_t count) {
  Bitmap bm;
  uint64_t *values = MakeNumbers(count, capacity, SPREAD_EVEN, capacity);
  assert_ok(BitmapInit(&bm, capacity));
  assert_ok(BitmapSetMany(&bm, values, count / 2));
  for (size_t i = count / 2; i < count; ++i) assert_ok(BitmapSet(&bm, values[i]));
  free(values);
  return bm;
}

/* Five bitmaps of 200 values each, made in different ways. The slack is for their page maps. */
static void CheckOperations(uint64_t capacity, double slack) {
  enum { kValues = 200 };
  uint8_t bytes[32 * kValues];
  const double before = Resident();
  Bitmap maps[5] = {Scattered(capacity, kValues)};
  assert_ok(BitmapCopy(&maps[1], &maps[0]));
  assert_ok(BitmapInit(&maps[2], capacity));
  assert_ok(BitmapInit(&maps[3], 100));
  assert_ok(BitmapResize(&maps[3], capacity));
  assert_ok(BitmapOr(&maps[2], &maps[0]));
  assert_ok(BitmapXor(&maps[3], &maps[0]));
  assert_ok(BitmapAnd(&maps[3], &maps[1]));
  assert_ok(BitmapToRoaring64(&maps[0], bytes, sizeof bytes));
  assert_ok(BitmapFromRoaring64(&maps[4], bytes, (size_t)BitmapRoaringSize64(&maps[0]), capacity));
  assert_ok(BitmapResize(&maps[4], capacity));
  FOR_EACH(Bitmap, bm, maps) assert_true(BitmapIsEqual(bm, &maps[0]) && BitmapCount(bm) == kValues);
  assert_ok(BitmapUnsetRange(&maps[1], 1, capacity - 1));
  assert_ok(BitmapAndNot(&maps[2], &maps[0]));
  assert_int_equal(BitmapCount(&maps[1]) + BitmapCount(&maps[2]), 0);
  assert_between(Resident() - before, -1, 5 * (kValues * PageMebibytes() + slack));
  for (size_t i = 0; i < COUNT_OF(maps); ++i) BitmapDestroy(&maps[i]);
}

TEST(FourBillionBitsCostThePagesThatHoldSome) { CheckOperations(kFourBillion, 0.3); }

TEST(TheLargestBitmapDoesToo) {
  if (FileHas("/proc/sys/vm/overcommit_memory", "2")) skip(); /* all must then be backed */
  CheckOperations(UINT64_C(1) << 40, 5);
}

static double MebibytesOnDisk(void) {
  struct stat status;
  assert_int_equal(stat(kPath, &status), 0);
  return (double)status.st_blocks * 512 / (double)MIB;
}

static bool FileSystemHasHoles(void) {
  FILE *file = fopen(kPath, "w");
  assert_non_null(file);
  assert_int_equal(fseek(file, 8 * MIB, SEEK_SET), 0);
  assert_int_equal(fputc(1, file), 1);
  assert_int_equal(fclose(file), 0);
  return MebibytesOnDisk() < 1;
}

TEST(AFileHasHolesAndLoadsSparse) {
  const bool has_holes = FileSystemHasHoles();
  const double before = Resident();
  Bitmap maps[4];
  assert_ok(BitmapInit(&maps[0], kFourBillion));
  assert_ok(BitmapSetMany(&maps[0], (uint64_t[]){1, kFourBillion - 1}, 2));
  assert_ok(BitmapSave(&maps[0], kPath));
  if (has_holes) assert_between(MebibytesOnDisk(), 0, 1);
  assert_ok(BitmapLoad(&maps[1], kPath));
  assert_ok(BitmapMap(&maps[2], kPath, NULL));
  assert_ok(BitmapCopy(&maps[3], &maps[2]));
  assert_true(BitmapIsEqual(&maps[0], &maps[1]) && BitmapIsEqual(&maps[0], &maps[3]));
  assert_between(Resident() - before, -1, 6 * PageMebibytes() + 1);
  for (size_t i = 0; i < COUNT_OF(maps); ++i) BitmapDestroy(&maps[i]);
  assert_int_equal(remove(kPath), 0);
}

/* Reading a hole through a mapping would fill it there, or raise SIGBUS for lack of room. */
static void MapOnTmpfs(const Bitmap *bm) {
  char path[] = "/dev/shm/bloomkit-XXXXXX";
  const int file = mkstemp(path);
  if (file < 0) skip();
  assert_int_equal(close(file), 0);
  struct stat before;
  struct stat after;
  Bitmap mapped;
  assert_ok(BitmapSave(bm, path));
  assert_int_equal(stat(path, &before), 0);
  const double resident = Resident();
  const BloomStatus status = BitmapMap(&mapped, path, NULL);
  const bool equal = BitmapCount(&mapped) == BitmapCount(bm) && BitmapIsEqual(&mapped, bm);
  assert_int_equal(stat(path, &after), 0);
  assert_int_equal(remove(path), 0);
  assert_ok(status);
  assert_true(equal);
  assert_int_equal(after.st_blocks, before.st_blocks);
  assert_between(Resident() - resident, -1, 4 * PageMebibytes() + 1);
  BitmapDestroy(&mapped);
}

TEST(MappingAFileOnATmpfsFillsNoHole) {
  Bitmap bm;
  assert_ok(BitmapInit(&bm, 4000000001));
  assert_ok(BitmapSetMany(&bm, (uint64_t[]){7, 4000000000}, 2));
  MapOnTmpfs(&bm);
  assert_ok(BitmapResize(&bm, 8 * 32 * MIB));
  assert_ok(BitmapSetRange(&bm, 8 * MIB + 5, 8 * 8 * MIB)); /* which is mapped, and not copied */
  MapOnTmpfs(&bm);
  assert_ok(BitmapResize(&bm, 100000));
  MapOnTmpfs(&bm);
  BitmapDestroy(&bm);
}

/* One bit in each of 32 pages earns a region its huge page, so these cost the most that any can. */
TEST(ChosenBitsCostAtMostSixteenPagesEach) {
  for (uint64_t count = 64; count <= 640; count *= 10) {
    const double before = Resident();
    Bitmap bm;
    assert_ok(BitmapInit(&bm, kFourBillion));
    for (uint64_t i = 0; i < count; ++i) assert_ok(BitmapSet(&bm, i * 16 * 8 * 4 * KIB));
    assert_between(Resident() - before, -1, (double)count / 16 + 1);
    BitmapDestroy(&bm);
  }
}

/* A filter's table shows whether the system has huge pages to give at the moment. */
TEST(ADenseBitmapMovesToHugePages) {
  BloomFilter control;
  assert_ok(BloomFilterInitSized(&control, 15000000, 0.01));
  const double before = Mebibytes("AnonHugePages:");
  for (uint64_t key = 0; key < 1000; ++key) assert_ok(BloomFilterInsertU64(&control, key));
  const double given = Mebibytes("AnonHugePages:") - before;
  BloomFilterDestroy(&control);
  if (given < 16) skip();

  Bitmap bm;
  uint64_t seed = 1;
  assert_ok(BitmapInit(&bm, 8 * 16 * MIB));
  for (int i = 0; i < 2000; ++i) assert_ok(BitmapSet(&bm, RandomBelow(&seed, 8 * 16 * MIB)));
  assert_between(Mebibytes("AnonHugePages:") - before, 4, 18);
  BitmapDestroy(&bm);
}
