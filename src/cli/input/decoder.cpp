#include "input/decoder.h"

#include "system/text.h"

namespace bloomkit::cli {
namespace {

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

Decoder::Decoder(Stream &stream, std::string name, bool is_text)
    : stream_(stream), name_(std::move(name)), is_text_(is_text) {}

size_t Decoder::Read(char *buffer, size_t size) {
  if (!std::exchange(started_, true)) return ReadFirst(buffer, size);
  return converter_ ? Convert(buffer, size) : ReadBytes(buffer, size);
}

// After a file's end, a terminal would wait again, and an archive go on to its next member.
size_t Decoder::ReadBytes(char *buffer, size_t size) {
  const size_t count = ended_ ? 0 : stream_.Read(buffer, size);
  ended_ = count == 0;
  return count;
}

size_t Decoder::ReadFirst(char *buffer, size_t size) {
  size_t count = 0;
  while (!ended_ && MayBecomeSignature({buffer, count})) {
    count += ReadBytes(buffer + count, size - count);
  }
  const Signature *const signature = FindSignature({buffer, count});
  if (signature == nullptr) return count;
  if (signature->content != Content::kWideText) throw NoKeysError(name_, *signature);
  if (!is_text_) return count;

  encoding_ = signature->name;
  iconv_t converter = iconv_open("UTF-8", encoding_);
  if (reinterpret_cast<intptr_t>(converter) == -1) ThrowErrno(name_ + ": " + encoding_);
  converter_.reset(converter);
  converted_bytes_ = signature->magic.size();
  unconverted_.assign(buffer + signature->magic.size(), buffer + count);
  return Convert(buffer, size);
}

size_t Decoder::Convert(char *buffer, size_t size) {
  for (;;) {
    char *from = unconverted_.data();
    char *to = buffer;
    size_t left = unconverted_.size();
    size_t room = size;
    const bool is_invalid =
        iconv(converter_.get(), &from, &left, &to, &room) == static_cast<size_t>(-1) &&
        errno == EILSEQ;
    converted_bytes_ += unconverted_.size() - left;
    unconverted_.erase(0, unconverted_.size() - left);
    if (to > buffer) return size - room;
    if (is_invalid || (ended_ && left > 0)) {
      throw Error(name_, std::string("its byte-order mark says ") + encoding_ + ", but it is " +
                             (is_invalid ? "something else" : "cut short") + " after " +
                             CountText(converted_bytes_) + " bytes");
    }
    if (ended_) return 0;
    unconverted_.append(buffer, ReadBytes(buffer, size / 2));  // UTF-8 can be longer
  }
}

}  // namespace bloomkit::cli
