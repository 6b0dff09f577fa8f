// Turns signals into exceptions, so that a verb can finish what it must before the process dies.
#pragma once

#include <csignal>

namespace bloomkit::cli {

// Makes a closed pipe or a file size limit fail the write, rather than kill the process.
void IgnoreWriteSignals();

// From now on SIGINT, SIGTERM and SIGHUP only make the next read or write throw Stopped.
void CatchStopRequests();
void ThrowIfStopRequested();

// Keeps those signals from interrupting anything further.
void BlockStopRequests();

// So that the parent learns the true cause of death.
[[noreturn]] void DieOf(int signal);

}  // namespace bloomkit::cli
