#include "system/file_lock.h"

#include <sys/file.h>

#include "system/text.h"

namespace bloomkit::cli {
namespace {

void Lock(const Descriptor &file, int how, const std::string &name) {
  if (flock(file.number(), how) != 0) ThrowErrno(name + ": cannot lock");
}

bool WouldWait(const Descriptor &file, int how) {
  return flock(file.number(), how | LOCK_NB) != 0 && errno == EWOULDBLOCK;
}

// Whoever held the lock before may have replaced or removed the file.
bool IsStillAt(const Descriptor &file, const std::string &path) {
  return IsSameFile(StatusOf(file.number()), StatusOf(path));
}

// NFS grants an exclusive lock only on a file that is open for writing.
Descriptor OpenToLock(const std::string &path, int flags = 0) {
  return Descriptor(open(path.c_str(), O_RDWR | flags, 0666));
}

}  // namespace

std::filesystem::path FollowLinks(std::filesystem::path path) {
  std::error_code ignored;
  for (int links_left = 40; links_left > 0 && is_symlink(path, ignored); --links_left) {
    path = path.parent_path() / read_symlink(path);
  }
  return path;
}

FileLock::Gate::Gate(std::string path, const std::string &name) : path_(std::move(path)) {
  do {
    file_ = OpenToLock(path_, O_CREAT | O_NOFOLLOW);
    if (!file_.is_open()) ThrowErrno(StatusOf(path_).st_mode == 0 ? name : path_);
    if (!S_ISREG(StatusOf(file_.number()).st_mode)) throw Error(path_, "not a regular file");
    Lock(file_, LOCK_EX, name);
  } while (!IsStillAt(file_, path_));
}

FileLock::FileLock(std::string path, IfMissing if_missing) : path_(std::move(path)) {
  for (bool done = false; !done;) {
    const mode_t type = StatusOf(path_).st_mode;
    if (!S_ISREG(type) && if_missing == IfMissing::kProceed) return;
    if (type == 0 && (errno != ENOENT || if_missing == IfMissing::kFail)) ThrowErrno(path_);
    if (type != 0 && !S_ISREG(type)) throw Error(path_, "not a regular file");
    done = type == 0 ? TryToReserve() : TryToLock();
  }
}

bool FileLock::TryToReserve() {
  gate_.emplace(GatePath(), path_);
  if (StatusOf(path_).st_mode != 0) gate_.reset();
  return gate_.has_value();
}

bool FileLock::TryToLock() {
  Descriptor file = OpenToLock(path_);
  if (!file.is_open() && errno == ENOENT) return false;
  if (!file.is_open()) ThrowErrno(path_);
  if (WouldWait(file, LOCK_EX) && !std::exchange(has_said_waiting_, true)) {
    Complain("waiting for another command to finish with " + path_);
  }
  Lock(file, LOCK_EX, path_);
  if (!IsStillAt(file, path_)) return false;

  const Descriptor gate(open(GatePath().c_str(), O_RDONLY | O_NOFOLLOW | O_NONBLOCK));
  if (gate.is_open() && WouldWait(gate, LOCK_SH)) {
    file = Descriptor();
    Lock(gate, LOCK_SH, path_);
    return false;
  }
  file_ = std::move(file);
  return true;
}

void FileLock::Replace(const std::function<void()> &save) {
  if (!gate_) gate_.emplace(GatePath(), path_);
  save();
  Descriptor saved = OpenToLock(path_);
  if (!saved.is_open()) ThrowErrno(path_);
  if (!IsStillAt(file_, path_)) {  // or else it was saved in place, as a live file is
    Lock(saved, LOCK_EX, path_);
    file_ = std::move(saved);
  }
  gate_.reset();
}

void FileLock::RemoveFile() const {
  if (IsStillAt(file_, path_)) unlink(FollowLinks(path_).c_str());
}

// Long names are cut to leave room for the rest. Files that then share a gate come to no harm.
std::string FileLock::GatePath() const {
  constexpr size_t kMostNameBytes = 100;
  const std::filesystem::path target = FollowLinks(path_);
  const std::string name = target.filename().string().substr(0, kMostNameBytes);
  return target.parent_path() / ('.' + name + ".bloomkit-gate");
}

}  // namespace bloomkit::cli
