#include <windows.h>

#include <aclapi.h>

#include <algorithm>
#include <cwchar>

#include "platform/compiler.h"
#include "platform/file.h"
#include "platform/system.h"

namespace bloomkit::core {
namespace {

// Sharing deletion is what lets another process replace a file that this one has mapped.
constexpr DWORD kShareAll = FILE_SHARE_READ | FILE_SHARE_WRITE | FILE_SHARE_DELETE;
constexpr DWORD kMaxPath = 32768;
constexpr size_t kSuffixRoom = 64;

BloomStatus Check(bool succeeded) { return succeeded ? BLOOM_OK : BLOOM_IO_ERROR; }

HANDLE Handle(const File &file) { return reinterpret_cast<HANDLE>(file.handle()); }

DWORD OneTransfer(size_t size) { return static_cast<DWORD>(std::min<size_t>(size, 1U << 30)); }

// A UTF-16 path, on the heap since the longest take 64 KiB.
class WidePath {
 public:
  BloomStatus Allocate() {
    const BloomStatus status = storage_.Resize((kMaxPath + kSuffixRoom) * sizeof(wchar_t));
    if (status != BLOOM_OK) SetLastError(ERROR_NOT_ENOUGH_MEMORY);
    return status;
  }

  BloomStatus FromUtf8(const char *path) {
    BLOOMKIT_TRY(Allocate());
    return Check(MultiByteToWideChar(CP_UTF8, MB_ERR_INVALID_CHARS, path, -1, text(), kMaxPath) >
                 0);
  }

  wchar_t *text() { return reinterpret_cast<wchar_t *>(storage_.data()); }

  File Open(DWORD access, DWORD disposition, SECURITY_ATTRIBUTES *security = nullptr) {
    return File(reinterpret_cast<intptr_t>(CreateFileW(
        text(), access, kShareAll, security, disposition, FILE_ATTRIBUTE_NORMAL, nullptr)));
  }

 private:
  Storage storage_;
};

// A draft that is born with the old file's access list, if there is an old file.
File CreateDraft(WidePath &draft, WidePath &target) {
  std::swprintf(draft.text(), kMaxPath + kSuffixRoom, L"%ls.%lx-%llx.tmp", target.text(),
                GetCurrentThreadId(), static_cast<unsigned long long>(MonotonicNanoseconds()));
  SECURITY_ATTRIBUTES security{sizeof security, nullptr, FALSE};
  GetNamedSecurityInfoW(target.text(), SE_FILE_OBJECT, DACL_SECURITY_INFORMATION, nullptr, nullptr,
                        nullptr, nullptr, &security.lpSecurityDescriptor);
  File file = draft.Open(GENERIC_WRITE, CREATE_NEW, &security);
  const DWORD reason = GetLastError();
  LocalFree(security.lpSecurityDescriptor);
  SetLastError(reason);
  return file;
}

// A mapped file cannot be overwritten, only moved aside, which ReplaceFileW does.
BloomStatus Publish(WidePath &draft, WidePath &target) {
  if (MoveFileExW(draft.text(), target.text(),
                  MOVEFILE_REPLACE_EXISTING | MOVEFILE_WRITE_THROUGH)) {
    return BLOOM_OK;
  }
  WidePath aside;
  BLOOMKIT_TRY(aside.Allocate());
  std::swprintf(aside.text(), kMaxPath + kSuffixRoom, L"%ls.old", draft.text());
  if (ReplaceFileW(target.text(), draft.text(), aside.text(), 0, nullptr, nullptr)) {
    DeleteFileW(aside.text());
    return BLOOM_OK;
  }
  const DWORD reason = GetLastError();
  MoveFileExW(aside.text(), target.text(), 0);  // in case it failed halfway
  SetLastError(reason);
  return BLOOM_IO_ERROR;
}

}  // namespace

File::~File() {
  const DWORD reason = GetLastError();
  if (is_open()) CloseHandle(Handle(*this));
  SetLastError(reason);
}

File File::OpenToRead(const char *path) {
  WidePath wide;
  return wide.FromUtf8(path) == BLOOM_OK ? wide.Open(GENERIC_READ, OPEN_EXISTING) : File();
}

std::optional<uint64_t> File::Size() const {
  LARGE_INTEGER size;
  if (GetFileType(Handle(*this)) != FILE_TYPE_DISK || !GetFileSizeEx(Handle(*this), &size))
    return {};
  return size.QuadPart;
}

int64_t File::Read(void *buffer, size_t size) const {
  DWORD moved = 0;
  if (ReadFile(Handle(*this), buffer, OneTransfer(size), &moved, nullptr)) return moved;
  return GetLastError() == ERROR_BROKEN_PIPE ? 0 : -1;  // how a pipe ends
}

int64_t File::Write(const void *bytes, size_t size) const {
  DWORD moved = 0;
  return WriteFile(Handle(*this), bytes, OneTransfer(size), &moved, nullptr) ? int64_t{moved} : -1;
}

BloomStatus File::Map(Storage &mapping) const {
  const uint64_t size = Size().value_or(1);
  if (size == 0) return BLOOM_OK;
  if (size > PTRDIFF_MAX) return BLOOM_NO_MEMORY;
  HANDLE section = CreateFileMappingW(Handle(*this), nullptr, PAGE_READONLY, 0, 0, nullptr);
  BLOOMKIT_TRY(Check(section != nullptr));
  const File closer(reinterpret_cast<intptr_t>(section));
  void *const bytes = MapViewOfFile(section, FILE_MAP_READ, 0, 0, 0);
  BLOOMKIT_TRY(Check(bytes != nullptr));
  mapping = Storage::AdoptMapping(bytes, static_cast<size_t>(size));
  return BLOOM_OK;
}

BloomStatus ReplaceAtomically(const char *path, FunctionRef<BloomStatus(const File &)> write) {
  WidePath target;
  WidePath draft;
  BLOOMKIT_TRY(target.FromUtf8(path));
  BLOOMKIT_TRY(draft.Allocate());
  if (const File old = target.Open(GENERIC_WRITE, OPEN_EXISTING); old.is_open()) {
    if (!old.Size()) return write(old);
    // Follows symbolic links.
    const DWORD length = GetFinalPathNameByHandleW(Handle(old), target.text(), kMaxPath, 0);
    BLOOMKIT_TRY(Check(length > 0 && length < kMaxPath));
  }

  BloomStatus status = BLOOM_OK;
  {
    const File file = CreateDraft(draft, target);
    BLOOMKIT_TRY(Check(file.is_open()));
    status = write(file);
    if (status == BLOOM_OK) status = Check(FlushFileBuffers(Handle(file)) != 0);
  }
  if (status == BLOOM_OK) status = Publish(draft, target);
  if (status != BLOOM_OK) {
    const DWORD reason = GetLastError();
    DeleteFileW(draft.text());
    SetLastError(reason);
  }
  return status;
}

}  // namespace bloomkit::core
