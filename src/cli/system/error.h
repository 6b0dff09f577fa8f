// How a verb ends: with a status, or early by one of two exceptions, which main catches.
#pragma once

#include <cerrno>
#include <cstring>
#include <stdexcept>
#include <string>

namespace bloomkit::cli {

// The exit statuses, which are those of grep.
enum class Exit { kSuccess = 0, kNoLines = 1, kTrouble = 2 };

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
