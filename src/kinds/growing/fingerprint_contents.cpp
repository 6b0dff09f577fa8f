// Copying, storing, surveying and merging whole tables of fingerprints.
#include <cmath>

#include "filter/side_table.h"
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

// `entry` is from a table of at most `buckets` buckets. Calls `visit` with each entry that
// splitting that table up to `buckets` would turn it into.
template <class Visitor>
void ForEachDescendant(Fingerprint entry, uint32_t buckets, const Visitor &visit) {
  std::array<Fingerprint, 33> pending;  // at most one for each level of the tree
  pending[0] = entry;
  for (size_t count = 1; count > 0;) {
    const Fingerprint next = pending[--count];
    if (next.node >= buckets) {
      visit(next);
    } else {
      ForEachChild(next, [&](Fingerprint child) { pending[count++] = child; });
    }
  }
}

}  // namespace

BloomStatus FingerprintTable::CopyFrom(const FingerprintTable &other) {
  BLOOMKIT_TRY(Init(other.buckets_, other.check_width()));
  if (other.packed_ != nullptr) {
    CopyRowsFrom(*other.packed_);
  } else {
    slots_.CopyFrom(other.slots_, buckets_);
    if (check_width() > 0) checks_.CopyFrom(other.checks_, buckets_);
  }
  saturated_ = other.saturated_;
  return overflow_.CopyFrom(other.overflow_);
}

uint32_t FingerprintTable::BucketsIn(const TableEntry &slots) {
  return static_cast<uint32_t>(slots.bits / kBucketBits);
}

std::array<TableEntry, 3> FingerprintTable::DescribeEmpty(uint32_t buckets, uint32_t check_width) {
  return {TableEntry{.bits = buckets * kBucketBits, .layout = TableLayout::kFingerprints},
          TableEntry{.bits = uint64_t{buckets} * kLineSlots * check_width,
                     .width = check_width,
                     .layout = TableLayout::kChecks},
          TableEntry{.layout = TableLayout::kSide}};
}

std::array<TableEntry, 3> FingerprintTable::Describe() const {
  std::array<TableEntry, 3> entries = DescribeEmpty(buckets(), check_width());
  entries[2] = overflow_.Describe();
  return entries;
}

bool FingerprintTable::IsSound(std::span<const TableEntry, 3> entries) {
  const uint32_t buckets = BucketsIn(entries[0]);
  const uint32_t width = entries[1].width;
  const std::array<TableEntry, 3> expected = DescribeEmpty(buckets, width);
  return buckets >= kFewestBuckets && buckets <= RowArray::kMaxRows && width != 1 &&
         width <= kMostCheckWidth && entries[0] == expected[0] && entries[1] == expected[1] &&
         SideTable::IsSound(entries[2]);
}

BloomStatus FingerprintTable::Write(TableSink &sink) const {
  FingerprintTable unpacked;
  if (packed_ != nullptr) BLOOMKIT_TRY(unpacked.CopyFrom(*this));
  const FingerprintTable &whole = packed_ != nullptr ? unpacked : *this;
  BLOOMKIT_TRY(whole.slots_.Write(buckets(), sink));
  if (check_width() > 0) BLOOMKIT_TRY(whole.checks_.Write(buckets(), sink));
  return overflow_.Write(sink);
}

BloomStatus FingerprintTable::Open(std::span<const TableEntry, 3> entries, TableSource *source) {
  buckets_ = BucketsIn(entries[0]);
  const uint32_t width = entries[1].width;
  if (source == nullptr) return Init(buckets_, width);
  BLOOMKIT_TRY(slots_.Read(entries[0], *source));
  checks_ = RowArray(CheckRow::BytesFor(width));
  if (width > 0) BLOOMKIT_TRY(checks_.Read(entries[1], *source));
  UpdateView();
  return overflow_.Read(entries[2], *source, [&](Fingerprint entry) {
    const uint32_t node = entry.node;
    return node >= buckets_ && node - buckets_ < buckets_ && entry.check >> width == 0 &&
           SlotAt(view_.Slots(RowOf(node)), kLineSlots - 1) != 0;
  });
}

template <class Visitor>
void FingerprintTable::ForEachOf(uint32_t node, const Visitor &visit) const {
  const uint32_t row = RowOf(node);
  for (uint32_t i = 0; i < kLineSlots; ++i) {
    const uint16_t slot = SlotIn(row, i);
    if (slot == 0) return;
    visit(Fingerprint{node, slot, CheckIn(row, i)});
  }
  overflow_.ForEachOf(node, visit);
}

FingerprintTable::Survey FingerprintTable::TakeSurvey() const {
  Survey survey;
  for (uint32_t count = buckets(), node = count; node - count < count; ++node) {
    double matched = 0;
    ForEachOf(node, [&](Fingerprint entry) {
      matched += ShareMatched(entry.slot, entry.check);
      ++survey.used_slots;
    });
    survey.rate += ShareOf(node) * std::min(1.0, matched);
  }
  return survey;
}

bool FingerprintTable::IsEmpty() const {
  for (uint32_t row = 0, rows = buckets(); row < rows; ++row) {
    if (SlotIn(row, 0) != 0) return false;
  }
  return true;
}

// This table first grows to the other's size, since entries can be split but not joined. It then
// counts the entries that it lacks, and grows for those before it takes any. They come bucket by
// bucket, so growing on the way would let the first buckets overflow.
BloomStatus FingerprintTable::Absorb(const FingerprintTable &other, uint64_t &keys) {
  saturated_ = false;
  BLOOMKIT_TRY(Widen(other.check_width()));
  BLOOMKIT_TRY(GrowTo(other.buckets()));
  const auto for_each_lacking = [&](OverflowTable::Visit visit) {
    for (uint32_t count = other.buckets(), node = count; node - count < count; ++node) {
      other.ForEachOf(node, [&](Fingerprint theirs) {
        ForEachDescendant(theirs, buckets(), [&](Fingerprint entry) {
          if (!Search(entry, false)) visit(entry);
        });
      });
    }
  };
  for_each_lacking([&](Fingerprint /*entry*/) { ++keys; });
  if (keys > KeysFor(buckets())) BLOOMKIT_TRY(GrowTo(BucketsFor(keys)));
  for_each_lacking([&](Fingerprint entry) { Append(entry); });
  return saturated_ ? BLOOM_NO_MEMORY : BLOOM_OK;
}

}  // namespace bloomkit::core
