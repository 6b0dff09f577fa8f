/* Links, pipes and the system's reasons for refusing. */
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

#include "files/fixtures/posix.h"

static void AssertFailsWith(BloomStatus status, int reason) {
  assert_int_equal(errno, reason);
  assert_status(status, BLOOM_IO_ERROR);
  errno = 0;
}

TEST_IN_FOLDER(LinksAreFollowed) {
  const Versions *versions = *fixture;
  char absolute[PATH_MAX];
  char link[PATH_MAX + 32];
  assert_non_null(getcwd(absolute, sizeof absolute));
  snprintf(link, sizeof link, "%s/inner/relative", absolute);
  assert_int_equal(mkdir("inner", 0777) | symlink("../file", "inner/relative"), 0);
  assert_int_equal(symlink(link, "absolute") | symlink("unborn", "inner/dangling"), 0);

  assert_ok(BitmapSave(&versions->new.bitmap, "absolute"));
  assert_true(FileHolds("file", versions->new_bytes));
  assert_ok(BitmapSave(&versions->new.bitmap, "inner/dangling"));
  assert_true(FileHolds("inner/unborn", versions->new_bytes));

  static const char *const kLinks[] = {"absolute", "inner/relative", "inner/dangling"};
  for (size_t i = 0; i < COUNT_OF(kLinks); ++i) {
    assert_true(readlink(kLinks[i], link, sizeof link) > 0);
    assert_int_equal(unlink(kLinks[i]), 0);
  }
  assert_int_equal(unlink("inner/unborn") | rmdir("inner"), 0);
  assert_int_equal(SweepLitter(NULL), 0);
}

TEST_IN_FOLDER(TheLongestNameWorks) {
  const Versions *versions = *fixture;
  char name[NAME_MAX + 2] = {0};
  memset(name, 'n', NAME_MAX);
  assert_ok(BitmapSave(&versions->new.bitmap, name));
  name[NAME_MAX] = 'n';
  AssertFailsWith(BitmapSave(&versions->new.bitmap, name), ENAMETOOLONG);
  assert_int_equal(SweepLitter(&versions->new_bytes), 1);
}

TEST_IN_FOLDER(BadPathsGiveTheirReason) {
  const Versions *versions = *fixture;
  static const struct {
    const char *path;
    int reason;
  } kCases[] = {
      {".", EISDIR}, {"file/", ENOTDIR}, {"file/x", ENOTDIR}, {"loop", ELOOP}, {"", ENOENT}};
  assert_int_equal(symlink("loop", "loop"), 0);
  for (size_t i = 0; i < COUNT_OF(kCases); ++i) {
    Bitmap bitmap;
    AssertFailsWith(BitmapSave(&versions->new.bitmap, kCases[i].path), kCases[i].reason);
    AssertFailsWith(BitmapLoad(&bitmap, kCases[i].path), kCases[i].reason);
    AssertFailsWith(BitmapMap(&bitmap, kCases[i].path, NULL), kCases[i].reason);
  }
  assert_int_equal(SweepLitter(NULL), 1);
}

/* A pipe holds less than the bitmap, so its reads come short. */
TEST_IN_FOLDER(APipeIsWrittenToAndReadFrom) {
  Versions *versions = *fixture;
  assert_int_equal(mkfifo("pipe", 0600), 0);
  for (int trailing = 0; trailing < 2; ++trailing) {
    const pid_t child = fork();
    if (child == 0) {
      const int held_open = open("pipe", O_WRONLY);
      const BloomStatus status = BitmapSave(&versions->new.bitmap, "pipe");
      _exit(status != BLOOM_OK || (trailing && write(held_open, "x", 1) != 1));
    }
    Bitmap loaded;
    assert_status(BitmapLoad(&loaded, "pipe"), trailing ? BLOOM_DAMAGED : BLOOM_OK);
    assert_int_equal(BitmapIsEqual(&loaded, &versions->new.bitmap), !trailing);
    assert_int_equal(OutcomeOf(child), 0);
    BitmapDestroy(&loaded);
  }
  Bitmap mapped;
  const int held_open = open("pipe", O_RDWR);
  AssertFailsWith(BitmapMap(&mapped, "pipe", NULL), ENODEV);
  close(held_open);
}

