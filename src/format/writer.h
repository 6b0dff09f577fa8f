// Saving a bitmap or a filter, straight from its tables.
#pragma once

#include "filter/kinds.h"
#include "format/preamble.h"

namespace bloomkit::core {

class Writer {
 public:
  explicit Writer(const Bits &bitmap);
  explicit Writer(const Filter &filter);

  uint64_t size() const { return preamble_.FileSize(); }

  [[nodiscard]] BloomStatus SaveFile(const char *path) const;
  [[nodiscard]] BloomStatus SaveBuffer(std::span<uint8_t> buffer) const;
  [[nodiscard]] BloomStatus SaveStream(WriteSome write) const;

 private:
  Preamble preamble_;
  std::array<const Bits *, kMaxTables> tables_{};
};

}  // namespace bloomkit::core
