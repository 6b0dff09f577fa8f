#include "system/signals.h"

#include <pthread.h>
#include <sys/time.h>
#include <unistd.h>

#include <atomic>

namespace bloomkit::cli {
namespace {

std::atomic<int> first_stop_signal = 0;
std::atomic<int> stop_request_count = 0;
std::atomic<int> save_requested = 0;
thread_local Heartbeat *current_heartbeat = nullptr;

void NoteStopRequest(int signal) {
  if (stop_request_count++ == 0) first_stop_signal = signal;
}

// Without SA_RESTART in `flags`, a call that is waiting returns EINTR.
void Handle(int signal, void (*handler)(int), int flags = 0) {
  struct sigaction action {};
  action.sa_handler = handler;
  action.sa_flags = flags;
  sigaction(signal, &action, nullptr);
}

bool IsIgnored(int signal) {
  struct sigaction action {};
  return sigaction(signal, nullptr, &action) == 0 && action.sa_handler == SIG_IGN;
}

// A process inherits its parent's blocked signals.
void Unblock(int signal) {
  sigset_t set;
  sigemptyset(&set);
  sigaddset(&set, signal);
  pthread_sigmask(SIG_UNBLOCK, &set, nullptr);
}

void NoteSaveRequest(int /*signal*/) { save_requested = 1; }

void SetAlarmInterval(suseconds_t microseconds) {
  const itimerval timer{{0, microseconds}, {0, microseconds}};
  setitimer(ITIMER_REAL, &timer, nullptr);
}

}  // namespace

void IgnoreWriteSignals() {
  Handle(SIGPIPE, SIG_IGN);
  Handle(SIGXFSZ, SIG_IGN);
}

void CatchSaveRequests() { Handle(SIGUSR1, NoteSaveRequest, SA_RESTART); }

// The alarm interrupts any wait, even one that began just after a signal was noted.
Heartbeat::Heartbeat(std::function<void()> beat) : beat_(std::move(beat)) {
  current_heartbeat = this;
  for (const int signal : {SIGINT, SIGTERM, SIGHUP}) {
    if (!IsIgnored(signal)) Handle(signal, NoteStopRequest);  // nohup ignores one
  }
  Handle(SIGUSR1, NoteSaveRequest);
  Handle(SIGALRM, [](int /*signal*/) {});
  Unblock(SIGALRM);
  SetAlarmInterval(250'000);
}

Heartbeat::~Heartbeat() {
  SetAlarmInterval(0);
  current_heartbeat = nullptr;
}

void Heartbeat::Beat() {
  if (current_heartbeat != nullptr) current_heartbeat->beat_();
}

int Heartbeat::stop_signal() { return first_stop_signal; }
int Heartbeat::stop_requests() { return stop_request_count; }
bool Heartbeat::TakeSaveRequest() { return save_requested.exchange(0) != 0; }

SignalsBlocked::SignalsBlocked() {
  sigset_t all;
  sigfillset(&all);
  pthread_sigmask(SIG_BLOCK, &all, &before_);
}

SignalsBlocked::~SignalsBlocked() { pthread_sigmask(SIG_SETMASK, &before_, nullptr); }

void DieOf(int signal) {
  Handle(signal, SIG_DFL);
  Unblock(signal);
  raise(signal);
  _exit(128 + signal);  // a container's first process survives its own signals
}

}  // namespace bloomkit::cli
