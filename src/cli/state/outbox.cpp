#include "state/outbox.h"

#include <chrono>
#include <thread>

namespace bloomkit::cli {
namespace {

using namespace std::chrono_literals;
using Clock = std::chrono::steady_clock;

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
  if (AppendsToUnfinishedLine(terminator)) Queue({&terminator, 1});
}

void Outbox::SendNew(Batch &batch) {
  if (pending_.is_full()) Drain();
  RecordTaken();
  seen_.Test(batch);
  pending_.MarkRepeats(batch);
  batch.RestoreKeyless();
  Queue(batch.header);
  for (size_t i = 0; i < batch.count; ++i) {
    if (batch.answers[i] != 0) continue;
    Queue(batch.Record(i));
    if (batch.HasKey(i)) pending_.Add(batch, i, written_ + queued_.size());
  }
  WriteQueued();
}

// The new keys are never printed, so there is nothing for them to wait for.
void Outbox::SendRepeats(Batch &batch) {
  seen_.TestAndInsert(batch);
  Queue(batch.header);
  for (size_t i = 0; i < batch.count; ++i) {
    if (batch.answers[i] != 0) Queue(batch.Record(i));
    changed_ = changed_ || batch.answers[i] == 0;
  }
  WriteQueued();
}

void Outbox::RecordTaken() {
  const uint64_t taken = written_ - std::min(written_, pipe_.UnreadBytes());
  if (pending_.MoveTaken(taken, seen_)) changed_ = true;
}

void Outbox::Drain() {
  for (Backoff backoff; written_ > 0 && pipe_.UnreadBytes() > 0; backoff.Pause()) {
    Heartbeat::Beat();
    RequireReader();
  }
  if (pending_.MoveTaken(written_, seen_)) changed_ = true;
}

void Outbox::DrainBriefly() {
  const Clock::time_point start = Clock::now();
  Clock::time_point last_taken = start;
  uint64_t unread = pipe_.UnreadBytes();
  for (Backoff backoff; unread > 0 && pipe_.HasReader() && Heartbeat::stop_requests() < 2;) {
    const Clock::time_point now = Clock::now();
    if (now > start + 5s || now > last_taken + 1s) break;
    backoff.Pause();
    if (const uint64_t left = pipe_.UnreadBytes(); std::exchange(unread, left) != left) {
      last_taken = now;
    }
  }
  RecordTaken();
}

void Outbox::RequireReader() const {
  if (written_ > 0 && !pipe_.HasReader() && pipe_.UnreadBytes() > 0) throw Stopped{SIGPIPE};
}

void Outbox::Queue(std::string_view record) {
  if (record.empty()) return;
  queued_ += record;
  queued_ends_.push_back(queued_.size());
}

void Outbox::WriteQueued() {
  size_t start = 0;
  for (auto next = queued_ends_.begin(); next != queued_ends_.end();) {
    const size_t room = std::min(AwaitRoom(*next - start), queued_.size() - start);
    next = std::upper_bound(next + 1, queued_ends_.end(), start + room);
    WriteWhole(std::string_view(queued_).substr(start, next[-1] - start));
    start = next[-1];
  }
  queued_.clear();
  queued_ends_.clear();
}

// Returns less than `wanted` only if even the empty pipe is too small.
size_t Outbox::AwaitRoom(size_t wanted) const {
  for (Backoff backoff;; backoff.Pause()) {
    const bool is_empty = pipe_.UnreadBytes() == 0;
    const size_t room = pipe_.WholeWriteBytes(wanted);
    if (room >= wanted || is_empty || !pipe_.HasReader()) return room;
    Heartbeat::Beat();
  }
}

void Outbox::WriteWhole(std::string_view lines) {
  while (!lines.empty()) {
    const size_t size = output_.WriteSome(lines);
    written_ += size;
    lines.remove_prefix(size);
    is_within_line_ = !lines.empty();
  }
}

}  // namespace bloomkit::cli
