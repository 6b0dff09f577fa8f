#include "state/outbox.h"

#include <sys/ioctl.h>

#include <chrono>
#include <climits>
#include <thread>

namespace bloomkit::cli {
namespace {

using namespace std::chrono_literals;
using Clock = std::chrono::steady_clock;

bool IsPipe() { return S_ISFIFO(StatusOf(STDOUT_FILENO).st_mode); }

bool HasReader() {
  pollfd state{STDOUT_FILENO, POLLOUT, 0};
  return poll(&state, 1, 0) <= 0 || (state.revents & (POLLERR | POLLHUP)) == 0;
}

// The number of bytes still in the pipe, or more where that cannot be known. A file, a socket or a
// terminal counts as having taken whatever was written to it.
uint64_t UnreadBytes() {
  if (!IsPipe()) return 0;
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

// How many bytes one write will deliver whole or not at all, even if the process is killed. It
// tries to make that at least `wanted`. A write is cut short only where it has to wait for room,
// and never if it is of PIPE_BUF bytes.
size_t WholeWriteBytes([[maybe_unused]] size_t wanted) {
  if (!IsPipe()) return SIZE_MAX;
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

// No event says that a pipe has been emptied, so we look again, less and less often.
class Backoff {
 public:
  void Pause() {
    std::this_thread::sleep_for(pause_);
    pause_ = std::min<std::chrono::microseconds>(2 * pause_, 20ms);
  }

 private:
  std::chrono::microseconds pause_ = 20us;
};

// Returns less than `wanted` only if even the empty pipe is too small.
size_t AwaitRoom(size_t wanted) {
  for (Backoff backoff;; backoff.Pause()) {
    const bool is_empty = UnreadBytes() == 0;
    const size_t room = WholeWriteBytes(wanted);
    if (room >= wanted || is_empty || !HasReader()) return room;
    Heartbeat::Beat();
  }
}

// A kill or a full disk can cut a write to a file. A line appended to that scrap would be lost.
bool AppendsToUnfinishedLine(char terminator) {
  const FileStatus output = StatusOf(STDOUT_FILENO);
  if (!S_ISREG(output.st_mode) || (fcntl(STDOUT_FILENO, F_GETFL) & O_APPEND) == 0) return false;
  const Descriptor file(open("/dev/stdout", O_RDONLY));
  char last = terminator;
  return output.st_size > 0 && pread(file.number(), &last, 1, output.st_size - 1) == 1 &&
         last != terminator;
}

}  // namespace

Outbox::Outbox(KeySet &seen, uint32_t key_type, char terminator) : seen_(seen), pending_(key_type) {
  if (AppendsToUnfinishedLine(terminator)) WriteWhole({&terminator, 1});
}

void Outbox::SendNew(RecordBatch &batch) {
  if (pending_.is_full()) Drain();
  WriteHeader(batch);
  RecordTaken();
  seen_.Test(batch);
  pending_.MarkRepeats(batch);
  batch.RestoreKeyless();
  pending_.AddAbsent(batch, written_);
  WriteRecords(batch, 0);
}

// The new keys are never printed, so there is nothing for them to wait for.
void Outbox::SendRepeats(RecordBatch &batch) {
  WriteHeader(batch);
  seen_.TestAndInsert(batch);
  changed_ =
      changed_ || std::count(batch.answers.data(), batch.answers.data() + batch.count, 0) > 0;
  batch.RestoreKeyless();
  WriteRecords(batch, 1);
}

void Outbox::RecordTaken() {
  const uint64_t taken = written_ - std::min(written_, UnreadBytes());
  if (pending_.MoveTaken(taken, seen_)) changed_ = true;
}

void Outbox::Drain() {
  for (Backoff backoff; written_ > 0 && UnreadBytes() > 0; backoff.Pause()) {
    Heartbeat::Beat();
    RequireReader();
  }
  if (pending_.MoveTaken(written_, seen_)) changed_ = true;
}

void Outbox::DrainBriefly() {
  const Clock::time_point start = Clock::now();
  Clock::time_point last_taken = start;
  uint64_t unread = UnreadBytes();
  for (Backoff backoff; unread > 0 && HasReader() && Heartbeat::stop_requests() < 2;) {
    const Clock::time_point now = Clock::now();
    if (now > start + 5s || now > last_taken + 1s) break;
    backoff.Pause();
    if (const uint64_t left = UnreadBytes(); std::exchange(unread, left) != left) {
      last_taken = now;
    }
  }
  RecordTaken();
}

void Outbox::RequireReader() const {
  if (written_ > 0 && !HasReader() && UnreadBytes() > 0) throw Stopped{SIGPIPE};
}

void Outbox::WriteHeader(const RecordBatch &batch) {
  if (batch.header.empty()) return;
  AwaitRoom(batch.header.size());
  WriteWhole(batch.header);
}

// Each write has as many whole records as the pipe has room for, and at least one.
void Outbox::WriteRecords(const RecordBatch &batch, uint8_t wanted) {
  std::string_view text = Gather(batch, wanted, gathered_);
  const auto size_of = [&](size_t i) {
    return batch.records[i].size * static_cast<size_t>(batch.answers[i] == wanted);
  };
  for (size_t i = 0; !text.empty();) {
    size_t size = 0;
    while (size == 0) size = size_of(i++);
    const size_t room = AwaitRoom(size);
    if (room >= text.size()) size = text.size();
    while (size < text.size() && size + size_of(i) <= room) size += size_of(i++);
    WriteWhole(text.substr(0, size));
    text.remove_prefix(size);
  }
}

void Outbox::WriteWhole(std::string_view lines) {
  while (!lines.empty()) {
    const size_t size = PrintSome(lines);
    written_ += size;
    lines.remove_prefix(size);
    is_within_line_ = !lines.empty();
  }
}

}  // namespace bloomkit::cli
