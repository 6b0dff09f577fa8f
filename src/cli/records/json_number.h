// The key of a JSON number: its exact value, in the text that docs/format.md gives a decimal.
#pragma once

#include <string_view>

#include "records/buffer.h"

namespace bloomkit::cli {

// The text is `token` itself or lies in `room`. It is empty if the token is no number, or has an
// exponent that would make it 1e400 or more.
std::string_view NumberKey(std::string_view token, Buffer &room);

}  // namespace bloomkit::cli
