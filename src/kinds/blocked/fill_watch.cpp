#include "kinds/blocked/fill_watch.h"

#include <algorithm>

namespace bloomkit::core {

void FillWatch::Start(uint64_t capacity) {
  capacity_ = capacity;
  if (filter_.writable) limits_ = FindLimits();
  quiet_inserts_ = removals_ = 0;
  own_tally_.store(0, std::memory_order_relaxed);
  measure_at_.store(0, std::memory_order_relaxed);
}

FillWatch::Limits FillWatch::FindLimits() const {
  Limits limits{0x1p60, {UINT16_MAX, UINT16_MAX, UINT16_MAX, UINT16_MAX}};
  if (capacity_ == 0) return limits;
  const Design design = table_.design(filter_.hasher.wide());
  limits.keys = OverfullFrom(design, capacity_);
  for (size_t i = 0; i < limits.used_cells.size(); ++i) {
    limits.used_cells[i] = static_cast<uint16_t>(MostUsedCells(design, capacity_, 1U << 2 * i));
  }
  return limits;
}

// The sample holds over 10,000 probes when the table is full, for an error under 1%.
double FillWatch::SampleKeys() const {
  const uint64_t sample = std::min<uint64_t>(table_.blocks().count, 2048);
  return table_.KeysFor(table_.UsedCells(0, sample), sample);
}

// Often enough to notice keys that crowd into a sixteenth of the table, at little cost for each.
uint64_t FillWatch::InsertsBetweenLooks() const {
  if (capacity_ == 0) return INT32_MAX;
  return std::max({capacity_ / 256, std::min<uint64_t>(capacity_ / 8, 1024), uint64_t{1}});
}

bool FillWatch::IsCrowdedAt(uint64_t block, const Limits &limits) const {
  const uint32_t blocks = std::min(kRunBlocks, table_.blocks().count);
  const uint64_t first =
      std::min(block - block % kRunBlocks, uint64_t{table_.blocks().count} - blocks);
  std::array<uint16_t, kRunBlocks> used{};
  table_.CountEachBlock(first, {used.data(), blocks});
  bool crowded = false;
  size_t parts = used.size();
  BLOOMKIT_UNROLL
  for (const uint16_t limit : limits.used_cells) {
    uint16_t most = 0;
    for (size_t i = 0; i < parts; ++i) most = std::max(most, used[i]);
    crowded |= most > limit;
    parts /= 4;
    for (size_t i = 0; i < parts; ++i) {
      // The product's top 16 bits are the sum of four parts.
      uint64_t four = 0;
      std::memcpy(&four, &used[4 * i], sizeof four);
      used[i] = static_cast<uint16_t>(four * 0x0001000100010001 >> 48);
    }
  }
  return crowded;
}

bool FillWatch::IsCrowdedAnywhere(uint64_t blocks_apart, const Limits &limits) const {
  for (uint64_t block = 0; block < table_.blocks().count; block += blocks_apart) {
    if (IsCrowdedAt(block, limits)) return true;
  }
  return false;
}

bool FillWatch::IsOverfull(const BlockTable::Survey &survey) const {
  if (capacity_ == 0) return false;
  const Limits limits = FindLimits();
  const bool past_capacity = survey.keys > MostEstimated(table_.design(false), capacity_);
  return (past_capacity && survey.rate > filter_.rate) || SampleKeys() > limits.keys ||
         IsCrowdedAnywhere(kRunBlocks, limits);
}

// Returns the tally before. Not fetch_add, since the word is little-endian on every machine.
uint64_t FillWatch::AddToTally(uint64_t count) {
  uint64_t stored = tally_->load();
  while (LittleEndian(stored) < kOverfull &&
         !tally_->compare_exchange_weak(stored, LittleEndian(LittleEndian(stored) + count))) {
  }
  return LittleEndian(stored);
}

BloomStatus FillWatch::MarkOverfull() {
  tally_->fetch_or(LittleEndian(kOverfull));
  return BLOOM_OVERFULL;
}

BloomStatus FillWatch::MeasureIfDue(uint64_t tally) {
  if (tally < measure_at_.load(std::memory_order_relaxed)) return BLOOM_OK;
  return tally >= kOverfull ? BLOOM_OVERFULL : PlanNextMeasurement(tally, SampleKeys());
}

// The tally was read before the `keys` were measured, and writers add to it after their inserts. So
// the new `measure_at_` is safe however late it is stored.
BloomStatus FillWatch::PlanNextMeasurement(uint64_t tally, double keys) {
  const double room = limits_.keys - keys;
  if (room < 0) return MarkOverfull();
  uint64_t inserts = std::max(static_cast<uint64_t>(room), InsertsBetweenChecks(capacity_));
  // Several writers measure again after a third of the room, as their count is sampled. The room
  // holds 128 samples or more on average, and under a third of that less than once in 10^16 times.
  // The margin also covers inserts that a killed process never counted.
  if (filter_.concurrent) inserts /= 3;
  measure_at_.store(std::min(kOverfull, tally + inserts + 1), std::memory_order_relaxed);
  return BLOOM_OK;
}

// hash_of(i) is the first probe of insert i.
BloomStatus FillWatch::Count(uint64_t inserts, FunctionRef<uint64_t(size_t)> hash_of) {
  const uint64_t before = AddToTally(inserts);
  if (before >= kOverfull) return BLOOM_OVERFULL;
  const uint64_t between = InsertsBetweenLooks();
  const auto until_look = [=](uint64_t tally) {
    return between - 1 - (tally + between - 1) % between;
  };
  if (inserts >= between * DivideUp(table_.blocks().count, kRunBlocks)) {
    // For so large a batch, one scan is cheaper than a look every few keys.
    if (IsCrowdedAnywhere(kRunBlocks, limits_)) return MarkOverfull();
  } else {
    for (uint64_t i = until_look(before); i < inserts; i += between) {
      const uint64_t block = MultiplyHigh(hash_of(static_cast<size_t>(i)), table_.blocks().count);
      if (IsCrowdedAt(block, limits_)) return MarkOverfull();
    }
  }
  const uint64_t after = before + inserts;
  BLOOMKIT_TRY(MeasureIfDue(after));
  if (!filter_.concurrent) {
    quiet_inserts_ = std::min(until_look(after), measure_at_.load() - after - 1);
    tally_->store(LittleEndian(after + quiet_inserts_), std::memory_order_relaxed);
  }
  return BLOOM_OK;
}

BloomStatus FillWatch::CountInsert(Digest digest) {
  const auto hash_of = [=](size_t /*insert*/) { return digest.low; };
  if (!filter_.concurrent) return CountQuietInsert() ? BLOOM_OK : Count(1, hash_of);
  // One key in `weight` counts, for about 4,096 writes to the tally while the table fills. The pick
  // is unrelated to the key's block, and whoever chooses the keys does not know this address.
  const uint64_t pick = (digest.low ^ reinterpret_cast<uintptr_t>(this)) * 0xd6e8feb86659fd93;
  const uint64_t weight = std::max<uint64_t>(1, capacity_ / 4096);
  const bool picked = MultiplyHigh64(pick, weight) == 0;
  return picked ? Count(weight, hash_of) : MeasureIfDue(tally());
}

BloomStatus FillWatch::CountInserts(const Keys &keys) {
  const auto quiet = static_cast<size_t>(std::min<uint64_t>(keys.count, quiet_inserts_));
  if (quiet > 0) {
    quiet_inserts_ -= quiet;
    if (quiet == keys.count) return BLOOM_OK;
  }
  return Count(keys.count - quiet, [&](size_t i) { return keys.DigestOf(quiet + i).low; });
}

// Enough removals lift the warning.
void FillWatch::CountRemovals(size_t count) {
  if (tally() < kOverfull || (removals_ += count) <= InsertsBetweenChecks(capacity_)) return;
  removals_ = 0;
  if (SampleKeys() <= limits_.keys && !IsCrowdedAnywhere(kRunBlocks, limits_)) Start(capacity_);
}

BloomStatus FillWatch::MeasureAfterMerge() {
  if (quiet_inserts_ > 0) quiet_inserts_ = 0;
  const uint64_t before = AddToTally(2 * capacity_);  // so many that other processes measure too
  const uint64_t blocks_apart = std::max(kRunBlocks, table_.blocks().count / 32);
  if (before >= kOverfull || IsCrowdedAnywhere(blocks_apart, limits_)) return MarkOverfull();
  // Reading the whole table again is worth it only when the sample is past the capacity.
  const double keys = SampleKeys();
  const bool in_doubt = capacity_ > 0 && keys > 1.02 * static_cast<double>(capacity_);
  if (in_doubt && IsOverfull(table_.TakeSurvey(filter_.hasher.wide()))) return MarkOverfull();
  return PlanNextMeasurement(before + 2 * capacity_, keys);
}

}  // namespace bloomkit::core
