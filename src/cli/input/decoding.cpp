// Undoes what a file's first bytes announce: compression, or UTF-16 and UTF-32.
#include <iconv.h>

#include <array>

#include "input/stream.h"
#include "system/text.h"

namespace bloomkit::cli {
namespace {

// A stream whose next bytes can be looked at before they are taken.
class Lookahead {
 public:
  explicit Lookahead(Stream source) : source_(std::move(source)) {}

  size_t Read(char *buffer, size_t size) {
    if (unread.empty()) return ReadSource(buffer, size);
    const size_t count = unread.copy(buffer, size);
    unread.remove_prefix(count);
    return count;
  }

  // Adds to `unread`. Returns false at the file's end.
  bool ReadMore() {
    const size_t kept = unread.size();
    if (kept > 0) std::memmove(bytes_.data(), unread.data(), kept);
    unread = {bytes_.data(), kept + ReadSource(&bytes_[kept], bytes_.size() - kept)};
    return !ended_;
  }

  const Signature *PeekSignature() {
    while (MayBecomeSignature(unread) && ReadMore()) continue;
    return FindSignature(unread);
  }

  std::string_view unread;

 private:
  // After a file's end, a terminal would wait again, and an archive go on to its next member.
  size_t ReadSource(char *buffer, size_t size) {
    const size_t count = ended_ ? 0 : source_(buffer, size);
    ended_ = count == 0;
    return count;
  }

  Stream source_;
  std::array<char, size_t{64} << 10> bytes_;
  bool ended_ = false;
};

// Null unless a frame of compressed data starts here.
std::unique_ptr<Codec> StartFrame(Lookahead &file) {
  const Signature *const signature = file.PeekSignature();
  return signature != nullptr && signature->make_codec != nullptr ? signature->make_codec()
                                                                  : nullptr;
}

// Zeros may pad a frame. Null at the file's end.
std::unique_ptr<Codec> StartLaterFrame(Lookahead &file, const std::string &name) {
  do {
    file.unread.remove_prefix(std::min(file.unread.find_first_not_of('\0'), file.unread.size()));
  } while (file.unread.empty() && file.ReadMore());
  std::unique_ptr<Codec> frame = StartFrame(file);
  if (frame || file.unread.empty()) return frame;
  throw Error(name, "other data follows its compressed data, or it is damaged");
}

// Reads a run of frames, of any of the codecs, from within the first.
Stream Frames(const std::shared_ptr<Lookahead> &file, const std::string &name,
              std::shared_ptr<Codec> frame) {
  return [file, name, frame = std::move(frame)](char *buffer, size_t size) mutable {
    std::span<char> room(buffer, size);
    // It waits for more input only until it has some output, so that a live pipe is never held up.
    while (!room.empty() && (room.size() == size || !file->unread.empty())) {
      if (!frame) frame = StartLaterFrame(*file, name);
      if (!frame) break;
      try {
        if (frame->Unpack(file->unread, room)) frame.reset();
      } catch (const CodecError &error) {
        throw error.is_sound ? UnsupportedError(name, error.what())
                             : DamagedError(name, error.what());
      }
      if (frame && room.size() == size && file->unread.empty() && !file->ReadMore()) {
        throw DamagedError(name, "it ends too soon");
      }
    }
    return size - room.size();
  };
}

// Converts to UTF-8 from the encoding of the byte-order mark at which `file` stands.
Stream AsUtf8(const std::shared_ptr<Lookahead> &file, const std::string &name,
              const Signature &mark) {
  iconv_t opened = iconv_open("UTF-8", mark.name);
  if (reinterpret_cast<intptr_t>(opened) == -1) ThrowErrno(name + ": " + mark.name);
  const std::shared_ptr<std::remove_pointer_t<iconv_t>> converter(opened, iconv_close);
  file->unread.remove_prefix(mark.magic.size());
  uint64_t converted = mark.magic.size();
  return [file, name, mark, converter, converted](char *buffer, size_t size) mutable -> size_t {
    for (;;) {
      char *from = const_cast<char *>(file->unread.data());
      size_t left = file->unread.size();
      size_t room = size;
      const bool is_invalid =
          iconv(converter.get(), &from, &left, &buffer, &room) == static_cast<size_t>(-1) &&
          errno == EILSEQ;
      converted += file->unread.size() - left;
      file->unread = {from, left};
      if (room < size) return size - room;
      if (!is_invalid && file->ReadMore()) continue;
      if (left == 0) return 0;
      throw Error(name, std::string("its byte-order mark says ") + mark.name + ", but it is " +
                            (is_invalid ? "something else" : "cut short") + " after " +
                            CountText(converted) + " bytes");
    }
  };
}

Error NoKeysError(const std::string &name, const Signature &signature) {
  if (signature.content == Content::kBloomkit) {
    return {name,
            "a bloomkit file is no list of keys; to join such files, use 'bloomkit merge', and "
            "to print a bitmap, 'bloomkit list'"};
  }
  const std::string start = std::string("this is ") + signature.name + " data, ";
  if (signature.content == Content::kArchive)
    return {name, start + "which is read only as a file of its own; name it, or unpack it first"};
  if (signature.content == Content::kCompressed)
    return {name, start + "compressed twice; unpack it first"};
  return {name, start + "which bloomkit does not read; unpack it first"};
}

}  // namespace

Stream Unpacked(Stream source, const std::string &name) {
  const auto file = std::make_shared<Lookahead>(std::move(source));
  if (auto frame = StartFrame(*file)) return Frames(file, name, std::move(frame));
  return std::bind_front(&Lookahead::Read, file);
}

Stream Decoded(Stream source, const std::string &name, bool is_text) {
  const auto file = std::make_shared<Lookahead>(std::move(source));
  if (const Signature *const signature = file->PeekSignature()) {
    if (signature->content != Content::kWideText) throw NoKeysError(name, *signature);
    if (is_text) return AsUtf8(file, name, *signature);
  }
  return std::bind_front(&Lookahead::Read, file);
}

}  // namespace bloomkit::cli
