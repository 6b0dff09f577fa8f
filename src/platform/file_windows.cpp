#include <windows.h>

#include <aclapi.h>
#include <winioctl.h>

#include <algorithm>
#include <array>
#include <cwchar>
#include <cwctype>
#include <string_view>

#include "platform/compiler.h"
#include "platform/file.h"
#include "platform/system.h"
#include "platform/xxh.h"

namespace bloomkit::core {
namespace {

// Sharing deletion is what lets another process replace a file that this one has mapped.
constexpr DWORD kShareAll = FILE_SHARE_READ | FILE_SHARE_WRITE | FILE_SHARE_DELETE;
constexpr DWORD kMaxPath = 32768;
constexpr size_t kSpareRoom = 64;  // for a prefix, or for the name of a draft

BloomStatus Check(bool succeeded) { return succeeded ? BLOOM_OK : BLOOM_IO_ERROR; }

// The calls that write a path return 0 on failure, and the room they need if they lack it.
BloomStatus CheckLength(DWORD length) {
  if (length >= kMaxPath - kSpareRoom) SetLastError(ERROR_FILENAME_EXCED_RANGE);
  return Check(length > 0 && length < kMaxPath - kSpareRoom);
}

// NOLINTNEXTLINE(performance-no-int-to-ptr)
HANDLE Handle(const File &file) { return reinterpret_cast<HANDLE>(file.handle()); }

DWORD OneTransfer(size_t size) { return static_cast<DWORD>(std::min<size_t>(size, 1U << 30)); }

// Cleans up without losing the reason for a failure.
template <class Cleanup>
void KeepingLastError(const Cleanup &cleanup) {
  const DWORD reason = GetLastError();
  cleanup();
  SetLastError(reason);
}

// A UTF-16 path, on the heap since the longest take 64 KiB.
class WidePath {
 public:
  BloomStatus Allocate() {
    const BloomStatus status = storage_.Resize((kMaxPath + kSpareRoom) * sizeof(wchar_t));
    if (status != BLOOM_OK) SetLastError(ERROR_NOT_ENOUGH_MEMORY);
    return status;
  }

  // Absolute, and in the \\?\ form, which is not limited to 260 characters.
  BloomStatus FromUtf8(const char *path) {
    if (*path == '\0') return SetLastError(ERROR_PATH_NOT_FOUND), BLOOM_IO_ERROR;
    WidePath given;
    WidePath full;
    for (WidePath *each : {&given, &full, this}) BLOOMKIT_TRY(each->Allocate());
    BLOOMKIT_TRY(Check(
        MultiByteToWideChar(CP_UTF8, MB_ERR_INVALID_CHARS, path, -1, given.text(), kMaxPath) > 0));
    BLOOMKIT_TRY(CheckLength(GetFullPathNameW(given.text(), kMaxPath, full.text(), nullptr)));

    std::wstring_view rest = full.text();
    if (!rest.starts_with(LR"(\\)")) {
      Append(LR"(\\?\)");
    } else if (!rest.starts_with(LR"(\\?\)") && !rest.starts_with(LR"(\\.\)")) {
      Append(LR"(\\?\UNC)");
      rest.remove_prefix(1);
    }
    Append(rest);
    return BLOOM_OK;
  }

  // In the folder of `other`, whose own name may have no room for a suffix.
  BloomStatus Beside(WidePath &other, std::wstring_view name) {
    BLOOMKIT_TRY(Allocate());
    const std::wstring_view path = other.text();
    *text() = L'\0';
    Append({path.data(), path.rfind(L'\\') + 1});
    Append(name);
    return BLOOM_OK;
  }

  wchar_t *text() { return reinterpret_cast<wchar_t *>(storage_.data()); }

  File Open(DWORD access, DWORD disposition, SECURITY_ATTRIBUTES *security = nullptr) {
    return File(reinterpret_cast<intptr_t>(CreateFileW(
        text(), access, kShareAll, security, disposition, FILE_ATTRIBUTE_NORMAL, nullptr)));
  }

 private:
  void Append(std::wstring_view more) {
    *std::copy(more.begin(), more.end(), text() + std::wcslen(text())) = L'\0';
  }

