#include "store/holes.h"

#include <algorithm>

#include "platform/pages.h"

namespace bloomkit::core {

int64_t HoleWriter::operator()(const void *bytes, size_t size) const {
  constexpr size_t kBlock = 4096;
  const auto block_end = [&](size_t at) {
    return std::min(size, at + kBlock - static_cast<size_t>((position_ + at) % kBlock));
  };
  // The last bytes are written even if they are zero, as a skip does not make the file longer.
  const auto is_hole = [&](size_t at) {
    return position_ + block_end(at) < size_ &&
           IsZero(static_cast<const uint8_t *>(bytes) + at, block_end(at) - at);
  };
  const bool skips = is_hole(0);
  size_t taken = block_end(0);
  while (taken < size && is_hole(taken) == skips) taken = block_end(taken);

  if (skips && file_.Skip(taken) != BLOOM_OK) return -1;
  const int64_t moved = skips ? static_cast<int64_t>(taken) : file_.Write(bytes, taken);
  if (moved > 0) position_ += static_cast<uint64_t>(moved);
  return moved;
}

}  // namespace bloomkit::core
