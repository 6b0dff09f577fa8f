// The start of a file: its header and its directory of tables, as docs/format.md lays them out.
#pragma once

#include <bloomkit/file.h>

#include "filter/blueprint.h"
#include "format/stream.h"

namespace bloomkit::core {

inline constexpr size_t kTableAlignment = 64;
inline constexpr size_t kChecksumBytes = 8;

struct Preamble {
  bool is_bitmap = false;
  Blueprint blueprint;  // of a bitmap, only the one table's bits

  static uint64_t TableBytes(const TableShape &shape) {
    return RoundUp(DivideUp(shape.bits, 8), kTableAlignment);
  }

  uint64_t size() const;
  uint64_t FileSize() const;
};

[[nodiscard]] BloomStatus WritePreamble(const Preamble &preamble, Sink &sink);

// On success, the preamble is sound, and agrees with the source's size if that is known.
[[nodiscard]] BloomStatus ReadPreamble(Source &source, Preamble &preamble);

// Reads only the fields that every version of the format has.
[[nodiscard]] BloomStatus ReadFileInfo(Source &source, BloomFileInfo &info);

}  // namespace bloomkit::core
