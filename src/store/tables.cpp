#include "store/tables.h"

#include <algorithm>

namespace bloomkit::core {

BloomStatus TableSource::Take(const TableEntry &entry, Storage &storage) {
  const uint64_t size = Bits::BytesFor(entry.bits);
  if (borrows()) {
    storage = Storage::Borrow(next_, static_cast<size_t>(size));
    next_ += entry.stored_bytes();
    return BLOOM_OK;
  }
  // A stream's header is not believed: its table grows, by doubling, only as the bytes come.
  constexpr uint64_t kFirstStep = 64 << 10;
  storage = Storage();
  while (storage.size() < size) {
    const size_t done = storage.size();
    const uint64_t step = stream_->size() ? size : std::max<uint64_t>(kFirstStep, done);
    BLOOMKIT_TRY(storage.Resize(std::min(size, done + step)));
    BLOOMKIT_TRY(stream_->Read({storage.data() + done, storage.size() - done}));
  }
  std::array<uint8_t, kTableAlignment> padding{};
  return stream_->Read({padding.data(), static_cast<size_t>(entry.stored_bytes() - size)});
}

BloomStatus TableSource::Take(const TableEntry &entry, Bits &bits) {
  Storage storage;
  BLOOMKIT_TRY(Take(entry, storage));
  bits = Bits(std::move(storage), entry.bits);
  return BLOOM_OK;
}

BloomStatus TableSink::Put(const Bits &bits) {
  BLOOMKIT_TRY(Append({bits.bytes(), bits.whole_words() * 8}));
  std::array<uint8_t, 8> last{};
  StoreLittle(last.data(), bits.Word(bits.whole_words()));
  return Put({last.data(), 8 * (bits.words() - bits.whole_words())});
}

BloomStatus TableSink::Put(std::span<const uint8_t> bytes) {
  BLOOMKIT_TRY(Append(bytes));
  return EndTable();
}

BloomStatus TableSink::Append(std::span<const uint8_t> bytes) {
  past_boundary_ = (past_boundary_ + bytes.size()) % kTableAlignment;
  return sink_.Write(bytes);
}

BloomStatus TableSink::EndTable() {
  constexpr std::array<uint8_t, kTableAlignment> kZeros{};
  return Append({kZeros.data(), (kTableAlignment - past_boundary_) % kTableAlignment});
}

}  // namespace bloomkit::core
