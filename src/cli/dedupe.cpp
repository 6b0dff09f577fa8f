// The verb that prints each line once, with or without a memory of earlier runs.
#include "filter_set.h"
#include "integer_set.h"
#include "line_reader.h"
#include "output.h"
#include "target.h"
#include "verbs.h"

namespace bloomkit::cli {
namespace {

constexpr uint8_t kUnseen = 0;

// A false positive drops a line.
double RateOf(const Options &options) { return options.rate == 0 ? 1e-12 : options.rate; }

std::unique_ptr<KeySet> MakeSet(const Options &options, const Input &input) {
  // A long input may be nearly all repeats, so only distinct lines make the filter larger.
  constexpr uint64_t kMostFirstKeys = 1 << 20;
  const std::string &name = options.state.empty() ? input.name() : options.state;
  if (options.integers) return std::make_unique<IntegerSet>(name);
  const uint64_t keys = std::min(input.EstimateKeys(), kMostFirstKeys);
  return std::make_unique<FilterSet>(name,
                                     FilterOptions(BLOOM_KIND_GROWING, keys, RateOf(options)));
}

std::unique_ptr<KeySet> OpenState(const Options &options) {
  auto seen = KeySet::Open(options.state, Access::kLoad);
  if (options.integers && dynamic_cast<IntegerSet *>(seen.get()) == nullptr) {
    throw Error(options.state, "a filter of lines; leave out --ints, or use a new state file");
  }
  seen->RequireFitForDedupe(RateOf(options));
  return seen;
}

// A line enters the set only after it has been written, so the set is right whenever a stop
// request ends this.
void PrintThenRecord(const Input &input, KeySet &seen, const Output &output) {
  for (LineReader reader(input); Batch *const batch = reader.Next();) {
    seen.Rehearse(*batch);
    size_t written = 0;
    try {
      output.WriteLinesInSteps(*batch, kUnseen, written);
    } catch (const Stopped &) {
      batch->count = written;
      seen.Insert(*batch);
      throw;
    }
    seen.Insert(*batch);
  }
}

void DedupeWithState(const Options &options, const Input &input) {
  RequireApart(options.state, input.status());
  const FileLock lock(options.state, FileLock::IfMissing::kReserve);
  Output::RequireApartFrom(StatusOf(options.state), options.state);
  const auto seen = lock.is_empty() ? MakeSet(options, input) : OpenState(options);
  const Output output;
  CatchStopRequests();
  try {
    PrintThenRecord(input, *seen, output);
  } catch (const Stopped &stop) {
    if (stop.signal == SIGPIPE) throw;  // which of the lines in the pipe were read is unknown
  }
  BlockStopRequests();
  output.Sync();
  seen->Save(options.state);
  ThrowIfStopRequested();
}

}  // namespace

Exit Dedupe(const Options &options) {
  const Input input(options.input);
  Output::RequireApartFrom(input.status(), input.name());
  Output::HideProgressIfLive(input.size());
  if (!options.state.empty()) {
    DedupeWithState(options, input);
    return Exit::kSuccess;
  }
  const auto seen = MakeSet(options, input);
  Output output;
  for (LineReader reader(input); Batch *const batch = reader.Next();) {
    seen->TestAndInsert(*batch);
    output.WriteLines(*batch, kUnseen);
  }
  return Exit::kSuccess;
}

}  // namespace bloomkit::cli
