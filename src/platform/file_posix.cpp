#include <fcntl.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>

#include "platform/file.h"

namespace bloomkit::core {
namespace {

template <class Call>
int64_t RetryInterrupted(const Call &call) {
  int64_t result = 0;
  do {
    result = call();
  } while (result < 0 && errno == EINTR);
  return result;
}

}  // namespace

File::~File() {
  const int reason = errno;
  if (is_open()) close(static_cast<int>(handle_));
  errno = reason;
}

File File::OpenToRead(const char *path) {
  const auto open_path = [&] { return open(path, O_RDONLY | O_NOCTTY | O_CLOEXEC); };
  return File(static_cast<int>(RetryInterrupted(open_path)));
}

std::optional<uint64_t> File::Size() const {
  struct stat status {};
  if (fstat(static_cast<int>(handle_), &status) != 0 || !S_ISREG(status.st_mode)) return {};
  return status.st_size;
}

int64_t File::Read(void *buffer, size_t size) const {
  return RetryInterrupted([&] { return read(static_cast<int>(handle_), buffer, size); });
}

int64_t File::Write(const void *bytes, size_t size) const {
  return RetryInterrupted([&] { return write(static_cast<int>(handle_), bytes, size); });
}

BloomStatus File::Skip(uint64_t bytes) const {
  const off_t position = lseek(static_cast<int>(handle_), static_cast<off_t>(bytes), SEEK_CUR);
  return position < 0 ? BLOOM_IO_ERROR : BLOOM_OK;
}

BloomStatus File::Map(Storage &mapping) const {
  struct stat status {};
  if (fstat(static_cast<int>(handle_), &status) != 0) return BLOOM_IO_ERROR;
  if (!S_ISREG(status.st_mode)) {
    errno = S_ISDIR(status.st_mode) ? EISDIR : ENODEV;
    return BLOOM_IO_ERROR;
  }
  const auto size = static_cast<uint64_t>(status.st_size);
  if (size == 0) return BLOOM_OK;
  if (size > PTRDIFF_MAX) return BLOOM_NO_MEMORY;
  void *const bytes =
      mmap(nullptr, static_cast<size_t>(size), PROT_READ, MAP_SHARED, static_cast<int>(handle_), 0);
  if (bytes == MAP_FAILED) return errno == ENOMEM ? BLOOM_NO_MEMORY : BLOOM_IO_ERROR;
  mapping = Storage::AdoptMapping(bytes, static_cast<size_t>(size));
  return BLOOM_OK;
}

}  // namespace bloomkit::core
