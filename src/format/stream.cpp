#include "format/stream.h"

#include <algorithm>

namespace bloomkit::core {
namespace {

constexpr size_t kPiece = size_t{256} << 10;

}  // namespace

Source::Source(ReadSome read, std::optional<uint64_t> size, bool hashes)
    : state_{}, read_(read), size_(size), hashes_(hashes) {
  XXH3_64bits_reset(&state_);
}

BloomStatus Source::Read(std::span<uint8_t> buffer) {
  while (!buffer.empty()) {
    const size_t wanted = std::min(kPiece, buffer.size());
    const int64_t moved = read_(buffer.data(), wanted);
    if (moved == 0) return BLOOM_DAMAGED;
    if (static_cast<uint64_t>(moved) > wanted) return BLOOM_IO_ERROR;
    if (hashes_) XXH3_64bits_update(&state_, buffer.data(), static_cast<size_t>(moved));
    position_ += static_cast<uint64_t>(moved);
    buffer = buffer.subspan(static_cast<size_t>(moved));
  }
  return BLOOM_OK;
}

Sink::Sink(WriteSome write) : state_{}, write_(write) { XXH3_64bits_reset(&state_); }

BloomStatus Sink::Write(std::span<const uint8_t> bytes) {
  while (!bytes.empty()) {
    const size_t offered = std::min(kPiece, bytes.size());
    const int64_t moved = write_(bytes.data(), offered);
    if (moved == 0 || static_cast<uint64_t>(moved) > offered) return BLOOM_IO_ERROR;
    XXH3_64bits_update(&state_, bytes.data(), static_cast<size_t>(moved));
    bytes = bytes.subspan(static_cast<size_t>(moved));
  }
  return BLOOM_OK;
}

int64_t MemoryReader::operator()(void *buffer, size_t size) const {
  size = std::min(size, rest.size());
  std::copy_n(rest.data(), size, static_cast<uint8_t *>(buffer));
  rest = rest.subspan(size);
  return static_cast<int64_t>(size);
}

int64_t MemoryWriter::operator()(const void *bytes, size_t size) const {
  next = std::copy_n(static_cast<const uint8_t *>(bytes), size, next);
  return static_cast<int64_t>(size);
}

}  // namespace bloomkit::core
