#include "key_set.h"

#include "descriptor.h"
#include "filter_set.h"
#include "integer_set.h"
#include "text.h"

namespace bloomkit::cli {
namespace {

// Names the kind or version that this release lacks.
void CheckOpened(BloomStatus status, const std::string &path) {
  BloomFileInfo info{};
  info.struct_size = sizeof info;
  if ((status == BLOOM_UNKNOWN_KIND || status == BLOOM_NEWER_VERSION) &&
      S_ISREG(StatusOf(path).st_mode) && BloomFileGetInfo(path.c_str(), &info) == BLOOM_OK) {
    throw Error(path, std::string(BloomStatusMessage(status)) + " (kind " + Quoted(info.kind) +
                          ", format version " + std::to_string(info.version) + ")");
  }
  if (const FileStatus file = StatusOf(path);
      status == BLOOM_NOT_OUR_FILE && S_ISREG(file.st_mode) && file.st_size == 0) {
    throw Error(path, "not a bloomkit file: it is empty");
  }
  Check(status, path);
}

}  // namespace

std::unique_ptr<KeySet> KeySet::Open(const std::string &path, Access access) {
  const bool is_regular = S_ISREG(StatusOf(path).st_mode);
  const bool map = access == Access::kMap && is_regular;
  BloomFilter filter;
  const BloomStatus status =
      (map ? BloomFilterMap : BloomFilterLoadWithOptions)(&filter, path.c_str(), nullptr);
  if (status != BLOOM_WRONG_KIND) {
    CheckOpened(status, path);
    return std::make_unique<FilterSet>(path, filter);
  }
  if (!is_regular) throw Error(path, "a bitmap cannot be read from a pipe; save it to a file");
  Bitmap bitmap;
  CheckOpened((map ? BitmapMap : BitmapLoadWithOptions)(&bitmap, path.c_str(), nullptr), path);
  return std::make_unique<IntegerSet>(path, bitmap);
}

int64_t KeySet::WriteStandardOutput(const void *bytes, size_t size, void * /*context*/) {
  pollfd room{STDOUT_FILENO, POLLOUT, 0};  // in case another program left it non-blocking
  ssize_t written = 0;
  do {
    written = write(STDOUT_FILENO, bytes, size);
  } while (written < 0 && errno == EAGAIN && poll(&room, 1, -1) >= 0);
  return written;
}

void Check(BloomStatus status, const std::string &subject) {
  switch (status) {
    case BLOOM_OK: return;
    case BLOOM_IO_ERROR:
      if (errno == EPIPE) throw Stopped{SIGPIPE};
      ThrowErrno(subject);
    case BLOOM_TOO_LARGE:
      throw Error(subject, "a filter can be no larger than " + SizeText(BLOOM_MAX_TABLE_BYTES));
    case BLOOM_HASH_MISMATCH:
      throw Error(subject, "built with a program's own hash, so only that program can open it");
    default: throw Error(subject, BloomStatusMessage(status));
  }
}

}  // namespace bloomkit::cli
