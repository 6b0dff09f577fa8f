/* Signals and cancellation: a call neither suffers from the program's, nor adds any of its own. */
#include <errno.h>
#include <fcntl.h>
#include <pthread.h>
#include <signal.h>
#include <stdatomic.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include "files/fixtures/posix.h"

static bool IsBlocked(int signal) {
  sigset_t mask;
  pthread_sigmask(SIG_BLOCK, NULL, &mask);
  return sigismember(&mask, signal) == 1;
}

static void SetBlocked(int signal, int how) {
  sigset_t only;
  sigemptyset(&only);
  sigaddset(&only, signal);
  pthread_sigmask(how, &only, NULL);
}

/* What a caller's hash sees of the threads that it runs on. */
typedef struct Workers {
  pthread_t caller;
  atomic_bool ran, had_wrong_mask;
} Workers;

static uint64_t WatchingHash(const void *key, size_t size, void *context) {
  Workers *workers = context;
  const bool is_watched = size == 8 && *(const uint8_t *)key != 0;
  if (is_watched && !pthread_equal(pthread_self(), workers->caller)) {
    workers->ran = true;
    const bool leaves_signals = IsBlocked(SIGINT) && IsBlocked(SIGTERM) && IsBlocked(SIGALRM) &&
                                IsBlocked(SIGUSR1) && IsBlocked(SIGCHLD);
    if (!leaves_signals || IsBlocked(SIGSEGV) || IsBlocked(SIGBUS) || IsBlocked(SIGSYS)) {
      workers->had_wrong_mask = true;
    }
  }
  return KeyedHash(key, size, &(uint64_t){1});
}

static BloomStatus LookUpWithThreads(Workers *workers) {
  enum { kKeys = 1 << 18 };
  static uint64_t keys[kKeys];
  static uint8_t results[kKeys];
  for (size_t i = 0; i < kKeys; i += 4096) keys[i] = 1;
  workers->caller = pthread_self();
  const BloomFilterOptions options = {sizeof options, .threads = 4, .keys = 100,
                                      .hash = WatchingHash, .hash_context = workers};
  BloomFilter bf;
  BloomStatus status = BloomFilterInitWithOptions(&bf, &options);
  if (status == BLOOM_OK) status = BloomFilterIsExistManyU64(&bf, keys, kKeys, results);
  BloomFilterDestroy(&bf);
  return status;
}

TEST_IN_FOLDER(WorkersLeaveSignalsToTheProgram) {
  Workers workers = {.ran = false};
  SetBlocked(SIGUSR2, SIG_BLOCK);
  assert_ok(LookUpWithThreads(&workers));
  assert_true(workers.ran);
  assert_false(workers.had_wrong_mask);
  assert_true(IsBlocked(SIGUSR2));
  assert_false(IsBlocked(SIGUSR1));
  SetBlocked(SIGUSR2, SIG_UNBLOCK);
}

/* Returns its argument if every call came back, and cancellation was then enabled as before. */
static void *CallWhileCancelled(void *argument) {
  const Versions *versions = argument;
  Workers workers = {.ran = false};
  BloomFileInfo info = {.struct_size = sizeof info};
  Bitmap loaded;
  Bitmap mapped;
  pthread_cancel(pthread_self());
  const BloomStatus status =
      LookUpWithThreads(&workers) | BitmapSave(&versions->new.bitmap, "file") |
      BitmapSave(&versions->new.bitmap, "/dev/null") | BloomFileGetInfo("file", &info) |
      BitmapLoad(&loaded, "file") | BitmapMap(&mapped, "file", NULL);
  BitmapDestroy(&loaded);
  BitmapDestroy(&mapped);
  Bitmap live;
  if (BitmapOpenShared(&live, "live", 100) == BLOOM_OK) BitmapSync(&live);
  BitmapDestroy(&live);
  int before = 0;
  pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &before);
  return status == BLOOM_OK && workers.ran && before == PTHREAD_CANCEL_ENABLE ? argument : NULL;
}

TEST_IN_FOLDER(NoCallIsACancellationPoint) {
  const Versions *versions = *fixture;
  pthread_t thread;
  void *result = NULL;
  assert_int_equal(pthread_create(&thread, NULL, CallWhileCancelled, *fixture), 0);
  assert_int_equal(pthread_join(thread, &result), 0);
  assert_ptr_equal(result, versions);
  assert_true(FileHolds("file", versions->new_bytes));
}

static void DoNothing(int signal) { (void)signal; }

/* The child waits for the pipe's other end, under signals whose handler restarts no call. */
TEST_IN_FOLDER(WaitingForAPipeOutlastsSignals) {
  const Versions *versions = *fixture;
  assert_int_equal(mkfifo("pipe", 0600), 0);
  assert_int_equal(sigaction(SIGUSR1, &(struct sigaction){.sa_handler = DoNothing}, NULL), 0);
  for (int child_saves = 0; child_saves < 2; ++child_saves) {
    Bitmap loaded = {NULL};
    const pid_t child = fork();
    if (child == 0) {
      _exit(child_saves ? BitmapSave(&versions->new.bitmap, "pipe") : BitmapLoad(&loaded, "pipe"));
    }
    for (int signals = 0; signals < 50; ++signals) {
      usleep(2000);
      assert_int_equal(kill(child, SIGUSR1), 0);
    }
    assert_int_equal(waitpid(child, NULL, WNOHANG), 0);
    assert_ok(child_saves ? BitmapLoad(&loaded, "pipe")
                          : BitmapSave(&versions->new.bitmap, "pipe"));
    assert_ok(OutcomeOf(child));
    BitmapDestroy(&loaded);
  }
}

/* The bitmap is more than a pipe holds. */
static void SaveToAReaderWhoLeaves(const Versions *versions, size_t bytes_read) {
  const pid_t reader = fork();
  if (reader == 0) _exit(read(open("pipe", O_RDONLY), (char[8]){0}, bytes_read) < 0);
  const BloomStatus status = BitmapSave(&versions->new.bitmap, "pipe");
  assert_int_equal(errno, EPIPE);
  assert_status(status, BLOOM_IO_ERROR);
  assert_int_equal(OutcomeOf(reader), 0);
}

TEST_IN_FOLDER(AReaderWhoLeavesRaisesNoSignal) {
  assert_int_equal(mkfifo("pipe", 0600), 0);
  signal(SIGPIPE, SIG_DFL);
  SaveToAReaderWhoLeaves(*fixture, 0);
  SaveToAReaderWhoLeaves(*fixture, 8);
  assert_false(IsBlocked(SIGPIPE));
}

TEST_IN_FOLDER(OnlyTheProgramsOwnSignalStaysPending) {
  assert_int_equal(mkfifo("pipe", 0600), 0);
  SetBlocked(SIGPIPE, SIG_BLOCK);
  for (int was_pending = 0; was_pending < 2; ++was_pending) {
    if (was_pending) raise(SIGPIPE);
    SaveToAReaderWhoLeaves(*fixture, 8);
    sigset_t pending;
    assert_int_equal(sigpending(&pending), 0);
    assert_int_equal(sigismember(&pending, SIGPIPE), was_pending);
  }
  signal(SIGPIPE, SIG_IGN); /* which discards it */
  SetBlocked(SIGPIPE, SIG_UNBLOCK);
}
