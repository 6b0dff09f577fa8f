// An array of equal rows, which lie in chunks of kChunkRows. It grows by adding chunks, so once the
// first is whole, no row is ever copied or moved.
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
  // One allocation. The first may hold a part of a chunk, and the others hold whole ones.
  struct Extent {
    Storage storage;
    Owned<Extent> next;
  };

  std::span<uint8_t> Chunk(uint32_t first_row, uint32_t rows) const;
  BloomStatus ReserveDirectory(uint64_t rows);
  void ListChunks(Storage &extent, uint32_t first_row);
  void MakePagesHuge(uint32_t rows);
  BloomStatus Extend(uint32_t rows);
  BloomStatus ResizeFirst(uint64_t rows);
  BloomStatus AddExtent(uint32_t rows);

  uint32_t row_bytes_;
  uint32_t capacity_ = 0;
  size_t huge_bytes_ = 0;  // of the last extent
  Storage directory_;      // a pointer for each chunk
  Storage first_;
  Owned<Extent> later_;  // newest first
};

}  // namespace bloomkit::core
