#include "kinds/window/window.h"

#include <algorithm>
#include <cmath>

namespace bloomkit::core {
namespace {

constexpr uint64_t kQuarters = 4;

// The directory starts with this, and goes on with a set for each generation, oldest first.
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

// ---- Plans, files, copies and statistics ----

BloomStatus WindowFilter::Plan(const BloomFilterOptions &options, Blueprint &blueprint) {
  if (options.window == 0) return BLOOM_INVALID_SIZE;
  blueprint.WidenHashFor(GrowthBudget::kKeysToHashFor);
  blueprint.tables.Add(Clock(options.window, 0));
  for (size_t older = 1; older < kGenerations; ++older) {
    blueprint.tables.Add({.layout = TableLayout::kSummary});
  }
  const uint64_t guess = options.keys / kQuarters + (options.keys % kQuarters > 0 ? 1 : 0);
  return GrowingFilter::PlanSet(guess, blueprint.rate / kGenerations, blueprint.wide_hash(),
                                blueprint.tables);
}

BloomStatus WindowFilter::Summarize(const Blueprint &blueprint, BloomFilterPlan &plan) {
  GrowingFilter::SummarizeSet(blueprint.tables.all().subspan(kGenerations), plan);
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
  for (size_t set = 0; set < kGenerations; ++set, rest = rest.subspan(entries)) {
    entries = GrowingFilter::CountEntries(rest);
    // A summary, and at most one blocked table and the fingerprints' three.
    const bool has_two_blocked = entries > 2 && rest[2].layout != TableLayout::kFingerprints &&
                                 rest[2].layout != TableLayout::kChecks;
    if (entries == 0 || has_two_blocked) return false;
  }
  return rest.empty() && entries > 1;  // the newest needs a table to take keys
}

BloomStatus WindowFilter::MakeGeneration(Owned<GrowingFilter> &made) const {
  const Blueprint own{Kind::kGrowing, hasher.function,     hasher.seed,
                      hash_check,     rate / kGenerations, {}};
  return MakeOwned(made, own, Settings{false, 1, hasher.caller_hash, hasher.caller_context, {}});
}

BloomStatus WindowFilter::Open(const Blueprint &blueprint, TableSource *source) {
  window_ = blueprint.tables[0].details[0];
  time_ = blueprint.tables[0].details[1];
  has_advanced_ = time_ > 0;
  auto rest = blueprint.tables.all().subspan(1);
  for (Owned<GrowingFilter> &made : generations_) {
    const auto set = rest.first(GrowingFilter::CountEntries(rest));
    rest = rest.subspan(set.size());
    BLOOMKIT_TRY(MakeGeneration(made));
    BLOOMKIT_TRY(made->Open(set, source));
  }
  NoteOlderStatus();
  return BLOOM_OK;
}

BloomStatus WindowFilter::CopyFrom(const WindowFilter &other) {
  window_ = other.window_;
  time_ = other.time_;
  has_advanced_ = other.has_advanced_;
  for (size_t number = 0; number < kGenerations; ++number) {
    BLOOMKIT_TRY(MakeGeneration(generations_[number]));
    BLOOMKIT_TRY(generations_[number]->CopyFrom(other.generation(number)));
  }
  NoteOlderStatus();
  return BLOOM_OK;
}

BloomStatus WindowFilter::Describe(Directory &tables) const {
  tables.Add(Clock(window_, time_));
  for (size_t number = 0; number < kGenerations; ++number) generation(number).Describe(tables);
  return BLOOM_OK;
}

BloomStatus WindowFilter::Write(TableSink &sink) const {
  for (size_t number = 0; number < kGenerations; ++number) {
    BLOOMKIT_TRY(generation(number).Write(sink));
  }
  return BLOOM_OK;
}

uint64_t WindowFilter::ByteSize() const {
  uint64_t bytes = 0;
  for (const Owned<GrowingFilter> &each : generations_) bytes += each->ByteSize();
  return bytes;
}

void WindowFilter::Survey(BloomFilterStats &stats) const {
  GrowingFilter::Cells cells;
  stats.stages = 0;
  for (size_t number = 0; number < kGenerations; ++number) {
    generation(number).AddToStatistics(stats, cells);
  }
  stats.window = window_;
  stats.time = time_;
}

// ---- Keys ----

int WindowFilter::Test(Digest digest) const {
  int found = 0;
  for (const Owned<GrowingFilter> &each : generations_) found |= each->Test(digest);
  return found;
}

void WindowFilter::Prefetch(Digest digest) const {
  for (const Owned<GrowingFilter> &each : generations_) each->Prefetch(digest);
}

BloomStatus WindowFilter::TestMany(const Keys &keys, uint8_t *results) const {
  ForEachRun(keys, results, [&](Digests digests, size_t count, uint8_t *found) {
    for (const Owned<GrowingFilter> &each : generations_) each->FindRun(digests, count, found);
  });
  return BLOOM_OK;
}

BloomStatus WindowFilter::Insert(Digest digest) {
  newest().Insert(digest);
  return status();
}

BloomStatus WindowFilter::InsertIsNew(Digest digest, int &is_new) {
  newest().InsertIsNew(digest, is_new);
  for (const Owned<GrowingFilter> &each : generations_) {
    if (each.get() != &newest()) is_new &= 1 - each->Test(digest);
  }
  return status();
}

BloomStatus WindowFilter::InsertMany(const Keys &keys) {
  newest().InsertMany(keys);
  return status();
}

BloomStatus WindowFilter::InsertIsNewMany(const Keys &keys, uint8_t *is_new) {
  ForEachRun(keys, is_new, [&](Digests digests, size_t count, uint8_t *answers) {
    newest().AddRun(digests, count, answers);
    for (const Owned<GrowingFilter> &each : generations_) {
      if (each.get() != &newest()) each->FindRun(digests, count, answers);
    }
    Invert(answers, count);
  });
  return status();
}

void WindowFilter::Clear() {
  for (const Owned<GrowingFilter> &each : generations_) {
    each->Clear();
    if (each.get() != &newest()) each->Trim();
  }
  NoteOlderStatus();
}

void WindowFilter::Fill() { newest().Fill(); }

// ---- Time ----

void WindowFilter::NoteOlderStatus() {
  older_overfull_ =
      std::any_of(generations_.begin(), generations_.end(), [&](const Owned<GrowingFilter> &each) {
        return each.get() != &newest() && each->status() != BLOOM_OK;
      });
}

// How many quarters begin after its time and by `now`, up to kGenerations.
size_t WindowFilter::QuartersUntil(uint64_t now) const {
  const uint64_t windows = std::min<uint64_t>(now / window_ - time_ / window_, kGenerations);
  const uint64_t quarters =
      kQuarters * windows + QuarterOf(now % window_, window_) - QuarterOf(time_ % window_, window_);
  return static_cast<size_t>(std::min<uint64_t>(quarters, kGenerations));
}

// From the smaller of the last two quarters that took keys, so that a burst sizes no later one.
// A guess that is too low only sends some keys to the fingerprints.
uint64_t WindowFilter::GuessNextQuarter() const {
  uint64_t least = UINT64_MAX;
  for (size_t number = kGenerations, seen = 0; number-- > 0 && seen < 2;) {
    if (const uint64_t keys = generation(number).keys(); keys > 0) {
      least = std::min(least, keys);
      ++seen;
    }
  }
  // For fewer keys, planning a table would take longer than inserting them.
  constexpr uint64_t kFewestToPlanFor = 256;
  if (least < kFewestToPlanFor || least == UINT64_MAX) return 0;
  return least + least / 32 + 4 * static_cast<uint64_t>(std::sqrt(static_cast<double>(least)));
}

BloomStatus WindowFilter::StartGeneration(uint64_t guess, Owned<GrowingFilter> &made) const {
  BLOOMKIT_TRY(MakeGeneration(made));
  Directory tables;
  BLOOMKIT_TRY(GrowingFilter::PlanSet(guess, made->rate, hasher.wide(), tables));
  return made->Open(tables.all(), nullptr);
}

BloomStatus WindowFilter::Advance(uint64_t now) {
  if (now < time_) return BLOOM_TIME_WENT_BACK;
  // The first call only sets the clock, so that the keys before it count as inserted at `now`.
  const size_t quarters = has_advanced_ ? QuartersUntil(now) : 0;
  Owned<GrowingFilter> next;
  if (quarters > 0) {
    const uint64_t guess =
        quarters == kGenerations || newest().keys() == 0 ? 0 : GuessNextQuarter();
    if (StartGeneration(guess, next) != BLOOM_OK) BLOOMKIT_TRY(StartGeneration(0, next));
  }
  for (size_t i = 0; i < quarters; ++i) {
    newest().Trim();
    generation(0).Expire();
    newest_ = IndexOf(0);
  }
  if (next != nullptr) generations_[newest_] = std::move(next);
  time_ = now;
  has_advanced_ = true;
  NoteOlderStatus();
  return BLOOM_OK;
}

}  // namespace bloomkit::core
