// What threads that share a filter need, without the C++ runtime.
#pragma once

#include <atomic>
#include <cstdint>

#include "platform/system.h"

#if defined(__SANITIZE_THREAD__)
#define BLOOMKIT_THREAD_SANITIZER
#elif defined(__has_feature)
#if __has_feature(thread_sanitizer)
#define BLOOMKIT_THREAD_SANITIZER
#endif
#endif

#ifdef BLOOMKIT_THREAD_SANITIZER
extern "C" void AnnotateIgnoreReadsBegin(const char *file, int line);
extern "C" void AnnotateIgnoreReadsEnd(const char *file, int line);
#endif

namespace bloomkit::core {

// Spins at first. A longer wait means that the other thread may have lost its CPU, so it sleeps.
// Yielding instead would give a whole time slice to any busy thread, for every wait.
template <class Ready>
void WaitUntil(const Ready &ready) {
  // Longer than the shortest sleep, or two threads could keep sending each other to sleep.
  constexpr uint64_t kSpinNanoseconds = 150'000;
  if (ready()) return;
  const uint64_t sleep_from = MonotonicNanoseconds() + kSpinNanoseconds;
  while (!ready()) {
    if (MonotonicNanoseconds() > sleep_from) SleepFor(1);
  }
}

// For short sections. It costs one locked instruction, where a mutex costs two. Taking it and
// IsHeld are sequentially consistent.
class SpinLock {
 public:
  bool TryLock() { return held_.exchange(1) == 0; }
  bool IsHeld() const { return held_.load() != 0; }
  void Lock() {
    if (TryLock()) return;
    WaitUntil([this] { return held_.load(std::memory_order_relaxed) == 0 && TryLock(); });
  }
  void Unlock() { held_.store(0, std::memory_order_release); }

 private:
  std::atomic<uint32_t> held_ = 0;
};

class Locked {
 public:
  explicit Locked(SpinLock &lock) : lock_(lock) { lock.Lock(); }
  Locked(const Locked &) = delete;
  Locked &operator=(const Locked &) = delete;
  ~Locked() { lock_.Unlock(); }

 private:
  SpinLock &lock_;
};

// Marks a scope that reads a table with vector loads while other threads write it. C++ has no
// atomic vectors, so each use says why any mix of old and new bytes is harmless there.
// ThreadSanitizer then passes over these reads, and still checks every write.
struct RacyReads {
#ifdef BLOOMKIT_THREAD_SANITIZER
  RacyReads() { AnnotateIgnoreReadsBegin(__FILE__, __LINE__); }
  ~RacyReads() { AnnotateIgnoreReadsEnd(__FILE__, __LINE__); }
#endif
};

}  // namespace bloomkit::core
