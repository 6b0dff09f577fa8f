// An open file, and the identity of files.
#pragma once

#include <fcntl.h>
#include <poll.h>
#include <sys/stat.h>
#include <unistd.h>

#include <string>
#include <utility>

#include "system/error.h"
#include "system/signals.h"

namespace bloomkit::cli {

class Descriptor {
 public:
  explicit Descriptor(int number = -1) : number_(number) {}
  Descriptor(Descriptor &&other) noexcept : number_(std::exchange(other.number_, -1)) {}
  Descriptor &operator=(Descriptor &&other) noexcept {
    std::swap(number_, other.number_);
    return *this;
  }
  ~Descriptor() {
    if (is_open()) close(number_);
  }

  int number() const { return number_; }
  bool is_open() const { return number_ >= 0; }

 private:
  int number_;
};

// All zero for a file that is not there.
using FileStatus = struct stat;

inline FileStatus StatusOf(int descriptor) {
  FileStatus status{};
  return fstat(descriptor, &status) == 0 ? status : FileStatus{};
}

inline FileStatus StatusOf(const std::string &path) {
  FileStatus status{};
  return stat(path.c_str(), &status) == 0 ? status : FileStatus{};
}

// Under whatever names and links. Only regular files count, since only they can be overwritten.
inline bool IsSameFile(const FileStatus &a, const FileStatus &b) {
  return S_ISREG(a.st_mode) && a.st_dev == b.st_dev && a.st_ino == b.st_ino;
}

// A pipe that holds a whole batch lets both its ends work at once, which saves a fifth of the time
// in the middle of a pipeline. Failure costs only speed.
inline void WidenPipe([[maybe_unused]] int descriptor, [[maybe_unused]] int bytes = 512 << 10) {
#ifdef F_SETPIPE_SZ
  if (fcntl(descriptor, F_GETPIPE_SZ) < bytes) fcntl(descriptor, F_SETPIPE_SZ, bytes);
#endif
}

// Repeats a read or a write until it has moved some bytes or met the end, and returns how many.
// `readiness` is what to wait for on a descriptor that another program left non-blocking.
template <class Move>
size_t Transfer(int descriptor, short readiness, const std::string &name, const Move &move) {
  for (;;) {
    Heartbeat::Beat();
    const ssize_t moved = move();
    if (moved >= 0) return static_cast<size_t>(moved);
    if (errno == EPIPE) throw Stopped{SIGPIPE};
    if (errno != EINTR && errno != EAGAIN) ThrowErrno(name);
    pollfd wait{descriptor, readiness, 0};
    if (errno == EAGAIN) poll(&wait, 1, -1);
  }
}

// Opening a FIFO waits for its other end, so a signal can interrupt that as it does a read.
inline Descriptor OpenPath(const std::string &path, int flags) {
  const auto try_open = [&] { return open(path.c_str(), flags | O_NOCTTY, 0666); };
  return Descriptor(static_cast<int>(Transfer(-1, 0, path, try_open)));
}

inline void WriteAll(int descriptor, const std::string &name, std::string_view bytes) {
  while (!bytes.empty()) {
    bytes.remove_prefix(Transfer(descriptor, POLLOUT, name,
                                 [&] { return write(descriptor, bytes.data(), bytes.size()); }));
  }
}

}  // namespace bloomkit::cli
