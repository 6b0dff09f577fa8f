// A file's tables, on their way in and out, one after another in the directory's order.
#pragma once

#include "bitmap/bits.h"
#include "store/directory.h"
#include "store/stream.h"

namespace bloomkit::core {

class TableSource {
 public:
  // Tables are copied from a stream, or borrowed from bytes that are known to hold them all.
  explicit TableSource(Source &stream) : stream_(&stream) {}
  explicit TableSource(const uint8_t *bytes) : next_(bytes) {}

  bool borrows() const { return stream_ == nullptr; }

  // The next table, in whole words. Borrowed bytes may lie at any address.
  [[nodiscard]] BloomStatus Take(const TableEntry &entry, Storage &storage) {
    if (!borrows()) return Copy(entry, storage);
    storage = Storage::Borrow(next_, static_cast<size_t>(Bits::BytesFor(entry.bits)));
    next_ += entry.stored_bytes();
    return BLOOM_OK;
  }
  // Into empty bits. Sparse ones get only the pages that are not zero.
  [[nodiscard]] BloomStatus Take(const TableEntry &entry, Bits &bits);

 private:
  uint64_t NextSize(uint64_t done, uint64_t size) const;
  [[nodiscard]] BloomStatus Copy(const TableEntry &entry, Storage &storage);
  [[nodiscard]] BloomStatus TakeSparse(const TableEntry &entry, Bits &bits);
  [[nodiscard]] BloomStatus SkipPadding(const TableEntry &entry);

  Source *stream_ = nullptr;
  const uint8_t *next_ = nullptr;
};

class TableSink {
 public:
  explicit TableSink(Sink &sink) : sink_(sink) {}

  // A whole table.
  [[nodiscard]] BloomStatus Put(const Bits &bits);
  [[nodiscard]] BloomStatus Put(std::span<const uint8_t> bytes);

  // Or one in pieces, which EndTable pads.
  [[nodiscard]] BloomStatus Append(std::span<const uint8_t> bytes);
  [[nodiscard]] BloomStatus EndTable();

 private:
  [[nodiscard]] BloomStatus AppendZeros(size_t size);

  Sink &sink_;
  size_t past_boundary_ = 0;
};

}  // namespace bloomkit::core
