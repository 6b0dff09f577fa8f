// What signals do to the command.
#pragma once

#include <csignal>
#include <functional>

namespace bloomkit::cli {

// Makes a closed pipe or a file size limit fail the write, rather than kill the process.
void IgnoreWriteSignals();

// From now on SIGUSR1 does not kill, but is noted for Heartbeat::TakeSaveRequest.
void CatchSaveRequests();

// While one exists, `beat` is called before each read or write of its thread, and four times a
// second while one waits. SIGINT, SIGTERM and SIGHUP do not kill, but are noted for `beat` to act
// on.
class Heartbeat {
 public:
  explicit Heartbeat(std::function<void()> beat);
  Heartbeat(const Heartbeat &) = delete;
  Heartbeat &operator=(const Heartbeat &) = delete;
  ~Heartbeat();

  static void Beat();  // does nothing if there is no Heartbeat

  static int stop_signal();    // the first that came, or 0
  static int stop_requests();  // how many came
  static bool TakeSaveRequest();

 private:
  std::function<void()> beat_;
};

// While one exists, signals wait instead of interrupting this thread.
class SignalsBlocked {
 public:
  SignalsBlocked();
  SignalsBlocked(const SignalsBlocked &) = delete;
  SignalsBlocked &operator=(const SignalsBlocked &) = delete;
  ~SignalsBlocked();

 private:
  sigset_t before_{};
};

// Ends the process by this signal, so that its parent learns the cause.
[[noreturn]] void DieOf(int signal);

}  // namespace bloomkit::cli
