/* Under a sandbox like that of systemd's SystemCallFilter=~@privileged @resources. */
#include <errno.h>
#include <grp.h>
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <sys/prctl.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "files/fixtures/posix.h"

enum { kUser = 40001, kUsersGroup = 40002, kStranger = 40003, kSecondGroup = 40004 };
enum { kCannotTest = 255 };

static bool Forbid(uint32_t call, uint32_t penalty) {
  struct sock_filter rules[] = {
      BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(struct seccomp_data, nr)),
      BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, call, 0, 1),
      BPF_STMT(BPF_RET | BPF_K, penalty),
      BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW),
  };
  const struct sock_fprog program = {COUNT_OF(rules), rules};
  return prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) == 0 &&
         prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &program) == 0;
}

static bool BecomeUser(void) {
  const gid_t second = kSecondGroup;
  return setgroups(1, &second) == 0 && setgid(kUsersGroup) == 0 && setuid(kUser) == 0;
}

static void AssertWorksInSandbox(BloomStatus (*action)(const Versions *), const Versions *versions,
                                 uint32_t penalty, bool as_user) {
  static const uint32_t kForbidden[] = {
      SYS_fchown,      SYS_fchownat, SYS_sched_setaffinity, SYS_sched_setscheduler,
      SYS_setpriority, SYS_mbind,
#ifdef SYS_fchown32
      SYS_fchown32,
#endif
  };
  const pid_t child = fork();
  if (child == 0) {
    if (as_user && !BecomeUser()) _exit(kCannotTest);
    for (size_t i = 0; i < COUNT_OF(kForbidden); ++i) {
      if (!Forbid(kForbidden[i], penalty)) _exit(kCannotTest); /* as under an emulator */
    }
    _exit(action(versions));
  }
  const int outcome = OutcomeOf(child);
  if (outcome == kCannotTest) skip();
  assert_ok(outcome);
}

static BloomStatus SaveNew(const Versions *versions) {
  return BitmapSave(&versions->new.bitmap, "file");
}

static BloomStatus InsertWithThreads(const Versions *versions) {
  (void)versions;
  enum { kKeys = 1 << 18 };
  static uint64_t keys[kKeys];
  const BloomFilterOptions options = {sizeof options, .threads = 4, .max_bytes = 8 << 20};
  BloomFilter bf;
  const BloomStatus status = BloomFilterInitWithOptions(&bf, &options);
  return status != BLOOM_OK ? status : BloomFilterInsertManyU64(&bf, keys, kKeys);
}

static void AssertSavedWithMode(const Versions *versions, mode_t mode) {
  struct stat status;
  assert_int_equal(stat("file", &status), 0);
  assert_int_equal(status.st_mode & 07777, mode);
  assert_true(FileHolds("file", versions->new_bytes));
}

TEST_IN_FOLDER(AThreadedBatchSurvives) {
  AssertWorksInSandbox(InsertWithThreads, *fixture, SECCOMP_RET_KILL_PROCESS, false);
}

TEST_IN_FOLDER(OnesOwnFileKeepsItsMode) {
  static const uint32_t kPenalties[] = {SECCOMP_RET_KILL_PROCESS, SECCOMP_RET_ERRNO | EPERM};
  for (size_t i = 0; i < COUNT_OF(kPenalties); ++i) {
    assert_int_equal(chmod("file", 0660), 0);
    AssertWorksInSandbox(SaveNew, *fixture, kPenalties[i], false);
    AssertSavedWithMode(*fixture, 0660);
  }
}

/* As when an administrator has put the first file in a service's folder. */
TEST_IN_FOLDER(AnothersFileIsReplaced) {
  static const struct {
    gid_t group;
    uint32_t penalty;
    mode_t mode;
  } kCases[] = {{kUsersGroup, SECCOMP_RET_KILL_PROCESS, 0660},
                {kStranger, SECCOMP_RET_KILL_PROCESS, 0600},
                {kSecondGroup, SECCOMP_RET_ERRNO | EPERM, 0600},
                {kSecondGroup, SECCOMP_RET_ALLOW, 0660}};
  for (size_t i = 0; i < COUNT_OF(kCases); ++i) {
    if (chown("file", kStranger, kCases[i].group) != 0) skip(); /* it takes root */
    assert_int_equal(chmod("file", 0660) | chmod(".", 0777), 0);
    AssertWorksInSandbox(SaveNew, *fixture, kCases[i].penalty, true);
    AssertSavedWithMode(*fixture, kCases[i].mode);
  }
}
