#include "turn.h"

#include <algorithm>
#include <thread>

#ifndef _WIN32
#include <pthread.h>
#endif

namespace bloomkit::python {

bool Turn::Entry::Touches(PyObject *candidate) const {
  if (object == candidate || others == nullptr) return object == candidate;
  PyObject **const items = PySequence_Fast_ITEMS(others);
  return std::count(items, items + PyTuple_GET_SIZE(others), candidate) > 0;
}

bool Turn::Entry::Conflicts(const Entry &other) const {
  return (access == Access::kWrite && other.Touches(object)) ||
         (other.access == Access::kWrite && Touches(other.object));
}

// A newcomer may pass those that wait, or threads would hand the GIL over at every call. But it may
// not pass an overdue one, or readers could starve a writer. A nested turn must pass them all, as
// they may be waiting for its outer turn.
bool Turn::MustWait() const {
  if (Py_IsInitialized() == 0) ForgetOtherThreads();  // at exit, they will never run again
  bool is_ahead = !entry_->is_nested;
  for (const Entry *other = queue_; other != nullptr; other = other->next) {
    if (other->thread == entry_->thread) {
      is_ahead = false;
    } else if ((other->has_begun || (is_ahead && other->is_overdue)) && entry_->Conflicts(*other)) {
      return true;
    }
  }
  return false;
}

Turn::Turn(PyObject *object, Access access, PyObject *others)
    : entry_(Allocate<Entry>(object, access, others)) {
  if (!entry_) return;
  Entry **end = &queue_;
  for (; *end != nullptr; end = &(*end)->next) {
    if ((*end)->thread == entry_->thread) entry_->is_nested = true;
  }
  *end = entry_.get();
  for (; MustWait(); entry_->is_overdue = true) {
    // Only for a moment, so as to handle Ctrl-C.
    WithoutGil([&] { return entry_->wakes.try_acquire_for(std::chrono::milliseconds(50)); });
    if (PyErr_CheckSignals() != 0) return;
  }
  entry_->has_begun = true;
}

Turn::~Turn() {
  RemoveIf([&](const Entry &entry) { return &entry == entry_.get(); });
  for (Entry *other = queue_; entry_ && other != nullptr; other = other->next) {
    if (!other->has_begun && other->Conflicts(*entry_)) other->wakes.release();
  }
}

template <class Predicate>
void Turn::RemoveIf(Predicate is_removed) {
  for (Entry **link = &queue_; *link != nullptr;) {
    if (is_removed(**link)) {
      *link = (*link)->next;
    } else {
      link = &(*link)->next;
    }
  }
}

// The caller has the GIL, so no other thread can begin to compute meanwhile.
void Turn::AwaitComputing() {
  while (computing_ > 0) std::this_thread::sleep_for(std::chrono::microseconds(100));
}

void Turn::ForgetOtherThreads() {
  AwaitComputing();
  RemoveIf([](const Entry &entry) { return entry.thread != PyThread_get_thread_ident(); });
}

void Turn::WatchForks() {
#ifndef _WIN32
  pthread_atfork(AwaitComputing, nullptr, [] {
    computing_ = 0;  // it may have risen again, if C code forked without the GIL
    ForgetOtherThreads();
  });
#endif
}

}  // namespace bloomkit::python
