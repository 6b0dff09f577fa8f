#include "state/output_pipe.h"

#include <sys/ioctl.h>

#include <algorithm>
#include <climits>

namespace bloomkit::cli {

uint64_t OutputPipe::UnreadBytes() const {
  if (!is_pipe_) return 0;
#ifdef __APPLE__
  // At the writing end only fstat tells, and it says 0 once the reader has gone.
  const auto unread = static_cast<uint64_t>(StatusOf(STDOUT_FILENO).st_size);
  return HasReader() ? unread : UINT64_MAX;
#elif defined(__linux__)
  int unread = 0;
  if (ioctl(STDOUT_FILENO, FIONREAD, &unread) != 0) ThrowErrno("standard output");
  return static_cast<uint64_t>(unread);
#else
  // On FreeBSD, for one, FIONREAD says 0 at the writing end, so unread lines would be remembered.
  throw Error("standard output",
              "on this system --state cannot tell what a pipe's reader has read; print to a file");
#endif
}

bool OutputPipe::HasReader() const {
  pollfd state{STDOUT_FILENO, POLLOUT, 0};
  return poll(&state, 1, 0) <= 0 || (state.revents & (POLLERR | POLLHUP)) == 0;
}

// A write is cut short only where it has to wait for room, and never if it is of PIPE_BUF bytes.
size_t OutputPipe::WholeWriteBytes([[maybe_unused]] size_t wanted) const {
  if (!is_pipe_) return SIZE_MAX;
  int64_t room = 0;
#ifdef F_GETPIPE_SZ
  WidenPipe(STDOUT_FILENO, static_cast<int>(wanted));
  room = fcntl(STDOUT_FILENO, F_GETPIPE_SZ);
  // Linux keeps a pipe in pages, which may be half empty. So the unread bytes take up to twice
  // their size, and a few pages more.
  if (const auto unread = static_cast<int64_t>(UnreadBytes()); unread > 0) {
    room -= 2 * unread + 3 * sysconf(_SC_PAGESIZE);
  }
#endif
  return static_cast<size_t>(std::max<int64_t>(room, PIPE_BUF));
}

}  // namespace bloomkit::cli
