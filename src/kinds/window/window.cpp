#include "kinds/window/window.h"

#include <algorithm>
#include <cmath>

namespace bloomkit::core {
namespace {

constexpr uint64_t kQuarters = 4;

// The directory starts with this, and goes on with a set for each generation, oldest first.
TableEntry ClockEntry(uint64_t window, uint64_t time) {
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
  blueprint.tables.Add(ClockEntry(options.window, 0));
  for (size_t older = 1; older < kGenerations; ++older) {
    blueprint.tables.Add(Summary{}.entry());
  }
  const uint64_t guess = options.keys / kQuarters + (options.keys % kQuarters > 0 ? 1 : 0);
  return SetEntries::Plan(guess, blueprint.rate / kGenerations, blueprint.wide_hash(),
                          blueprint.tables);
}

BloomStatus WindowFilter::Summarize(const Blueprint &blueprint, BloomFilterPlan &plan) {
  SetEntries(blueprint.tables.all().subspan(kGenerations)).Summarize(plan);
  plan.rate = blueprint.rate;
  return BLOOM_OK;
}

bool WindowFilter::IsSound(const Blueprint &blueprint) {
  const TableEntry &clock = blueprint.tables[0];
  if (!blueprint.HasUsualHashAndRate() || clock.details[0] == 0 ||
      clock != ClockEntry(clock.details[0], clock.details[1])) {
    return false;
  }
  auto rest = blueprint.tables.all().subspan(1);
  for (size_t number = 1; number <= kGenerations; ++number) {
    const SetEntries set(rest);
    const bool takes_keys = number == kGenerations;
    if (!set.IsSound() || set.stages.size() > 1 || (takes_keys && !set.has_table())) return false;
    rest = set.rest;
  }
  return rest.empty();
}

BloomStatus WindowFilter::Open(const Blueprint &blueprint, TableSource *source) {
  window_ = blueprint.tables[0].details[0];
  time_ = blueprint.tables[0].details[1];
  clock_ = time_ > 0 ? Clock::kStored : Clock::kUnset;
  auto rest = blueprint.tables.all().subspan(1);
  for (GrowingSet &each : generations_) {
    const SetEntries set(rest);
    BLOOMKIT_TRY(each.Open(set, source));
    rest = set.rest;
  }
  NoteOlderStatus();
  return BLOOM_OK;
}

BloomStatus WindowFilter::CopyFrom(const WindowFilter &other) {
  window_ = other.window_;
  time_ = other.time_;
  clock_ = other.clock_;
  BLOOMKIT_TRY(undated_.CopyFrom(other.undated_));
  for (size_t number = 0; number < kGenerations; ++number) {
    BLOOMKIT_TRY(generations_[number].CopyFrom(other.generations_[number]));
  }
  NoteOlderStatus();
  return BLOOM_OK;
}

BloomStatus WindowFilter::Describe(Directory &tables) const {
  // A file cannot say which keys are undated. With a time of 0 all are, so that none is lost.
  const bool is_dated = clock_ != Clock::kUnset && !undated_.has_table();
  tables.Add(ClockEntry(window_, is_dated ? time_ : 0));
  for (const GrowingSet &each : generations_) each.Describe(tables);
  return BLOOM_OK;
}

BloomStatus WindowFilter::Write(TableSink &sink) const {
  for (const GrowingSet &each : generations_) BLOOMKIT_TRY(each.Write(sink));
  return BLOOM_OK;
}

uint64_t WindowFilter::ByteSize() const {
  uint64_t bytes = undated_.ByteSize();
  for (const GrowingSet &each : generations_) bytes += each.ByteSize();
  return bytes;
}

void WindowFilter::Survey(BloomFilterStats &stats) const {
  GrowingSet::SurveyAll(generations_, stats);
  stats.window = window_;
  stats.time = time_;
}

// ---- Keys ----

int WindowFilter::Test(Digest digest) const {
  int found = 0;
  for (const GrowingSet &each : generations_) found |= each.Test(digest);
  return found;
}

void WindowFilter::Prefetch(Digest digest) const {
  for (const GrowingSet &each : generations_) each.Prefetch(digest);
}

BloomStatus WindowFilter::TestMany(const Keys &keys, uint8_t *results) const {
  ForEachRun(keys, results, [&](Digests digests, size_t count, uint8_t *found) {
    for (const GrowingSet &each : generations_) each.FindRun(digests, count, found);
  });
  return BLOOM_OK;
}

BloomStatus WindowFilter::Insert(Digest digest) {
  if (PrepareUndated()) undated_.Insert(digest);
  newest().Insert(digest);
  return status();
}

BloomStatus WindowFilter::InsertIsNew(Digest digest, int &is_new) {
  if (PrepareUndated()) undated_.Insert(digest);
  newest().InsertIsNew(digest, is_new);
  for (const GrowingSet &each : older()) is_new &= 1 - each.Test(digest);
  return status();
}

BloomStatus WindowFilter::InsertMany(const Keys &keys) {
  if (keys.count > 0 && PrepareUndated()) undated_.InsertMany(keys);
  newest().InsertMany(keys);
  return status();
}

BloomStatus WindowFilter::InsertIsNewMany(const Keys &keys, uint8_t *is_new) {
  if (keys.count > 0 && PrepareUndated()) undated_.InsertMany(keys);
  ForEachRun(keys, is_new, [&](Digests digests, size_t count, uint8_t *answers) {
    newest().AddRun(digests, count, answers);
    for (const GrowingSet &each : older()) each.FindRun(digests, count, answers);
    Invert(answers, count);
  });
  return status();
}

void WindowFilter::Clear() {
  undated_ = NoTables();
  for (GrowingSet &each : generations_) {
    each.Clear();
    if (&each != &newest()) each.Trim();
  }
  NoteOlderStatus();
}

void WindowFilter::Fill() {
  if (PrepareUndated()) undated_.Fill();
  newest().Fill();
}

// ---- Time ----

void WindowFilter::NoteOlderStatus() {
  const auto sets = older();
  older_overfull_ = std::any_of(sets.begin(), sets.end(),
                                [](const GrowingSet &each) { return each.status() != BLOOM_OK; });
}

// How many quarters begin between the filter's time and `now`, up to kGenerations.
size_t WindowFilter::QuartersUntil(uint64_t now) const {
  const uint64_t windows = std::min<uint64_t>(now / window_ - time_ / window_, kGenerations);
  const uint64_t quarters =
      kQuarters * windows + QuarterOf(now % window_, window_) - QuarterOf(time_ % window_, window_);
  return static_cast<size_t>(std::min<uint64_t>(quarters, kGenerations));
}

// The guess follows the smaller of the last two quarters that took keys, to ignore a single burst.
// A guess that is too low only sends some keys to the fingerprints.
uint64_t WindowFilter::GuessNextQuarter() const {
  uint64_t least = UINT64_MAX;
  for (size_t number = kGenerations, seen = 0; number-- > 0 && seen < 2;) {
    if (const uint64_t keys = generations_[number].keys(); keys > 0) {
      least = std::min(least, keys);
      ++seen;
    }
  }
  // For fewer keys, planning a table would take longer than inserting them.
  constexpr uint64_t kFewestToPlanFor = 256;
  if (least < kFewestToPlanFor || least == UINT64_MAX) return 0;
  return least + least / 32 + 4 * static_cast<uint64_t>(std::sqrt(static_cast<double>(least)));
}

// Not inlined, which keeps its directory out of the stack frames of inserts.
BLOOMKIT_NOINLINE BloomStatus WindowFilter::StartGeneration(uint64_t guess,
                                                            GrowingSet &made) const {
  Directory tables;
  BLOOMKIT_TRY(SetEntries::Plan(guess, rate / kGenerations, hasher.wide(), tables));
  made = NoTables();
  return made.Open(SetEntries(tables.all()), nullptr);
}

// Without memory for the set, the clock becomes unset, so the first Advance drops no key.
bool WindowFilter::StartUndated() {
  if (undated_.has_table() || StartGeneration(0, undated_) == BLOOM_OK) return true;
  undated_ = NoTables();
  clock_ = Clock::kUnset;
  return false;
}

// Drops the `quarters` oldest generations, and starts one for the present quarter.
BloomStatus WindowFilter::PassQuarters(size_t quarters) {
  const uint64_t guess = quarters == kGenerations || newest().keys() == 0 ? 0 : GuessNextQuarter();
  GrowingSet next = std::exchange(undated_, NoTables());
  if (!next.has_table() && StartGeneration(guess, next) != BLOOM_OK)
    BLOOMKIT_TRY(StartGeneration(0, next));
  newest().Trim();
  for (size_t number = 0; number < kGenerations; ++number) {
    const size_t from = number + quarters;
    generations_[number] = from < kGenerations ? std::move(generations_[from]) : NoTables();
  }
  newest() = std::move(next);
  NoteOlderStatus();
  return BLOOM_OK;
}

BloomStatus WindowFilter::Advance(uint64_t now) {
  if (now < time_) return BLOOM_TIME_WENT_BACK;
  const size_t quarters = clock_ == Clock::kUnset ? 0 : QuartersUntil(now);
  if (quarters > 0) BLOOMKIT_TRY(PassQuarters(quarters));
  time_ = now;
  clock_ = Clock::kRunning;
  if (undated_.has_table()) undated_ = NoTables();
  return BLOOM_OK;
}

}  // namespace bloomkit::core
