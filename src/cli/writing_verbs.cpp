// The verbs that make or change a file.
#include <optional>
#include <thread>

#include "file_lock.h"
#include "filter_set.h"
#include "integer_set.h"
#include "key_count.h"
#include "key_reader.h"
#include "output.h"
#include "roaring.h"
#include "target.h"
#include "verbs.h"

namespace bloomkit::cli {
namespace {

enum class Change { kInsert, kRemove };

KeyReader ReaderFor(const Options &options, const Inputs &inputs, const KeySet &set,
                    Change change) {
  return {
      inputs, options.format,
      change == Change::kInsert ? set.RulesToInsert(options.form) : set.RulesToTest(options.form)};
}

// Returns how many keys there were.
uint64_t Feed(const Options &options, const Inputs &inputs, KeySet &set, Change change) {
  KeyReader reader = ReaderFor(options, inputs, set, change);
  uint64_t keys = 0;
  while (Batch *const batch = reader.Next()) {
    change == Change::kInsert ? set.Insert(*batch) : set.Remove(*batch);
    keys += batch->count;
  }
  return keys;
}

std::unique_ptr<KeySet> MakeFilter(const Options &options, uint32_t kind, uint64_t keys) {
  return std::make_unique<FilterSet>(options.output, FilterOptions(kind, keys, options.rate),
                                     options.form.value_or(KeyForm::kText));
}

// A growing filter is smallest when it starts at the right size. Samples usually give that; where
// they turn out to have misled, as among lines of very uneven length, the work is done again.
std::unique_ptr<KeySet> BuildGrowing(const Options &options, const Inputs &inputs) {
  const KeyGuess guess = GuessKeys(inputs, options.format);
  auto set = MakeFilter(options, BLOOM_KIND_GROWING, guess.keys);
  const uint64_t keys = Feed(options, inputs, *set, Change::kInsert);
  if (!guess.covers_all || (guess.keys >= keys && guess.keys <= keys + keys / 64)) return set;
  set.reset();
  set = MakeFilter(options, BLOOM_KIND_GROWING, keys);
  Feed(options, inputs, *set, Change::kInsert);
  return set;
}

std::unique_ptr<KeySet> BuildStatic(const Options &options, const Inputs &inputs) {
  constexpr unsigned kMostThreads = 8;
  BloomFilterOptions wanted = FilterOptions(BLOOM_KIND_STATIC, 0, options.rate);
  wanted.threads = std::min(std::thread::hardware_concurrency(), kMostThreads);
  auto set =
      std::make_unique<FilterSet>(options.output, wanted, options.form.value_or(KeyForm::kText));
  Feed(options, inputs, *set, Change::kInsert);
  set->Freeze();
  return set;
}

// A filter that can remove cannot grow, so it gets room for as many keys again.
uint64_t FixedCapacity(const Options &options, Inputs &inputs) {
  constexpr uint64_t kLeastKeys = 1000;
  if (options.keys != 0) return options.keys;
  return std::max(2 * CountKeys(inputs, options.format), kLeastKeys);
}

std::unique_ptr<KeySet> BuildBitmap(const Options &options, const Inputs &inputs) {
  auto set = std::make_unique<IntegerSet>(options.output, options.form.value_or(KeyForm::kText));
  if (options.roaring) {
    AddRoaringFiles(inputs, *set);
  } else {
    Feed(options, inputs, *set, Change::kInsert);
  }
  return set;
}

std::unique_ptr<KeySet> BuildSet(const Options &options, Inputs &inputs) {
  if (options.integers) return BuildBitmap(options, inputs);
  if (options.is_static) return BuildStatic(options, inputs);
  const uint32_t kind = FixedKind(options);
  if (kind == BLOOM_KIND_BLOCKED && options.keys == 0) return BuildGrowing(options, inputs);
  auto set = MakeFilter(options, kind, FixedCapacity(options, inputs));
  Feed(options, inputs, *set, Change::kInsert);
  return set;
}

void RequireOutputApart(const std::string &path, const FileStatus &input, const std::string &name) {
  path == kStandardOutput ? Output::RequireApartFrom(input, name) : RequireApart(path, input);
}

// The work may have been long, so the path is checked again. That reads the file, which on SMB the
// lock would forbid.
Exit SaveAs(KeySet &set, const std::string &path) {
  RequireReplaceable(path);
  std::optional<FileLock> lock;
  if (path != kStandardOutput) lock.emplace(path, FileLock::IfMissing::kProceed);
  set.Save(path);
  return Exit::kSuccess;
}

Exit Update(const Options &options, Change change) {
  const Inputs inputs = InputsOf(options);
  for (const Input &input : inputs) RequireApart(options.file, input.status());
  std::optional<FileLock> lock;
  std::unique_ptr<KeySet> set = KeySet::OpenLive(options.file);
  if (!set) {
    lock.emplace(options.file, FileLock::IfMissing::kFail);
    RequireWritableFolder(options.file);
    set = KeySet::Load(options.file, lock->file());
  }
  if (change == Change::kRemove) set->RequireRemovable();
  // Changes to a live file cannot be undone, so faults in the input are looked for first.
  if (!lock && AreRepeatable(inputs)) {
    KeyReader reader = ReaderFor(options, inputs, *set, change);
    while (reader.Next() != nullptr) continue;
  }
  Feed(options, inputs, *set, change);
  set->Save(options.file);
  return Exit::kSuccess;
}

// Folds each later file into the first, so that only two are in memory.
template <class Join>
std::unique_ptr<KeySet> Fold(const Options &options, const Join &join) {
  uint64_t total = 0;
  for (const std::string &path : options.files) {
    RequireOutputApart(options.output, StatusOf(path), path);
    total += static_cast<uint64_t>(StatusOf(path).st_size);
  }
  RequireReplaceable(options.output);

  Progress progress(total);
  uint64_t done = 0;
  std::unique_ptr<KeySet> result;
  for (const std::string &path : options.files) {
    auto set = KeySet::Open(path, Access::kLoad);
    if (result) {
      join(*result, *set);
    } else {
      result = std::move(set);
    }
    progress.Show(done += static_cast<uint64_t>(StatusOf(path).st_size));
  }
  return result;
}

Exit CombineBitmaps(const Options &options, IntegerSet::Operation operation) {
  if (options.files.size() < 2) throw Error("FILE", "at least two are needed");
  const auto result = Fold(options, [operation](KeySet &into, KeySet &from) {
    into.AsBitmap("a filter is not exact").Combine(from, operation);
  });
  return SaveAs(*result, options.output);
}

}  // namespace

Exit Build(const Options &options) {
  Inputs inputs = InputsOf(options);
  for (const Input &input : inputs) {
    RequireOutputApart(options.output, input.status(), input.name());
  }
  RequireReplaceable(options.output);
  return SaveAs(*BuildSet(options, inputs), options.output);
}

Exit Add(const Options &options) { return Update(options, Change::kInsert); }

Exit Remove(const Options &options) { return Update(options, Change::kRemove); }

Exit Merge(const Options &options) {
  const auto merged = Fold(options, [](KeySet &into, KeySet &from) { into.Merge(from); });
  if (auto *const filter = dynamic_cast<FilterSet *>(merged.get())) {
    filter->SettleRate(options.rate, options.output);
  } else if (options.rate != 0) {
    throw Error("--rate", "bitmaps are exact");
  }
  return SaveAs(*merged, options.output);
}

Exit Intersect(const Options &options) { return CombineBitmaps(options, BitmapAnd); }

Exit Subtract(const Options &options) { return CombineBitmaps(options, BitmapAndNot); }

}  // namespace bloomkit::cli
