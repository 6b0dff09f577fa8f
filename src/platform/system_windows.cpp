#include <windows.h>

#include "platform/system.h"

namespace bloomkit::core {
namespace {

DWORD WINAPI RunThread(void *run) {
  (*static_cast<FunctionRef<void()> *>(run))();
  return 0;
}

}  // namespace

// Each level starts one thread and goes on with the rest, so its state can live on the stack.
void RunInParallel(size_t count, FunctionRef<void(size_t)> task) {  // NOLINT(misc-no-recursion)
  const auto last = [&] { task(count - 1); };
  if (count == 1) return last();
  FunctionRef<void()> run = last;
  HANDLE thread = CreateThread(nullptr, 0, RunThread, &run, 0, nullptr);
  RunInParallel(count - 1, task);
  if (thread == nullptr) return last();
  WaitForSingleObject(thread, INFINITE);
  CloseHandle(thread);
}

void YieldToOthers(bool long_wait) {
  Sleep(long_wait ? 1 : 0);
}

uint64_t MonotonicNanoseconds() {
  LARGE_INTEGER ticks;
  LARGE_INTEGER per_second;
  QueryPerformanceCounter(&ticks);
  QueryPerformanceFrequency(&per_second);
  return static_cast<uint64_t>(1e9 * static_cast<double>(ticks.QuadPart) /
                               static_cast<double>(per_second.QuadPart));
}

}  // namespace bloomkit::core