  Storage storage_;
};

using Name = std::array<wchar_t, kSpareRoom>;

// What the names of one file's drafts and old versions share, however its own is capitalised.
unsigned long long TagOf(WidePath &target) {
  unsigned long long tag = 0;
  for (const wchar_t letter : std::wstring_view(std::wcsrchr(target.text(), L'\\'))) {
    const wint_t lower = std::towlower(letter);
    tag = XXH3_64bits_withSeed(&lower, sizeof lower, tag);
  }
  return tag;
}

Name FreshName(WidePath &target, const wchar_t *extension) {
  Name name{};
  std::swprintf(name.data(), name.size(), L".bloomkit-%llx-%lx-%llx.%ls", TagOf(target),
                GetCurrentThreadId(), static_cast<unsigned long long>(MonotonicNanoseconds()),
                extension);
  return name;
}

// A version that is still mapped cannot be deleted, so each save tries them all again. Those of
// other files are left alone: after a kill, one may be that file's only copy.
void RemoveOldVersions(WidePath &target) {
  Name pattern{};
  std::swprintf(pattern.data(), pattern.size(), L".bloomkit-%llx-*.old", TagOf(target));
  WidePath path;
  if (path.Beside(target, pattern.data()) != BLOOM_OK) return;
  WIN32_FIND_DATAW found;
  HANDLE search = FindFirstFileW(path.text(), &found);
  if (search == INVALID_HANDLE_VALUE) return;
  do {
    const bool fits = std::wcslen(found.cFileName) < kSpareRoom;
    if (fits && path.Beside(target, found.cFileName) == BLOOM_OK) DeleteFileW(path.text());
  } while (FindNextFileW(search, &found));
  FindClose(search);
}

// The draft is born with the old file's access list, so it is never open to more readers.
File CreateDraft(WidePath &draft, const File &old) {
  SECURITY_ATTRIBUTES security{sizeof security, nullptr, FALSE};
  if (old.is_open()) {
    const DWORD reason =
        GetSecurityInfo(Handle(old), SE_FILE_OBJECT, DACL_SECURITY_INFORMATION, nullptr, nullptr,
                        nullptr, nullptr, &security.lpSecurityDescriptor);
    // Some file systems have no access lists.
    if (reason != ERROR_SUCCESS && reason != ERROR_NOT_SUPPORTED) {
      SetLastError(reason);
      return {};
    }
  }
  File file = draft.Open(GENERIC_WRITE, CREATE_NEW, &security);
  KeepingLastError([&] { LocalFree(security.lpSecurityDescriptor); });
  return file;
}

// An open or mapped file cannot be overwritten, only moved aside, which ReplaceFileW does.
BloomStatus Publish(WidePath &draft, WidePath &target, FunctionRef<BloomStatus()> may_replace) {
  if (MoveFileExW(draft.text(), target.text(), MOVEFILE_WRITE_THROUGH)) return BLOOM_OK;
  BLOOMKIT_TRY(may_replace());
  if (MoveFileExW(draft.text(), target.text(),
                  MOVEFILE_REPLACE_EXISTING | MOVEFILE_WRITE_THROUGH)) {
    return BLOOM_OK;
  }
  WidePath aside;
  BLOOMKIT_TRY(aside.Beside(target, FreshName(target, L"old").data()));
  if (ReplaceFileW(target.text(), draft.text(), aside.text(), 0, nullptr, nullptr)) return BLOOM_OK;
  KeepingLastError([&] { MoveFileExW(aside.text(), target.text(), 0); });  // if it failed halfway
  return BLOOM_IO_ERROR;
}

}  // namespace

File::~File() {
  if (is_open()) KeepingLastError([&] { CloseHandle(Handle(*this)); });
}

File File::OpenToRead(const char *path) {
  WidePath wide;
  return wide.FromUtf8(path) == BLOOM_OK ? wide.Open(GENERIC_READ, OPEN_EXISTING) : File();
}

File File::OpenIfRegular(const char *path) {
  WidePath wide;
  if (wide.FromUtf8(path) != BLOOM_OK) return {};
  // How the names of devices and local pipes start.
  const std::wstring_view text = wide.text();
  if (text.starts_with(LR"(\\.\)") || _wcsnicmp(text.data(), LR"(\\?\pipe\)", 9) == 0) return {};
  File file = wide.Open(GENERIC_READ, OPEN_EXISTING);
  return file.is_open() && file.Size() ? std::move(file) : File();
}

File File::OpenToChange(const char *path) {
  WidePath wide;
  if (wide.FromUtf8(path) != BLOOM_OK) return {};
  return wide.Open(GENERIC_READ | GENERIC_WRITE, OPEN_EXISTING);
}

bool File::WasAbsent() { return GetLastError() == ERROR_FILE_NOT_FOUND; }

std::optional<uint64_t> File::Size() const {
  LARGE_INTEGER size;
  if (GetFileType(Handle(*this)) != FILE_TYPE_DISK || !GetFileSizeEx(Handle(*this), &size)) {
    return {};
  }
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

BloomStatus File::Skip(uint64_t bytes) const {
  // A file system with no sparse files refuses this, and fills the gap with zeros.
  DWORD unused = 0;
  DeviceIoControl(Handle(*this), FSCTL_SET_SPARSE, nullptr, 0, nullptr, 0, &unused, nullptr);
  LARGE_INTEGER distance;
  distance.QuadPart = static_cast<LONGLONG>(bytes);
  return Check(SetFilePointerEx(Handle(*this), distance, nullptr, FILE_CURRENT) != 0);
}

// A file that is not marked as sparse has space for all its length.
BloomStatus File::Reserve(uint64_t size) const {
  if (Size().value_or(0) >= size) return BLOOM_OK;
  FILE_END_OF_FILE_INFO end{};
  end.EndOfFile.QuadPart = static_cast<LONGLONG>(size);
  return Check(SetFileInformationByHandle(Handle(*this), FileEndOfFileInfo, &end, sizeof end) != 0);
}

BloomStatus File::SyncMapping(const Storage &mapping) const {
  return Check(FlushViewOfFile(mapping.data(), 0) != 0 && FlushFileBuffers(Handle(*this)) != 0);
}

BloomStatus File::Map(Storage &mapping, Access access) const {
  const bool reads = access != Access::kChange;
  const uint64_t size = Size().value_or(1);
  if (size == 0) return BLOOM_OK;
  if (size > PTRDIFF_MAX) return BLOOM_NO_MEMORY;
  HANDLE section = CreateFileMappingW(Handle(*this), nullptr,
                                      reads ? PAGE_READONLY : PAGE_READWRITE, 0, 0, nullptr);
  BLOOMKIT_TRY(Check(section != nullptr));
  const File closer(reinterpret_cast<intptr_t>(section));
  void *const bytes = MapViewOfFile(section, reads ? FILE_MAP_READ : FILE_MAP_WRITE, 0, 0, 0);
  if (bytes == nullptr) {
    return GetLastError() == ERROR_NOT_ENOUGH_MEMORY ? BLOOM_NO_MEMORY : BLOOM_IO_ERROR;
  }
  mapping = Storage::AdoptMapping(bytes, static_cast<size_t>(size));
  return BLOOM_OK;
}

BloomStatus ReplaceAtomically(const char *path, FunctionRef<BloomStatus(const File &)> write,
                              FunctionRef<BloomStatus()> may_replace) {
  WidePath target;
  BLOOMKIT_TRY(target.FromUtf8(path));
  File old = target.Open(GENERIC_WRITE, OPEN_EXISTING);
  if (old.is_open()) {
    if (!old.Size()) return write(old);
    if ((GetFileAttributesW(target.text()) & FILE_ATTRIBUTE_REPARSE_POINT) != 0) {  // a link
      BLOOMKIT_TRY(CheckLength(GetFinalPathNameByHandleW(Handle(old), target.text(), kMaxPath, 0)));
    }
  } else {
    // A folder, a read-only or locked file, or a link to nothing is not ours to replace.
    bool absent = GetLastError() == ERROR_FILE_NOT_FOUND;
    KeepingLastError(
        [&] { absent = absent && GetFileAttributesW(target.text()) == INVALID_FILE_ATTRIBUTES; });
    BLOOMKIT_TRY(Check(absent));
  }

  WidePath draft;
  BLOOMKIT_TRY(draft.Beside(target, FreshName(target, L"tmp").data()));
  File file = CreateDraft(draft, old);
  BLOOMKIT_TRY(Check(file.is_open()));
  old = File();  // neither file can be renamed over while we hold it open
  BloomStatus status = write(file);
  if (status == BLOOM_OK) status = Check(FlushFileBuffers(Handle(file)) != 0);
  file = File();
  if (status == BLOOM_OK) status = Publish(draft, target, may_replace);
  if (status == BLOOM_OK) {
    RemoveOldVersions(target);
  } else {
    KeepingLastError([&] { DeleteFileW(draft.text()); });
  }
  return status;
}

BloomStatus CreateAtomically(const char *path, FunctionRef<BloomStatus(const File &)> write) {
  WidePath target;
  WidePath draft;
  BLOOMKIT_TRY(target.FromUtf8(path));
  BLOOMKIT_TRY(draft.Beside(target, FreshName(target, L"tmp").data()));
  File file = CreateDraft(draft, File());
  BLOOMKIT_TRY(Check(file.is_open()));
  BloomStatus status = write(file);
  if (status == BLOOM_OK) status = Check(FlushFileBuffers(Handle(file)) != 0);
  file = File();
  if (status == BLOOM_OK) {
    if (MoveFileExW(draft.text(), target.text(), MOVEFILE_WRITE_THROUGH)) return BLOOM_OK;
    status = Check(GetLastError() == ERROR_ALREADY_EXISTS || GetLastError() == ERROR_FILE_EXISTS);
  }
  KeepingLastError([&] { DeleteFileW(draft.text()); });
  return status;
}

}  // namespace bloomkit::core
