// Where a file's bytes come from and go to: a caller's stream, an open file or memory.
#pragma once

#include <bloomkit/status.h>

#include <optional>
#include <span>

#include "platform/function_ref.h"
#include "store/checksum.h"

namespace bloomkit::core {

// These return what a BloomReader and a BloomWriter do: see file.h.
using ReadSome = FunctionRef<int64_t(void *buffer, size_t size)>;
using WriteSome = FunctionRef<int64_t(const void *bytes, size_t size)>;

// Both ends hash what passes, a piece at a time while it is in cache.
class Source {
 public:
  Source(ReadSome read, std::optional<uint64_t> size, bool hashes) : read_(read), size_(size) {
    if (hashes) checksum_.emplace();
  }

  std::optional<uint64_t> size() const { return size_; }  // unknown for a stream
  uint64_t position() const { return position_; }
  uint64_t checksum() const { return checksum_ ? checksum_->value() : 0; }

  // BLOOM_DAMAGED if the bytes end first.
  [[nodiscard]] BloomStatus Read(std::span<uint8_t> buffer);

 private:
  std::optional<Checksum> checksum_;
  ReadSome read_;
  std::optional<uint64_t> size_;
  uint64_t position_ = 0;
};

class Sink {
 public:
  explicit Sink(WriteSome write) : write_(write) {}

  uint64_t checksum() const { return checksum_.value(); }

  [[nodiscard]] BloomStatus Write(std::span<const uint8_t> bytes);

 private:
  Checksum checksum_;
  WriteSome write_;
};

// A ReadSome and a WriteSome over memory.
struct MemoryReader {
  mutable std::span<const uint8_t> rest;
  int64_t operator()(void *buffer, size_t size) const;
};

struct MemoryWriter {
  mutable uint8_t *next;  // with room for everything
  int64_t operator()(const void *bytes, size_t size) const;
};

}  // namespace bloomkit::core
