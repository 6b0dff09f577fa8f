#include <fcntl.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>
#ifdef __linux__
#include <sys/vfs.h>
#endif

#include <algorithm>
#include <cerrno>
#include <initializer_list>

#include "platform/compiler.h"
#include "platform/file.h"
#include "platform/posix.h"

namespace bloomkit::core {
namespace {

#ifdef __linux__

// Leaves the holes as zero pages of our own. A process may have only so many mappings, so short
// stretches of data are copied.
BloomStatus MapAroundHoles(int file, off_t size, Storage &mapping) {
  const off_t shortest_mapped = std::max<off_t>(Storage::kPagesFrom, size / 1024);
  BLOOMKIT_TRY(mapping.Resize(static_cast<uint64_t>(size), Density::kSparse));
  for (off_t at = 0; (at = lseek(file, at, SEEK_DATA)) >= 0;) {
    const off_t end = lseek(file, at, SEEK_HOLE);
    if (end <= at || end > size) return end < 0 ? BLOOM_IO_ERROR : BLOOM_DAMAGED;
    uint8_t *const to = mapping.data() + at;
    const auto length = static_cast<size_t>(end - at);
    if (end - at >= shortest_mapped) {
      if (mmap(to, length, PROT_READ, MAP_SHARED | MAP_FIXED, file, at) == MAP_FAILED)
        return BLOOM_NO_MEMORY;
      at = end;
    } else {
      const ssize_t copied = Uninterrupted([&] { return pread(file, to, length, at); });
      if (copied <= 0) return copied < 0 ? BLOOM_IO_ERROR : BLOOM_DAMAGED;
      at += copied;
    }
  }
  return errno == ENXIO ? BLOOM_OK : BLOOM_IO_ERROR;
}

#endif

}  // namespace

bool WithoutWriteSignals(FunctionRef<bool()> write) {
#ifdef __APPLE__
  // It signals the process, not the thread, so a mask is no help. Pipes get F_SETNOSIGPIPE instead.
  return write();
#else
  const CancellationShield shield;
  sigset_t signals;
  sigemptyset(&signals);
  for (const int signal : {SIGPIPE, SIGXFSZ}) sigaddset(&signals, signal);
  const BlockedSignals blocked(signals);
  sigset_t pending;
  sigpending(&pending);
  if (write()) return true;

  // Discard what the write raised, but leave a signal that was already waiting for the program.
  for (const int signal : {SIGPIPE, SIGXFSZ}) {
    if (sigismember(&pending, signal) == 1) sigdelset(&signals, signal);
  }
  const int reason = errno;
  constexpr timespec kNoWait{};
  Uninterrupted([&] { return sigtimedwait(&signals, nullptr, &kNoWait); });
  errno = reason;
  return false;
#endif
}

bool Sync(const File &file) {
#ifdef F_FULLFSYNC
  // On macOS, fsync stops at the drive's cache.
  if (fcntl(Descriptor(file), F_FULLFSYNC) == 0) return true;
#endif
  return Uninterrupted([&] { return fsync(Descriptor(file)); }) == 0;
}

File::~File() {
  if (!is_open()) return;
  const CancellationShield shield;
  const int reason = errno;
  close(Descriptor(*this));
  errno = reason;
}

File File::OpenToRead(const char *path) {
  return File(Uninterrupted([&] { return open(path, O_RDONLY | O_NOCTTY | O_CLOEXEC); }));
}

File File::OpenIfRegular(const char *path) {
  struct stat status {};
  return stat(path, &status) == 0 && S_ISREG(status.st_mode) ? OpenToRead(path) : File();
}

File File::OpenToChange(const char *path) {
  return File(Uninterrupted([&] { return open(path, O_RDWR | O_NOCTTY | O_CLOEXEC); }));
}

bool File::WasAbsent() { return errno == ENOENT; }

std::optional<uint64_t> File::Size() const {
  struct stat status {};
  if (fstat(Descriptor(*this), &status) != 0 || !S_ISREG(status.st_mode)) return {};
  return status.st_size;
}

int64_t File::Read(void *buffer, size_t size) const {
  return Uninterrupted([&] { return read(Descriptor(*this), buffer, size); });
}

int64_t File::Write(const void *bytes, size_t size) const {
  int64_t moved = 0;
  WithoutWriteSignals([&] {
    moved = Uninterrupted([&] { return write(Descriptor(*this), bytes, size); });
    return moved == static_cast<int64_t>(size);
  });
  return moved;
}

BloomStatus File::Skip(uint64_t bytes) const {
  const off_t position = lseek(Descriptor(*this), static_cast<off_t>(bytes), SEEK_CUR);
  return position < 0 ? BLOOM_IO_ERROR : BLOOM_OK;
}

// Not posix_fallocate, which glibc may imitate by writing zeros over other processes' bits.
BloomStatus File::Reserve([[maybe_unused]] uint64_t size) const {
#ifdef __linux__
  struct stat status {};
  if (fstat(Descriptor(*this), &status) != 0) return BLOOM_IO_ERROR;
  const auto taken =
      static_cast<uint64_t>(std::min<int64_t>(status.st_size, status.st_blocks * 512));
  const auto reserve = [&] { return fallocate(Descriptor(*this), 0, 0, static_cast<off_t>(size)); };
  if (taken >= size || WithoutWriteSignals([&] { return Uninterrupted(reserve) == 0; }))
    return BLOOM_OK;
  if (errno != EOPNOTSUPP && errno != ENOSYS) return BLOOM_IO_ERROR;
#endif
  return BLOOM_UNSUPPORTED;
}

BloomStatus File::SyncMapping(const Storage &mapping) const {
  void *const bytes = const_cast<uint8_t *>(mapping.data());
  const bool written = Uninterrupted([&] { return msync(bytes, mapping.size(), MS_SYNC); }) == 0;
  return written && Sync(*this) ? BLOOM_OK : BLOOM_IO_ERROR;
}

BloomStatus File::Map(Storage &mapping, Access access) const {
  struct stat status {};
  if (fstat(Descriptor(*this), &status) != 0) return BLOOM_IO_ERROR;
  if (!S_ISREG(status.st_mode)) {
    errno = S_ISDIR(status.st_mode) ? EISDIR : ENODEV;
    return BLOOM_IO_ERROR;
  }
  const auto size = static_cast<uint64_t>(status.st_size);
  if (size == 0) return BLOOM_OK;
  if (size > PTRDIFF_MAX) return BLOOM_NO_MEMORY;
#ifdef __linux__
  // On a tmpfs, merely reading a mapped hole fills it, and raises SIGBUS if there is no room.
  constexpr int kTmpfs = 0x01021994;
  const int64_t hole_bytes = status.st_size - status.st_blocks * 512;
  struct statfs system {};
  if (hole_bytes > 0 && fstatfs(Descriptor(*this), &system) == 0 && system.f_type == kTmpfs) {
    if (access == Access::kReadFixed)
      return MapAroundHoles(Descriptor(*this), status.st_size, mapping);
    const uint64_t room = system.f_bavail * static_cast<uint64_t>(system.f_bsize);
    if (system.f_blocks > 0 && room < static_cast<uint64_t>(hole_bytes)) {
      errno = ENOSPC;
      return BLOOM_IO_ERROR;
    }
  }
#endif
  const int uses = access == Access::kChange ? PROT_READ | PROT_WRITE : PROT_READ;
  void *const bytes =
      mmap(nullptr, static_cast<size_t>(size), uses, MAP_SHARED, Descriptor(*this), 0);
  if (bytes == MAP_FAILED) return errno == ENOMEM ? BLOOM_NO_MEMORY : BLOOM_IO_ERROR;
  mapping = Storage::AdoptMapping(bytes, static_cast<size_t>(size));
  return BLOOM_OK;
}

}  // namespace bloomkit::core
