#include <fcntl.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <initializer_list>

#include "platform/file.h"
#include "platform/posix.h"

namespace bloomkit::core {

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
  const int uses = access == Access::kRead ? PROT_READ : PROT_READ | PROT_WRITE;
  void *const bytes =
      mmap(nullptr, static_cast<size_t>(size), uses, MAP_SHARED, Descriptor(*this), 0);
  if (bytes == MAP_FAILED) return errno == ENOMEM ? BLOOM_NO_MEMORY : BLOOM_IO_ERROR;
  mapping = Storage::AdoptMapping(bytes, static_cast<size_t>(size));
  return BLOOM_OK;
}

}  // namespace bloomkit::core
