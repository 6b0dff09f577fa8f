#include <ctime>
#include <initializer_list>

#include "platform/posix.h"
#include "platform/system.h"
#include "platform/tasks.h"

namespace bloomkit::core {
namespace {

void *RunThread(void *tasks) {
  static_cast<Tasks *>(tasks)->RunNext();
  return nullptr;
}

// A thread inherits the signal mask. The program's signals are for its own threads, bar those that
// a thread raises by its own instructions: blocked, they would skip the program's handlers.
bool StartThread(pthread_t &thread, Tasks &tasks) {
  sigset_t signals;
  sigfillset(&signals);
  for (const int fault : {SIGSEGV, SIGBUS, SIGFPE, SIGILL, SIGTRAP, SIGSYS})
    sigdelset(&signals, fault);
  const BlockedSignals blocked(signals);
  return pthread_create(&thread, nullptr, RunThread, &tasks) == 0;
}

}  // namespace

void RunInParallel(size_t count, FunctionRef<void(size_t)> task) {
  const CancellationShield shield;  // the threads use this one's stack
  Tasks(count, task).Run<pthread_t>(StartThread, [](pthread_t thread) {
    pthread_join(thread, nullptr);
  });
}

void SleepFor(uint32_t microseconds) {
  const CancellationShield shield;
  const timespec time{0, 1000 * static_cast<long>(microseconds)};
  nanosleep(&time, nullptr);
}

uint64_t MonotonicNanoseconds() {
  timespec now{};
  clock_gettime(CLOCK_MONOTONIC, &now);
  return static_cast<uint64_t>(now.tv_sec) * 1'000'000'000 + static_cast<uint64_t>(now.tv_nsec);
}

}  // namespace bloomkit::core
