// Lets many threads read a filter or bitmap, or one change it, whether or not they hold the GIL.
//
// A call that may lose the GIL half-way holds a Turn. The turns of all objects are in one list,
// which the GIL protects. A quick call keeps the GIL, so it needs no turn while that list is empty.
#pragma once

#include <atomic>

#include "interpreter.h"

namespace bloomkit::python {

enum class Access { kRead, kWrite };

class Turn {
 public:
  // Waits until it may use `object`, and read every filter or bitmap in the tuple `others`. A
  // thread never waits for itself, so a signal handler may use the object in the middle of a batch.
  Turn(PyObject *object, Access access, PyObject *others = nullptr);
  ~Turn();

  // False if the wait ended in an exception, such as KeyboardInterrupt.
  explicit operator bool() const;

  // For a quick call, which may go ahead for as long as it then runs no Python code.
  static bool Await(PyObject *object, Access access, PyObject *others = nullptr) {
    return newest_ == nullptr || Turn(object, access, others);
  }

  // Runs `work` without the GIL. It must not block, since fork() waits for it to end.
  template <class Work>
  auto Compute(const Work &work) const {
    ++computing_;
    return WithoutGil([&] {
      const auto result = work();
      --computing_;
      return result;
    });
  }

  // Makes sure that a forked child finds no object half changed, and none locked.
  static void WatchForks();

 private:
  struct Entry;

  static void AwaitComputing();
  static void ForgetOtherThreads();

  static inline Entry *newest_ = nullptr;
  static inline std::atomic<size_t> computing_ = 0;  // how many threads are in Compute
  std::unique_ptr<Entry> entry_;  // on the heap, as the list may outlive a daemon thread's stack
};

}  // namespace bloomkit::python
