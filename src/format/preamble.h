// The start of a file: its header and its directory of tables, as docs/format.md lays them out.
#pragma once

#include <bloomkit/file.h>

#include <variant>

#include "filter/blueprint.h"
#include "platform/file.h"
#include "store/label.h"
#include "store/stream.h"

namespace bloomkit::core {

inline constexpr size_t kChecksumBytes = 8;
inline constexpr size_t kHeaderChecksumAt = 120;
inline constexpr size_t kOneTablePreambleBytes = 192;

struct Preamble {
  std::variant<TableEntry, Blueprint> content;  // a bitmap's one table, or a filter
  Label label;
  bool live = false;  // see format/live.h

  const Blueprint *filter() const { return std::get_if<Blueprint>(&content); }
  std::span<const TableEntry> tables() const;

  uint64_t size() const;
  uint64_t FileSize() const;
};

[[nodiscard]] BloomStatus WritePreamble(const Preamble &preamble, Sink &sink);

// On success, the preamble is sound, and agrees with the source's size if that is known.
[[nodiscard]] BloomStatus ReadPreamble(Source &source, Preamble &preamble);

// Reads only the header.
[[nodiscard]] BloomStatus ReadFileInfo(Source &source, BloomFileInfo &info);
[[nodiscard]] BloomStatus ReadFileInfo(const File &file, BloomFileInfo &info);
bool IsLive(const BloomFileInfo &info);
bool IsLiveFile(const File &file);  // false if it is not open

}  // namespace bloomkit::core
