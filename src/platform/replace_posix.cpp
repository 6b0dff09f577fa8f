// Atomic, durable replacement of a file: write a draft beside it, sync, rename, sync the directory.
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#ifdef __linux__
#include <sys/xattr.h>
#endif

#include <array>
#include <cerrno>
#include <cinttypes>
#include <climits>
#include <cstdio>
#include <cstring>

#include "platform/compiler.h"
#include "platform/file.h"
#include "platform/system.h"

namespace bloomkit::core {
namespace {

using Path = std::array<char, PATH_MAX>;

BloomStatus Check(bool succeeded) { return succeeded ? BLOOM_OK : BLOOM_IO_ERROR; }

BloomStatus Fail(int reason) {
  errno = reason;
  return BLOOM_IO_ERROR;
}

int Descriptor(const File &file) { return static_cast<int>(file.handle()); }

size_t NameStart(const Path &path) {
  const char *const slash = std::strrchr(path.data(), '/');
  return slash == nullptr ? 0 : static_cast<size_t>(slash + 1 - path.data());
}

// Renaming onto a symbolic link would replace the link. Unlike realpath, this also follows one
// whose target does not exist yet.
BloomStatus FollowLinks(const char *path, Path &target) {
  constexpr int kMaxLinks = 40;
  Path link{};
  size_t start = 0;
  for (int followed = 0; followed <= kMaxLinks; ++followed) {
    const size_t length = std::strlen(path);
    if (start + length >= target.size()) return Fail(ENAMETOOLONG);
    std::memcpy(&target[start], path, length + 1);
    const ssize_t size = readlink(target.data(), link.data(), link.size() - 1);
    if (size < 0) return Check(errno == EINVAL || errno == ENOENT);
    link[static_cast<size_t>(size)] = '\0';
    path = link.data();
    start = link[0] == '/' ? 0 : NameStart(target);
  }
  return Fail(ELOOP);
}

File OpenDirectoryOf(Path path) {
  const size_t name = NameStart(path);
  path[name] = '\0';
  return File(open(name == 0 ? "." : path.data(), O_RDONLY | O_DIRECTORY | O_CLOEXEC));
}

bool Sync(const File &file) {
#ifdef F_FULLFSYNC
  // On macOS, fsync stops at the drive's cache.
  if (fcntl(Descriptor(file), F_FULLFSYNC) == 0) return true;
#endif
  return fsync(Descriptor(file)) == 0;
}

// With an access list, the mode's group bits are its mask: alone, they would let too many in.
BloomStatus CopyAccessList([[maybe_unused]] const char *from, [[maybe_unused]] const File &to) {
#ifdef __linux__
  constexpr const char *kAttribute = "system.posix_acl_access";
  std::array<char, 8192> list{};
  const ssize_t size = getxattr(from, kAttribute, list.data(), list.size());
  if (size >= 0) {
    return Check(fsetxattr(Descriptor(to), kAttribute, list.data(), static_cast<size_t>(size), 0) ==
                 0);
  }
  const auto has_none = [] { return errno == ENODATA || errno == ENOTSUP; };
  // The draft may have inherited one from the directory.
  return Check(has_none() && (fremovexattr(Descriptor(to), kAttribute) == 0 || has_none()));
#else
  return BLOOM_OK;
#endif
}

BloomStatus CopyPermissions(const char *from, const struct stat &old, const File &to) {
  mode_t mode = old.st_mode & 07777;
  // Only root may give a file away. Another owner or group must not gain what the old one had.
  if (fchown(Descriptor(to), old.st_uid, old.st_gid) != 0) {
    mode &= ~mode_t{S_ISUID | S_ISGID};
    if (fchown(Descriptor(to), static_cast<uid_t>(-1), old.st_gid) != 0) {
      mode &= ~mode_t{S_IRWXG} | (mode & S_IRWXO) << 3;
    }
  }
  BLOOMKIT_TRY(CopyAccessList(from, to));
  // A file system with one mode for all its files, such as FAT, may refuse even to set that one.
  struct stat now {};
  BLOOMKIT_TRY(Check(fstat(Descriptor(to), &now) == 0));
  return Check((now.st_mode & 07777) == mode || fchmod(Descriptor(to), mode) == 0);
}

BloomStatus WriteInPlace(const char *path, FunctionRef<BloomStatus(const File &)> write) {
  const File file(open(path, O_WRONLY | O_TRUNC | O_NOCTTY | O_CLOEXEC));
  return file.is_open() ? write(file) : BLOOM_IO_ERROR;
}

// The new file. Where the system allows, it has no name until it is complete, so that a kill
// leaves nothing behind.
class Draft {
 public:
  explicit Draft(const File &directory) : directory_(Descriptor(directory)) {
    // The descriptor tells apart threads that save at the same instant.
    std::snprintf(name_.data(), name_.size(), ".bloomkit-%d-%d-%" PRIx64, getpid(), directory_,
                  MonotonicNanoseconds());
  }
  Draft(const Draft &) = delete;
  Draft &operator=(const Draft &) = delete;

