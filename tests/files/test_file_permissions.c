/* A save changes nobody's access to a file. */
#include <errno.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/xattr.h>
#include <unistd.h>

#include "files/fixtures/posix.h"

enum { kUser = 40001, kUsersGroup = 40002, kStranger = 40003 };

static struct stat StatusOf(const char *path) {
  struct stat status;
  assert_int_equal(stat(path, &status), 0);
  return status;
}

static mode_t ModeOf(const char *path) { return StatusOf(path).st_mode & 07777; }

static void GiveAwayOrSkip(uid_t owner, gid_t group) {
  if (chown("file", owner, group) != 0) skip(); /* it takes root */
}

/* Modes do not bind root, so root gets a child that is kUser. Returns the action's errno, or 0. */
static int AsPlainUser(BloomStatus (*action)(const Versions *), const Versions *versions) {
  const pid_t child = fork();
  if (child == 0) {
    if (geteuid() == 0 && (setgid(kUsersGroup) != 0 || setuid(kUser) != 0)) _exit(255);
    errno = EINVAL;
    _exit(action(versions) == BLOOM_OK ? 0 : errno);
  }
  const int outcome = OutcomeOf(child);
  if (outcome == 255) skip();
  return outcome;
}

static BloomStatus SaveNew(const Versions *versions) {
  return BitmapSave(&versions->new.bitmap, "file");
}

static BloomStatus MapOld(const Versions *versions) {
  Bitmap mapped;
  const BloomStatus status = BitmapMap(&mapped, "file", NULL);
  return status != BLOOM_OK || BitmapIsEqual(&mapped, &versions->old.bitmap) ? status
                                                                             : BLOOM_DAMAGED;
}

TEST_IN_FOLDER(AnOldFileKeepsItsMode) {
  static const mode_t kModes[] = {0600, 0640, 0444, 0666, 0755, 0};
  for (size_t i = 0; i < COUNT_OF(kModes); ++i) {
    assert_int_equal(chmod("file", kModes[i]), 0);
    assert_ok(SaveNew(*fixture));
    assert_int_equal(ModeOf("file"), kModes[i]);
  }
}

TEST_IN_FOLDER(ANewFileFollowsTheUmask) {
  static const mode_t kMasks[] = {077, 002};
  for (size_t i = 0; i < COUNT_OF(kMasks); ++i) {
    umask(kMasks[i]);
    assert_int_equal(unlink("file"), 0);
    assert_ok(SaveNew(*fixture));
    assert_int_equal(ModeOf("file"), 0666 & ~kMasks[i]);
  }
}

TEST_IN_FOLDER(ReadingIsAllThatAMappingNeeds) {
  const Versions *versions = *fixture;
  assert_int_equal(chmod("file", 0444) | chmod(".", 0555), 0);
  assert_int_equal(AsPlainUser(MapOld, versions), 0);
  assert_int_equal(AsPlainUser(SaveNew, versions), EACCES);
  assert_true(FileHolds("file", versions->old_bytes));
  assert_int_equal(chmod("file", 0), 0);
  assert_int_equal(AsPlainUser(MapOld, versions), EACCES);
  assert_int_equal(chmod(".", 0700), 0);
}

TEST_IN_FOLDER(AFolderThatCannotBeListedTakesASave) {
  const Versions *versions = *fixture;
  assert_int_equal(chmod(".", 0333), 0);
  assert_int_equal(AsPlainUser(SaveNew, versions), 0);
  assert_int_equal(chmod(".", 0700), 0);
  assert_true(FileHolds("file", versions->new_bytes));
}

TEST_IN_FOLDER(RootKeepsTheOwner) {
  GiveAwayOrSkip(kUser, kStranger);
  assert_ok(SaveNew(*fixture));
  assert_int_equal(StatusOf("file").st_uid, kUser);
  assert_int_equal(StatusOf("file").st_gid, kStranger);
}

TEST_IN_FOLDER(AnotherOwnerOrGroupGainsNothing) {
  static const struct {
    gid_t group;
    mode_t before, after;
  } kCases[] = {{kUsersGroup, 0660, 0660},
                {kStranger, 0660, 0600},
                {kStranger, 0664, 0644},
                {kStranger, 06755, 0755}};
  for (size_t i = 0; i < COUNT_OF(kCases); ++i) {
    GiveAwayOrSkip(kStranger, kCases[i].group);
    assert_int_equal(chmod("file", kCases[i].before) | chmod(".", 0777), 0);
    assert_int_equal(AsPlainUser(SaveNew, *fixture), 0);
    assert_int_equal(ModeOf("file"), kCases[i].after);
  }
}

/* In Linux's encoding: a version, then each entry's tag, rights and ID. */
static const char kAccessList[44] =
    "\2\0\0\0"
    "\x01\0\6\0\xff\xff\xff\xff"  /* user::rw- */
    "\x02\0\4\0\x43\x9c\0\0"      /* user:40003:r-- */
    "\x04\0\0\0\xff\xff\xff\xff"  /* group::--- */
    "\x10\0\4\0\xff\xff\xff\xff"  /* mask::r-- */
    "\x20\0\0\0\xff\xff\xff\xff"; /* other::--- */

TEST_IN_FOLDER(AnAccessListIsKept) {
  if (setxattr("file", "system.posix_acl_access", kAccessList, sizeof kAccessList, 0) != 0) skip();
  assert_ok(SaveNew(*fixture));
  char list[100];
  assert_int_equal(getxattr("file", "system.posix_acl_access", list, sizeof list),
                   sizeof kAccessList);
  assert_memory_equal(list, kAccessList, sizeof kAccessList);
  assert_int_equal(ModeOf("file"), 0640);
}

TEST_IN_FOLDER(OnlyANewFileInheritsAnAccessList) {
  if (setxattr(".", "system.posix_acl_default", kAccessList, sizeof kAccessList, 0) != 0) skip();
  assert_ok(SaveNew(*fixture));
  assert_int_equal(getxattr("file", "system.posix_acl_access", NULL, 0), -1);
  assert_int_equal(ModeOf("file"), 0644);
  assert_int_equal(unlink("file"), 0);
  assert_ok(SaveNew(*fixture));
  assert_int_equal(getxattr("file", "system.posix_acl_access", NULL, 0), sizeof kAccessList);
}
