#pragma once

#include <span>

#include "kernels/kernel.h"
#include "platform/xxh.h"

namespace bloomkit::core {

// XXH3-64 of all the bytes that were added.
class Checksum {
 public:
  Checksum() { XXH3_64bits_reset(&state_); }

  void Add(std::span<const uint8_t> bytes) {
    ActiveKernel().update_checksum(&state_, bytes.data(), bytes.size());
  }

  uint64_t value() const { return XXH3_64bits_digest(&state_); }

 private:
  XXH3_state_t state_{};
};

}  // namespace bloomkit::core
