#include "kinds/growing/row_array.h"

#include <algorithm>

namespace bloomkit::core {
namespace {

// Under this, a huge page that is mostly unused would be a large share of the array.
constexpr uint64_t kHugeFromBytes = 8 * kHugePage;

// An allocation of this size costs nothing until it is written, so it may as well be a whole chunk.
constexpr uint64_t kWholeChunkFromBytes = 128 << 10;

Density DensityFor(uint64_t array_bytes) {
  return array_bytes < kHugeFromBytes ? Density::kGradual : Density::kDense;
}

}  // namespace

std::span<uint8_t> RowArray::Chunk(uint32_t first_row, uint32_t rows) const {
  return {chunks()[first_row / kChunkRows],
          size_t{std::min(kChunkRows, rows - first_row)} * row_bytes_};
}

BloomStatus RowArray::ReserveDirectory(uint64_t rows) {
  const uint64_t bytes = DivideUp(rows, kChunkRows) * sizeof(uint8_t *);
  return bytes <= directory_.size() ? BLOOM_OK : directory_.Resize(bytes, Density::kGradual);
}

void RowArray::ListChunks(Storage &extent, uint32_t first_row) {
  auto *chunk = reinterpret_cast<uint8_t **>(directory_.data()) + first_row / kChunkRows;
  for (size_t at = 0; at < extent.size(); at += size_t{kChunkRows} * row_bytes_) {
    *chunk++ = extent.data() + at;
  }
  capacity_ = first_row + static_cast<uint32_t>(extent.size() / row_bytes_);
}

BloomStatus RowArray::ResizeFirst(uint64_t rows) {
  BLOOMKIT_TRY(ReserveDirectory(rows));
  BLOOMKIT_TRY(first_.Resize(rows * row_bytes_, DensityFor(rows * row_bytes_)));
  ListChunks(first_, 0);
  return BLOOM_OK;
}

// A loaded table ends in a part of a chunk, which moves to the new extent. Resizing the table would
// copy all of it, unless the system can remap its pages.
BloomStatus RowArray::AddExtent(uint32_t rows) {
  const uint32_t whole = capacity_ - capacity_ % kChunkRows;
  const uint32_t wanted = std::min(std::max(rows - whole, whole / 16), kMaxRows - whole);
  const uint64_t added = RoundUp(wanted, kChunkRows);
  BLOOMKIT_TRY(ReserveDirectory(whole + added));
  Owned<Extent> extent;
  BLOOMKIT_TRY(MakeOwned(extent));
  BLOOMKIT_TRY(
      extent->storage.Resize(added * row_bytes_, DensityFor((whole + added) * row_bytes_)));
  if (whole < capacity_) {
    const std::span<const uint8_t> part = Chunk(whole, capacity_);
    std::copy(part.begin(), part.end(), extent->storage.data());
  }
  ListChunks(extent->storage, whole);
  extent->next = std::move(later_);
  later_ = std::move(extent);
  return BLOOM_OK;
}

// A page becomes huge once half of it is in use, as in a table of fixed size.
void RowArray::MakePagesHuge(uint32_t rows) {
  Storage &last = later_ == nullptr ? first_ : later_->storage;
  const uint64_t unused = uint64_t{capacity_ - rows} * row_bytes_;
  const uint64_t used = last.size() - std::min<uint64_t>(last.size(), unused);
  if (DensityFor(uint64_t{capacity_} * row_bytes_) == Density::kDense) return;
  for (; huge_bytes_ + kHugePage / 2 <= used && huge_bytes_ + kHugePage <= last.size();
       huge_bytes_ += kHugePage) {
    last.MakeHuge(huge_bytes_);
  }
}

BloomStatus RowArray::Reserve(uint32_t rows) {
  if (rows > capacity_) {
    BLOOMKIT_TRY(Extend(rows));
    huge_bytes_ = 0;
  }
  MakePagesHuge(rows);
  return BLOOM_OK;
}

BloomStatus RowArray::Extend(uint32_t rows) {
  if (capacity_ >= kChunkRows) return AddExtent(rows);
  // A host counts memory whether or not it is written, so it is asked for little more at a time.
  const bool is_counted = HostAllocator() != nullptr;
  const uint32_t step = is_counted ? capacity_ / 4 : capacity_;
  const uint64_t next = std::min(kChunkRows, std::max(rows, capacity_ + step));
  const bool small = rows <= next && (is_counted || next * row_bytes_ < kWholeChunkFromBytes);
  return ResizeFirst(small ? next : RoundUp(rows, kChunkRows));
}

void RowArray::Zero() {
  first_.Discard();
  huge_bytes_ = 0;
  for (Extent *extent = later_.get(); extent != nullptr; extent = extent->next.get()) {
    extent->storage.Discard();
  }
}

BloomStatus RowArray::Read(const TableEntry &entry, TableSource &source) {
  Storage table;
  BLOOMKIT_TRY(source.Take(entry, table));
  BLOOMKIT_TRY(ReserveDirectory(DivideUp(table.size(), row_bytes_)));
  first_ = std::move(table);
  ListChunks(first_, 0);
  return BLOOM_OK;
}

void RowArray::CopyFrom(const RowArray &other, uint32_t rows) {
  for (uint32_t row = 0; row < rows; row += kChunkRows) {
    const std::span<const uint8_t> chunk = other.Chunk(row, rows);
    std::copy(chunk.begin(), chunk.end(), Chunk(row, rows).begin());
  }
}

BloomStatus RowArray::Write(uint32_t rows, TableSink &sink) const {
  for (uint32_t row = 0; row < rows; row += kChunkRows) BLOOMKIT_TRY(sink.Append(Chunk(row, rows)));
  return sink.EndTable();
}

}  // namespace bloomkit::core
