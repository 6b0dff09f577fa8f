// Lets many threads read a filter or bitmap, or one change it, whether or not they hold the GIL.
//
// A call that may lose the GIL half-way holds a Turn. The turns of all objects are in one queue,
// which the GIL protects. A quick call keeps the GIL, so it only waits for the turns in its way.
#pragma once

#include <atomic>
#include <semaphore>

#include "interpreter.h"

namespace bloomkit::python {

enum class Access { kRead, kWrite };

class Turn {
 public:
  // Waits until it may use `object`, and read every filter or bitmap in the tuple `others`. A
  // thread never waits for itself, so a signal handler may use the object in the middle of a batch.
  Turn(PyObject *object, Access access, PyObject *others = nullptr);
  Turn(const Turn &) = delete;
  Turn &operator=(const Turn &) = delete;
  ~Turn();

  // False if the wait ended in an exception, such as KeyboardInterrupt.
  explicit operator bool() const { return entry_ && entry_->has_begun; }

  // For a quick call, which may go ahead for as long as it then runs no Python code.
  static bool Await(PyObject *object, Access access, PyObject *others = nullptr) {
    return IsAllIdle() || Turn(object, access, others);
  }
  static bool IsAllIdle() { return queue_ == nullptr; }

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
  struct Entry {
    bool Touches(PyObject *candidate) const;
    bool Conflicts(const Entry &other) const;

    PyObject *object;
    Access access;
    PyObject *others;
    unsigned long thread = PyThread_get_thread_ident();
    bool is_nested = false;   // in another turn of the same thread
    bool is_overdue = false;  // it has been woken, and had to wait again
    bool has_begun = false;
    std::counting_semaphore<> wakes{0};
    Entry *next = nullptr;
  };

  bool MustWait() const;
  static void AwaitComputing();
  template <class Predicate>
  static void RemoveIf(Predicate is_removed);
  static void ForgetOtherThreads();

  static inline Entry *queue_ = nullptr;
  static inline std::atomic<size_t> computing_ = 0;
  std::unique_ptr<Entry> entry_;  // on the heap, as the queue may outlive a daemon thread's stack
};

}  // namespace bloomkit::python
