// An array of equal rows, which lie in chunks of kChunkRows. A whole chunk never moves, so growing
// copies at most a part of one.
#pragma once

#include "kernels/fingerprints/buckets.h"
#include "platform/owned.h"
#include "store/tables.h"

namespace bloomkit::core {

class RowArray {
 public:
  static constexpr uint32_t kMaxRows = BLOOM_MAX_TABLE_BYTES / kCacheLine - 1;

  explicit RowArray(uint32_t row_bytes) : row_bytes_(row_bytes) {}

  uint32_t row_bytes() const { return row_bytes_; }
  uint8_t *const *chunks() const { return reinterpret_cast<uint8_t *const *>(directory_.data()); }

  // New rows are zero. On failure the old ones are as they were, but chunks() may have changed.
  [[nodiscard]] BloomStatus Reserve(uint32_t rows);
  void Zero();

  [[nodiscard]] BloomStatus Read(const TableEntry &entry, TableSource &source);
  void CopyFrom(const RowArray &other, uint32_t rows);  // which both have
  [[nodiscard]] BloomStatus Write(uint32_t rows, TableSink &sink) const;

 private:
  // One allocation, from the start of a chunk. If it ends within a chunk, then a newer extent takes
  // over that chunk.
  struct Extent {
    uint32_t first_row = 0;
    Storage storage;
    Extent *older = nullptr;
  };
  struct DeleteExtents {
    void operator()(Extent *extent) const {
      while (extent != nullptr) Delete(std::exchange(extent, extent->older));
    }
  };

  std::span<uint8_t> Chunk(uint32_t first_row, uint32_t rows) const;
  uint64_t CapacityFor(uint32_t rows) const;
  BloomStatus AddExtent(uint32_t first_row, Storage storage);
  void MakePagesHuge(uint32_t rows);

  uint32_t row_bytes_;
  uint32_t capacity_ = 0;
  size_t huge_bytes_ = 0;  // of the newest extent
  Storage directory_;      // a pointer for each chunk
  std::unique_ptr<Extent, DeleteExtents> newest_;
};

}  // namespace bloomkit::core
