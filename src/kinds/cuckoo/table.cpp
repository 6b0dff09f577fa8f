#include "kinds/cuckoo/table.h"

#include <cmath>

namespace bloomkit::core {
namespace {

using Entry = SideTable::Entry;

// Up to the capacity a key needs a few moves at most. From kCrowdedPercent of the slots a search
// would be long and often in vain, so only one move is tried.
constexpr uint32_t kMostMoves = 200;
constexpr uint64_t kCrowdedPercent = 95;
// In a large table that is this full, prefetching the moves of keys to come saves about a sixth.
constexpr uint64_t kBusyPercent = 65;
constexpr uint64_t kLookAheadFromBytes = 8 << 20;

// How many slots may hold further copies of a print: enough for the keys that collide by chance,
// and too few for repeated keys to crowd the others out.
uint64_t MostTwins(CuckooShape shape, uint64_t capacity) {
  const auto keys = static_cast<double>(capacity);
  const double expected = std::min(keys, keys * keys / 2 / shape.spots());
  return static_cast<uint64_t>(expected + 6 * std::sqrt(expected)) + 4;
}

// It stops at 0, since a damaged file may have given a tally that is too low.
void CountDown(uint64_t &tally, uint64_t by = 1) { tally -= std::min(tally, by); }

// As the file format has it.
uint64_t PlaceOf(uint64_t bucket_number, uint64_t print) { return print ^ bucket_number << 32; }
uint64_t PrintOf(const Entry &entry) { return entry.place ^ entry.tag << 32; }

auto *Find(auto &side, const Entry &like) { return side.Find(like.place, like.tag); }

void Trim(SideTable &side) { side.empty() ? side.Clear() : side.Trim(); }

}  // namespace

CuckooTable::CuckooTable(CuckooShape shape, uint64_t capacity, Bits bits, SideTable side,
                         Tally tally)
    : buckets_(bits.bytes(), shape.buckets, shape.width),
      loops_(&ActiveLoops<CuckooLoops>().For(buckets_)),
      tally_(tally),
      capacity_(capacity),
      most_twins_(MostTwins(shape, capacity)),
      bits_(std::move(bits)),
      side_(std::move(side)) {
  side_.ForEach([&](const Entry &entry) {
    if (loops_->count(buckets_, SpotOf(entry)) == 0) ++homeless_;
  });
}

bool CuckooTable::IsSound(CuckooShape shape, const Entry &entry) {
  return entry.tag < shape.buckets && entry.tag % 2 == 0 && PrintOf(entry) != 0 &&
         PrintOf(entry) >> (shape.width - 1) <= 1;
}

BloomStatus CuckooTable::CopyFrom(const CuckooTable &from) {
  Bits bits;
  SideTable side;
  BLOOMKIT_TRY(bits.CopyFrom(from.bits_));
  BLOOMKIT_TRY(side.CopyFrom(from.side_));
  *this = CuckooTable(from.shape(), from.capacity_, std::move(bits), std::move(side), from.tally_);
  return BLOOM_OK;
}

// Clamped, so that a table which was loaded with wrong tallies still saves a valid file.
CuckooTable::Tally CuckooTable::tally() const {
  return {std::min(tally_.spots, buckets_.slots() + side_.size()),
          std::min(tally_.twins, buckets_.slots()), tally_.stuck};
}

double CuckooTable::fill() const {
  if (tally_.stuck == UINT64_MAX) return 1;
  return static_cast<double>(std::min(UsedSlots(), buckets_.slots())) /
         static_cast<double>(buckets_.slots());
}

void CuckooTable::Clear() {
  bits_.Clear();
  side_.Clear();
  tally_ = {};
  homeless_ = removes_since_housing_ = 0;
}

// ---- Spots in the side table, where they go by their even bucket ----

Entry CuckooTable::EntryFor(const Spot &spot, uint64_t copies) const {
  const uint64_t first = spot.first / buckets_.bucket_bits();
  const uint64_t even = first % 2 == 0 ? first : spot.second / buckets_.bucket_bits();
  return {PlaceOf(even, spot.print), even, copies};
}

Spot CuckooTable::SpotIn(uint64_t bucket, uint64_t print) const {
  return {bucket, loops_->other_bucket(buckets_, bucket, print), print};
}

Spot CuckooTable::SpotOf(const Entry &entry) const {
  return SpotIn(entry.tag * buckets_.bucket_bits(), PrintOf(entry));
}

uint64_t CuckooTable::StuckBit(const Spot &spot) const {
  return uint64_t{1} << (EntryFor(spot, 0).tag / 2 + spot.print) % 64;
}

// Whether there was memory for it.
bool CuckooTable::SetAside(const Spot &spot, uint64_t copies) {
  const Entry fresh = EntryFor(spot, copies);
  if (Entry *const entry = Find(side_, fresh)) {
    entry->value = AddCounts(entry->value, copies);
    return true;
  }
  if (side_.Add(fresh) == BLOOM_OK) return true;
  tally_.stuck |= StuckBit(spot);
  return false;
}

// ---- One key ----

bool CuckooTable::Insert(Digest digest) {
  if (!BucketsHoldEverySpot() || !loops_->place_one(buckets_, digest)) {
    return Add(loops_->locate(buckets_, digest));
  }
  ++tally_.spots;
  return true;
}

uint64_t CuckooTable::Copies(const Spot &spot) const {
  if (IsStuck(spot)) return BLOOM_UNBOUNDED;
  const uint32_t held = loops_->count(buckets_, spot);
  const bool may_be_aside = held == 0 ? homeless_ != 0 : !side_.empty();
  const Entry *const entry = may_be_aside ? Find(side_, EntryFor(spot, 0)) : nullptr;
  return entry == nullptr ? held : AddCounts(held, entry->value);
}

bool CuckooTable::Add(const Spot &spot) {
  const uint32_t held = loops_->count(buckets_, spot);
  const bool takes_twin = held < kBucketSlots && tally_.twins < most_twins_;
  // A repeat that cannot be a twin goes in the side table, whatever it has there already.
  const uint64_t before = held > 0 && !takes_twin && !IsStuck(spot) ? held : Copies(spot);
  if (before == 0) {
    ++tally_.spots;
    Place(spot);
  } else if (takes_twin && before == held) {
    ++tally_.twins;
    Place(spot);
  } else if (before != BLOOM_UNBOUNDED) {
    SetAside(spot, 1);
  }
  return before == 0;
}

void CuckooTable::Place(Spot spot) {
  const bool crowded = UsedSlots() * 100 > buckets_.slots() * kCrowdedPercent;
  if (loops_->place(buckets_, spot, crowded ? 1 : kMostMoves)) return;
  // The spot is now that of the print which was left over.
  const bool kept = SetAside(spot, 1);
  if (loops_->count(buckets_, spot) != 0) {
    CountDown(tally_.twins);
  } else if (kept) {
    ++homeless_;
  } else {
    CountDown(tally_.spots);
  }
}

// Copies leave the side table first, so a remove never makes a spot homeless.
bool CuckooTable::Subtract(const Spot &spot) {
  if (IsStuck(spot)) return true;
  if (homeless_ != 0) HouseTheHomeless();
  Entry *const entry = side_.empty() ? nullptr : Find(side_, EntryFor(spot, 0));
  if (entry == nullptr) {
    const uint32_t held = loops_->take(buckets_, spot);
    if (held != 0) CountDown(held == 1 ? tally_.spots : tally_.twins);
    return held != 0;
  }
  if (entry->value == 1) {
    side_.Erase(entry);
    Trim(side_);
    if (loops_->count(buckets_, spot) == 0) {
      --homeless_;
      CountDown(tally_.spots);
    }
  } else if (entry->value != BLOOM_UNBOUNDED) {
    --entry->value;
  }
  return true;
}

// Gives the slots that removes have freed to homeless spots, so that a filter which was overfull
// regains its size and speed. It waits for enough removes to pay for a pass over the side table.
void CuckooTable::HouseTheHomeless() {
  if (tally_.spots > capacity_ || ++removes_since_housing_ < side_.size() / 2 + 16) return;
  removes_since_housing_ = 0;
  SideTable rest;
  if (rest.Reserve(side_.size()) != BLOOM_OK) return;
  side_.ForEachInOrder([&](Entry entry) {
    Spot spot = SpotOf(entry);
    if (entry.value != BLOOM_UNBOUNDED && loops_->count(buckets_, spot) == 0 &&
        loops_->place(buckets_, spot, 1)) {
      --homeless_;
      --entry.value;
    }
    if (entry.value != 0) static_cast<void>(rest.Add(entry));  // room was reserved
  });
  side_ = std::move(rest);
  Trim(side_);
}

// ---- Batches ----

template <class Visit>
void CuckooTable::StreamKeys(const Keys &keys, const Visit &visit) const {
  DigestArrays<Spots::kKeys> digests;
  const auto locate = [&](size_t first, size_t count, Spots &spots) {
    const Digests some = keys.Hash(first, count, digests);
    if (count == Spots::kKeys) return loops_->locate_many(buckets_, some, spots);
    DigestArrays<Spots::kKeys> padded{};
    std::copy_n(some.lows, count, padded.lows.data());
    if (some.highs != nullptr) std::copy_n(some.highs, count, padded.highs.data());
    loops_->locate_many(buckets_, {padded.lows.data(), padded.highs.data()}, spots);
  };
  StreamSpots(buckets_, keys.count, locate, visit);
}

void CuckooTable::TestMany(const Keys &keys, uint8_t *results) const {
  StreamKeys(keys, [&](const SpotGroup &group) {
    uint8_t *const answers = results + group.first;
    if (group.count == Spots::kKeys) {
      loops_->test_many(buckets_, group.spots, group.later, answers);
    } else {
      std::array<uint8_t, Spots::kKeys> all;
      loops_->test_many(buckets_, group.spots, group.later, all.data());
      std::copy_n(all.data(), group.count, answers);
    }
    if (BucketsHoldEverySpot()) return;
    for (size_t i = 0; i < group.count; ++i) {
      if (answers[i] == 0 && Copies(group.spots[i]) != 0) answers[i] = 1;
    }
  });
}

void CuckooTable::AddGroup(const SpotGroup &group, uint8_t *is_new) {
  if (group.next != nullptr && bits_.size() / 8 >= kLookAheadFromBytes &&
      UsedSlots() * 100 > buckets_.slots() * kBusyPercent) {
    loops_->prefetch_moves(buckets_, *group.next);
  }
  if (is_new != nullptr) std::fill_n(is_new, group.count, 1);
  for (size_t i = 0; i < group.count; ++i) {
    if (BucketsHoldEverySpot()) {
      const size_t stop = loops_->place_many(buckets_, group.spots, group.later, i, group.count);
      tally_.spots += stop - std::exchange(i, stop);
      if (i == group.count) break;
    } else if (group.later != nullptr) {
      PrefetchBuckets(buckets_, (*group.later)[i]);
    }
    if (!Add(group.spots[i]) && is_new != nullptr) is_new[i] = 0;
  }
}

void CuckooTable::InsertMany(const Keys &keys, uint8_t *is_new) {
  StreamKeys(keys, [&](const SpotGroup &group) {
    AddGroup(group, is_new == nullptr ? nullptr : is_new + group.first);
  });
}

bool CuckooTable::RemoveMany(const Keys &keys, uint8_t *removed) {
  bool all = true;
  StreamKeys(keys, [&](const SpotGroup &group) {
    if (removed != nullptr) std::fill_n(removed + group.first, group.count, 1);
    for (size_t i = 0; i < group.count; ++i) {
      if (BucketsHoldEveryCopy()) {
        const size_t stop = loops_->take_many(buckets_, group.spots, group.later, i, group.count);
        CountDown(tally_.spots, stop - std::exchange(i, stop));
        if (i == group.count) break;
      } else if (group.later != nullptr) {
        PrefetchBuckets(buckets_, (*group.later)[i]);
      }
      if (Subtract(group.spots[i])) continue;
      all = false;
      if (removed != nullptr) removed[group.first + i] = 0;
    }
  });
  return all;
}

// ---- Two tables ----

// Streams the spot of each slot in use, as a batch for the buckets `into`.
template <class Visit>
void CuckooTable::StreamSlots(const Buckets &into, const Visit &visit) const {
  // In parts, whose counts fit a size_t.
  const uint64_t part_bits = uint64_t{buckets_.bucket_bits()} << 12;
  for (uint64_t start = 0; start < buckets_.bits(); start += part_bits) {
    const uint64_t end = std::min(start + part_bits, buckets_.bits());
    size_t used = 0;
    for (uint64_t at = start; at < end; at += buckets_.width)
      used += buckets_.PrintAt(at) != 0 ? 1U : 0U;
    uint64_t bit = start;
    const auto locate = [&](size_t /*first*/, size_t count, Spots &spots) {
      if (count < Spots::kKeys) spots = {};
      for (size_t i = 0; i < count; bit += buckets_.width) {
        const uint64_t print = buckets_.PrintAt(bit);
        if (print != 0) spots.Set(i++, SpotIn(bit - bit % buckets_.bucket_bits(), print));
      }
    };
    StreamSpots(into, used, locate, visit);
  }
}

void CuckooTable::Merge(const CuckooTable &other) {
  tally_.stuck |= other.tally_.stuck;
  other.StreamSlots(buckets_, [&](const SpotGroup &group) { AddGroup(group, nullptr); });
  other.side_.ForEachInOrder([&](const Entry &entry) {
    const Spot spot = SpotOf(entry);
    Add(spot);
    if (entry.value > 1 && !IsStuck(spot)) SetAside(spot, entry.value - 1);
  });
}

double CuckooTable::CountSpotsNotIn(const CuckooTable &other) const {
  double spots = 0;
  StreamSlots(other.buckets_, [&](const SpotGroup &group) {
    for (size_t i = 0; i < group.count; ++i) {
      if (group.later != nullptr) {
        PrefetchBuckets(buckets_, (*group.later)[i]);
        PrefetchBuckets(other.buckets_, (*group.later)[i]);
      }
      // Twins share their spot's count of 1.
      if (other.Copies(group.spots[i]) == 0) spots += 1.0 / loops_->count(buckets_, group.spots[i]);
    }
  });
  side_.ForEach([&](const Entry &entry) {
    const Spot spot = SpotOf(entry);
    if (loops_->count(buckets_, spot) == 0 && other.Copies(spot) == 0) ++spots;
  });
  return spots;
}

}  // namespace bloomkit::core
