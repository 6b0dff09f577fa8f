#include "kinds/growing/row_array.h"

#include <algorithm>

namespace bloomkit::core {
namespace {

// Under this, a huge page that is mostly unused would be a large share of the array.
constexpr uint64_t kHugeFromBytes = 8 * kHugePage;

// From this size, the system's memory costs nothing until it is written, so it may as well come in
// whole chunks.
constexpr uint64_t kWholeChunkFromBytes = 128 << 10;

Density DensityFor(uint64_t array_bytes) {
  return array_bytes < kHugeFromBytes ? Density::kGradual : Density::kDense;
}

}  // namespace

std::span<uint8_t> RowArray::Chunk(uint32_t first_row, uint32_t rows) const {
  return {chunks()[first_row / kChunkRows],
          size_t{std::min(kChunkRows, rows - first_row)} * row_bytes_};
}

// A host's allocator counts every byte and may be slow to zero them, so its steps are small.
uint64_t RowArray::CapacityFor(uint32_t rows) const {
  const auto at_least = [&](uint32_t step) {
    return std::max(rows, std::min(capacity_ + step, kMaxRows));
  };
  const uint64_t end_of_chunk = RoundUp(rows, kChunkRows);
  if (HostAllocator() != nullptr) return std::min<uint64_t>(at_least(capacity_ / 4), end_of_chunk);
  const uint64_t doubled = at_least(capacity_);
  return doubled * row_bytes_ < kWholeChunkFromBytes
             ? doubled
             : RoundUp(at_least(capacity_ / 16), kChunkRows);
}

BloomStatus RowArray::AddExtent(uint32_t first_row, Storage storage) {
  const uint32_t capacity = first_row + static_cast<uint32_t>(storage.size() / row_bytes_);
  const uint64_t directory_bytes = DivideUp(capacity, kChunkRows) * sizeof(uint8_t *);
  BLOOMKIT_TRY(directory_.Resize(directory_bytes, Density::kGradual));
  Owned<Extent> extent;
  BLOOMKIT_TRY(MakeOwned(extent));
  if (capacity_ > first_row) {
    const auto rows = Chunk(first_row, capacity_);
    std::copy(rows.begin(), rows.end(), storage.data());
  }
  auto *chunk = reinterpret_cast<uint8_t **>(directory_.data()) + first_row / kChunkRows;
  for (size_t at = 0; at < storage.size(); at += size_t{kChunkRows} * row_bytes_) {
    *chunk++ = storage.data() + at;
  }
  if (newest_ != nullptr && newest_->first_row == first_row) {
    newest_.reset(std::exchange(newest_->older, nullptr));  // its rows have all been copied
  }
  *extent = {first_row, std::move(storage), newest_.release()};
  newest_.reset(extent.release());
  capacity_ = capacity;
  huge_bytes_ = 0;
  return BLOOM_OK;
}

// A page becomes huge once half of it is in use, as in a table of fixed size.
void RowArray::MakePagesHuge(uint32_t rows) {
  Storage &last = newest_->storage;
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
    const uint32_t first_row = capacity_ / kChunkRows * kChunkRows;
    const uint64_t capacity = CapacityFor(rows);
    Storage storage;
    BLOOMKIT_TRY(
        storage.Resize((capacity - first_row) * row_bytes_, DensityFor(capacity * row_bytes_)));
    BLOOMKIT_TRY(AddExtent(first_row, std::move(storage)));
  }
  MakePagesHuge(rows);
  return BLOOM_OK;
}

void RowArray::Zero() {
  huge_bytes_ = 0;
  for (Extent *extent = newest_.get(); extent != nullptr; extent = extent->older) {
    extent->storage.Discard();
  }
}

BloomStatus RowArray::Read(const TableEntry &entry, TableSource &source) {
  Storage table;
  BLOOMKIT_TRY(source.Take(entry, table));
  return AddExtent(0, std::move(table));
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
