#include "filter/sized_filter.h"

#include <algorithm>
#include <cmath>

#include "filter/sizing.h"

namespace bloomkit::core {

SizedFilter::SizedFilter(const Blueprint &blueprint, const Settings &settings,
                         std::span<Bits> tables)
    : Filter(blueprint, settings, tables[0].writable()),
      table_(concurrent ? Layout::kAtomicBits : LayoutOf(kind), std::move(tables[0]),
             blueprint.shapes[0].rounds),
      capacity_(blueprint.shapes[0].capacity) {}

TableShape SizedFilter::Shape(size_t /*table*/) const {
  return {.bits = table_.bits().size(), .capacity = capacity_, .rounds = table_.rounds()};
}

double SizedFilter::Room() const {
  constexpr double kPlenty = 0x1p60;
  if (capacity_ == 0) return kPlenty;
  const double limit = OverfullFrom(table_.design(hasher.wide()), capacity_);
  return std::min(kPlenty, limit - table_.SampleKeys());
}

BloomStatus SizedFilter::MeasureFill() {
  const double room = Room();
  const auto least = static_cast<double>(InsertsBetweenChecks(capacity_));
  countdown_.store(static_cast<int64_t>(std::max(room, least)), std::memory_order_relaxed);
  // Of racing threads, one that measured earlier must not undo a later one's finding.
  if (room < 0 || !concurrent) {
    status_.store(room < 0 ? BLOOM_OVERFULL : BLOOM_OK, std::memory_order_relaxed);
  }
  return status_.load(std::memory_order_relaxed);
}

BloomStatus SizedFilter::CountInserts(size_t inserts) {
  const auto spent = static_cast<int64_t>(inserts);
  int64_t left = countdown_.load(std::memory_order_relaxed) - spent;
  if (concurrent) {
    left = countdown_.fetch_sub(spent, std::memory_order_relaxed) - spent;
  } else {
    countdown_.store(left, std::memory_order_relaxed);
  }
  return left < 0 ? MeasureFill() : status_.load(std::memory_order_relaxed);
}

BloomStatus SizedFilter::InsertAndCount(Digest digest) {
  table_.Insert(digest);
  return CountInserts(1);
}

void SizedFilter::ForgetFill() {
  countdown_ = 0;
  status_ = BLOOM_OK;
}

BloomStatus SizedFilter::InsertMany(const KeyBatch &batch, uint8_t *is_new) {
  if (is_new == nullptr) {
    table_.InsertMany({batch, hasher}, threads);
  } else {
    table_.InsertIsNewMany({batch, hasher}, is_new);
  }
  return CountInserts(batch.count);
}

BloomStatus SizedFilter::RemoveMany(const KeyBatch &batch, uint8_t *removed) {
  std::array<uint8_t, 8192> own;
  bool all = true;
  for (size_t first = 0; first < batch.count; first += own.size()) {
    const std::span answers(removed == nullptr ? own.data() : removed + first,
                            std::min(own.size(), batch.count - first));
    table_.RemoveMany({batch, hasher, first, answers.size()}, answers.data());
    all = all && std::memchr(answers.data(), 0, answers.size()) == nullptr;
  }
  // Removals bring nearer the next measurement, which may lift the warning.
  if (status_ == BLOOM_OVERFULL) CountInserts(batch.count);
  return all ? BLOOM_OK : BLOOM_NOT_FOUND;
}

uint64_t SizedFilter::Occurrences(Digest digest) const {
  constexpr uint32_t kStuck = 15;
  const uint32_t least = table_.LeastCounter(digest);
  return least == kStuck ? BLOOM_UNBOUNDED : least;
}

void SizedFilter::Clear() {
  table_.bits().Clear();
  ForgetFill();
}

void SizedFilter::Fill() {
  table_.bits().Fill();
  ForgetFill();
}

BloomStatus SizedFilter::Merge(const Bits &other) {
  table_.bits().Combine(table_.union_op(), other);
  return MeasureFill();
}

void SizedFilter::Intersect(const Bits &other) {
  table_.bits().Combine(table_.intersection_op(), other);
  ForgetFill();
}

BloomStatus SizedFilter::Shrink(double new_rate) {
  const Survey survey = TakeSurvey(0);
  if (survey.rate > new_rate) return BLOOM_RATE_UNREACHABLE;
  const auto keys = std::max<uint64_t>(1, static_cast<uint64_t>(std::ceil(survey.keys)));
  if (const auto blocks = FewestBlocksByFolding(table_.design(hasher.wide()), keys, new_rate)) {
    BLOOMKIT_TRY(table_.Fold(*blocks));
  }
  rate = new_rate;
  capacity_ = std::clamp(CapacityOf(table_.design(hasher.wide()), rate),
                         std::min(keys, table_.bits().size()), table_.bits().size());
  ForgetFill();
  return BLOOM_OK;
}

}  // namespace bloomkit::core
