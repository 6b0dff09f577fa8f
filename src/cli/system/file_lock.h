// Makes the commands that change one file take turns. Readers need no lock.
//
// The lock is a flock on the file itself, but saving replaces that file. So that nobody gets the
// new one first, the holder keeps a second lock for that moment, the gate, on an empty file beside
// it. Whoever gets a file's lock while its gate is shut gives the lock back.
#pragma once

#include <filesystem>
#include <functional>
#include <optional>
#include <string>

#include "system/descriptor.h"

namespace bloomkit::cli {

// Past any symbolic links, even if they lead to no file yet.
std::filesystem::path FollowLinks(std::filesystem::path path);

class FileLock {
 public:
  enum class IfMissing {
    kFail,
    kProceed,  // with no lock: there are no keys to lose
    kReserve,  // keep others from making it until the first Replace
  };

  FileLock(std::string path, IfMissing if_missing);

  // Not open if the file is missing. Read through this: on SMB the lock bars other descriptors.
  const Descriptor &file() const { return file_; }

  // Calls `save`, which replaces the file, and moves the lock to the new one. After any other
  // replacement the lock is void.
  void Replace(const std::function<void()> &save);

  void RemoveFile() const;

 private:
  class Gate {
   public:
    Gate(std::string path, const std::string &name);
    Gate(const Gate &) = delete;
    Gate &operator=(const Gate &) = delete;
    ~Gate() { unlink(path_.c_str()); }

   private:
    std::string path_;
    Descriptor file_;
  };

  bool TryToReserve();
  bool TryToLock();
  std::string GatePath() const;

  std::string path_;
  Descriptor file_;
  std::optional<Gate> gate_;
  bool has_said_waiting_ = false;
};

}  // namespace bloomkit::cli