/* As when a parent captures standard output in a temporary file. */
TEST_IN_FOLDER(AFileWithNoNameIsWrittenInPlace) {
  const Versions *versions = *fixture;
  const int nameless = open("file", O_RDWR);
  char path[32];
  snprintf(path, sizeof path, "/dev/fd/%d", nameless);
  assert_int_equal(ftruncate(nameless, 1 << 20) | unlink("file"), 0);
  assert_ok(BitmapSave(&versions->new.bitmap, path));
  assert_true(FileHolds(path, versions->new_bytes));
  assert_int_equal(SweepLitter(NULL), 0);
  close(nameless);
}

TEST_IN_FOLDER(RunningOutOfRoomLeavesTheOldFile) {
  const Versions *versions = *fixture;
  const rlim_t limits[] = {0, 100, 300000, versions->new_bytes.size - 1};
  for (size_t i = 0; i < COUNT_OF(limits); ++i) {
    const pid_t child = fork();
    if (child == 0) {
#ifdef __APPLE__
      signal(SIGXFSZ, SIG_IGN); /* elsewhere the library holds it back */
#endif
      setrlimit(RLIMIT_FSIZE, &(struct rlimit){limits[i], limits[i]});
      const bool refused = BitmapSave(&versions->new.bitmap, "unborn") == BLOOM_IO_ERROR &&
                           BitmapSave(&versions->new.bitmap, "file") == BLOOM_IO_ERROR;
      _exit(refused ? errno : 0);
    }
    assert_int_equal(OutcomeOf(child), EFBIG);
    assert_true(FileHolds("file", versions->old_bytes));
    assert_int_equal(SweepLitter(NULL), 0);
  }
}

/* The child does nothing but save, each version in turn, and is killed at some moment of that. */
TEST_IN_FOLDER(TwoHundredKillsLeaveAWholeFile) {
  const Versions *versions = *fixture;
  uint64_t random = 1;
  for (int kills = 0; kills < 200; ++kills) {
    int started[2];
    assert_int_equal(pipe(started), 0);
    const pid_t child = fork();
    if (child == 0) {
      alarm(60);
      close(started[1]);
      while (BitmapSave(&versions->new.bitmap, "file") == BLOOM_OK &&
             BitmapSave(&versions->old.bitmap, "file") == BLOOM_OK) {
      }
      _exit(1);
    }
    assert_true(child > 0);
    char byte = 0;
    assert_int_equal(close(started[1]) | read(started[0], &byte, 1) | close(started[0]), 0);
    usleep((useconds_t)(NextRandom(&random) % 6000));
    assert_int_equal(kill(child, SIGKILL), 0);
    assert_int_equal(OutcomeOf(child), -SIGKILL);
    assert_true(FileHolds("file", versions->old_bytes) || FileHolds("file", versions->new_bytes));
    assert_in_range(SweepLitter(NULL), 0, 1);
  }
}

TEST_IN_FOLDER(ReadersAndRivalWritersSeeOnlyWholeFiles) {
  const Versions *versions = *fixture;
  const Bitmap *const bitmaps[] = {&versions->old.bitmap, &versions->new.bitmap};
  pid_t writers[2];
  for (size_t i = 0; i < 2; ++i) {
    writers[i] = fork();
    if (writers[i] != 0) continue;
    BloomStatus status = BLOOM_OK;
    for (int saves = 0; saves < 20; ++saves) status |= BitmapSave(bitmaps[i], "file");
    _exit(status);
  }
  for (int opens = 0; opens < 300; ++opens) {
    Bitmap opened;
    assert_ok(opens % 2 ? BitmapLoad(&opened, "file") : BitmapMap(&opened, "file", NULL));
    assert_true(BitmapIsEqual(&opened, bitmaps[0]) || BitmapIsEqual(&opened, bitmaps[1]));
    BitmapDestroy(&opened);
  }
  assert_int_equal(OutcomeOf(writers[0]) | OutcomeOf(writers[1]), 0);
  assert_int_equal(SweepLitter(NULL), 0);
}
