// Unpacks on a second thread, as a pipe from the compressor's own tool would.
#include <array>
#include <condition_variable>
#include <exception>
#include <mutex>
#include <thread>

#include "stream.h"

namespace bloomkit::cli {
namespace {

class ReadAheadStream final : public Stream {
 public:
  explicit ReadAheadStream(std::unique_ptr<Stream> source) : source_(std::move(source)) {
    const SignalsBlocked inherited;  // so that they all go to the main thread
    thread_ = std::thread([this] { Run(); });
  }

  ~ReadAheadStream() override {
    Announce([this] { abandoned_ = true; });
    thread_.join();
  }

  std::optional<std::string> NextFile() override {
    const Chunk *const chunk = AwaitChunk();
    if (chunk == nullptr) return {};
    return chunk->file;
  }

  size_t Read(char *buffer, size_t size) override {
    const Chunk *const chunk = AwaitChunk();
    if (chunk == nullptr) return 0;
    const size_t count =
        std::string_view(chunk->bytes.get(), chunk->size).copy(buffer, size, used_);
    position_ = chunk->position;
    used_ += count;
    if (used_ == chunk->size) {
      used_ = 0;
      Announce([this] { ++emptied_; });
    }
    return count;
  }

  uint64_t position() const override { return position_; }

 private:
  static constexpr size_t kChunkBytes = size_t{256} << 10;

  // An empty one ends its file.
  struct Chunk {
    std::string file;
    std::unique_ptr<char[]> bytes{new char[kChunkBytes]};
    size_t size = 0;
    uint64_t position = 0;
  };

  template <class Change>
  void Announce(const Change &change) {
    {
      const std::lock_guard lock(mutex_);
      change();
    }
    changed_.notify_one();
  }

  // Null after the last. An error comes after all that was read before it.
  const Chunk *AwaitChunk() {
    std::unique_lock lock(mutex_);
    changed_.wait(lock, [this] { return emptied_ < filled_ || finished_; });
    if (emptied_ < filled_) return &ring_[emptied_ % ring_.size()];
    if (error_) std::rethrow_exception(error_);
    return nullptr;
  }

  // Null if the reader has gone.
  Chunk *AwaitRoom() {
    std::unique_lock lock(mutex_);
    changed_.wait(lock, [this] { return filled_ - emptied_ < ring_.size() || abandoned_; });
    return abandoned_ ? nullptr : &ring_[filled_ % ring_.size()];
  }

  void FillChunks() {
    for (auto file = source_->NextFile(); file.has_value();) {
      Chunk *const chunk = AwaitRoom();
      if (chunk == nullptr) return;
      const size_t size = source_->Read(chunk->bytes.get(), kChunkBytes);
      chunk->file = *file;
      chunk->size = size;
      chunk->position = source_->position();
      // This can find damage, which must be reported before a cut line is taken for a last line.
      if (size == 0) file = source_->NextFile();
      Announce([this] { ++filled_; });
    }
  }

  void Run() {
    try {
      FillChunks();
    } catch (...) {
      error_ = std::current_exception();
    }
    Announce([this] { finished_ = true; });
  }

  std::unique_ptr<Stream> source_;
  std::array<Chunk, 8> ring_;
  size_t used_ = 0;  // of the oldest chunk
  uint64_t position_ = 0;
  std::exception_ptr error_;

  std::mutex mutex_;  // guards the four values after the condition
  std::condition_variable changed_;
  uint64_t filled_ = 0;
  uint64_t emptied_ = 0;
  bool finished_ = false;
  bool abandoned_ = false;

  std::thread thread_;
};

}  // namespace

std::unique_ptr<Stream> ReadAhead(std::unique_ptr<Stream> source) {
  return std::make_unique<ReadAheadStream>(std::move(source));
}

}  // namespace bloomkit::cli
