// Keys and growth. fingerprint_contents.cpp has what goes through a whole table.
#include "kinds/growing/fingerprint_table.h"

namespace bloomkit::core {
namespace {

// Moves the checks of the slots in `wanted` to the front of `to`, which may be `from`.
void PackChecks(CheckRow from, uint32_t wanted, CheckRow to) {
  std::array<uint8_t, CheckRow::BytesFor(FingerprintTable::kMostCheckWidth) + 8> packed{};
  uint8_t *next = packed.data();
  uint64_t pending = 0;
  uint32_t pending_bits = 0;
  for (; wanted != 0; wanted &= wanted - 1) {
    pending |= from.Get(static_cast<uint32_t>(std::countr_zero(wanted))) << pending_bits;
    pending_bits += from.width;
    StoreLittle(next, pending);
    next += pending_bits / 8;
    pending = pending_bits == 64 ? 0 : pending >> (pending_bits & ~7U);
    pending_bits %= 8;
  }
  std::copy_n(packed.data(), CheckRow::BytesFor(from.width), to.bytes);
}

}  // namespace

uint32_t FingerprintTable::BucketsFor(uint64_t keys) {
  const uint64_t buckets = std::min(keys, KeysFor(RowArray::kMaxRows)) * 2 / 37 + 1;
  return static_cast<uint32_t>(std::clamp<uint64_t>(buckets, kFewestBuckets, RowArray::kMaxRows));
}

void FingerprintTable::UpdateView() {
  view_.slot_chunks = slots_.chunks();
  view_.check_chunks = checks_.chunks();
  view_.check_width = checks_.row_bytes() / CheckRow::BytesFor(1);
  view_.SetCount(buckets_);
  if (packed_ == nullptr) calls_ = view_.check_width == 0 ? loops_.plain : loops_.checked;
}

BloomStatus FingerprintTable::Init(uint32_t buckets, uint32_t check_width) {
  buckets_ = buckets;
  checks_ = RowArray(CheckRow::BytesFor(check_width));
  return Reserve(buckets);
}

uint64_t FingerprintTable::byte_size() const {
  if (packed_ != nullptr) return packed_->byte_size() + overflow_.byte_size();
  return uint64_t{buckets_} * (kCacheLine + checks_.row_bytes()) + overflow_.byte_size();
}

// ---- Keys ----

int FingerprintTable::SearchFully(const FingerprintView &view, Digest digest, bool adds) {
  const Fingerprint key = view.FingerprintOf(digest, view.check_width > 0);
  return static_cast<const FingerprintTable *>(view.table)->Search(key, adds) ? 1 : 0;
}

// As in FingerprintLoops. A packed row's first empty slot is just past its end.
uint32_t FingerprintTable::Candidates(uint32_t row, uint16_t slot) const {
  if (packed_ == nullptr) return loops_.candidates(view_.Slots(row), slot);
  return loops_.candidates(packed_->Slots(row), slot) |
         static_cast<uint32_t>(uint64_t{1} << packed_->Length(row));
}

// Returns whether a stored entry matches every key that `entry` does. If not, `adds` stores it.
bool FingerprintTable::Search(Fingerprint entry, bool adds) const {
  const uint32_t row = RowOf(entry.node);
  uint32_t candidates = Candidates(row, entry.slot);
  for (; candidates != 0; candidates &= candidates - 1) {
    const auto i = static_cast<uint32_t>(std::countr_zero(candidates));
    const uint16_t stored = SlotIn(row, i);
    if (stored == 0) break;
    if (SlotCovers(stored, entry.slot) && CheckCovers(CheckIn(row, i), entry.check)) return true;
  }
  if (candidates == 0 && overflow_.Covers(entry)) return true;
  if (adds) Put(entry, static_cast<uint32_t>(std::countr_zero(candidates)));
  return false;
}

// Stores the entry in its bucket's first empty slot. The rows must not be packed.
void FingerprintTable::Append(Fingerprint entry) {
  const uint8_t *const bucket = view_.Slots(RowOf(entry.node));
  uint32_t candidates = loops_.candidates(bucket, 1);
  const auto first = [&] { return static_cast<uint32_t>(std::countr_zero(candidates)); };
  while (candidates != 0 && SlotAt(bucket, first()) != 0) candidates &= candidates - 1;
  Put(entry, first());
}

void FingerprintTable::Put(Fingerprint entry, uint32_t i) const {
  if (TryPut(entry, i) == BLOOM_OK) return;
  // Without memory, the only way to keep the key is to make its bucket match every key.
  saturated_ = true;
  TryPut({entry.node, kVoidSlot, 0}, 0);
}

// Stores the entry in slot `i`, or in the overflow if `i` is kLineSlots. Slot 0 cannot fail.
BloomStatus FingerprintTable::TryPut(Fingerprint entry, uint32_t i) const {
  if (i == kLineSlots) return overflow_.Add(entry);
  const uint32_t row = RowOf(entry.node);
  if (packed_ != nullptr) return packed_->Set(row, i, entry.slot, entry.check);
  if (view_.check_width > 0) view_.Checks(row).Set(i, entry.check);
  StoreLittle(view_.Slots(row) + 2 * i, entry.slot);
  return BLOOM_OK;
}

// ---- Growth ----

BloomStatus FingerprintTable::Reserve(uint32_t buckets) {
  BloomStatus status = slots_.Reserve(buckets);
  if (status == BLOOM_OK && checks_.row_bytes() > 0) status = checks_.Reserve(buckets);
  UpdateView();  // the chunks may have moved
  return status;
}

BloomStatus FingerprintTable::GrowTo(uint32_t buckets) {
  constexpr uint32_t kLookahead = 16;
  if (buckets <= buckets_) return BLOOM_OK;
  BLOOMKIT_TRY(Unpack());
  BLOOMKIT_TRY(Reserve(buckets));
  for (uint32_t node = buckets_; node < buckets; ++node) {
    if (node < buckets - kLookahead) {
      const uint32_t row = RowOf(node + kLookahead);
      core::Prefetch(view_.Slots(row));
      for (size_t at = 0; at < CheckRow::BytesFor(view_.check_width); at += kCacheLine) {
        core::Prefetch(view_.Checks(row).bytes + at);
      }
    }
    Split(node);
  }
  buckets_ = buckets;
  UpdateView();
  return BLOOM_OK;
}

void FingerprintTable::Split(uint32_t node) {
  const uint32_t row = RowOf(node);
  const SplitSlots went = loops_.split(view_.Slots(row), view_.Slots(node));
  if (view_.check_width > 0) {
    PackChecks(view_.Checks(row), went.odd, view_.Checks(node));
    PackChecks(view_.Checks(row), went.even, view_.Checks(row));
  }
  const bool was_full = (went.even | went.odd) >> (kLineSlots - 1) != 0;
  if (!was_full) return;
  overflow_.TakeAllOf(node, [&](Fingerprint entry) {
    ForEachChild(entry, [&](Fingerprint child) { Append(child); });
  });
}

BloomStatus FingerprintTable::Widen(uint32_t check_width) {
  if (check_width <= view_.check_width) return BLOOM_OK;
  BLOOMKIT_TRY(Unpack());
  RowArray wider(CheckRow::BytesFor(check_width));
  BLOOMKIT_TRY(wider.Reserve(buckets_));
  const FingerprintView after{.check_chunks = wider.chunks(), .check_width = check_width};
  for (uint32_t row = 0, rows = buckets(); view_.check_width > 0 && row < rows; ++row) {
    for (uint32_t i = 0; i < kLineSlots; ++i) after.Checks(row).Set(i, view_.Checks(row).Get(i));
  }
  checks_ = std::move(wider);
  UpdateView();
  return BLOOM_OK;
}

void FingerprintTable::Clear(uint32_t buckets) {
  buckets_ = buckets;
  slots_.Zero();
  checks_.Zero();
  overflow_.Clear();
  saturated_ = false;
  UpdateView();
}

void FingerprintTable::Fill() {
  for (uint32_t row = 0; row < buckets(); ++row) StoreLittle(view_.Slots(row), kVoidSlot);
}

}  // namespace bloomkit::core
