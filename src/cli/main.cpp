#include <fcntl.h>
#include <unistd.h>

#include <algorithm>
#include <clocale>

#include "system/error.h"
#include "system/signals.h"
#include "system/text.h"
#include "verbs/verbs.h"

using namespace bloomkit::cli;

namespace {

// A file opened later would take a closed stream's number, and be written to in its place. These
// stand-ins are open the wrong way, so using them still fails.
void OccupyClosedStreams() {
  for (const int stream : {STDIN_FILENO, STDOUT_FILENO, STDERR_FILENO}) {
    if (fcntl(stream, F_GETFD) < 0) open("/dev/null", stream == STDIN_FILENO ? O_WRONLY : O_RDONLY);
  }
}

}  // namespace

int main(int argc, char **argv) {
  OccupyClosedStreams();
  IgnoreWriteSignals();
  std::setlocale(LC_CTYPE, "C.UTF-8");  // in which libarchive spells the names of members
  try {
    Options options;
    const Verb verb = ParseArguments({argv + std::min(argc, 1), argv + argc}, options);
    return static_cast<int>(verb != nullptr ? verb(options) : Exit::kSuccess);
  } catch (const Stopped &stop) {
    DieOf(stop.signal);
  } catch (const std::bad_alloc &) {
    Complain("out of memory");
  } catch (const std::exception &error) {
    Complain(error.what());
  }
  return static_cast<int>(Exit::kTrouble);
}
