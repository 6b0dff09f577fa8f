// A table of fingerprints whose rows are packed. See packed_rows.h.
#include "kinds/growing/fingerprint_table.h"

namespace bloomkit::core {
namespace {

// The kernels' loops need whole rows. A packed table stays in the cache, so it does without them.

int TestPacked(const FingerprintView &view, Digest digest) {
  return view.search_fully(view, digest, false);
}

int AddPacked(const FingerprintView &view, Digest digest) {
  return view.search_fully(view, digest, true);
}

void FindManyPacked(const FingerprintView &view, Digests digests, size_t count, uint8_t *found) {
  for (size_t i = 0; i < count; ++i) found[i] |= static_cast<uint8_t>(TestPacked(view, digests[i]));
}

size_t AddManyPacked(const FingerprintView &view, Digests digests, size_t count, uint8_t *found,
                     uint64_t &room) {
  for (size_t i = 0; i < count; ++i) {
    if (found[i] == 0)
      found[i] = static_cast<uint8_t>(view.search_fully(view, digests[i], room > 0));
    if (found[i] != 0) continue;
    if (room == 0) return i;
    --room;
  }
  return count;
}

}  // namespace

void FingerprintTable::Pack() {
  Owned<PackedRows> packed;
  if (packed_ != nullptr || buckets_ != PackedRows::kRows || MakeOwned(packed) != BLOOM_OK ||
      packed->Init(check_width()) != BLOOM_OK) {
    return;
  }
  for (uint32_t row = 0; row < buckets_; ++row) {
    for (uint32_t i = 0; i < kLineSlots && SlotIn(row, i) != 0; ++i) {
      if (packed->Set(row, i, SlotIn(row, i), CheckIn(row, i)) != BLOOM_OK) return;
    }
    // A file may have a gap in a full row. Cutting the row there would strand its overflow.
    if (packed->Length(row) < kLineSlots && SlotIn(row, kLineSlots - 1) != 0) return;
  }
  packed_ = std::move(packed);
  slots_ = RowArray(slots_.row_bytes());
  checks_ = RowArray(checks_.row_bytes());
  calls_ = {TestPacked, AddPacked, FindManyPacked, AddManyPacked};
}

BloomStatus FingerprintTable::Unpack() {
  if (packed_ == nullptr) return BLOOM_OK;
  BLOOMKIT_TRY(Reserve(buckets_));
  const Owned<PackedRows> packed = std::move(packed_);
  UpdateView();
  CopyRowsFrom(*packed);
  return BLOOM_OK;
}

void FingerprintTable::CopyRowsFrom(const PackedRows &packed) {
  for (uint32_t row = 0; row < buckets_; ++row) {
    std::copy_n(packed.Slots(row), 2 * packed.Length(row), view_.Slots(row));
    for (uint32_t i = 0; check_width() > 0 && i < packed.Length(row); ++i) {
      view_.Checks(row).Set(i, packed.CheckAt(row, i));
    }
  }
}

}  // namespace bloomkit::core
