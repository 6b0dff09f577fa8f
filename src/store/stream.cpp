#include "store/stream.h"

#include <algorithm>

namespace bloomkit::core {
namespace {

constexpr size_t kPiece = size_t{256} << 10;

}  // namespace

BloomStatus Source::Read(std::span<uint8_t> buffer) {
  while (!buffer.empty()) {
    const size_t wanted = std::min(kPiece, buffer.size());
    const int64_t moved = read_(buffer.data(), wanted);
    if (moved == 0) return BLOOM_DAMAGED;
    if (static_cast<uint64_t>(moved) > wanted) return BLOOM_IO_ERROR;
    if (checksum_) checksum_->Add(buffer.first(static_cast<size_t>(moved)));
    position_ += static_cast<uint64_t>(moved);
    buffer = buffer.subspan(static_cast<size_t>(moved));
  }
  return BLOOM_OK;
}

BloomStatus Sink::Write(std::span<const uint8_t> bytes) {
  while (!bytes.empty()) {
    const size_t offered = std::min(kPiece, bytes.size());
    const int64_t moved = write_(bytes.data(), offered);
    if (moved == 0 || static_cast<uint64_t>(moved) > offered) return BLOOM_IO_ERROR;
    checksum_.Add(bytes.first(static_cast<size_t>(moved)));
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
