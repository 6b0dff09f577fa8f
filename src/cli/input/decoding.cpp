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

// Reads a run of frames, of any of the codecs, or else passes the bytes on as they are.
class Unpacker {
 public:
  Unpacker(Stream source, std::string name) : file_(std::move(source)), name_(std::move(name)) {
    StartFrame();
  }

  // Waits for more input only until it has some output, so that a live pipe is never held up.
  size_t Read(char *buffer, size_t size) try {
    if (!codec_) return file_.Read(buffer, size);
    std::span<char> room(buffer, size);
    while (!room.empty() && (room.size() == size || !file_.unread.empty())) {
      if (!is_within_frame_ && !StartLaterFrame()) break;
      is_within_frame_ = !codec_->Unpack(file_.unread, room);
      if (is_within_frame_ && room.size() == size && file_.unread.empty() && !file_.ReadMore()) {
        throw CodecError("it ends too soon");
      }
    }
    return size - room.size();
  } catch (const CodecError &error) {
    throw error.is_sound ? UnsupportedError(name_, error.what())
                         : DamagedError(name_, error.what());
  }

 private:
  // Returns false if no frame starts here.
  bool StartFrame() {
    const Signature *const signature = file_.PeekSignature();
    if (signature == nullptr || signature->content != Content::kCompressed) return false;
    if (codec_maker_ != signature->make_codec) codec_ = signature->make_codec();
    codec_maker_ = signature->make_codec;
    is_within_frame_ = true;
    return true;
  }

  // Zeros may pad a frame. Returns false at the file's end.
  bool StartLaterFrame() {
    std::string_view &unread = file_.unread;
    do {
      unread.remove_prefix(std::min(unread.find_first_not_of('\0'), unread.size()));
    } while (unread.empty() && file_.ReadMore());
    if (unread.empty() || StartFrame()) return is_within_frame_;
    throw Error(name_, "other data follows its compressed data, or it is damaged");
  }

  Lookahead file_;
  std::string name_;
  CodecMaker codec_maker_ = nullptr;
  std::unique_ptr<Codec> codec_;  // null in a file that is not compressed
  bool is_within_frame_ = false;
};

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
  return std::bind_front(&Unpacker::Read, std::make_shared<Unpacker>(std::move(source), name));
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
