#include "store/tables.h"

#include <algorithm>

namespace bloomkit::core {

BloomStatus TableSource::Copy(const TableEntry &entry, Storage &storage) {
  const uint64_t size = Bits::BytesFor(entry.bits);
  storage = Storage();
  while (storage.size() < size) {
    const size_t done = storage.size();
    BLOOMKIT_TRY(storage.Resize(NextSize(done, size)));
    BLOOMKIT_TRY(stream_->Read({storage.data() + done, storage.size() - done}));
  }
  return SkipPadding(entry);
}

// A stream has no size to check its header against. So its table grows, by doubling, only as the
// bytes come, and a false header cannot make us allocate much.
uint64_t TableSource::NextSize(uint64_t done, uint64_t size) const {
  constexpr uint64_t kFirstStep = 64 << 10;
  return stream_->size() ? size : std::min(size, done + std::max(kFirstStep, done));
}

BloomStatus TableSource::SkipPadding(const TableEntry &entry) {
  std::array<uint8_t, kTableAlignment> padding{};
  const uint64_t size = entry.stored_bytes() - Bits::BytesFor(entry.bits);
  return stream_->Read({padding.data(), static_cast<size_t>(size)});
}

// A piece is read in place if its pages are in use already, as most are in a dense bitmap.
BloomStatus TableSource::TakeSparse(const TableEntry &entry, Bits &bits) {
  constexpr size_t kPieceWords = 32 * kPageWords;
  const uint64_t size = Bits::BytesFor(entry.bits);
  Storage scratch;
  size_t done = 0;
  do {
    if (done == bits.words()) {
      BLOOMKIT_TRY(bits.Resize(std::min(entry.bits, 8 * NextSize(uint64_t{8} * done, size))));
    }
    const Bits::Run piece{done, std::min(bits.words(), done + kPieceWords)};
    if (bits.FirstUsed(piece, bits).size() == piece.size()) {
      BLOOMKIT_TRY(stream_->Read({bits.bytes() + 8 * done, 8 * piece.size()}));
    } else {
      if (scratch.size() == 0) BLOOMKIT_TRY(scratch.Resize(8 * kPieceWords));
      BLOOMKIT_TRY(stream_->Read({scratch.data(), 8 * piece.size()}));
      bits.FillFrom(done, scratch.data(), piece.size());
    }
    done = piece.end;
  } while (done < size / 8);
  bits.ClearPadding();
  return SkipPadding(entry);
}

BloomStatus TableSource::Take(const TableEntry &entry, Bits &bits) {
  if (!borrows() && bits.density() == Density::kSparse) return TakeSparse(entry, bits);
  Storage storage;
  BLOOMKIT_TRY(Take(entry, storage));
  bits = Bits(std::move(storage), entry.bits);
  return BLOOM_OK;
}

BloomStatus TableSink::Put(const Bits &bits) {
  for (size_t done = 0; done < bits.whole_words();) {
    const Bits::Run used = bits.FirstUsed({done, bits.whole_words()}, bits);
    BLOOMKIT_TRY(AppendZeros(8 * (used.begin - done)));
    BLOOMKIT_TRY(Append({bits.bytes() + 8 * used.begin, 8 * used.size()}));
    done = used.end;
  }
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

BloomStatus TableSink::AppendZeros(size_t size) {
  // It is not const only because it would then take room in the library's file.
  static constinit std::array<uint8_t, size_t{64} << 10> zeros{};
  for (size_t done = 0; done < size; done += zeros.size()) {
    BLOOMKIT_TRY(Append({zeros.data(), std::min(zeros.size(), size - done)}));
  }
  return BLOOM_OK;
}

BloomStatus TableSink::EndTable() {
  return AppendZeros((kTableAlignment - past_boundary_) % kTableAlignment);
}

}  // namespace bloomkit::core
