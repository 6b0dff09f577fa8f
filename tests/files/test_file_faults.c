/* A failure and a kill at each step of a save, with and without nameless drafts. The linker routes
 * the library's system calls through here. */
#include <errno.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "files/fixtures/posix.h"

typedef struct Faults {
  bool hides_proc; /* which makes a draft need a name from the start */
  size_t step;     /* the one that goes wrong, from 1 */
  int reason;      /* its errno, or 0 for a kill */
  char steps[32];  /* so far: Write, Mode, sync the File, Link, Rename, sync the Directory */
  void (*meanwhile)(void); /* runs once, as the draft is synced */
} Faults;

static Faults faults;

static bool Fails(char step) {
  if (step == 'F' && faults.meanwhile != NULL) {
    void (*const meanwhile)(void) = faults.meanwhile;
    faults.meanwhile = NULL;
    meanwhile();
  }
  const size_t taken = strlen(faults.steps);
  faults.steps[taken] = step;
  if (taken + 1 != faults.step) return false;
  if (faults.reason == 0) raise(SIGKILL);
  errno = faults.reason;
  return true;
}

static bool IsDirectory(int file) {
  struct stat status;
  return fstat(file, &status) == 0 && S_ISDIR(status.st_mode);
}

#define WRAP(Result, name, parameters, arguments, fails) \
  Result __real_##name parameters;                       \
  Result __wrap_##name parameters { return (fails) ? -1 : __real_##name arguments; }

WRAP(int, access, (const char *path, int mode), (path, mode), faults.hides_proc)
WRAP(ssize_t, write, (int file, const void *bytes, size_t size), (file, bytes, size), Fails('W'))
WRAP(int, fchmod, (int file, mode_t mode), (file, mode), Fails('M'))
WRAP(int, fsync, (int file), (file), Fails(IsDirectory(file) ? 'D' : 'F'))
WRAP(int, linkat, (int a, const char *from, int b, const char *to, int flags),
     (a, from, b, to, flags), Fails('L'))
WRAP(int, renameat, (int a, const char *from, int b, const char *to), (a, from, b, to), Fails('R'))

static BloomStatus SaveWith(const Versions *versions, Faults chosen) {
  WriteBytes("file", versions->old_bytes);
  faults = chosen;
  return BitmapSave(&versions->new.bitmap, "file");
}

/* Only syncing the directory comes after the rename. */
static void AssertWholeAfter(char step, const Versions *versions) {
  assert_true(FileHolds("file", step == 'D' ? versions->new_bytes : versions->old_bytes));
}

TEST_IN_FOLDER(TheDataIsOnDiskBeforeItsName) {
  assert_ok(SaveWith(*fixture, (Faults){.hides_proc = true}));
  assert_string_equal(faults.steps + strspn(faults.steps, "W"), "MFRD");
  assert_ok(SaveWith(*fixture, (Faults){.hides_proc = false}));
  if (strchr(faults.steps, 'L') == NULL) skip(); /* this file system has no nameless files */
  assert_string_equal(faults.steps + strspn(faults.steps, "W"), "MFLRD");
}

TEST_IN_FOLDER(AFailureAtAnyStepLeavesNoLitter) {
  for (int hides_proc = 0; hides_proc < 2; ++hides_proc) {
    assert_ok(SaveWith(*fixture, (Faults){.hides_proc = hides_proc}));
    const Faults clean = faults;
    for (size_t step = 1; step <= strlen(clean.steps); ++step) {
      assert_status(SaveWith(*fixture, (Faults){hides_proc, step, .reason = ENOSPC}),
                    BLOOM_IO_ERROR);
      assert_int_equal(errno, ENOSPC);
      AssertWholeAfter(clean.steps[step - 1], *fixture);
      assert_int_equal(SweepLitter(NULL), 0);
    }
  }
}

/* A draft stays behind only if it has a name by then. */
TEST_IN_FOLDER(AKillAtAnyStepLeavesAWholeFile) {
  for (int hides_proc = 0; hides_proc < 2; ++hides_proc) {
    assert_ok(SaveWith(*fixture, (Faults){.hides_proc = hides_proc}));
    const Faults clean = faults;
    const bool nameless = strchr(clean.steps, 'L') != NULL;
    for (size_t step = 1; step <= strlen(clean.steps); ++step) {
      const pid_t child = fork();
      if (child == 0) _exit(SaveWith(*fixture, (Faults){hides_proc, .step = step}));
      assert_int_equal(OutcomeOf(child), -SIGKILL);
      const char killed_at = clean.steps[step - 1];
      AssertWholeAfter(killed_at, *fixture);
      assert_int_equal(SweepLitter(NULL), nameless ? killed_at == 'R' : killed_at != 'D');
    }
  }
}

TEST_IN_FOLDER(HarmlessErrorsAreNoFailure) {
  const Versions *versions = *fixture;
  assert_ok(SaveWith(versions, (Faults){.step = 0}));
  assert_ok(SaveWith(versions, (Faults){.step = strlen(faults.steps), .reason = EINVAL}));
  assert_ok(SaveWith(versions, (Faults){.step = 2, .reason = EINTR}));
  assert_true(FileHolds("file", versions->new_bytes));
}

static void MakeALiveFile(void) {
  Bitmap live;
  remove("file");
  assert_ok(BitmapOpenShared(&live, "file", 100));
  BitmapDestroy(&live);
}

static void MakeAnEmptyFile(void) { WriteBytes("file", (Bytes){(uint8_t[1]){0}, 0}); }

TEST_IN_FOLDER(OnlyALiveFileThatAppearsMeanwhileIsKept) {
  if (ATOMIC_LLONG_LOCK_FREE != 2) skip(); /* no live file can be made */
  const Versions *versions = *fixture;
  for (int way = 0; way < 8; ++way) {
    const bool is_live = way & 1;
    WriteBytes("file", versions->old_bytes);
    if (way & 2) remove("file");
    faults =
        (Faults){.hides_proc = way & 4, .meanwhile = is_live ? MakeALiveFile : MakeAnEmptyFile};
    assert_status(BitmapSave(&versions->new.bitmap, "file"),
                  is_live ? BLOOM_UNSUPPORTED : BLOOM_OK);
    assert_int_equal(FileHolds("file", versions->new_bytes), !is_live);
    assert_int_equal(SweepLitter(NULL), 0);
  }
}

/* A failed link stands for a file system without links, such as FAT. */
TEST_IN_FOLDER(ANewFileIsSavedWithOrWithoutLinks) {
  const Versions *versions = *fixture;
  size_t link_step = 0;
  for (int run = 0; run < 2; ++run) {
    remove("file");
    faults = (Faults){.hides_proc = true, .step = link_step, .reason = EPERM};
    assert_ok(BitmapSave(&versions->new.bitmap, "file"));
    assert_string_equal(faults.steps + strspn(faults.steps, "W"), run == 0 ? "FLD" : "FLRD");
    assert_true(FileHolds("file", versions->new_bytes));
    assert_int_equal(SweepLitter(NULL), 0);
    link_step = strcspn(faults.steps, "L") + 1;
  }
}
