#include "sets/key_set.h"

#include <random>

#include "sets/filter_set.h"
#include "sets/integer_set.h"
#include "sets/label.h"
#include "sets/window_set.h"
#include "system/text.h"

namespace bloomkit::cli {
namespace {

// As Check, but names the kind or version of a file that this release cannot open.
void CheckOpened(BloomStatus status, const std::string &path) {
  if (BloomFileInfo info{}; (status == BLOOM_UNKNOWN_KIND || status == BLOOM_NEWER_VERSION) &&
                            ReadHeader(path, info) == BLOOM_OK) {
    throw Error(path, std::string(BloomStatusMessage(status)) + " (kind " + Quoted(info.kind) +
                          ", format version " + std::to_string(info.version) + ")");
  }
  if (const FileStatus file = StatusOf(path);
      status == BLOOM_NOT_OUR_FILE && S_ISREG(file.st_mode) && file.st_size == 0) {
    throw Error(path, "not a bloomkit file: it is empty");
  }
  Check(status, path);
}

struct FileCursor {
  static int64_t Read(void *buffer, size_t size, void *context) {
    auto &cursor = *static_cast<FileCursor *>(context);
    const ssize_t count = pread(cursor.file->number(), buffer, size, cursor.offset);
    cursor.offset += std::max<ssize_t>(count, 0);
    return count;
  }

  const Descriptor *file;
  off_t offset = 0;
};

}  // namespace

std::unique_ptr<KeySet> KeySet::Open(const std::string &path, uint32_t asked_type,
                                     const Descriptor *lock) {
  const bool is_live = lock != nullptr && IsLiveFile(path);
  const bool uses_lock = lock != nullptr && lock->is_open() && !is_live;
  FileCursor cursor{lock};
  const auto open_as = [&](auto *handle, auto load, auto load_stream, auto open_shared) {
    cursor.offset = 0;
    if (uses_lock) return load_stream(handle, FileCursor::Read, &cursor, nullptr);
    return is_live ? open_shared(handle, path.c_str(), {}) : load(handle, path.c_str());
  };

  std::unique_ptr<KeySet> set;
  BloomFilter filter;
  const BloomStatus status =
      open_as(&filter, BloomFilterLoad, BloomFilterLoadStream, BloomFilterOpenShared);
  if (status == BLOOM_WRONG_KIND) {
    if (!S_ISREG(StatusOf(path).st_mode))
      throw Error(path, "a bitmap cannot be read from a pipe; save it to a file");
    Bitmap bitmap;
    CheckOpened(open_as(&bitmap, BitmapLoad, BitmapLoadStream, BitmapOpenShared), path);
    set = std::make_unique<IntegerSet>(path, bitmap);
  } else {
    CheckOpened(status, path);
    // Only a window filter that the command made follows its clock. One that a program made counts
    // time in its own way, and stays at the time when it was saved.
    set = ClockLeadIn(BloomFilterGetLabel(&filter)) ? std::make_unique<WindowSet>(path, filter)
                                                    : std::make_unique<FilterSet>(path, filter);
  }
  if (uses_lock && cursor.offset != StatusOf(lock->number()).st_size) Check(BLOOM_DAMAGED, path);
  set->is_live_ = is_live;
  set->AskFor(asked_type);
  return set;
}

void KeySet::AskFor(uint32_t type) {
  if (type == BLOOM_KEYS_UNTYPED) return;
  asked_type_ = type = Interpret(type);
  // An untyped file may hold keys of any type, but -i would miss every one that has a capital.
  if (type_ == BLOOM_KEYS_UNTYPED && type != BLOOM_KEYS_CASEFOLD) {
    // A live file's label is fixed and another's may be full, and then the set stays untyped.
    if (RecordType(type) == BLOOM_OK) type_ = type;
    return;
  }
  // An integer can be text, and an address is an integer.
  const bool converts = (type == BLOOM_KEYS_U64 && !IsParsed(type_)) ||
                        (type == BLOOM_KEYS_IPV4 && type_ == BLOOM_KEYS_U64);
  if (!converts) RequireAskedType();
}

KeyRules KeySet::RulesFor(Use use) const {
  const uint32_t type = Interpret(asked_type_ == BLOOM_KEYS_UNTYPED ? type_ : asked_type_);
  return {.type = type,
          .set_type = type_,
          .empty = IsParsed(type) ? EmptyKey::kAbsent : EmptyKey::kText,
          .largest = use == Use::kInsert ? LargestNumber() : UINT64_MAX};
}

void KeySet::RequireAskedType() const {
  if (asked_type_ == BLOOM_KEYS_UNTYPED || asked_type_ == Interpret(type_)) return;
  throw Error(name_, "built " + BuiltText() + ", so " + OptionFor(asked_type_) +
                         " would miss its keys; leave that out, or make the file anew");
}

Error KeySet::MixedTypesError(const KeySet &other) const {
  if (type_ != BLOOM_KEYS_UNTYPED && other.type_ != BLOOM_KEYS_UNTYPED) {
    return {other.name_, "built " + other.BuiltText() + ", but " + name_ + ' ' + BuiltText()};
  }
  const KeySet &typed = type_ == BLOOM_KEYS_UNTYPED ? other : *this;
  const KeySet &untyped = type_ == BLOOM_KEYS_UNTYPED ? *this : other;
  const std::string type = BloomKeyTypeName(typed.type_);
  return {untyped.name_,
          "it has no key type, and " + typed.name_ + " has the type " + type +
              ", so joining them could lose keys; " +
              (typed.type_ == BLOOM_KEYS_CASEFOLD
                   ? "build it again with -i"
                   : "if all its keys are " + type +
                         " too (a program's integers are u64), say so with --type " + type)};
}

IntegerSet &KeySet::AsBitmap(const std::string &why) {
  auto *const integers = dynamic_cast<IntegerSet *>(this);
  if (integers == nullptr) throw Error(name_, why + "; this takes a file built with --ints");
  return *integers;
}

std::string KeySet::OptionFor(uint32_t type) {
  return type == BLOOM_KEYS_CASEFOLD ? "-i" : std::string("--type ") + BloomKeyTypeName(type);
}

std::string KeySet::BuiltText() const {
  const bool is_default = Interpret(type_) == Interpret(BLOOM_KEYS_UNTYPED);
  return is_default ? "without -i or --type" : "with " + OptionFor(type_);
}

int64_t KeySet::WriteStandardOutput(const void *bytes, size_t size, void * /*context*/) {
  pollfd room{STDOUT_FILENO, POLLOUT, 0};  // in case another program left it non-blocking
  ssize_t written = 0;
  do {
    written = write(STDOUT_FILENO, bytes, size);
  } while (written < 0 && errno == EAGAIN && poll(&room, 1, -1) >= 0);
  return written;
}

uint64_t RandomSeed() {
  std::random_device source;
  return std::uniform_int_distribution<uint64_t>()(source);
}

BloomStatus ReadHeader(const std::string &path, BloomFileInfo &info) {
  info.struct_size = sizeof info;
  return S_ISREG(StatusOf(path).st_mode) ? BloomFileGetInfo(path.c_str(), &info)
                                         : BLOOM_NOT_OUR_FILE;
}

bool IsLiveFile(const std::string &path) {
  BloomFileInfo info{};
  return ReadHeader(path, info) == BLOOM_OK && std::string_view(info.kind).starts_with("live-");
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
