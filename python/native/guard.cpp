#include "guard.h"

#include <functional>

#ifdef _WIN32
#include <process.h>
#else
#include <unistd.h>
#endif

namespace bloomkit::python {

BloomStatus Guard::RunLocked(Access access, Guard *other, BloomStatus (*call)(const void *),
                             const void *context) {
  if (other == this) other = nullptr;
  if (!RecoverFromFork() || (other != nullptr && !other->RecoverFromFork())) {
    return kForkedDuringWrite;
  }
  ++callers_;
  if (other != nullptr) ++other->callers_;
  return WithoutGil([&] {
    // In the order of their addresses, so that a.merge(b) and b.merge(a) cannot deadlock.
    const bool other_first = other != nullptr && std::less<>()(other, this);
    if (other_first) other->Lock(Access::kRead);
    Lock(access);
    if (other != nullptr && !other_first) other->Lock(Access::kRead);
    const BloomStatus status = call(context);
    if (other != nullptr) other->Unlock(Access::kRead);
    Unlock(access);
    return status;
  });
}

// A forked child has none of its parent's other threads, so their locks would never open. False if
// one of them was changing the object, which may then be in any state.
bool Guard::RecoverFromFork() {
  const int process = getpid();
  if (process != process_) {
    if (writing_) return false;
    new (this) Guard;
    process_ = process;
  }
  return true;
}

void Guard::Lock(Access access) {
  const std::lock_guard turn(queue_);
  if (access == Access::kRead) return lock_.lock_shared();
  lock_.lock();
  writing_ = true;
}

void Guard::Unlock(Access access) {
  if (access == Access::kRead) {
    lock_.unlock_shared();
  } else {
    writing_ = false;
    lock_.unlock();
  }
  --callers_;
}

}  // namespace bloomkit::python
