// Copying, storing, surveying and merging whole tables of fingerprints.
#include <cmath>

#include "kinds/growing/fingerprint_table.h"

namespace bloomkit::core {
namespace {

constexpr uint64_t kBucketBits = 8 * kCacheLine;

// The share of all keys that fall in a node: its width, over the slope of PointOf there.
double ShareOf(uint32_t node) {
  const double width = 1.0 / std::bit_floor(node);
  return width * 1.5 / std::sqrt(3 * (node + 0.5) * width - 2);
}

// The share of its bucket's keys that an entry matches.
double ShareMatched(uint16_t slot, uint64_t check) {
  const auto lowest_bit = static_cast<uint32_t>(slot & -slot);
  return lowest_bit / (kVoidSlot * static_cast<double>(std::bit_floor(check | 1)));
}

}  // namespace

BloomStatus FingerprintTable::CopyFrom(const FingerprintTable &other) {
  const uint32_t count = other.buckets();
  BLOOMKIT_TRY(slots_.CopyFrom(other.slots_, count));
  if (other.own_checks_ != nullptr) {
    BLOOMKIT_TRY(MakeOwned(own_checks_, other.own_checks_->width));
    BLOOMKIT_TRY(own_checks_->rows.CopyFrom(other.own_checks_->rows, count));
  }
  saturated_ = other.saturated_.load();
  Publish(count);
  return side_.CopyFrom(other.side_);
}

uint32_t FingerprintTable::BucketsIn(const TableEntry &first) {
  return static_cast<uint32_t>(first.bits / kBucketBits);
}

std::array<TableEntry, 3> FingerprintTable::Describe(uint32_t buckets, uint32_t check_width) {
  return {TableEntry{.bits = buckets * kBucketBits, .layout = TableLayout::kFingerprints},
          TableEntry{.bits = uint64_t{buckets} * kLineSlots * check_width,
                     .precision = check_width,
                     .layout = TableLayout::kChecks},
          SideTable().Describe()};
}

std::array<TableEntry, 3> FingerprintTable::Describe() const {
  std::array<TableEntry, 3> entries = Describe(buckets(), check_width());
  entries[2] = side_.Describe();
  return entries;
}

bool FingerprintTable::IsSound(std::span<const TableEntry, 3> entries) {
  const uint32_t buckets = BucketsIn(entries[0]);
  const uint32_t width = entries[1].precision;
  const std::array<TableEntry, 3> expected = Describe(buckets, width);
  return buckets >= kFewestBuckets && buckets <= RowArray::kMaxRows && width != 1 &&
         width <= kMostCheckWidth && entries[0] == expected[0] && entries[1] == expected[1] &&
         SideTable::IsSound(entries[2]);
}

BloomStatus FingerprintTable::Write(TableSink &sink) const {
  BLOOMKIT_TRY(slots_.Write(buckets(), sink));
  if (own_checks_ != nullptr) BLOOMKIT_TRY(own_checks_->rows.Write(buckets(), sink));
  return side_.Write(sink);
}

BloomStatus FingerprintTable::Read(std::span<const TableEntry, 3> entries, TableSource &source) {
  const uint32_t count = BucketsIn(entries[0]);
  const uint32_t width = entries[1].precision;
  BLOOMKIT_TRY(slots_.Read(entries[0], source));
  if (width > 0) {
    BLOOMKIT_TRY(MakeOwned(own_checks_, width));
    BLOOMKIT_TRY(own_checks_->rows.Read(entries[1], source));
  }
  Publish(count);
  return side_.Read(entries[2], source, [&](const SideTable::Entry &entry) {
    return entry.place >= count && entry.place - count < count && entry.value <= UINT16_MAX &&
           entry.tag >> width == 0 &&
           SlotAt(view_.Slots(RowOf(static_cast<uint32_t>(entry.place))), kLineSlots - 1) != 0;
  });
}

template <class Visitor>
void FingerprintTable::ForEachEntry(const Visitor &visit) const {
  const uint32_t count = buckets();
  const FingerprintView view = ViewOf(count);
  for (uint32_t node = count; node - count < count; ++node) {
    const uint32_t row = RowOf(node);
    const uint8_t *const bucket = view.Slots(row);
    for (uint32_t i = 0; i < kLineSlots && SlotAt(bucket, i) != 0; ++i) {
      visit(NodeSlot{node, SlotAt(bucket, i)}, view.check_width == 0 ? 0 : view.Checks(row).Get(i));
    }
  }
  side_.ForEach([&](const SideTable::Entry &entry) {
    visit(NodeSlot{static_cast<uint32_t>(entry.place), static_cast<uint16_t>(entry.value)},
          entry.tag);
  });
}

FingerprintTable::Survey FingerprintTable::TakeSurvey() const {
  Survey survey;
  uint32_t node = 0;
  double matched = 0;
  const auto end_bucket = [&] {
    if (node != 0) survey.rate += ShareOf(node) * std::min(1.0, matched);
  };
  ForEachEntry([&](NodeSlot spot, uint64_t check) {
    if (spot.node != node) {
      end_bucket();
      node = spot.node;
      matched = 0;
    }
    matched += ShareMatched(spot.slot, check);
    ++survey.used_slots;
  });
  end_bucket();
  return survey;
}

template <class Visitor>
void FingerprintTable::ForEachSpotOf(NodeSlot theirs, const Visitor &visit) const {
  std::array<NodeSlot, 33> pending;  // at most one for each level of the tree
  pending[0] = theirs;
  for (size_t count = 1; count > 0;) {
    const NodeSlot spot = pending[--count];
    if (spot.node >= buckets()) {
      visit(spot);
    } else {
      ForEachChild(spot, [&](NodeSlot child) { pending[count++] = child; });
    }
  }
}

bool FingerprintTable::Covers(NodeSlot spot, uint64_t check) const {
  const uint32_t row = RowOf(spot.node);
  const uint8_t *const bucket = view_.Slots(row);
  for (uint32_t rest = loops_.candidates(bucket, spot.slot); rest != 0; rest &= rest - 1) {
    const auto i = static_cast<uint32_t>(std::countr_zero(rest));
    if (SlotAt(bucket, i) == 0) return false;
    const uint64_t stored = view_.check_width == 0 ? 0 : view_.Checks(row).Get(i);
    if (SlotCovers(SlotAt(bucket, i), spot.slot) && CheckCovers(stored, check)) return true;
  }
  return (*this)(spot, check, false);
}

BloomStatus FingerprintTable::GrowTo(uint32_t count) {
  if (count <= buckets()) return BLOOM_OK;
  BLOOMKIT_TRY(Reserve(count));
  SplitUpTo(count);
  return BLOOM_OK;
}

// The other's entries come bucket by bucket, so the table must have its final size before it takes
// any, or the first buckets would overflow. It must be no smaller than the other, or they would not
// fit its slots.
BloomStatus FingerprintTable::Absorb(const FingerprintTable &other, uint64_t &keys) {
  const uint32_t saturated = saturated_;
  BLOOMKIT_TRY(Widen(other.check_width()));
  BLOOMKIT_TRY(GrowTo(other.buckets()));
  const auto for_each_lacking = [&](const auto &visit) {
    other.ForEachEntry([&](NodeSlot theirs, uint64_t check) {
      ForEachSpotOf(theirs, [&](NodeSlot spot) {
        if (!Covers(spot, check)) visit(spot, check);
      });
    });
  };
  for_each_lacking([&](NodeSlot /*spot*/, uint64_t /*check*/) { ++keys; });
  if (keys > KeysFor(buckets())) BLOOMKIT_TRY(GrowTo(BucketsFor(keys)));
  for_each_lacking([&](NodeSlot spot, uint64_t check) { Append(spot, check); });
  return saturated_ == saturated ? BLOOM_OK : BLOOM_NO_MEMORY;
}

}  // namespace bloomkit::core
