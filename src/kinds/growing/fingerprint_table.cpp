// Keys and growth. fingerprint_contents.cpp has what goes through a whole table.
#include "kinds/growing/fingerprint_table.h"

#include <optional>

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

FingerprintView FingerprintTable::ViewAt(uint32_t count) const {
  FingerprintView view{.slot_chunks = slots_.chunks(), .search_fully = SearchFully, .table = this};
  view.SetCount(count);
  if (const Checks *const checks = published_checks_.load(std::memory_order_acquire)) {
    view.check_chunks = checks->rows.chunks();
    view.check_width = checks->width;
  }
  return view;
}

void FingerprintTable::Publish(uint32_t count) {
  published_checks_.store(checks_.get(), std::memory_order_release);
  count_.store(count, std::memory_order_release);
  splitting_up_to_.store(count, std::memory_order_relaxed);
  view_ = ViewAt(count);
  calls_ = CallsFor(view_);
}

BloomStatus FingerprintTable::Init(uint32_t buckets, uint32_t check_width) {
  if (check_width > 0) BLOOMKIT_TRY(MakeOwned(checks_, check_width));
  BLOOMKIT_TRY(Reserve(buckets));
  Publish(buckets);
  return BLOOM_OK;
}

uint64_t FingerprintTable::byte_size() const {
  const Locked locked(overflow_lock_);
  return uint64_t{buckets()} * (kCacheLine + CheckRow::BytesFor(check_width())) +
         overflow_.byte_size();
}

BloomStatus FingerprintTable::Pin() {
  BloomStatus status = slots_.Pin();
  if (status == BLOOM_OK && checks_ != nullptr) status = checks_->rows.Pin();
  pinned_ = status == BLOOM_OK;
  Publish(buckets());
  return status;
}

// ---- Keys ----

// A look-up takes no lock. An insert only fills an empty slot, so it cannot hide a key. A split
// moves keys, so an answer counts only if no split had reached the key's bucket by the end.
bool FingerprintTable::MayHaveMoved(const FingerprintView &view, Digest digest) const {
  return view.FingerprintOf(digest, false).node < splitting_up_to_.load(std::memory_order_relaxed);
}

BLOOMKIT_FLATTEN int FingerprintTable::TestBesideWriters(Digest digest) const {
  int present = 0;
  WaitUntil([&] {
    const uint32_t count = buckets();
    const FingerprintView view = ViewAt(count);
    [[maybe_unused]] const RacyReads racy;
    present = CallsFor(view).test(view, digest);
    FinishReads();
    return splitting_up_to_.load(std::memory_order_relaxed) == count || !MayHaveMoved(view, digest);
  });
  return present;
}

int FingerprintTable::AddBesideWriters(Digest digest) {
  const FingerprintView view = CurrentView();
  return CallsFor(view).add(view, digest);
}

void FingerprintTable::FindMany(Digests digests, size_t count, uint8_t *found) const {
  if (!pinned_) return calls_.find_many(view_, digests, count, found);
  const uint32_t before = buckets();
  const FingerprintView view = ViewAt(before);
  std::array<uint8_t, kRunKeys> answers{};
  [[maybe_unused]] const RacyReads racy;
  CallsFor(view).find_many(view, digests, count, answers.data());
  FinishReads();
  if (splitting_up_to_.load(std::memory_order_relaxed) != before) {
    for (size_t i = 0; i < count; ++i) {
      if (MayHaveMoved(view, digests[i])) answers[i] = static_cast<uint8_t>(Test(digests[i]));
    }
  }
  for (size_t i = 0; i < count; ++i) found[i] |= answers[i];
}

size_t FingerprintTable::AddMany(Digests digests, size_t count, uint8_t *found, uint64_t &room) {
  const FingerprintView view = CurrentView();
  return CallsFor(view).add_many(view, digests, count, found, room);
}

int FingerprintTable::SearchFully(const FingerprintView &view, Digest digest, bool adds) {
  const Fingerprint key = view.FingerprintOf(digest, view.check_width > 0);
  return static_cast<const FingerprintTable *>(view.table)->Search(view, key, adds) ? 1 : 0;
}

