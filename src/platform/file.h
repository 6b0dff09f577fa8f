// Reading, mapping and atomically replacing files. After BLOOM_IO_ERROR the system's own reason is
// still in errno or GetLastError(): cleaning up never overwrites it.
#pragma once

#include <bloomkit/status.h>

#include <cstddef>
#include <cstdint>
#include <optional>

#include "platform/function_ref.h"
#include "platform/storage.h"

namespace bloomkit::core {

// An open file: a descriptor, or a HANDLE on Windows.
class File {
 public:
  File() = default;
  explicit File(intptr_t handle) : handle_(handle) {}
  File(File &&other) noexcept : handle_(std::exchange(other.handle_, kClosed)) {}
  File &operator=(File &&other) noexcept {
    std::swap(handle_, other.handle_);
    return *this;
  }
  ~File();

  static File OpenToRead(const char *path);
  // The same, but it leaves a pipe or a device alone, since opening one has effects.
  static File OpenIfRegular(const char *path);
  static File OpenToChange(const char *path);  // to read and write one that exists
  static bool WasAbsent();                     // whether that is why one of these just failed

  bool is_open() const { return handle_ != kClosed; }
  intptr_t handle() const { return handle_; }

  // None for a pipe or a device.
  std::optional<uint64_t> Size() const;

  // The bytes moved, which may be fewer than asked; negative on failure.
  int64_t Read(void *buffer, size_t size) const;
  int64_t Write(const void *bytes, size_t size) const;

  // Stands for writing `bytes` zeros, but leaves a hole where the file system can. Only for a file
  // that has a Size(), and only if a Write follows, since that is what makes the file longer.
  [[nodiscard]] BloomStatus Skip(uint64_t bytes) const;

  // Makes the file at least this long, with disk space for all of it, and changes no byte that it
  // has. BLOOM_UNSUPPORTED where only writing can do that.
  [[nodiscard]] BloomStatus Reserve(uint64_t size) const;

  // The whole file. It stays mapped once the file is closed.
  enum class Access : uint8_t {
    kReadFixed,  // of a file that nobody changes, so that its holes need not be mapped
    kReadLive,
    kChange,
  };
  [[nodiscard]] BloomStatus Map(Storage &mapping, Access access) const;

  // Waits until what any process has written through such a mapping is on disk.
  [[nodiscard]] BloomStatus SyncMapping(const Storage &mapping) const;

 private:
  static constexpr intptr_t kClosed = -1;

  intptr_t handle_ = kClosed;
};

// Has `write` fill a new file, which takes the place of `path` once it is complete and on disk.
// Writing takes time, so `may_replace` is asked only just before a file that is there would go.
[[nodiscard]] BloomStatus ReplaceAtomically(const char *path,
                                            FunctionRef<BloomStatus(const File &)> write,
                                            FunctionRef<BloomStatus()> may_replace);

// Likewise, but if `path` exists by then, it is kept and the new file is dropped.
[[nodiscard]] BloomStatus CreateAtomically(const char *path,
                                           FunctionRef<BloomStatus(const File &)> write);

}  // namespace bloomkit::core
