#include "turn.h"

#include <algorithm>
#include <semaphore>
#include <thread>

#ifndef _WIN32
#include <pthread.h>
#endif

namespace bloomkit::python {

// A turn's place in the list, which runs from `newest_` through each entry's `older`.
struct Turn::Entry {
  bool Uses(PyObject *candidate) const {
    if (object == candidate || others == nullptr) return object == candidate;
    PyObject **const items = PySequence_Fast_ITEMS(others);
    return std::count(items, items + PyTuple_GET_SIZE(others), candidate) > 0;
  }

  bool Conflicts(const Entry &other) const {
    return thread != other.thread && ((access == Access::kWrite && other.Uses(object)) ||
                                      (other.access == Access::kWrite && Uses(other.object)));
  }

  // A turn waits for every conflicting turn that has begun. It also waits for an older, overdue
  // one, so that readers cannot starve a writer, unless its own thread holds an outer turn, which
  // the overdue one may be waiting for. It overtakes other waiters, which saves passing the GIL.
  bool MustWait() const {
    if (Py_IsInitialized() == 0) ForgetOtherThreads();  // at exit, other threads never run again
    bool is_within_another = false;
    bool would_overtake = false;
    for (const Entry *other = older; other != nullptr; other = other->older) {
      if (other->thread == thread) is_within_another = true;
      if (other->state == kOverdue && Conflicts(*other)) would_overtake = true;
    }
    for (const Entry *other = newest_; other != nullptr; other = other->older) {
      if (other->state == kBegun && Conflicts(*other)) return true;
    }
    return would_overtake && !is_within_another;
  }

  PyObject *object;
  Access access;
  PyObject *others;
  Entry *older = newest_;
  unsigned long thread = PyThread_get_thread_ident();
  enum { kWaiting, kOverdue, kBegun } state = kWaiting;  // overdue after its first sleep
  std::counting_semaphore<> wakes{0};
};

Turn::Turn(PyObject *object, Access access, PyObject *others)
    : entry_(Allocate<Entry>(object, access, others)) {
  if (!entry_) return;
  newest_ = entry_.get();
  while (entry_->MustWait()) {
    // The sleep is short, so that Ctrl-C is handled soon.
    WithoutGil([&] { return entry_->wakes.try_acquire_for(std::chrono::milliseconds(50)); });
    if (PyErr_CheckSignals() != 0) return;
    entry_->state = Entry::kOverdue;
  }
  entry_->state = Entry::kBegun;
}

// Leaves the list, and wakes the turns that may have been waiting for this one.
Turn::~Turn() {
  if (!entry_) return;
  if (newest_ == entry_.get()) newest_ = entry_->older;
  for (Entry *other = newest_; other != nullptr; other = other->older) {
    if (other->older == entry_.get()) other->older = entry_->older;
    if (other->state != Entry::kBegun && other->Conflicts(*entry_)) other->wakes.release();
  }
}

Turn::operator bool() const { return entry_ && entry_->state == Entry::kBegun; }

// The caller has the GIL, so no other thread can begin to compute meanwhile.
void Turn::AwaitComputing() {
  while (computing_ > 0) std::this_thread::sleep_for(std::chrono::microseconds(100));
}

void Turn::ForgetOtherThreads() {
  AwaitComputing();
  for (Entry **link = &newest_; *link != nullptr;) {
    if ((*link)->thread == PyThread_get_thread_ident()) {
      link = &(*link)->older;
    } else {
      *link = (*link)->older;
    }
  }
}

void Turn::WatchForks() {
#ifndef _WIN32
  pthread_atfork(AwaitComputing, nullptr, [] {
    computing_ = 0;  // if C code forked without the GIL, a thread may have begun to compute
    ForgetOtherThreads();
  });
#endif
}

}  // namespace bloomkit::python
