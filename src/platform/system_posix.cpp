#include <pthread.h>

#include <ctime>

#include "platform/system.h"

namespace bloomkit::core {

// Each level starts one thread and goes on with the rest, so its state can live on the stack.
void RunInParallel(size_t count, FunctionRef<void(size_t)> task) {  // NOLINT(misc-no-recursion)
  auto last = [&] { task(count - 1); };
  if (count == 1) return last();
  const auto entry = [](void *run) -> void * {
    (*static_cast<decltype(last) *>(run))();
    return nullptr;
  };
  pthread_t thread{};
  const bool started = pthread_create(&thread, nullptr, entry, &last) == 0;
  RunInParallel(count - 1, task);
  if (started) {
    pthread_join(thread, nullptr);
  } else {
    last();
  }
}

uint64_t MonotonicNanoseconds() {
  timespec now{};
  clock_gettime(CLOCK_MONOTONIC, &now);
  return static_cast<uint64_t>(now.tv_sec) * 1'000'000'000 + static_cast<uint64_t>(now.tv_nsec);
}

}  // namespace bloomkit::core
