// Reads zip and 7z through libarchive.
#include <archive.h>
#include <archive_entry.h>

#include <optional>

#include "input/stream.h"

namespace bloomkit::cli {
namespace {

// What macOS adds to a folder, and to an archive of it.
bool IsFinderData(const std::string &path) {
  const std::string name = path.substr(path.rfind('/') + 1);
  return path.starts_with("__MACOSX/") || name == ".DS_Store" || name.starts_with("._");
}

// Office and OpenDocument files are zips, and their XML would pass for lines.
bool IsPartOfDocument(std::string_view path) {
  return path == "[Content_Types].xml" || path == "_rels/.rels" || path == "mimetype";
}

// A zip ends with a record of 22 bytes and then a comment. libarchive looks for that record only in
// the last 16 KiB.
bool EndsInLongComment(const Descriptor &file) {
  constexpr size_t kRecordBytes = 22;
  const off_t size = StatusOf(file.number()).st_size;
  std::string tail(static_cast<size_t>(std::min<off_t>(size, kRecordBytes + UINT16_MAX)), '\0');
  if (pread(file.number(), tail.data(), tail.size(), size - static_cast<off_t>(tail.size())) < 0)
    return false;
  const size_t record = tail.rfind("PK\5\6");
  return record != tail.npos && tail.size() - record > kRecordBytes + 16'000;
}

// Only libarchive's words tell a method that it lacks from damage.
Error ErrorOf(archive *reader, const std::string &name) {
  const char *const words = archive_error_string(reader);
  const std::string cause =
      words == nullptr ? "invalid data" : std::string(words, std::strcspn(words, "\n"));
  const auto says = [&cause](const char *phrase) { return cause.find(phrase) != cause.npos; };
  if (says("ncrypted")) return UnsupportedError(name, "encryption");
  if (says("deflation-64") || says("ID: 40109")) return UnsupportedError(name, "Deflate64");
  if (says("support") || says("codec")) {
    return UnsupportedError(name, "a method that libarchive lacks (" + cause + ")");
  }
  return DamagedError(name, cause);
}

// Moves to the next member that holds data, and returns its path.
std::optional<std::string> NextMember(archive *reader, const std::string &name) {
  for (;;) {
    archive_entry *entry = nullptr;
    const int status = archive_read_next_header(reader, &entry);
    if (status == ARCHIVE_EOF) return {};
    // A warning is about such things as a name that the locale cannot spell.
    if (status != ARCHIVE_OK && status != ARCHIVE_WARN) throw ErrorOf(reader, name);
    const char *const spelled = archive_entry_pathname(entry);
    const std::string path = spelled != nullptr ? spelled : "a member";
    if (IsPartOfDocument(path)) {
      throw Error(name, "a spreadsheet or a document is no list of keys; save it as CSV");
    }
    if (archive_entry_is_encrypted(entry) != 0) throw UnsupportedError(name, "encryption");
    // libarchive cannot read an empty member that was packed with LZMA.
    if (archive_entry_size_is_set(entry) != 0 && archive_entry_size(entry) == 0) continue;
    // A member that was packed from a pipe or a terminal has that type, and holds data too.
    const auto type = archive_entry_filetype(entry);
    if (type != AE_IFDIR && type != AE_IFLNK && !IsFinderData(path)) return path;
  }
}

}  // namespace

void ForEachMember(const Descriptor &file, const std::string &name, const Signature &signature,
                   uint64_t &bytes_read, const FileVisitor &visit) {
  constexpr size_t kReadBytes = size_t{128} << 10;
  const std::unique_ptr<archive, int (*)(archive *)> owner(archive_read_new(), archive_read_free);
  archive *const reader = owner.get();
  if (reader == nullptr) throw std::bad_alloc();
  archive_read_support_format_7zip(reader);
  // Only the seeking reader needs the directory at a zip's end, and so notices any cut. But it does
  // not know a zip with no members.
  const bool is_zip_with_members = signature.magic == "PK\3\4";
  if (is_zip_with_members) archive_read_support_format_zip_seekable(reader);
  if (signature.magic == "PK\5\6") archive_read_support_format_zip_streamable(reader);
  if (archive_read_open_fd(reader, file.number(), kReadBytes) != ARCHIVE_OK) {
    if (EndsInLongComment(file)) throw UnsupportedError(name, "a comment of over 16,000 bytes");
    throw ErrorOf(reader, name);
  }

  const uint64_t earlier_bytes = bytes_read;
  for (std::optional<std::string> path = NextMember(reader, name); path;) {
    visit(name + ": " + *path, [&](char *buffer, size_t size) {
      const la_ssize_t count = archive_read_data(reader, buffer, size);
      if (count < 0) throw ErrorOf(reader, name);
      bytes_read = earlier_bytes + static_cast<uint64_t>(archive_filter_bytes(reader, -1));
      // This can find damage, which must be reported before a cut line is taken for a last line.
      if (count == 0) path = NextMember(reader, name);
      return static_cast<size_t>(count);
    });
  }
  // libarchive takes a zip whose directory starts with damage for an empty one.
  if (is_zip_with_members && archive_file_count(reader) == 0) {
    throw DamagedError(name, "its directory lists no files");
  }
}

}  // namespace bloomkit::cli
