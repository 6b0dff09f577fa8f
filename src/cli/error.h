// The two ways in which a verb ends early. Both are caught in main.
#pragma once

#include <cerrno>
#include <cstring>
#include <stdexcept>
#include <string>

namespace bloomkit::cli {

// One line for the user: the file, the cause and, where there is one, the remedy.
class Error : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
  Error(const std::string &subject, const std::string &cause)
      : std::runtime_error(subject + ": " + cause) {}
};

[[noreturn]] inline void ThrowErrno(const std::string &subject) {
  throw Error(subject, std::strerror(errno));
}

// The process is to die quietly of this signal, once it has cleaned up.
struct Stopped {
  int signal;
};

}  // namespace bloomkit::cli
