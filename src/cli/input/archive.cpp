// Reads zip and 7z through libarchive.
#include <archive.h>
#include <archive_entry.h>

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

class ArchiveStream final : public Stream {
 public:
  ArchiveStream(Descriptor file, std::string name, const Signature &signature)
      : file_(std::move(file)),
        name_(std::move(name)),
        expects_entry_(signature.magic == "PK\3\4") {
    constexpr size_t kReadBytes = size_t{128} << 10;
    if (!archive_) throw std::bad_alloc();
    archive *const reader = archive_.get();
    archive_read_support_format_7zip(reader);
    // Only the seeking reader needs the directory at a zip's end, and so notices any cut. But it
    // does not know a zip with no members.
    if (expects_entry_) archive_read_support_format_zip_seekable(reader);
    if (signature.magic == "PK\5\6") archive_read_support_format_zip_streamable(reader);
    if (archive_read_open_fd(reader, file_.number(), kReadBytes) == ARCHIVE_OK) return;
    if (EndsInLongComment(file_)) throw UnsupportedError(name_, "a comment of over 16,000 bytes");
    Fail();
  }

  std::optional<std::string> NextFile() override {
    for (;;) {
      archive_entry *entry = nullptr;
      const int status = archive_read_next_header(archive_.get(), &entry);
      if (status == ARCHIVE_EOF) break;
      // A warning is about such things as a name that the locale cannot spell.
      if (status != ARCHIVE_OK && status != ARCHIVE_WARN) Fail();
      expects_entry_ = false;
      const char *const spelled = archive_entry_pathname(entry);
      const std::string path = spelled != nullptr ? spelled : "a member";
      if (IsPartOfDocument(path)) {
        throw Error(name_, "a spreadsheet or a document is no list of keys; save it as CSV");
      }
      if (archive_entry_is_encrypted(entry) != 0) throw UnsupportedError(name_, "encryption");
      // A member that was packed from a pipe or a terminal has that type, and holds data too.
      const auto type = archive_entry_filetype(entry);
      // libarchive cannot read an empty member that was packed with LZMA.
      if (archive_entry_size_is_set(entry) != 0 && archive_entry_size(entry) == 0) continue;
      if (type != AE_IFDIR && type != AE_IFLNK && !IsFinderData(path)) return name_ + ": " + path;
    }
    // libarchive takes a zip whose directory starts with damage for an empty one.
    if (expects_entry_) throw DamagedError(name_, "its directory lists no files");
    return {};
  }

  size_t Read(char *buffer, size_t size) override {
    const la_ssize_t count = archive_read_data(archive_.get(), buffer, size);
    if (count < 0) Fail();
    return static_cast<size_t>(count);
  }

  uint64_t position() const override {
    return static_cast<uint64_t>(archive_filter_bytes(archive_.get(), -1));
  }

 private:
  struct Free {
    void operator()(archive *reader) const { archive_read_free(reader); }
  };

  // Only libarchive's words tell a method that it lacks from damage.
  [[noreturn]] void Fail() const {
    const char *const words = archive_error_string(archive_.get());
    const std::string cause =
        words == nullptr ? "invalid data" : std::string(words, std::strcspn(words, "\n"));
    const auto says = [&cause](const char *phrase) { return cause.find(phrase) != cause.npos; };
    if (says("ncrypted")) throw UnsupportedError(name_, "encryption");
    if (says("deflation-64") || says("ID: 40109")) throw UnsupportedError(name_, "Deflate64");
    if (says("support") || says("codec")) {
      throw UnsupportedError(name_, "a method that libarchive lacks (" + cause + ")");
    }
    throw DamagedError(name_, cause);
  }

  Descriptor file_;
  std::string name_;
  bool expects_entry_;
  std::unique_ptr<archive, Free> archive_{archive_read_new()};
};

}  // namespace

std::unique_ptr<Stream> OpenArchive(Descriptor file, const std::string &name,
                                    const Signature &signature) {
  return std::make_unique<ArchiveStream>(std::move(file), name, signature);
}

}  // namespace bloomkit::cli
