#include "kinds/window/window.h"

#include <algorithm>
#include <cmath>

namespace bloomkit::core {
namespace {

constexpr uint64_t kQuarters = 4;

// The directory starts with this, and goes on with the sets, oldest first.
TableEntry Clock(uint64_t window, uint64_t time) {
  return {.layout = TableLayout::kClock, .details = {window, time}};
}

// floor(4 * time / window) for a time within the first window, where the product may not fit.
uint64_t QuarterOf(uint64_t time, uint64_t window) {
  uint64_t quarter = 0;
  for (uint64_t k = 1; k < kQuarters; ++k) {
    if (time >= k * (window / kQuarters) + DivideUp(k * (window % kQuarters), kQuarters)) ++quarter;
  }
  return quarter;
}

}  // namespace

BloomStatus WindowFilter::Plan(const BloomFilterOptions &options, Blueprint &blueprint) {
  if (options.window == 0) return BLOOM_INVALID_SIZE;
  blueprint.WidenHashFor(GrowingSet::kKeysToHashFor);
  const GrowingSet::Promise promise{blueprint.rate / kMost, blueprint.wide_hash()};
  blueprint.tables.Add(Clock(options.window, 0));
  for (size_t older = 1; older < kMost; ++older) GrowingSet(promise).Describe(blueprint.tables);
  const uint64_t guess = options.keys / kQuarters + (options.keys % kQuarters > 0 ? 1 : 0);
  return GrowingSet::Plan(guess, promise, (options.flags & BLOOM_FLAG_CONCURRENT) != 0,
                          blueprint.tables);
}

BloomStatus WindowFilter::Summarize(const Blueprint &blueprint, BloomFilterPlan &plan) {
  GrowingSet::Summarize(blueprint.tables.all().subspan(kMost), plan);
  plan.rate = blueprint.rate;
  return BLOOM_OK;
}

bool WindowFilter::IsSound(const Blueprint &blueprint) {
  const TableEntry &clock = blueprint.tables[0];
  if (!blueprint.HasUsualHashAndRate() || clock.details[0] == 0 ||
      clock != Clock(clock.details[0], clock.details[1])) {
    return false;
  }
  auto rest = blueprint.tables.all().subspan(1);
  size_t entries = 0;
  for (size_t set = 0; set < kMost; ++set, rest = rest.subspan(entries)) {
    entries = GrowingSet::CountEntries(rest);
    // A summary, and at most one blocked table and the fingerprints' three.
    const bool has_two_blocked = entries > 2 && rest[2].layout != TableLayout::kFingerprints &&
                                 rest[2].layout != TableLayout::kChecks;
    if (entries == 0 || has_two_blocked) return false;
  }
  return rest.empty() && entries > 1;  // the newest needs a table to take keys
}

BloomStatus WindowFilter::MakeFrom(const Blueprint &blueprint, TableSource *source) {
  window_ = blueprint.tables[0].details[0];
  time_ = blueprint.tables[0].details[1];
  auto rest = blueprint.tables.all().subspan(1);
  return MakeSets([&](size_t /*number*/, GrowingSet &set) {
    const auto own = rest.first(GrowingSet::CountEntries(rest));
    rest = rest.subspan(own.size());
    return source == nullptr ? set.Init(own) : set.Read(own, *source);
  });
}

BloomStatus WindowFilter::Init(const Blueprint &blueprint) { return MakeFrom(blueprint, nullptr); }

BloomStatus WindowFilter::Read(const Blueprint &blueprint, TableSource &source) {
  return MakeFrom(blueprint, &source);
}

BloomStatus WindowFilter::CopyFrom(const WindowFilter &other) {
  const Pause pause(other);
  window_ = other.window_;
  time_ = other.time_.load();
  return CopySets(other);
}

BloomStatus WindowFilter::Describe(Directory &tables) const {
  const Pause pause(*this);
  tables.Add(Clock(window_, time_));
  DescribeSets(tables);
  return BLOOM_OK;
}

void WindowFilter::Survey(BloomFilterStats &stats) const {
  Generations::Survey(stats);
  stats.window = window_;
  stats.time = time_;
}

void WindowFilter::Clear() {
  const Pause pause(*this);
  for (size_t i = 0; i < kMost; ++i) {
    sets_[i]->Clear();
    if (i != newest_) sets_[i]->Trim();
  }
  NoteOlderStatus();
}

void WindowFilter::Fill() {
  const Pause pause(*this);
  newest().Fill();
}

// How many quarters begin after its time and by `now`, up to kMost.
size_t WindowFilter::QuartersUntil(uint64_t now) const {
  const uint64_t windows = std::min<uint64_t>(now / window_ - time_ / window_, kMost);
  const uint64_t quarters =
      kQuarters * windows + QuarterOf(now % window_, window_) - QuarterOf(time_ % window_, window_);
  return static_cast<size_t>(std::min<uint64_t>(quarters, kMost));
}

// From the smaller of the last two quarters that took keys, so that a burst sizes no later set.
// A guess that is too low only sends some keys to the fingerprints.
uint64_t WindowFilter::GuessNextQuarter() const {
  uint64_t least = UINT64_MAX;
  for (size_t number = kMost, seen = 0; number-- > 0 && seen < 2;) {
    if (const uint64_t keys = sets_[IndexOf(number)]->keys(); keys > 0) {
      least = std::min(least, keys);
      ++seen;
    }
  }
  // For fewer keys, planning a table would take longer than inserting them.
  constexpr uint64_t kFewestToPlanFor = 256;
  if (least < kFewestToPlanFor || least == UINT64_MAX) return 0;
  return least + least / 32 + 4 * static_cast<uint64_t>(std::sqrt(static_cast<double>(least)));
}

BloomStatus WindowFilter::MakeNextSet(uint64_t guess, Owned<GrowingSet> &set) const {
  Directory tables;
  BLOOMKIT_TRY(GrowingSet::Plan(guess, promise(), false, tables));
  BLOOMKIT_TRY(MakeOwned(set, promise()));
  return set->Init(tables.all());
}

BloomStatus WindowFilter::Advance(uint64_t now) {
  const Pause pause(*this);
  if (now < time_) return BLOOM_TIME_WENT_BACK;
  const size_t quarters = QuartersUntil(now);
  // A concurrent filter's sets are emptied in place, since other threads may be reading them.
  Owned<GrowingSet> next;
  if (quarters > 0 && !concurrent) {
    const uint64_t guess = quarters == kMost || newest().keys() == 0 ? 0 : GuessNextQuarter();
    if (MakeNextSet(guess, next) != BLOOM_OK) BLOOMKIT_TRY(MakeNextSet(0, next));
  }
  for (size_t i = 0; i < quarters; ++i) {
    newest().Trim();
    sets_[IndexOf(0)]->Expire();
    newest_ = IndexOf(0);
  }
  if (next != nullptr) sets_[newest_] = std::move(next);
  time_ = now;
  NoteOlderStatus();
  return BLOOM_OK;
}

}  // namespace bloomkit::core
