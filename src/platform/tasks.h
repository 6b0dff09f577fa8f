// The part of RunInParallel that is the same on every system.
#pragma once

#include <bloomkit/bloom_filter.h>

#include <algorithm>
#include <array>
#include <atomic>

#include "platform/function_ref.h"

namespace bloomkit::core {

class Tasks {
 public:
  Tasks(size_t count, FunctionRef<void(size_t)> task) : count_(count), task_(task) {}

  // Each thread that `start` makes must call RunNext once.
  template <class Thread>
  void Run(bool (*start)(Thread &, Tasks &), void (*join)(Thread)) {
    std::array<Thread, BLOOM_MAX_THREADS - 1> threads{};
    const size_t wanted = std::min(count_ - 1, threads.size());
    size_t started = 0;
    while (started < wanted && start(threads[started], *this)) ++started;
    task_(0);
    for (size_t unclaimed = started + 1; unclaimed < count_; ++unclaimed) task_(unclaimed);
    std::for_each_n(threads.begin(), started, join);
  }

  void RunNext() { task_(next_++); }

 private:
  size_t count_;
  FunctionRef<void(size_t)> task_;
  std::atomic<size_t> next_ = 1;
};

}  // namespace bloomkit::core
