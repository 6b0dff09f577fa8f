#include <pthread.h>
#include <sched.h>

#include <csignal>
#include <ctime>
#include <initializer_list>

#include "platform/system.h"

namespace bloomkit::core {
namespace {

// Linux may queue a new thread behind its busy parent for longer than a batch takes.
void KeepOffThisCpu([[maybe_unused]] pthread_attr_t &attributes) {
#ifdef __GLIBC__
  cpu_set_t cpus;
  const int here = sched_getcpu();
  if (here < 0 || sched_getaffinity(0, sizeof cpus, &cpus) != 0 || CPU_COUNT(&cpus) < 2) return;
  CPU_CLR(static_cast<size_t>(here), &cpus);
  pthread_attr_setaffinity_np(&attributes, sizeof cpus, &cpus);
#endif
}

// A thread inherits the signal mask. The program's signals are for its own threads, bar faults.
bool StartThread(pthread_t &thread, void *(*entry)(void *), void *argument) {
  pthread_attr_t attributes;
  if (pthread_attr_init(&attributes) != 0) return false;
  KeepOffThisCpu(attributes);
  sigset_t blocked;
  sigset_t before;
  sigfillset(&blocked);
  for (const int fault : {SIGSEGV, SIGBUS, SIGFPE, SIGILL}) sigdelset(&blocked, fault);
  pthread_sigmask(SIG_BLOCK, &blocked, &before);
  const bool started = pthread_create(&thread, &attributes, entry, argument) == 0;
  pthread_sigmask(SIG_SETMASK, &before, nullptr);
  pthread_attr_destroy(&attributes);
  return started;
}

}  // namespace

// Each level starts one thread and goes on with the rest, so its state can live on the stack.
void RunInParallel(size_t count, FunctionRef<void(size_t)> task) {  // NOLINT(misc-no-recursion)
  auto last = [&] { task(count - 1); };
  if (count == 1) return last();
  const auto entry = [](void *run) -> void * {
    (*static_cast<decltype(last) *>(run))();
    return nullptr;
  };
  // Were the caller cancelled, its stack would go while the new thread still used it.
  int cancel_state = 0;
  pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &cancel_state);
  pthread_t thread{};
  const bool started = StartThread(thread, entry, &last);
  RunInParallel(count - 1, task);
  if (started) {
    pthread_join(thread, nullptr);
  } else {
    last();
  }
  pthread_setcancelstate(cancel_state, &cancel_state);
}

void YieldToOthers(bool long_wait) {
  constexpr timespec kNap{0, 50'000};
  long_wait ? nanosleep(&kNap, nullptr) : sched_yield();
}

uint64_t MonotonicNanoseconds() {
  timespec now{};
  clock_gettime(CLOCK_MONOTONIC, &now);
  return static_cast<uint64_t>(now.tv_sec) * 1'000'000'000 + static_cast<uint64_t>(now.tv_nsec);
}

}  // namespace bloomkit::core
