// The file in which `dedupe --state` keeps its set, and when that is next to be saved.
#pragma once

#include <chrono>
#include <string>

#include "sets/key_set.h"
#include "state/outbox.h"
#include "system/file_lock.h"

namespace bloomkit::cli {

class StateFile {
 public:
  // Waits for the file's lock, and holds it until destroyed.
  explicit StateFile(const std::string &path);
  StateFile(const StateFile &) = delete;
  StateFile &operator=(const StateFile &) = delete;
  ~StateFile();

  // Null if there is no state yet.
  std::unique_ptr<KeySet> Load(uint32_t asked_type) const;

  // Saves the set before anything is printed, since only a save shows that the file can be saved.
  void Begin(KeySet &set);

  bool is_due() const { return Clock::now() >= due_; }

  // Saves the set, with the lines that have been taken, unless there is nothing new.
  void Checkpoint(KeySet &set, Outbox &outbox);

  // Keeps a file that Begin made. Unless this or a checkpoint follows, that file is removed again.
  void Keep() { is_provisional_ = false; }

 private:
  using Clock = std::chrono::steady_clock;

  void Save(KeySet &set, Clock::time_point start);

  std::string path_;
  FileLock lock_;
  bool is_provisional_ = false;
  Clock::time_point due_;
};

}  // namespace bloomkit::cli
