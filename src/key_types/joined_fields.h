// One key of several fields, as docs/format.md specifies it.
#pragma once

#include <bloomkit/keys.h>

#include <span>

namespace bloomkit::core {

// Writes the key if it fits in the buffer, and returns its size either way. If it does not, the
// buffer may have been overwritten.
uint64_t JoinFields(std::span<const BloomSlice> fields, std::span<uint8_t> buffer);

}  // namespace bloomkit::core
