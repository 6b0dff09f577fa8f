// The verb that prints each record once, with or without a memory of earlier runs.
#include "records/key_reader.h"
#include "sets/filter_set.h"
#include "sets/integer_set.h"
#include "sets/sparse_integers.h"
#include "sets/window_set.h"
#include "state/state_file.h"
#include "system/text.h"
#include "verbs/target.h"
#include "verbs/verbs.h"

namespace bloomkit::cli {
namespace {

// A false positive drops a line.
double RateOf(const Options &options) { return options.rate == 0 ? 1e-12 : options.rate; }

std::unique_ptr<KeySet> MakeSet(const Options &options, const Inputs &inputs) {
  // A long input may be nearly all repeats, so the filter starts at no more than this, and grows.
  constexpr double kMostFirstKeys = 1 << 20;
  const std::string &name = options.state.empty() ? inputs[0].name() : options.state;
  if (options.integers) return std::make_unique<IntegerSet>(name, options.key_type);
  BloomFilterOptions wanted = FilterOptions(BLOOM_KIND_GROWING, 0, RateOf(options));
  // A state must merge with others, and with --rate a run must be repeatable.
  if (options.state.empty() && options.rate == 0) wanted.seed = RandomSeed();
  if (options.window != 0) {
    wanted.kind = BLOOM_KIND_WINDOW;
    wanted.window = options.window;
    return std::make_unique<WindowSet>(name, wanted, options.key_type);
  }
  const double keys = inputs[0].EstimateRecords(options.format.terminator());
  wanted.keys = static_cast<uint64_t>(std::min(keys, kMostFirstKeys));
  return std::make_unique<FilterSet>(name, wanted, options.key_type);
}

bool HasOurClock(const KeySet &seen) { return dynamic_cast<const WindowSet *>(&seen) != nullptr; }

// A state must take any number of keys, lose no more of them than the rate, and forget as asked.
void RequireFit(const KeySet &seen, const Options &options) {
  constexpr double kRoundingAllowance = 1 + 1e-9;  // 0.07% is not quite 0.0007
  const auto refuse = [&seen](const std::string &cause) {
    throw Error(seen.name(), cause + " use a new state file");
  };
  const auto *const filter = dynamic_cast<const FilterSet *>(&seen);
  const BloomFilterStats stats = filter != nullptr ? filter->Stats() : BloomFilterStats{};
  if (filter != nullptr && options.integers) refuse("a filter of lines; leave out --ints, or");
  if (filter != nullptr && stats.kind != BLOOM_KIND_GROWING && !HasOurClock(seen)) {
    refuse(stats.kind == BLOOM_KIND_WINDOW
               ? "this window filter counts time as its own program does;"
               : "a filter of fixed size could fill up and drop lines; build it with no --keys or "
                 "kind, or");
  }
  if (options.window != 0 && options.window != stats.window) {
    refuse(HasOurClock(seen) ? "its window is " + DurationText(stats.window) + "; keep to that, or"
                             : "this state never forgets; leave out --window, or");
  }
  if (filter != nullptr && !HasOurClock(seen)) filter->RequireNotOverfull(seen.name());
  if (stats.promised_rate > RateOf(options) * kRoundingAllowance) {
    const std::string its_rate = NumberText(stats.promised_rate, 12);
    refuse("its rate of " + its_rate + " would drop more lines than " +
           NumberText(RateOf(options)) + "; accept that with --rate " + its_rate + ", or");
  }
  seen.RequireAskedType();
}

KeyRules RulesOf(const KeySet &seen, const Options &options) {
  KeyRules rules = seen.RulesFor(Use::kInsert);
  if (!options.empty_is_key) rules.empty = EmptyKey::kAlwaysNew;
  if (rules.empty == EmptyKey::kAbsent) rules.empty = EmptyKey::kNewOnce;
  if (rules.empty == EmptyKey::kNewOnce && HasOurClock(seen)) {
    throw Error("--empty-is-key",
                "a window holds the empty key only among keys of text; leave out --type");
  }
  return rules;
}

void DedupeOnce(const Options &options, const Inputs &inputs) {
  const auto seen = MakeSet(options, inputs);
  SparseIntegers integers(*seen);
  Buffer room;
  const auto print = [&](RecordBatch &batch) {
    options.integers ? integers.TestAndInsert(batch) : seen->TestAndInsert(batch);
    batch.RestoreKeyless();
    PrintRecords(batch, options.repeated ? 1 : 0, room);
  };
  ReadKeys(inputs, options.format, RulesOf(*seen, options), Purpose::kPrintRecords, print);
}

void DedupeWithState(const Options &options, const Inputs &inputs) {
  CatchSaveRequests();
  for (const Input &input : inputs) RequireApart(options.state, input.status(), input.name());
  RequireApart(kStandardOutput, StatusOf(options.state), options.state);
  FileLock lock(options.state, FileLock::IfMissing::kReserve);
  const bool has_state = StatusOf(lock.file().number()).st_size > 0;
  const auto seen = has_state ? KeySet::Open(options.state, options.key_type, &lock.file())
                              : MakeSet(options, inputs);
  if (has_state) RequireFit(*seen, options);
  const KeyRules rules = RulesOf(*seen, options);

  Outbox outbox(*seen, rules.type, options.format.terminator());
  KeepState(lock, *seen, outbox, [&] {
    ReadKeys(inputs, options.format, rules, Purpose::kPrintRecords, [&](RecordBatch &batch) {
      options.repeated ? outbox.SendRepeats(batch) : outbox.SendNew(batch);
      Heartbeat::Beat();
    });
  });
}

}  // namespace

Exit Dedupe(const Options &options) {
  const Inputs inputs = InputsOf(options, kStandardOutput);
  PrepareToPrint(inputs);
  options.state.empty() ? DedupeOnce(options, inputs) : DedupeWithState(options, inputs);
  return Exit::kSuccess;
}

}  // namespace bloomkit::cli
