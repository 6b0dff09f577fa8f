// The verbs that make or change a file.
#include <optional>

#include "filter_set.h"
#include "integer_set.h"
#include "line_reader.h"
#include "output.h"
#include "target.h"
#include "verbs.h"

namespace bloomkit::cli {
namespace {

enum class Change { kInsert, kRemove };

void Feed(const Input &input, KeySet &set, Change change) {
  LineReader reader(input);
  while (Batch *const batch = reader.Next()) {
    change == Change::kInsert ? set.Insert(*batch) : set.Remove(*batch);
  }
}

// A counting filter cannot grow, so it gets room for as many keys again.
uint64_t CountingCapacity(Input &input) {
  constexpr uint64_t kLeastKeys = 1000;
  input.MakeRewindable();
  uint64_t keys = 0;
  LineReader reader(input);
  while (const Batch *const batch = reader.Next()) keys += batch->count;
  input.Rewind();
  return std::max(2 * keys, kLeastKeys);
}

std::unique_ptr<KeySet> MakeSet(const Options &options, Input &input) {
  if (options.integers) return std::make_unique<IntegerSet>(options.output);
  uint32_t kind = options.counting ? BLOOM_KIND_COUNTING : BLOOM_KIND_BLOCKED;
  uint64_t keys = options.keys;
  if (keys == 0 && options.counting) {
    keys = CountingCapacity(input);
  } else if (keys == 0) {
    kind = BLOOM_KIND_GROWING;
    keys = input.EstimateKeys();
  }
  return std::make_unique<FilterSet>(options.output, FilterOptions(kind, keys, options.rate));
}

void RequireOutputApart(const std::string &path, const FileStatus &input, const std::string &name) {
  path == kStandardOutput ? Output::RequireApartFrom(input, name) : RequireApart(path, input);
}

// The work may have been long, so the path is checked again.
Exit SaveAs(KeySet &set, const std::string &path) {
  std::optional<FileLock> lock;
  if (path != kStandardOutput) lock.emplace(path, FileLock::IfMissing::kProceed);
  RequireReplaceable(path);
  set.Save(path);
  return Exit::kSuccess;
}

Exit Update(const Options &options, Change change) {
  const Input input(options.input);
  RequireApart(options.file, input.status());
  const FileLock lock(options.file, FileLock::IfMissing::kFail);
  const auto set = KeySet::Open(options.file, Access::kLoad);
  if (change == Change::kRemove) set->RequireRemovable();
  Feed(input, *set, change);
  set->Save(options.file);
  return Exit::kSuccess;
}

}  // namespace

Exit Build(const Options &options) {
  Input input(options.input);
  RequireOutputApart(options.output, input.status(), input.name());
  RequireReplaceable(options.output);
  const auto set = MakeSet(options, input);
  Feed(input, *set, Change::kInsert);
  return SaveAs(*set, options.output);
}

Exit Add(const Options &options) { return Update(options, Change::kInsert); }

Exit Remove(const Options &options) { return Update(options, Change::kRemove); }

Exit Merge(const Options &options) {
  uint64_t total = 0;
  for (const std::string &path : options.files) {
    RequireOutputApart(options.output, StatusOf(path), path);
    total += static_cast<uint64_t>(StatusOf(path).st_size);
  }
  RequireReplaceable(options.output);

  Progress progress(total);
  uint64_t done = 0;
  std::unique_ptr<KeySet> merged;
  for (const std::string &path : options.files) {
    auto set = KeySet::Open(path, Access::kLoad);
    if (merged) {
      merged->Merge(*set);
    } else {
      merged = std::move(set);
    }
    progress.Show(done += static_cast<uint64_t>(StatusOf(path).st_size));
  }
  Progress::Erase();
  return SaveAs(*merged, options.output);
}

}  // namespace bloomkit::cli
