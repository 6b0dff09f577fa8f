// Reading the text of a hex, u64 or ipv4 key. The system's own parsers differ in what they accept,
// and a stored key must not depend on the machine.
#pragma once

#include <span>
#include <string_view>

#include "key_types/key_type.h"

namespace bloomkit::core {

// Writes at most half as many bytes as the text has, and returns how many: 0 if it is not hex.
size_t DecodeHex(BloomSlice text, uint8_t *bytes);

// Returns how many texts come before the first that is not of the type. Integers and addresses go
// in `values`, unless that is null.
size_t ParseTexts(KeyType type, std::span<const BloomSlice> texts, uint64_t *values);

}  // namespace bloomkit::core
