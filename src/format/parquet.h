// Parquet's framing of its split-block filter: a BloomFilterHeader in Thrift, then the bitset.
#pragma once

#include "filter/filter.h"

namespace bloomkit::core {

[[nodiscard]] BloomStatus OpenParquet(std::span<const uint8_t> bytes, bool copies, Filter *&filter);

// 0 if the filter is of another kind, or too large for the header.
uint64_t ParquetSize(const Filter &filter);

[[nodiscard]] BloomStatus WriteParquet(const Filter &filter, std::span<uint8_t> buffer);

}  // namespace bloomkit::core
