// Keys and growth. fingerprint_contents.cpp has what reads or writes a whole table.
#include "kinds/growing/fingerprint_table.h"

#include <cmath>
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

// The fences of a sequence lock. ThreadSanitizer knows no fences, and passes over those reads.
void StartWrites() {
#ifndef BLOOMKIT_THREAD_SANITIZER
  std::atomic_thread_fence(std::memory_order_release);
#endif
}

void FinishReads() {
#ifndef BLOOMKIT_THREAD_SANITIZER
  std::atomic_thread_fence(std::memory_order_acquire);
#endif
}

}  // namespace

uint32_t FingerprintTable::BucketsFor(uint64_t keys) {
  const uint64_t buckets = std::min(keys, KeysFor(RowArray::kMaxRows)) * 2 / 37 + 1;
  return static_cast<uint32_t>(std::clamp<uint64_t>(buckets, kFewestBuckets, RowArray::kMaxRows));
}

double FingerprintTable::RateOfKey(uint32_t buckets, uint32_t check_width) {
  // Full buckets get more keys and more look-ups alike, which costs 4%. The rest is a margin.
  constexpr double kUnevenness = 1.05;
  const uint32_t bits = kSlotBits + (check_width == 0 ? 0 : check_width - 1);
  return std::ldexp(kUnevenness / buckets, -static_cast<int>(bits));
}

FingerprintView FingerprintTable::ViewOf(uint32_t count) const {
  FingerprintView view{.slot_chunks = slots_.chunks(), .overflow = &overflow_};
  view.SetCount(count);
  if (const Checks *const checks = checks_.load(std::memory_order_acquire)) {
    view.check_chunks = checks->rows.chunks();
    view.check_width = checks->width;
  }
  return view;
}

void FingerprintTable::Publish(uint32_t count) {
  checks_.store(own_checks_.get(), std::memory_order_release);
  count_.store(count, std::memory_order_release);
  splitting_up_to_.store(count, std::memory_order_relaxed);
  view_ = ViewOf(count);
  calls_ = &CallsFor(view_);
}

BloomStatus FingerprintTable::Init(uint32_t buckets, uint32_t check_width) {
  if (check_width > 0) BLOOMKIT_TRY(MakeOwned(own_checks_, check_width));
  BLOOMKIT_TRY(Reserve(buckets));
  Publish(buckets);
  return BLOOM_OK;
}

uint32_t FingerprintTable::check_width() const {
  const Checks *const checks = checks_.load(std::memory_order_acquire);
  return checks == nullptr ? 0 : checks->width;
}

uint64_t FingerprintTable::byte_size() const {
  const Locked locked(side_lock_);
  return uint64_t{buckets()} * (kCacheLine + CheckRow::BytesFor(check_width())) + side_.byte_size();
}

BloomStatus FingerprintTable::Pin() {
  BloomStatus status = slots_.Pin();
  if (status == BLOOM_OK && own_checks_ != nullptr) status = own_checks_->rows.Pin();
  pinned_ = status == BLOOM_OK;
  Publish(buckets());
  return status;
}

// ---- Keys ----

// A look-up takes no lock. An insert only fills an empty slot, so it cannot hide a key. A split
// can, so "absent" counts only if no split had reached the key's bucket by the end.
bool FingerprintTable::MayHaveMoved(const FingerprintView &view, Digest digest) const {
  return view.SpotOf(PointOf(digest)).node < splitting_up_to_.load(std::memory_order_relaxed);
}

int FingerprintTable::TestBesideWriters(Digest digest) const {
  int present = 0;
  WaitUntil([&] {
    const uint32_t count = buckets();
    const FingerprintView view = ViewOf(count);
    [[maybe_unused]] const RacyReads racy;
    present = CallsFor(view).test(view, digest);
    FinishReads();
    return splitting_up_to_.load(std::memory_order_relaxed) == count || present != 0 ||
           !MayHaveMoved(view, digest);
  });
  return present;
}

int FingerprintTable::AddBesideWriters(Digest digest) {
  const FingerprintView view = ViewOf(buckets());
  return CallsFor(view).add(view, digest);
}

