#include "state/state_file.h"

namespace bloomkit::cli {

StateFile::StateFile(const std::string &path)
    : path_(path), lock_(path, FileLock::IfMissing::kReserve) {}

StateFile::~StateFile() {
  if (is_provisional_) lock_.RemoveFile();
}

std::unique_ptr<KeySet> StateFile::Load(uint32_t asked_type) const {
  if (StatusOf(lock_.file().number()).st_size == 0) return nullptr;
  return KeySet::Open(path_, asked_type, &lock_.file());
}

void StateFile::Begin(KeySet &set) {
  const bool is_new = !lock_.file().is_open();
  Save(set, Clock::now());
  is_provisional_ = is_new;
}

void StateFile::Checkpoint(KeySet &set, Outbox &outbox) {
  outbox.RecordTaken();
  if (!outbox.TakeChange()) return;
  const SignalsBlocked uninterrupted;
  const Clock::time_point start = Clock::now();
  // The output goes to disk first, or after a power cut the state could have lines that it lacks.
  if (S_ISREG(StatusOf(STDOUT_FILENO).st_mode) && fsync(STDOUT_FILENO) != 0 && errno != EINVAL) {
    ThrowErrno("standard output");
  }
  Save(set, start);
  Keep();
}

void StateFile::Save(KeySet &set, Clock::time_point start) {
  constexpr std::chrono::seconds kInterval(2);
  constexpr int kWorkPerSave = 10;
  lock_.Replace([&] { set.Save(path_); });
  const Clock::time_point end = Clock::now();
  due_ = end + std::max<Clock::duration>(kInterval, kWorkPerSave * (end - start));
}

}  // namespace bloomkit::cli
