// Room for one batch's keys, where they are not simply pieces of its records.
#pragma once

#include <cstring>
#include <memory>
#include <string_view>

#include "batch.h"

namespace bloomkit::cli {

class KeyBuffer {
 public:
  // Forgets the keys, and makes room for `bytes` of new ones, which never move.
  void Reset(size_t bytes) {
    if (bytes + Batch::kPaddingBytes > capacity_) {
      capacity_ = 2 * bytes + Batch::kPaddingBytes;
      bytes_.reset(new char[capacity_]);  // uninitialised, so that only what is used takes memory
    }
    end_ = bytes_.get();
  }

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