void FingerprintTable::FindMany(Digests digests, size_t count, uint8_t *found) const {
  if (!pinned_) return calls_->find_many(view_, digests, count, found);
  const uint32_t before = buckets();
  const FingerprintView view = ViewOf(before);
  [[maybe_unused]] const RacyReads racy;
  CallsFor(view).find_many(view, digests, count, found);
  FinishReads();
  if (splitting_up_to_.load(std::memory_order_relaxed) == before) return;
  for (size_t i = 0; i < count; ++i) {
    if (MayHaveMoved(view, digests[i])) found[i] |= static_cast<uint8_t>(Test(digests[i]));
  }
}

size_t FingerprintTable::AddMany(Digests digests, size_t count, uint8_t *found, uint64_t &room) {
  const FingerprintView view = ViewOf(buckets());
  return CallsFor(view).add_many(view, digests, count, found, room);
}

bool FingerprintTable::operator()(NodeSlot spot, uint64_t check, bool may_add) const {
  std::optional<Locked> locked;
  if (pinned_) locked.emplace(side_lock_);
  const auto matches = [=](const SideTable::Entry &entry) {
    return SlotCovers(static_cast<uint16_t>(entry.value), spot.slot) &&
           CheckCovers(entry.tag, check);
  };
  if (side_.Of(spot.node).Find(spot.node, matches) != nullptr) return true;
  if (may_add) SetAside(spot, check);
  return false;
}

// Without memory, the only way to keep the key is to make its bucket match every key.
void FingerprintTable::SetAside(NodeSlot spot, uint64_t check) const {
  if (side_.Of(spot.node).Add({spot.node, check, spot.slot}) == BLOOM_OK) return;
  const FingerprintView view = ViewOf(buckets());
  if (view.check_width > 0) view.Checks(RowOf(spot.node)).Set(0, 0);
  StoreLittle(view.Slots(RowOf(spot.node)), kVoidSlot);
  ++saturated_;
}

void FingerprintTable::Append(NodeSlot spot, uint64_t check) {
  uint8_t *const bucket = view_.Slots(RowOf(spot.node));
  for (uint32_t rest = loops_.candidates(bucket, 1); rest != 0; rest &= rest - 1) {
    const auto i = static_cast<uint32_t>(std::countr_zero(rest));
    if (SlotAt(bucket, i) != 0) continue;
    if (view_.check_width > 0) view_.Checks(RowOf(spot.node)).Set(i, check);
    return StoreLittle(bucket + 2 * i, spot.slot);
  }
  SetAside(spot, check);
}

// ---- Growth ----

BloomStatus FingerprintTable::Reserve(uint32_t buckets) {
  BloomStatus status = slots_.Reserve(buckets);
  if (status == BLOOM_OK && own_checks_ != nullptr) status = own_checks_->rows.Reserve(buckets);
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
      Prefetch(view_.Slots(row));
      if (view_.check_width > 0) Prefetch(view_.Checks(row).bytes);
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
  if (was_full) SplitOverflow(node);
}

// In ascending order, so that the result does not depend on where the side table has put them.
void FingerprintTable::SplitOverflow(uint32_t node) {
  const Locked locked(side_lock_);
  while (SideTable::Entry *const found = side_.Of(node).FindLeast(node)) {
    const SideTable::Entry entry = *found;
    side_.Of(node).Erase(found);
    ForEachChild({node, static_cast<uint16_t>(entry.value)},
                 [&](NodeSlot child) { Append(child, entry.tag); });
  }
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
  if (pinned_) wider->narrower = std::move(own_checks_);
  own_checks_ = std::move(wider);
  Publish(buckets());
  return BLOOM_OK;
}

void FingerprintTable::Reset(uint32_t buckets) {
  buckets = std::min(buckets, this->buckets());
  slots_.Reset(buckets);
  for (Checks *checks = own_checks_.get(); checks != nullptr; checks = checks->narrower.get()) {
    checks->rows.Reset(buckets);
  }
  const Locked locked(side_lock_);
  side_.Clear();
  saturated_ = 0;
  Publish(buckets);
}

void FingerprintTable::Fill() {
  for (uint32_t row = 0; row < buckets(); ++row) StoreLittle(view_.Slots(row), kVoidSlot);
}

}  // namespace bloomkit::core
