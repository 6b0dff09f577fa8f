// Threads and the clock, straight from the system: the standard ones need the C++ runtime.
#pragma once

#include <cstddef>
#include <cstdint>

#include "platform/function_ref.h"

namespace bloomkit::core {

// Runs task(0) .. task(count - 1) side by side, and waits for them. The calling thread takes task
// 0, and any for which no thread can be started. `count` is at least 1, and at most
// BLOOM_MAX_THREADS tasks run at once.
void RunInParallel(size_t count, FunctionRef<void(size_t)> task);

// Lets other threads run for about that long, which is under a second.
void SleepFor(uint32_t microseconds);

uint64_t MonotonicNanoseconds();

}  // namespace bloomkit::core
