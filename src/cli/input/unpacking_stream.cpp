// Unpacks each file that is compressed: a run of frames, of any of the codecs.
#include <array>

#include "input/stream.h"

namespace bloomkit::cli {
namespace {

class UnpackingStream final : public Stream {
 public:
  explicit UnpackingStream(std::unique_ptr<Stream> source) : source_(std::move(source)) {}

  std::optional<std::string> NextFile() override {
    codec_maker_ = nullptr;
    started_ = ended_ = false;
    std::optional<std::string> name = source_->NextFile();
    name_ = name.value_or("");
    return name;
  }

  size_t Read(char *buffer, size_t size) override {
    if (!std::exchange(started_, true)) StartFrame();
    if (codec_maker_ != nullptr) return Unpack({buffer, size});
    if (unread_.empty() && !ended_) return source_->Read(buffer, size);
    const size_t count = unread_.copy(buffer, size);
    unread_.remove_prefix(count);
    return count;
  }

  uint64_t position() const override { return source_->position(); }

 private:
  // Returns false at the file's end.
  bool ReadMore() {
    if (ended_) return false;
    const size_t kept = unread_.size();
    if (kept > 0) std::memmove(bytes_.data(), unread_.data(), kept);
    unread_ = {bytes_.data(), kept + source_->Read(&bytes_[kept], bytes_.size() - kept)};
    ended_ = unread_.size() == kept;
    return !ended_;
  }

  // Returns false if no frame starts here.
  bool StartFrame() {
    while (MayBecomeSignature(unread_) && ReadMore()) continue;
    const Signature *const signature = FindSignature(unread_);
    if (signature == nullptr || signature->content != Content::kCompressed) return false;
    if (codec_maker_ != signature->make_codec) codec_ = signature->make_codec();
    codec_maker_ = signature->make_codec;
    is_within_frame_ = true;
    return true;
  }

  // Zeros may pad a frame. Returns false at the file's end.
  bool StartLaterFrame() {
    do {
      unread_.remove_prefix(std::min(unread_.find_first_not_of('\0'), unread_.size()));
    } while (unread_.empty() && ReadMore());
    if (unread_.empty() || StartFrame()) return is_within_frame_;
    throw Error(name_, "other data follows its compressed data, or it is damaged");
  }

  // Waits for more input only until it has some output, so that a live pipe is never held up.
  size_t Unpack(const std::span<char> buffer) try {
    std::span<char> room = buffer;
    const auto has_nothing = [&] { return room.size() == buffer.size(); };
    while (!room.empty() && (has_nothing() || !unread_.empty())) {
      if (!is_within_frame_ && !StartLaterFrame()) break;
      is_within_frame_ = !codec_->Unpack(unread_, room);
      if (is_within_frame_ && has_nothing() && unread_.empty() && !ReadMore()) {
        throw CodecError("it ends too soon");
      }
    }
    return buffer.size() - room.size();
  } catch (const CodecError &error) {
    throw error.is_sound ? UnsupportedError(name_, error.what())
                         : DamagedError(name_, error.what());
  }

  std::unique_ptr<Stream> source_;
  std::string name_;
  std::array<char, size_t{64} << 10> bytes_;
  std::string_view unread_;
  CodecMaker codec_maker_ = nullptr;  // null in a file that is not compressed
  std::unique_ptr<Codec> codec_;
  bool started_ = false;
  bool ended_ = false;
  bool is_within_frame_ = false;
};

}  // namespace

std::unique_ptr<Stream> Unpacking(std::unique_ptr<Stream> source) {
  return std::make_unique<UnpackingStream>(std::move(source));
}

}  // namespace bloomkit::cli
