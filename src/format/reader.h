// Opening a file: its preamble, then its tables, copied or borrowed, then its checksum.
#pragma once

#include "filter/kinds.h"
#include "format/preamble.h"

namespace bloomkit::core {

class Reader {
 public:
  // What the caller asked for; anything else is refused before a table is read.
  Reader(bool wants_bitmap, const Settings &settings, bool verifies)
      : wants_bitmap_(wants_bitmap), settings_(settings), verifies_(verifies) {}

  // One of these...
  [[nodiscard]] BloomStatus LoadFile(const char *path);
  [[nodiscard]] BloomStatus LoadBuffer(std::span<const uint8_t> bytes);
  [[nodiscard]] BloomStatus LoadStream(ReadSome read, std::optional<uint64_t> size = {});
  [[nodiscard]] BloomStatus Map(const char *path);
  [[nodiscard]] BloomStatus View(std::span<const uint8_t> bytes);

  // ...and then one of these.
  [[nodiscard]] BloomStatus TakeFilter(Filter *&filter);
  void TakeBitmap(Bits &bits, Storage &mapping);

 private:
  BloomStatus Begin(Source &source);

  bool wants_bitmap_;
  Settings settings_;
  bool verifies_;
  Preamble preamble_;
  Storage mapping_;
  Tables tables_;
};

[[nodiscard]] BloomStatus ReadFileInfo(const char *path, BloomFileInfo &info);

}  // namespace bloomkit::core
