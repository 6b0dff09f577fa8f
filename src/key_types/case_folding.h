// Unicode's full case folding of UTF-8. Other bytes stay as they are.
#pragma once

#include <bloomkit/keys.h>

namespace bloomkit::core {

// Folding makes at most this many bytes of one, as it does of U+0390.
inline constexpr size_t kMostFoldedBytes = 3;

// Returns the size of the folded text.
size_t FoldCase(BloomSlice text, uint8_t *folded);

// The same for text that is all ASCII, which keeps its size, in a fifth of the time. For any other
// text it returns false.
bool FoldAscii(BloomSlice text, uint8_t *folded);

}  // namespace bloomkit::core
