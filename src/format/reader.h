// Opening a file: its preamble, then its tables, copied or borrowed, then its checksum.
#pragma once

#include "filter/filter.h"
#include "format/preamble.h"
#include "format/stored_bitmap.h"

namespace bloomkit::core {

class Reader {
 public:
  // What the caller asked for; anything else is refused before a table is read.
  Reader(bool wants_bitmap, const Settings &settings, bool verifies)
      : wants_bitmap_(wants_bitmap), settings_(settings), verifies_(verifies) {}
  Reader(const Reader &) = delete;
  Reader &operator=(const Reader &) = delete;
  ~Reader();

  // Call one of these five.
  [[nodiscard]] BloomStatus LoadFile(const char *path);
  [[nodiscard]] BloomStatus LoadBuffer(std::span<const uint8_t> bytes);
  [[nodiscard]] BloomStatus LoadStream(ReadSome read, std::optional<uint64_t> size = {});
  [[nodiscard]] BloomStatus Map(const char *path);
  [[nodiscard]] BloomStatus View(std::span<const uint8_t> bytes);

  // If it succeeded, this hands over what was read.
  void Take(Filter *&filter);
  void Take(BitmapImpl &bitmap);

 private:
  BloomStatus Begin(Source &source);
  BloomStatus ReadTables(TableSource tables);

  bool wants_bitmap_;
  Settings settings_;
  bool verifies_;
  Preamble preamble_;
  Storage mapping_;
  Bits bits_{Density::kSparse};
  Filter *filter_ = nullptr;
};

}  // namespace bloomkit::core