// Whether one entry matches every key that this one does. If not, and `adds`, it is added.
bool FingerprintTable::Search(const FingerprintView &view, Fingerprint entry, bool adds) const {
  const uint32_t row = RowOf(entry.node);
  uint32_t candidates = loops_.candidates(view.Slots(row), entry.slot);
  for (; candidates != 0; candidates &= candidates - 1) {
    const auto i = static_cast<uint32_t>(std::countr_zero(candidates));
    const uint16_t stored = SlotAt(view.Slots(row), i);
    if (stored == 0) break;
    if (SlotCovers(stored, entry.slot) && CheckCovers(view.CheckAt(row, i), entry.check))
      return true;
  }
  std::optional<Locked> locked;
  if (candidates == 0 && pinned_) locked.emplace(overflow_lock_);
  if (candidates == 0 && overflow_.Covers(entry)) return true;
  if (adds) Put(view, entry, static_cast<uint32_t>(std::countr_zero(candidates)));
  return false;
}

void FingerprintTable::Append(Fingerprint entry) {
  const uint8_t *const bucket = view_.Slots(RowOf(entry.node));
  uint32_t candidates = loops_.candidates(bucket, 1);
  const auto first = [&] { return static_cast<uint32_t>(std::countr_zero(candidates)); };
  while (candidates != 0 && SlotAt(bucket, first()) != 0) candidates &= candidates - 1;
  Put(view_, entry, first());
}

// In slot `i` of its bucket, or if that is kLineSlots, in the overflow.
void FingerprintTable::Put(const FingerprintView &view, Fingerprint entry, uint32_t i) const {
  if (i == kLineSlots) {
    if (overflow_.Add(entry) == BLOOM_OK) return;
    // Without memory, the only way to keep the key is to make its bucket match every key.
    saturated_ = true;
    entry = {entry.node, kVoidSlot, 0};
    i = 0;
  }
  if (view.check_width > 0) view.Checks(RowOf(entry.node)).Set(i, entry.check);
  StoreLittle(view.Slots(RowOf(entry.node)) + 2 * i, entry.slot);
}

// ---- Growth ----

BloomStatus FingerprintTable::Reserve(uint32_t buckets) {
  BloomStatus status = slots_.Reserve(buckets);
  if (status == BLOOM_OK && checks_ != nullptr) status = checks_->rows.Reserve(buckets);
  if (count_ > 0) Publish(count_);  // the chunks may have moved
  return status;
}

void FingerprintTable::SplitUpTo(uint32_t buckets) {
  constexpr uint32_t kLookahead = 16;
  splitting_up_to_.store(buckets, std::memory_order_relaxed);
  StartWrites();
  for (uint32_t node = count_; node < buckets; ++node) {
    if (node < buckets - kLookahead) {
      const uint32_t row = RowOf(node + kLookahead);
      core::Prefetch(view_.Slots(row));
      for (size_t at = 0; at < CheckRow::BytesFor(view_.check_width); at += kCacheLine) {
        core::Prefetch(view_.Checks(row).bytes + at);
      }
    }
    Split(node);
  }
  Publish(buckets);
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
  const Locked locked(overflow_lock_);
  overflow_.TakeAllOf(node, [&](Fingerprint entry) {
    ForEachChild(entry, [&](Fingerprint child) { Append(child); });
  });
}

BloomStatus FingerprintTable::Widen(uint32_t check_width) {
  if (check_width <= view_.check_width) return BLOOM_OK;
  Owned<Checks> wider;
  BLOOMKIT_TRY(MakeOwned(wider, check_width));
  // A thread that reads a pinned table may still believe it larger than it is.
  BLOOMKIT_TRY(wider->rows.Reserve(pinned_ ? slots_.capacity() - 1 : buckets()));
  if (pinned_) BLOOMKIT_TRY(wider->rows.Pin());
  const FingerprintView after{.check_chunks = wider->rows.chunks(), .check_width = check_width};
  for (uint32_t row = 0, rows = buckets(); view_.check_width > 0 && row < rows; ++row) {
    for (uint32_t i = 0; i < kLineSlots; ++i) after.Checks(row).Set(i, view_.Checks(row).Get(i));
  }
  if (pinned_) wider->narrower = std::move(checks_);
  checks_ = std::move(wider);
  Publish(buckets());
  return BLOOM_OK;
}

void FingerprintTable::Reset(uint32_t buckets) {
  buckets = std::min(buckets, this->buckets());
  slots_.Reset(buckets);
  for (Checks *checks = checks_.get(); checks != nullptr; checks = checks->narrower.get()) {
    checks->rows.Reset(buckets);
  }
  const Locked locked(overflow_lock_);
  overflow_.Clear();
  saturated_ = false;
  Publish(buckets);
}

void FingerprintTable::Fill() {
  for (uint32_t row = 0; row < buckets(); ++row) StoreLittle(view_.Slots(row), kVoidSlot);
}

}  // namespace bloomkit::core
