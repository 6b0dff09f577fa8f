// Guards for a file that is about to be replaced.
#pragma once

#include <string>

#include "descriptor.h"

namespace bloomkit::cli {

// Throws if the path leads to the file `input`.
void RequireApart(const std::string &path, const FileStatus &input);

// Throws unless the path can be written and nothing of another's would be lost: it is new, empty,
// a bloomkit file, or a stream other than a terminal.
void RequireReplaceable(const std::string &path);

// Keeps other bloomkit commands from changing a file. It is good for one replacement, since it
// holds the old file and not the name. Readers need none.
class FileLock {
 public:
  enum class IfMissing {
    kFail,
    kProceed,  // with no lock: there are no keys to lose
    kReserve,  // hold an empty file, and remove it again unless it gets replaced
  };

  FileLock(std::string path, IfMissing if_missing);
  ~FileLock();

  bool is_empty() const { return StatusOf(file_.number()).st_size == 0; }

 private:
  void Wait() const;
  bool HoldsCurrentFile() const { return IsSameFile(StatusOf(file_.number()), StatusOf(path_)); }

  std::string path_;
  Descriptor file_;
  bool reserved_ = false;
};

}  // namespace bloomkit::cli
