// Lets many threads read an object, or one change it, whether or not they hold the GIL.
//
// A quick call on an idle object takes no lock, since the GIL keeps the other threads out. Any
// other call announces itself while it still has the GIL, then releases that and takes the lock.
// So no thread ever waits for the lock while it holds the GIL.
#pragma once

#include <atomic>
#include <mutex>
#include <shared_mutex>

#include "interpreter.h"

namespace bloomkit::python {

enum class Access { kRead, kWrite };
enum class Length { kQuick, kLong };

// Not a destructor's job: at exit Python ends a daemon thread right where it asks for the GIL.
template <class Work>
auto WithoutGil(const Work &work) {
  PyThreadState *const thread = PyEval_SaveThread();
  const auto result = work();
  PyEval_RestoreThread(thread);
  return result;
}

class Guard {
 public:
  bool idle() const { return callers_.load(std::memory_order_acquire) == 0; }

  // Runs `work`, which returns a status and must not use Python. It may also read the object
  // behind `other`.
  template <class Work>
  BloomStatus Run(Access access, Length length, const Work &work, Guard *other = nullptr) {
    if (length == Length::kQuick && idle() && (other == nullptr || other->idle())) [[likely]] {
      return work();
    }
    const auto call = [](const void *context) -> BloomStatus {
      return (*static_cast<const Work *>(context))();
    };
    return RunLocked(access, other, call, &work);
  }

 private:
  BloomStatus RunLocked(Access access, Guard *other, BloomStatus (*call)(const void *),
                        const void *context);
  bool RecoverFromFork();
  void Lock(Access access);
  void Unlock(Access access);

  std::atomic<size_t> callers_ = 0;  // that hold the lock or wait for it
  int process_ = 0;                  // that they run in
  std::atomic<bool> writing_ = false;
  std::mutex queue_;  // keeps new readers behind a waiting writer, which they would starve
  std::shared_mutex lock_;
};

}  // namespace bloomkit::python
