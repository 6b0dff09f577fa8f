#include "key_set.h"

#include "filter_set.h"
#include "integer_set.h"
#include "text.h"
#include "window_set.h"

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

// A window filter of a program's own counts time in its own way, so it is left at its time.
std::unique_ptr<KeySet> Adopt(const std::string &path, BloomFilter filter) {
  if (Label::HasClock(BloomFilterGetLabel(&filter)))
    return std::make_unique<WindowSet>(path, filter);
  return std::make_unique<FilterSet>(path, filter);
}

struct FileCursor {
  static int64_t Read(void *buffer, size_t size, void *context) {
    auto &cursor = *static_cast<FileCursor *>(context);
    const ssize_t count = pread(cursor.descriptor, buffer, size, cursor.offset);
    cursor.offset += std::max<ssize_t>(count, 0);
    return count;
  }

  int descriptor;
  off_t offset = 0;
};

}  // namespace

std::unique_ptr<KeySet> KeySet::Open(const std::string &path, Access access) {
  const bool is_regular = S_ISREG(StatusOf(path).st_mode);
  const bool map = access == Access::kMap && is_regular;
  BloomFilter filter;
  const BloomStatus status =
      (map ? BloomFilterMap : BloomFilterLoadWithOptions)(&filter, path.c_str(), nullptr);
  if (status != BLOOM_WRONG_KIND) {
    CheckOpened(status, path);
    return Adopt(path, filter);
  }
  if (!is_regular) throw Error(path, "a bitmap cannot be read from a pipe; save it to a file");
  Bitmap bitmap;
  CheckOpened((map ? BitmapMap : BitmapLoadWithOptions)(&bitmap, path.c_str(), nullptr), path);
  return std::make_unique<IntegerSet>(path, bitmap);
}

std::unique_ptr<KeySet> KeySet::OpenLive(const std::string &path) {
  if (!IsLiveFile(path)) return nullptr;
  std::unique_ptr<KeySet> set;
  BloomFilter filter;
  const BloomStatus status = BloomFilterOpenShared(&filter, path.c_str(), nullptr);
  if (status == BLOOM_WRONG_KIND) {
    Bitmap bitmap;
    CheckOpened(BitmapOpenShared(&bitmap, path.c_str(), 0), path);
    set = std::make_unique<IntegerSet>(path, bitmap);
  } else {
    CheckOpened(status, path);
    set = Adopt(path, filter);
  }
  set->is_live_ = true;
  return set;
}

std::unique_ptr<KeySet> KeySet::Load(const std::string &path, const Descriptor &file) {
  std::unique_ptr<KeySet> set;
  FileCursor cursor{file.number()};
  BloomFilter filter;
  const BloomStatus status = BloomFilterLoadStream(&filter, FileCursor::Read, &cursor, nullptr);
  if (status == BLOOM_WRONG_KIND) {
    Bitmap bitmap;
    cursor.offset = 0;
    CheckOpened(BitmapLoadStream(&bitmap, FileCursor::Read, &cursor, nullptr), path);
    set = std::make_unique<IntegerSet>(path, bitmap);
  } else {
    CheckOpened(status, path);
    set = Adopt(path, filter);
  }
  if (cursor.offset != StatusOf(file.number()).st_size) Check(BLOOM_DAMAGED, path);
  return set;
}

// A file with no label may be a program's, of any type of key. But a look-up with -i in a file that
// was built without it would miss every key that has a capital.
KeyRules KeySet::RulesToTest(std::optional<KeyForm> asked) const {
  const KeyForm form = asked.value_or(label_.form);
  if (label_.form != KeyForm::kText || form == KeyForm::kFolded) RequireForm(form);
  return {Interpret(form)};
}

KeyRules KeySet::RulesToInsert(std::optional<KeyForm> asked) const {
  return {RulesToTest(asked).form, LargestNumber()};
}

void KeySet::RequireForm(KeyForm asked) const {
  if (Interpret(asked) == Interpret(label_.form)) return;
  throw Error(name_, "built " + BuiltText() + ", so " + OptionFor(asked) +
                         " would miss its keys; leave that out, or make the file anew");
}

void KeySet::RequireFitForDedupe(double /*rate*/, uint64_t window) const {
  if (window == 0) return;
  throw Error(name_, "this state never forgets; leave out --window, or use a new state file");
}

IntegerSet &KeySet::AsBitmap(const std::string &why) {
  auto *const integers = dynamic_cast<IntegerSet *>(this);
  if (integers == nullptr) throw Error(name_, why + "; this takes a file built with --ints");
  return *integers;
}

std::string KeySet::BuiltText() const {
  if (label_.form == KeyForm::kText) return "without -i or --type";
  return std::string("with ") + OptionFor(label_.form);
}

void KeySet::DescribeKeys(Report &report) const {
  if (label_.form != KeyForm::kText) report.AddText("key_type", NameOf(label_.form));
}

int64_t KeySet::WriteStandardOutput(const void *bytes, size_t size, void * /*context*/) {
  pollfd room{STDOUT_FILENO, POLLOUT, 0};  // in case another program left it non-blocking
  ssize_t written = 0;
  do {
    written = write(STDOUT_FILENO, bytes, size);
  } while (written < 0 && errno == EAGAIN && poll(&room, 1, -1) >= 0);
  return written;
}

bool IsLiveFile(const std::string &path) {
  BloomFileInfo info{};
  info.struct_size = sizeof info;
  return S_ISREG(StatusOf(path).st_mode) && BloomFileGetInfo(path.c_str(), &info) == BLOOM_OK &&
         std::string_view(info.kind).starts_with("live-");
}

void Check(BloomStatus status, const std::string &subject) {
  switch (status) {
    case BLOOM_OK: return;
    case BLOOM_IO_ERROR:
      if (errno == EPIPE) throw Stopped{SIGPIPE};
      if (errno == EBUSY) {
        throw Error(subject, "a mounted file cannot be replaced; mount its folder instead");
      }
      ThrowErrno(subject);
    case BLOOM_TOO_LARGE:
      throw Error(subject, "a filter can be no larger than " + SizeText(BLOOM_MAX_TABLE_BYTES) +
                               ", and a cuckoo filter holds at most 15.8 billion keys");
    case BLOOM_READ_ONLY:
      throw Error(subject, "a static filter cannot be changed; build it again, from all its keys");
    case BLOOM_HASH_MISMATCH:
      throw Error(subject, "built with a program's own hash, so only that program can open it");
    default: throw Error(subject, BloomStatusMessage(status));
  }
}

}  // namespace bloomkit::cli
