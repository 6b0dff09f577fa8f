// What every POSIX file here needs, so that a system call cannot end its thread or its process.
#pragma once

#include <pthread.h>

#include <cerrno>
#include <csignal>

#include "platform/file.h"

namespace bloomkit::core {

inline int Descriptor(const File &file) { return static_cast<int>(file.handle()); }

// Puts off pthread_cancel while it lives. Without exceptions a cancelled thread runs no
// destructors, so it would keep its locks, descriptors and drafts for ever.
class CancellationShield {
 public:
  CancellationShield() { pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &before_); }
  CancellationShield(const CancellationShield &) = delete;
  CancellationShield &operator=(const CancellationShield &) = delete;
  ~CancellationShield() { pthread_setcancelstate(before_, &before_); }

 private:
  int before_ = 0;
};

// Makes a system call that may block, again if a signal interrupts it.
template <class Call>
auto Uninterrupted(const Call &call) {
  const CancellationShield shield;
  auto result = call();
  while (result < 0 && errno == EINTR) result = call();
  return result;
}

// Blocks `signals` in this thread while it lives.
class BlockedSignals {
 public:
  explicit BlockedSignals(const sigset_t &signals) {
    pthread_sigmask(SIG_BLOCK, &signals, &before_);
  }
  BlockedSignals(const BlockedSignals &) = delete;
  BlockedSignals &operator=(const BlockedSignals &) = delete;
  ~BlockedSignals() { pthread_sigmask(SIG_SETMASK, &before_, nullptr); }

 private:
  sigset_t before_{};
};

// Makes a call that writes to a file or lengthens it, and returns whether it did all it was asked.
// A pipe with no reader, or a limit on file sizes, then gives EPIPE or EFBIG without the signal
// that would end the process.
bool WithoutWriteSignals(FunctionRef<bool()> write);

// Waits until the file is on disk.
bool Sync(const File &file);

}  // namespace bloomkit::core