  ~Draft() {
    const int reason = errno;
    if (named_) unlinkat(directory_, name_.data(), 0);
    errno = reason;
  }

  BloomStatus Create(mode_t mode) {
#ifdef O_TMPFILE
    if (access("/proc/self/fd", X_OK) == 0) {
      file_ = File(openat(directory_, ".", O_TMPFILE | O_WRONLY | O_CLOEXEC, mode));
      if (file_.is_open()) return BLOOM_OK;
    }
#endif
    file_ = File(openat(directory_, name_.data(), O_CREAT | O_EXCL | O_WRONLY | O_CLOEXEC, mode));
    named_ = file_.is_open();
    return Check(named_);
  }

  BloomStatus Publish(const char *name) {
    BLOOMKIT_TRY(Check(Sync(file_)));
    if (!named_) {
      std::array<char, 32> self{};
      std::snprintf(self.data(), self.size(), "/proc/self/fd/%d", Descriptor(file_));
      named_ = linkat(AT_FDCWD, self.data(), directory_, name_.data(), AT_SYMLINK_FOLLOW) == 0;
      BLOOMKIT_TRY(Check(named_));
    }
    BLOOMKIT_TRY(Check(renameat(directory_, name_.data(), directory_, name) == 0));
    named_ = false;
    return BLOOM_OK;
  }

  const File &file() const { return file_; }

 private:
  int directory_;
  std::array<char, 64> name_{};
  bool named_ = false;
  File file_;
};

}  // namespace

BloomStatus ReplaceAtomically(const char *path, FunctionRef<BloomStatus(const File &)> write) {
  struct stat old {};
  const bool exists = stat(path, &old) == 0;
  if (!exists && errno != ENOENT) return BLOOM_IO_ERROR;
  if (exists && !S_ISREG(old.st_mode)) return WriteInPlace(path, write);

  Path target{};
  BLOOMKIT_TRY(FollowLinks(path, target));
  // /dev/fd/N can lead to a file that has no name to replace; its link's text is then no path.
  if (exists && old.st_nlink == 0 && access(target.data(), F_OK) != 0) {
    return WriteInPlace(path, write);
  }
  const File directory = OpenDirectoryOf(target);
  BLOOMKIT_TRY(Check(directory.is_open()));

  Draft draft(directory);
  BLOOMKIT_TRY(draft.Create(exists ? 0600 : 0666));
  BLOOMKIT_TRY(write(draft.file()));
  if (exists) BLOOMKIT_TRY(CopyPermissions(target.data(), old, draft.file()));
  BLOOMKIT_TRY(draft.Publish(&target[NameStart(target)]));
  // Some file systems cannot sync a directory, and say EINVAL.
  return Check(Sync(directory) || errno == EINVAL);
}

}  // namespace bloomkit::core
