#include <windows.h>

#include "platform/system.h"
#include "platform/tasks.h"

namespace bloomkit::core {
namespace {

DWORD WINAPI RunThread(void *tasks) {
  static_cast<Tasks *>(tasks)->RunNext();
  return 0;
}

bool StartThread(HANDLE &thread, Tasks &tasks) {
  thread = CreateThread(nullptr, 0, RunThread, &tasks, 0, nullptr);
  return thread != nullptr;
}

void JoinThread(HANDLE thread) {
  WaitForSingleObject(thread, INFINITE);
  CloseHandle(thread);
}

}  // namespace

void RunInParallel(size_t count, FunctionRef<void(size_t)> task) {
  Tasks(count, task).Run<HANDLE>(StartThread, JoinThread);
}

// A sleep can last 16 ms here, so the shortest ones only yield.
void SleepFor(uint32_t microseconds) {
  microseconds < 100 ? void(SwitchToThread()) : Sleep(microseconds / 1000 + 1);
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
