// Saving a bitmap or a filter, straight from its tables.
#pragma once

#include "filter/filter.h"
#include "format/preamble.h"
#include "format/stored_bitmap.h"

namespace bloomkit::core {

class Writer {
 public:
  explicit Writer(const BitmapImpl &bitmap);
  explicit Writer(const Filter &filter);

  // 0 for a filter that cannot be saved as it is.
  uint64_t size() const { return status_ == BLOOM_OK ? preamble_.FileSize() : 0; }

  [[nodiscard]] BloomStatus SaveFile(const char *path) const;
  [[nodiscard]] BloomStatus SaveBuffer(std::span<uint8_t> buffer) const;
  [[nodiscard]] BloomStatus SaveStream(WriteSome write) const;

 private:
  BloomStatus PutTables(TableSink &tables) const;

  Preamble preamble_;
  const BitmapImpl *bitmap_ = nullptr;  // one of these two
  const Filter *filter_ = nullptr;
  BloomStatus status_ = BLOOM_OK;
};

}  // namespace bloomkit::core
