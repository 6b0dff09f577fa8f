// Reads bzip2, xz, zstd, lz4, zip and 7z through libarchive.
#include <archive.h>
#include <archive_entry.h>

#include "input/stream.h"

namespace bloomkit::cli {
namespace {

// What macOS adds to a folder, and to a zip of it.
bool IsFinderData(const std::string &path) {
  return path.starts_with("__MACOSX/") || ('/' + path).ends_with("/.DS_Store");
}

// Office and OpenDocument files are zips, and their XML would pass for lines.
bool IsPartOfDocument(std::string_view path) {
  return path == "[Content_Types].xml" || path == "_rels/.rels" || path == "mimetype";
}

class ArchiveStream final : public Stream {
 public:
  ArchiveStream(Descriptor file, std::string name, Content content)
      : file_(std::move(file)),
        name_(std::move(name)),
        has_members_(HasMembers(content)),
        expects_entry_(content == Content::kZip) {
    constexpr size_t kReadBytes = size_t{128} << 10;
    if (!archive_) throw std::bad_alloc();
    Support(content);
    if (archive_read_open_fd(archive_.get(), file_.number(), kReadBytes) != ARCHIVE_OK) Fail();
    // If the header is unsound, libarchive takes the file for one that is not compressed.
    if (!has_members_ && archive_filter_code(archive_.get(), 0) == ARCHIVE_FILTER_NONE) {
      Fail("its header is not valid");
    }
  }

  std::optional<std::string> NextFile() override {
    for (;;) {
      archive_entry *entry = nullptr;
      const int status = archive_read_next_header(archive_.get(), &entry);
      if (status == ARCHIVE_EOF) break;
      // A warning is about such things as a name that the locale cannot spell.
      if (status != ARCHIVE_OK && status != ARCHIVE_WARN) Fail();
      expects_entry_ = false;
      if (!has_members_) return name_;
      const char *const spelled = archive_entry_pathname(entry);
      const std::string path = spelled != nullptr ? spelled : "a member";
      if (IsPartOfDocument(path)) {
        throw Error(name_, "a spreadsheet or a document is no list of keys; save it as CSV");
      }
      if (archive_entry_is_encrypted(entry) != 0) throw Error(name_, "it is encrypted; unpack it");
      if (archive_entry_filetype(entry) == AE_IFREG && !IsFinderData(path)) {
        return name_ + ": " + path;
      }
    }
    // libarchive takes a zip whose directory starts with damage for an empty one.
    if (expects_entry_) Fail("its directory lists no files");
    // Of several streams end to end, libarchive stops quietly at one whose header is damaged.
    if (!has_members_ && position() < static_cast<uint64_t>(StatusOf(file_.number()).st_size)) {
      Fail("other data follows its end");
    }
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

  void Support(Content content) const {
    archive *const reader = archive_.get();
    if (content == Content::kBzip2) archive_read_support_filter_bzip2(reader);
    if (content == Content::kXz) archive_read_support_filter_xz(reader);
    if (content == Content::kZstd) archive_read_support_filter_zstd(reader);
    if (content == Content::kLz4) archive_read_support_filter_lz4(reader);
    // Only the seeking reader needs the directory at a zip's end, and so notices any cut. But it
    // does not know a zip with no members.
    if (content == Content::kZip) archive_read_support_format_zip_seekable(reader);
    if (content == Content::kEmptyZip) archive_read_support_format_zip_streamable(reader);
    if (content == Content::k7z) archive_read_support_format_7zip(reader);
    if (has_members_) return;
    archive_read_support_format_empty(reader);
    archive_read_support_format_raw(reader);
  }

  [[noreturn]] void Fail() const { Fail(archive_error_string(archive_.get())); }

  [[noreturn]] void Fail(const char *cause) const {
    std::string message = "cannot be unpacked, and may be cut or damaged";
    if (cause != nullptr) message.append(": ").append(cause, std::strcspn(cause, "\n"));
    throw Error(name_, message);
  }

  Descriptor file_;
  std::string name_;
  bool has_members_;
  bool expects_entry_;
  std::unique_ptr<archive, Free> archive_{archive_read_new()};
};

}  // namespace

std::unique_ptr<Stream> OpenArchive(Descriptor file, const std::string &name, Content content) {
  return std::make_unique<ArchiveStream>(std::move(file), name, content);
}

}  // namespace bloomkit::cli
