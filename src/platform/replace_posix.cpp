// Atomic, durable replacement of a file: write a draft beside it, sync, rename, sync the directory.
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#ifdef __linux__
#include <sys/xattr.h>
#endif

#include <algorithm>
#include <array>
#include <cerrno>
#include <cinttypes>
#include <climits>
#include <cstdio>
#include <cstring>
#include <tuple>

#include "platform/compiler.h"
#include "platform/file.h"
#include "platform/posix.h"
#include "platform/system.h"

namespace bloomkit::core {
namespace {

// The functions that hold one are not inlined, so that it is off the stack while the file is
// written.
using Path = std::array<char, PATH_MAX>;

BloomStatus Check(bool succeeded) { return succeeded ? BLOOM_OK : BLOOM_IO_ERROR; }

BloomStatus Fail(int reason) {
  errno = reason;
  return BLOOM_IO_ERROR;
}

size_t NameStart(const Path &path) {
  const char *const slash = std::strrchr(path.data(), '/');
  return slash == nullptr ? 0 : static_cast<size_t>(slash + 1 - path.data());
}

// Renaming onto a symbolic link would replace the link. Unlike realpath, this also follows one
// whose target does not exist yet.
BLOOMKIT_NOINLINE BloomStatus FollowLinks(const char *path, Path &target) {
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

BLOOMKIT_NOINLINE File OpenDirectoryOf(const Path &path) {
  Path directory{'.'};
  std::copy_n(path.begin(), NameStart(path), directory.begin());
  const auto open_for = [&](int use) {
    return File(
        Uninterrupted([&] { return open(directory.data(), use | O_DIRECTORY | O_CLOEXEC); }));
  };
  File opened = open_for(O_RDONLY);
#ifdef __linux__
  // A drop box, such as a directory of mode 0733, can be written but not read.
  if (!opened.is_open() && errno == EACCES) opened = open_for(O_PATH);
#endif
  return opened;
}

bool SyncDirectory(const File &directory, [[maybe_unused]] const File &file_in_it) {
  if (Sync(directory)) return true;
#ifdef __linux__
  // A drop box can only be synced along with its whole file system.
  if (errno == EBADF) return syncfs(Descriptor(file_in_it)) == 0;
#endif
  return errno == EINVAL;  // some file systems cannot sync a directory
}

// With an access list, the mode's group bits are its mask: alone, they would let too many in.
BLOOMKIT_NOINLINE BloomStatus CopyAccessList([[maybe_unused]] const char *from,
                                             [[maybe_unused]] const File &to) {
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

BloomStatus FindMembership(gid_t group, bool &is_member) {
  const int count = getgroups(0, nullptr);
  Storage storage;
  BLOOMKIT_TRY(storage.Resize(static_cast<uint64_t>(count + 1) * sizeof(gid_t)));
  auto *const groups = reinterpret_cast<gid_t *>(storage.data());
  groups[0] = getegid();
  gid_t *const end = groups + 1 + std::clamp(getgroups(count, groups + 1), 0, count);
  is_member = std::find(groups, end, group) != end;
  return BLOOM_OK;
}

// A hardened service is killed for calling fchown at all. So it is called only if it would change
// something and may: root can give a file to anyone, and others can pick among their own groups.
BloomStatus CopyOwners(const struct stat &old, const File &to) {
  struct stat now {};
  BLOOMKIT_TRY(Check(fstat(Descriptor(to), &now) == 0));
  const bool is_root = geteuid() == 0;
  if (now.st_uid != old.st_uid && is_root && fchown(Descriptor(to), old.st_uid, old.st_gid) == 0) {
    return BLOOM_OK;
  }
  if (now.st_gid == old.st_gid) return BLOOM_OK;
  bool allowed = is_root;
  if (!allowed) BLOOMKIT_TRY(FindMembership(old.st_gid, allowed));
  // A refusal is no failure: CopyPermissions narrows the mode to suit.
  if (allowed) std::ignore = fchown(Descriptor(to), static_cast<uid_t>(-1), old.st_gid);
  return BLOOM_OK;
}

BloomStatus CopyPermissions(const char *from, const struct stat &old, const File &to) {
  BLOOMKIT_TRY(CopyOwners(old, to));
  BLOOMKIT_TRY(CopyAccessList(from, to));
  struct stat now {};
  BLOOMKIT_TRY(Check(fstat(Descriptor(to), &now) == 0));
  // Another owner or group must not gain what the old one had.
  mode_t mode = old.st_mode & 07777;
  if (now.st_uid != old.st_uid || now.st_gid != old.st_gid) mode &= ~mode_t{S_ISUID | S_ISGID};
  if (now.st_gid != old.st_gid) mode &= ~mode_t{S_IRWXG} | (mode & S_IRWXO) << 3;
  // A file system with one mode for all its files, such as FAT, may refuse even to set that one.
  return Check((now.st_mode & 07777) == mode || fchmod(Descriptor(to), mode) == 0);
}

BloomStatus WriteInPlace(const char *path, FunctionRef<BloomStatus(const File &)> write) {
  // Opening a FIFO waits for its reader.
  const File file(
      Uninterrupted([&] { return open(path, O_WRONLY | O_TRUNC | O_NOCTTY | O_CLOEXEC); }));
  BLOOMKIT_TRY(Check(file.is_open()));
#ifdef F_SETNOSIGPIPE
  fcntl(Descriptor(file), F_SETNOSIGPIPE, 1);
#endif
  return write(file);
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
      file_ = Open(".", O_TMPFILE, mode);
      if (file_.is_open()) return BLOOM_OK;
    }
#endif
    file_ = Open(name_.data(), O_CREAT | O_EXCL, mode);
    named_ = file_.is_open();
    return Check(named_);
  }

  BloomStatus Publish(const char *name, bool was_free, FunctionRef<BloomStatus()> may_replace) {
    BLOOMKIT_TRY(Check(Sync(file_)));
    // Unlike a rename, a link fails if the name has been taken meanwhile.
    if (was_free && Link(name)) return BLOOM_OK;
    if (!named_) {
      named_ = Link(name_.data());
      BLOOMKIT_TRY(Check(named_));
    }
    BLOOMKIT_TRY(may_replace());
    BLOOMKIT_TRY(Check(renameat(directory_, name_.data(), directory_, name) == 0));
    named_ = false;
    return BLOOM_OK;
  }

  BloomStatus PublishUnlessTaken(const char *name) {
    return Check(Sync(file_) && (Link(name) || errno == EEXIST));
  }

  const File &file() const { return file_; }

 private:
  bool Link(const char *name) const {
    if (named_) return linkat(directory_, name_.data(), directory_, name, 0) == 0;
    std::array<char, 32> self{};
    std::snprintf(self.data(), self.size(), "/proc/self/fd/%d", Descriptor(file_));
    return linkat(AT_FDCWD, self.data(), directory_, name, AT_SYMLINK_FOLLOW) == 0;
  }

  File Open(const char *name, int how, mode_t mode) const {
    return File(
        Uninterrupted([&] { return openat(directory_, name, how | O_WRONLY | O_CLOEXEC, mode); }));
  }

  int directory_;
  std::array<char, 64> name_{};
  bool named_ = false;
  File file_;
};

}  // namespace

BloomStatus ReplaceAtomically(const char *path, FunctionRef<BloomStatus(const File &)> write,
                              FunctionRef<BloomStatus()> may_replace) {
  const CancellationShield shield;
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
  BLOOMKIT_TRY(draft.Publish(&target[NameStart(target)], !exists, may_replace));
  return Check(SyncDirectory(directory, draft.file()));
}

BloomStatus CreateAtomically(const char *path, FunctionRef<BloomStatus(const File &)> write) {
  const CancellationShield shield;
  Path target{};
  BLOOMKIT_TRY(FollowLinks(path, target));
  const File directory = OpenDirectoryOf(target);
  BLOOMKIT_TRY(Check(directory.is_open()));

  Draft draft(directory);
  BLOOMKIT_TRY(draft.Create(0666));
  BLOOMKIT_TRY(write(draft.file()));
  BLOOMKIT_TRY(draft.PublishUnlessTaken(&target[NameStart(target)]));
  return Check(SyncDirectory(directory, draft.file()));
}

}  // namespace bloomkit::core
