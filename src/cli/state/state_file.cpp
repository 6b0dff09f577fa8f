#include "state/state_file.h"

#include <chrono>

namespace bloomkit::cli {

void KeepState(FileLock &lock, KeySet &seen, Outbox &outbox, const std::function<void()> &print) {
  using Clock = std::chrono::steady_clock;
  constexpr std::chrono::seconds kInterval(2);
  constexpr int kWorkPerSave = 10;
  Clock::time_point due;
  const auto save = [&](Clock::time_point start) {
    lock.Replace([&] { seen.Save(seen.name()); });
    const Clock::time_point end = Clock::now();
    due = end + std::max<Clock::duration>(kInterval, kWorkPerSave * (end - start));
  };

  bool is_new_and_empty = !lock.file().is_open();
  const auto checkpoint = [&] {
    outbox.RecordTaken();
    if (!outbox.TakeChange()) return;
    const SignalsBlocked uninterrupted;
    const Clock::time_point start = Clock::now();
    // The output goes to disk first, or after a power cut the state could have lines that it lacks.
    if (S_ISREG(StatusOf(STDOUT_FILENO).st_mode) && fsync(STDOUT_FILENO) != 0 && errno != EINVAL) {
      ThrowErrno("standard output");
    }
    save(start);
    is_new_and_empty = false;
  };
  const auto beat = [&] {
    // Only a second signal stops the command in the middle of a line.
    if (Heartbeat::stop_requests() > (outbox.is_within_line() ? 1 : 0)) {
      throw Stopped{Heartbeat::stop_signal()};
    }
    if (Heartbeat::TakeSaveRequest() || Clock::now() >= due) {
      outbox.RequireReader();
      checkpoint();
    }
  };

  save(Clock::now());  // before anything is printed, since only a save shows that one can be made
  try {
    try {
      const Heartbeat heartbeat(beat);
      print();
      outbox.Drain();
    } catch (const Stopped &) {
      // Ctrl-C ends the reader too, so a closed pipe may be noticed first.
      if (Heartbeat::stop_requests() == 0) throw;
      outbox.DrainBriefly();
    }
    checkpoint();
  } catch (...) {
    if (is_new_and_empty) lock.RemoveFile();
    throw;
  }
  if (Heartbeat::stop_requests() > 0) throw Stopped{Heartbeat::stop_signal()};
}

}  // namespace bloomkit::cli
