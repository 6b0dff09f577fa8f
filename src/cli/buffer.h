// Room for a batch's text or keys.
#pragma once

#include <memory>
#include <string_view>

namespace bloomkit::cli {

// It is left uninitialised, so that only what is used takes memory.
class Buffer {
 public:
  static constexpr size_t kPaddingBytes = 96;  // that may be read past any record or key

  bool CanHold(size_t bytes) const { return bytes + kPaddingBytes <= capacity_; }

  // Empties it, and makes room for `bytes`, which then never move.
  void Reset(size_t bytes) {
    if (!CanHold(bytes)) {
      capacity_ = bytes + bytes / 2 + kPaddingBytes;
      bytes_.reset(new char[capacity_]);
    }
    end_ = bytes_.get();
  }

  char *begin() const { return bytes_.get(); }

  // Write a key at end(), then claim it with Take.
  char *end() const { return end_; }
  std::string_view Take(size_t size) {
    end_ += size;
    return {end_ - size, size};
  }

  std::string_view Copy(std::string_view key) { return Take(key.copy(end_, key.size())); }

 private:
  std::unique_ptr<char[]> bytes_;
  size_t capacity_ = 0;
  char *end_ = nullptr;
};

}  // namespace bloomkit::cli
