#include "signals.h"

#include <unistd.h>

#include <array>

#include "error.h"

namespace bloomkit::cli {
namespace {

constexpr std::array kStopSignals{SIGINT, SIGTERM, SIGHUP};

volatile std::sig_atomic_t stop_request = 0;

// A request may come between the check for one and a call that blocks. The alarm ends that call.
void NoteStopRequest(int signal) {
  if (stop_request == 0) stop_request = signal;
  alarm(1);
}

// Without SA_RESTART, so that blocked calls return.
void Handle(int signal, void (*handler)(int)) {
  struct sigaction action {};
  action.sa_handler = handler;
  sigaction(signal, &action, nullptr);
}

bool IsIgnored(int signal) {
  struct sigaction action {};
  return sigaction(signal, nullptr, &action) == 0 && action.sa_handler == SIG_IGN;
}

void Mask(int how, int signal) {
  sigset_t set;
  sigemptyset(&set);
  sigaddset(&set, signal);
  sigprocmask(how, &set, nullptr);
}

}  // namespace

void IgnoreWriteSignals() {
  Handle(SIGPIPE, SIG_IGN);
  Handle(SIGXFSZ, SIG_IGN);
}

void CatchStopRequests() {
  Handle(SIGALRM, NoteStopRequest);
  for (const int signal : kStopSignals) {
    if (!IsIgnored(signal)) Handle(signal, NoteStopRequest);  // as under nohup
  }
}

void ThrowIfStopRequested() {
  if (stop_request != 0) throw Stopped{stop_request};
}

void BlockStopRequests() {
  Mask(SIG_BLOCK, SIGALRM);
  for (const int signal : kStopSignals) Mask(SIG_BLOCK, signal);
}

void DieOf(int signal) {
  Handle(signal, SIG_DFL);
  Mask(SIG_UNBLOCK, signal);
  raise(signal);
  _exit(128 + signal);  // a container's first process survives its own signals
}

}  // namespace bloomkit::cli
