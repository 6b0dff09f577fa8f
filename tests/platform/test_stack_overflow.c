/* A stack that is too small faults at its guard page, and what lies beyond that is untouched. */
#include <pthread.h>
#include <signal.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "files/fixtures/posix.h"

enum { kBeyond = 256 << 10, kStack = 1 << 20, kPaint = 0xa5, kFaulted = 99 };

typedef struct Trial {
  BloomStatus (*call)(BloomFilter *);
  BloomFilter *bf;
  uint8_t *stack; /* its lowest byte */
  size_t room;
} Trial;

static BloomStatus InsertThirty(BloomFilter *bf) {
  static const uint64_t kKeys[30];
  return BloomFilterInsertManyU64(bf, kKeys, COUNT_OF(kKeys));
}

static BloomStatus LookUpThirty(BloomFilter *bf) {
  static const BloomSlice kKeys[30];
  static uint8_t results[COUNT_OF(kKeys)];
  return BloomFilterIsExistManySlices(bf, kKeys, COUNT_OF(kKeys), results);
}

static BloomStatus Save(BloomFilter *bf) { return BloomFilterSave(bf, "file"); }

static void ReportFault(int signal) {
  (void)signal;
  _exit(kFaulted);
}

static void *CallWithLittleRoom(void *argument) {
  static uint8_t handlers_stack[1 << 16];
  const Trial *trial = argument;
  sigaltstack(&(stack_t){.ss_sp = handlers_stack, .ss_size = sizeof handlers_stack}, NULL);
  sigaction(SIGSEGV, &(struct sigaction){.sa_handler = ReportFault, .sa_flags = SA_ONSTACK}, NULL);
  volatile uint8_t
      ballast[(uintptr_t)__builtin_frame_address(0) - (uintptr_t)trial->stack - trial->room];
  ballast[0] = 0;
  _exit(trial->call(trial->bf) + ballast[0]);
}

static int OutcomeOfTrial(Trial trial) {
  const pid_t child = fork();
  if (child == 0) {
    pthread_attr_t attributes;
    pthread_t thread;
    pthread_attr_init(&attributes);
    pthread_attr_setstack(&attributes, trial.stack, kStack);
    if (pthread_create(&thread, &attributes, CallWithLittleRoom, &trial) == 0)
      pthread_join(thread, NULL);
    _exit(255);
  }
  return OutcomeOf(child);
}

static bool IsPainted(const uint8_t *bytes) {
  size_t same = 0;
  while (same < kBeyond && bytes[same] == kPaint) ++same;
  return same == kBeyond;
}

TEST_IN_FOLDER(NothingIsWrittenPastTheGuardPage) {
  const size_t guard = (size_t)sysconf(_SC_PAGESIZE);
  uint8_t *beyond = mmap(NULL, kBeyond + guard + kStack, PROT_READ | PROT_WRITE,
                         MAP_SHARED | MAP_ANONYMOUS, -1, 0);
  assert_true(beyond != MAP_FAILED && mprotect(beyond + kBeyond, guard, PROT_NONE) == 0);
  memset(beyond, kPaint, kBeyond);
  uint8_t *const stack = beyond + kBeyond + guard;
  BloomFilter bf;
  assert_ok(BloomFilterInitSized(&bf, 1000, 1e-6));

  BloomStatus (*const calls[])(BloomFilter *) = {InsertThirty, LookUpThirty, Save};
  size_t faults = 0;
  for (size_t i = 0; i < COUNT_OF(calls); ++i) {
    assert_ok(calls[i](&bf)); /* so that the loader has bound its symbols */
    int outcome = kFaulted;
    for (size_t room = 1024; room < kStack / 2 && outcome == kFaulted; room += 1024) {
      outcome = OutcomeOfTrial((Trial){calls[i], &bf, stack, room});
      assert_true(IsPainted(beyond));
      faults += outcome == kFaulted;
    }
    assert_ok(outcome);
  }
  assert_true(faults > 0);
  BloomFilterDestroy(&bf);
  munmap(beyond, kBeyond + guard + kStack);
}
