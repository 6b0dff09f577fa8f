// Room for a batch's text or keys.
#pragma once

#include <memory>
#include <string_view>
#include <vector>

namespace bloomkit::cli {

// The memory is left uninitialised, so that only what is used counts. Stored bytes never move.
class Buffer {
 public:
  static constexpr size_t kPaddingBytes = 96;  // that may be read past any record or key

  void Clear() {
    if (blocks_.size() > 1) blocks_.erase(blocks_.begin(), blocks_.end() - 1);
    used_ = 0;
  }

  bool CanHold(size_t bytes) const { return used_ + bytes + kPaddingBytes <= capacity_; }
  char *begin() const { return blocks_.back().get(); }

  // Write a key of up to `bytes` there, then claim it with Take.
  char *Reserve(size_t bytes) {
    if (!CanHold(bytes)) {
      capacity_ = (capacity_ + bytes) * 3 / 2 + kPaddingBytes;
      blocks_.emplace_back(new char[capacity_]);
      used_ = 0;
    }
    return begin() + used_;
  }

  std::string_view Take(size_t size) {
    used_ += size;
    return {begin() + used_ - size, size};
  }

  std::string_view Copy(std::string_view key) {
    return Take(key.copy(Reserve(key.size()), key.size()));
  }

 private:
  std::vector<std::unique_ptr<char[]>> blocks_;  // only the last has room
  size_t capacity_ = 0;
  size_t used_ = 0;
};

}  // namespace bloomkit::cli
