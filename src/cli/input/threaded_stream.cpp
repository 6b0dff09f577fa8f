// Unpacks on a thread of its own, as a pipe from the compressor's tool would. Sharing
// KeyReader's thread takes 15% to 40% longer on compressed integers and JSON.
#include "input/stream.h"
#include "system/read_ahead.h"

namespace bloomkit::cli {
namespace {

class ThreadedStream final : public Stream {
 public:
  explicit ThreadedStream(std::unique_ptr<Stream> source)
      : source_(std::move(source)),
        file_(source_->NextFile()),
        chunks_([this](Chunk &chunk) { return Fill(chunk); }) {}

  std::optional<std::string> NextFile() override {
    if (!TakeChunk()) return {};
    return chunk_->file;
  }

  size_t Read(char *buffer, size_t size) override {
    if (unread_.empty() && chunk_->size > 0) TakeChunk();
    const size_t count = unread_.copy(buffer, size);
    unread_.remove_prefix(count);
    return count;
  }

  uint64_t position() const override { return position_; }

 private:
  // An empty one ends its file.
  struct Chunk {
    std::string file;
    std::array<char, size_t{256} << 10> bytes;
    size_t size = 0;
    uint64_t position = 0;
  };

  bool TakeChunk() {
    chunk_ = chunks_.Next();
    if (chunk_ == nullptr) return false;
    unread_ = {chunk_->bytes.data(), chunk_->size};
    position_ = chunk_->position;
    return true;
  }

  bool Fill(Chunk &chunk) {
    if (!file_) return false;
    chunk.file = *file_;
    chunk.size = source_->Read(chunk.bytes.data(), chunk.bytes.size());
    chunk.position = source_->position();
    // This can find damage, which must be reported before a cut line is taken for a last line.
    if (chunk.size == 0) file_ = source_->NextFile();
    return true;
  }

  std::unique_ptr<Stream> source_;
  std::optional<std::string> file_;  // at which the source stands
  const Chunk *chunk_ = nullptr;
  std::string_view unread_;
  uint64_t position_ = 0;
  ReadAhead<Chunk> chunks_;
};

}  // namespace

std::unique_ptr<Stream> OnOwnThread(std::unique_ptr<Stream> source) {
  return std::make_unique<ThreadedStream>(std::move(source));
}

}  // namespace bloomkit::cli
