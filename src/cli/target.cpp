#include "target.h"

#include <bloomkit/bloom.h>
#include <fcntl.h>
#include <sys/file.h>

#include <array>
#include <climits>
#include <cstdio>
#include <cstdlib>

#include "key_set.h"
#include "text.h"

namespace bloomkit::cli {
namespace {

// Past any symbolic links, if the file exists.
std::string Resolve(const std::string &path) {
  std::array<char, PATH_MAX> resolved{};
  return realpath(path.c_str(), resolved.data()) != nullptr ? resolved.data() : path;
}

// The new file is made beside the old one. Better to learn now than after the work that it cannot.
void RequireWritableFolder(const std::string &path) {
  const std::string resolved = Resolve(path);
  const std::string folder = resolved.substr(0, resolved.rfind('/') + 1) + '.';
  if (access(folder.c_str(), W_OK | X_OK) != 0) ThrowErrno(path);
}

void RequireNoTerminal(int descriptor, const std::string &name) {
  if (isatty(descriptor) != 0) throw Error(name, "a terminal is no place for binary data");
}

}  // namespace

void RequireApart(const std::string &path, const FileStatus &input) {
  if (IsSameFile(input, StatusOf(path))) {
    throw Error(path, "this is also an input, so it will not be overwritten; choose another name");
  }
}

void RequireReplaceable(const std::string &path) {
  if (path == kStandardOutput) return RequireNoTerminal(STDOUT_FILENO, "standard output");
  const FileStatus file = StatusOf(path);
  if (S_ISFIFO(file.st_mode)) return;
  if (S_ISCHR(file.st_mode)) {
    const Descriptor device(open(path.c_str(), O_WRONLY | O_NOCTTY | O_NONBLOCK));
    return RequireNoTerminal(device.number(), path);
  }
  if (S_ISDIR(file.st_mode)) throw Error(path, std::strerror(EISDIR));
  RequireWritableFolder(path);
  if (file.st_mode == 0 || (S_ISREG(file.st_mode) && file.st_size == 0)) return;

  BloomFileInfo info{};
  info.struct_size = sizeof info;
  const BloomStatus status =
      S_ISREG(file.st_mode) ? BloomFileGetInfo(path.c_str(), &info) : BLOOM_NOT_OUR_FILE;
  if (status == BLOOM_IO_ERROR || access(path.c_str(), W_OK) != 0) ThrowErrno(path);
  if (status != BLOOM_OK) {
    throw Error(path, std::string(BloomStatusMessage(status)) +
                          ", so it will not be overwritten; remove it, or choose another name");
  }
}

// Whoever held the lock may have replaced the file meanwhile; then the new one is locked in turn.
FileLock::FileLock(std::string path, IfMissing if_missing) : path_(std::move(path)) {
  do {
    const mode_t type = StatusOf(path_).st_mode;
    if (!S_ISREG(type) && if_missing == IfMissing::kProceed) return;
    if (!S_ISREG(type) && type != 0) throw Error(path_, "not a regular file");
    reserved_ = type == 0 && if_missing == IfMissing::kReserve;
    // NFS grants an exclusive lock only on a file that is open for writing.
    Descriptor file(open(path_.c_str(), O_RDWR | (reserved_ ? O_CREAT : 0), 0666));
    if (!file.is_open()) ThrowErrno(path_);
    file_ = std::move(file);
    Wait();
  } while (!HoldsCurrentFile());
  RequireWritableFolder(path_);
}

FileLock::~FileLock() {
  if (reserved_ && is_empty() && HoldsCurrentFile()) unlink(Resolve(path_).c_str());
}

void FileLock::Wait() const {
  if (flock(file_.number(), LOCK_EX | LOCK_NB) == 0) return;
  if (errno == EWOULDBLOCK && isatty(STDERR_FILENO) != 0) {
    std::fprintf(stderr, "bloomkit: waiting for another command to finish with %s\n",
                 Printable(path_).c_str());
  }
  if (flock(file_.number(), LOCK_EX) != 0) ThrowErrno(path_ + ": cannot lock");
}

}  // namespace bloomkit::cli
