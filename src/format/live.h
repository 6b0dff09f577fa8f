// Live files and memory: a bitmap or a blocked filter that processes change in place.
//
// The layout is an ordinary file's, under another kind name, and in place of the final checksum a
// filter keeps its tally (see kinds/blocked/fill_watch.h). A live file gets its name only when it
// is whole. In memory the magic is written last.
#pragma once

#include "bitmap/bits.h"
#include "format/preamble.h"
#include "platform/file.h"

namespace bloomkit::core {

struct Live {
  Preamble preamble;
  uint8_t *bytes = nullptr;
  Storage mapping;  // this and the file are empty for the caller's memory
  File file;

  // Opens what is there. If there is nothing, and `wanted` is not null, makes that first.
  [[nodiscard]] BloomStatus OpenFile(const char *path, const Preamble *wanted);
  [[nodiscard]] BloomStatus OpenMemory(std::span<uint8_t> memory, const Preamble *wanted);

  Bits table() const;
  uint8_t *tally() const { return bytes + preamble.FileSize() - kChecksumBytes; }
};

// Whether two preambles of one table each are the same, labels aside.
bool Agree(Preamble a, const Preamble &b);

}  // namespace bloomkit::core
