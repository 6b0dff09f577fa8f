// The verbs that make or change a file.
#include <optional>
#include <thread>

#include "records/key_reader.h"
#include "sets/filter_set.h"
#include "sets/integer_set.h"
#include "system/file_lock.h"
#include "system/progress.h"
#include "verbs/target.h"
#include "verbs/verbs.h"

namespace bloomkit::cli {
namespace {

constexpr const char *kNotRoaring =
    "not a bitmap in Roaring's portable 32-bit format, or a cut or damaged one";

void Feed(const Options &options, const Inputs &inputs, KeySet &set, Use use) {
  ReadKeys(inputs, options.format, set.RulesFor(use), Purpose::kKeysOnly, [&](RecordBatch &batch) {
    use == Use::kInsert ? set.Insert(batch) : set.Remove(batch);
  });
}

// The file is held in memory whole.
void AddRoaring(IntegerSet &set, const std::string &name, const Stream &stream) {
  // No Roaring file is over 513 MiB, so reading stops if an archive expands to far more.
  constexpr size_t kMostBytes = size_t{1} << 30;
  std::string bytes;
  std::string piece(size_t{256} << 10, '\0');
  while (const size_t size = stream(piece.data(), piece.size())) {
    if (bytes.size() + size > kMostBytes) throw Error(name, kNotRoaring);
    bytes.append(piece, 0, size);
  }
  Bitmap bitmap;
  const BloomStatus status =
      BitmapFromRoaring(&bitmap, bytes.data(), bytes.size(), uint64_t{1} << 32);
  if (status == BLOOM_DAMAGED) throw Error(name, kNotRoaring);
  Check(status, name);
  IntegerSet part(name, bitmap);
  set.CombineBits(part, BitmapOr);
}

// Counts the keys, repeats included. Returns 0 if there are more than `most`.
uint64_t CountKeys(const Options &options, const Inputs &inputs, uint64_t most = UINT64_MAX) {
  uint64_t keys = 0;
  const uint32_t type = options.key_type;  // which says whether there may be comments
  const KeyRules rules{type, type, IsParsed(type) ? EmptyKey::kAbsent : EmptyKey::kText};
  ReadKeys(inputs, options.format, rules, Purpose::kPreview, [&](const RecordBatch &batch) {
    keys += batch.count;
    if (keys > most) throw EnoughKeys();
  });
  return keys > most ? 0 : keys;
}

// A growing filter is smallest when it starts at the right size, and still right when it does not.
uint64_t GuessKeys(const Options &options, const Inputs &inputs) {
  constexpr double kMargin = 1.01;
  constexpr uint64_t kSmall = uint64_t{1} << 20;
  double keys = 0;
  for (const Input &input : inputs) keys += input.EstimateRecords(options.format.terminator());
  // Packed files cannot be sampled, but small ones are quickly counted.
  if (keys == 0 && AreRepeatable(inputs) && TotalSize(inputs) <= kSmall)
    return CountKeys(options, inputs, kSmall);
  return static_cast<uint64_t>(kMargin * keys);
}

// A filter that can remove cannot grow, so it gets room for as many keys again.
uint64_t RoomToRemove(const Options &options, Inputs &inputs) {
  constexpr uint64_t kLeastKeys = 1000;
  for (Input &input : inputs) input.MakeRepeatable();
  return std::max(2 * CountKeys(options, inputs), kLeastKeys);
}

BloomFilterOptions WantedFilter(const Options &options, Inputs &inputs) {
  constexpr unsigned kMostThreads = 8;
  BloomFilterOptions wanted = FilterOptions(options.kind, options.keys, options.rate);
  if (options.kind == BLOOM_KIND_STATIC) {
    wanted.threads = std::min(std::thread::hardware_concurrency(), kMostThreads);
  } else if (options.keys == 0 && options.kind == BLOOM_KIND_BLOCKED) {
    wanted.kind = BLOOM_KIND_GROWING;
    wanted.keys = GuessKeys(options, inputs);
  } else if (options.keys == 0) {
    wanted.keys = RoomToRemove(options, inputs);
  }
  return wanted;
}

// The work may have been long, so the path is checked again. The check reads the file, so it comes
// before the lock, which on SMB bars reading.
Exit SaveAs(KeySet &set, const std::string &path) {
  RequireReplaceable(path);
  std::optional<FileLock> lock;
  if (path != kStandardOutput) lock.emplace(path, FileLock::IfMissing::kProceed);
  set.Save(path);
  return Exit::kSuccess;
}

Exit Update(const Options &options, Use use) {
  const Inputs inputs = InputsOf(options, options.file);
  std::optional<FileLock> lock;
  if (!IsLiveFile(options.file)) {
    lock.emplace(options.file, FileLock::IfMissing::kFail);
    RequireWritableFolder(options.file);
  }
  const Descriptor no_lock;
  const auto set = KeySet::Open(options.file, options.key_type, lock ? &lock->file() : &no_lock);
  set->RequireAble(use);
  // Changes to a live file cannot be undone, so faults in the input are looked for first.
  if (!lock && AreRepeatable(inputs)) {
    ReadKeys(inputs, options.format, set->RulesFor(use), Purpose::kPreview, [](RecordBatch &) {});
  }
  Feed(options, inputs, *set, use);
  set->Save(options.file);
  return Exit::kSuccess;
}

// Filters can only be merged, which for bitmaps is BitmapOr.
void Join(KeySet &into, KeySet &from, IntegerSet::Operation operation) {
  auto *const ours = dynamic_cast<FilterSet *>(&into);
  const auto *const theirs = dynamic_cast<FilterSet *>(&from);
  if (operation == BitmapOr && ours != nullptr && theirs != nullptr) return ours->Merge(*theirs);
  const char *const why =
      operation == BitmapOr ? "a filter cannot be joined with a bitmap" : "a filter is not exact";
  into.AsBitmap(why).Combine(from.AsBitmap(why), operation);
}

// A merge takes as long as its larger filter is large, so many small parts would take quadratic
// time if each went straight into the result.
bool IsMuchLarger(const KeySet &set, const KeySet &other) {
  const auto *const ours = dynamic_cast<const FilterSet *>(&set);
  const auto *const theirs = dynamic_cast<const FilterSet *>(&other);
  return ours != nullptr && theirs != nullptr && ours->bytes() / 4 > theirs->bytes();
}

// Folds each later file into the first, so that only two are in memory, besides much smaller
// filters that wait for others of their size.
Exit JoinFiles(const Options &options, IntegerSet::Operation operation) {
  uint64_t total = 0;
  for (const std::string &path : options.files) {
    RequireApart(options.output, StatusOf(path), path);
    total += static_cast<uint64_t>(StatusOf(path).st_size);
  }
  RequireReplaceable(options.output);

  Progress progress(total);
  uint64_t done = 0;
  std::vector<std::unique_ptr<KeySet>> sets;
  for (const std::string &path : options.files) {
    sets.push_back(KeySet::Open(path, options.key_type));
    sets.back()->RequireAskedType();
    for (; sets.size() > 1; sets.pop_back()) {
      KeySet &earlier = *sets[sets.size() - 2];
      if (&path != &options.files.back() && IsMuchLarger(earlier, *sets.back())) break;
      Join(earlier, *sets.back(), operation);
    }
    progress.Show(done += static_cast<uint64_t>(StatusOf(path).st_size));
  }
  if (auto *const filter = dynamic_cast<FilterSet *>(sets[0].get())) {
    filter->SettleRate(options.rate, options.output);
  } else if (options.rate != 0) {
    throw Error("--rate", "bitmaps are exact");
  }
  return SaveAs(*sets[0], options.output);
}

}  // namespace

Exit Build(const Options &options) {
  Inputs inputs = InputsOf(options, options.output);
  RequireReplaceable(options.output);
  if (options.integers) {
    IntegerSet set(options.output, options.key_type);
    if (options.roaring) {
      uint64_t bytes_read = 0;
      for (const Input &input : inputs)
        input.ForEachFile(bytes_read, std::bind_front(AddRoaring, std::ref(set)));
    } else {
      Feed(options, inputs, set, Use::kInsert);
    }
    return SaveAs(set, options.output);
  }
  FilterSet set(options.output, WantedFilter(options, inputs), options.key_type);
  Feed(options, inputs, set, Use::kInsert);
  if (options.kind == BLOOM_KIND_STATIC) set.Freeze();
  return SaveAs(set, options.output);
}

Exit Add(const Options &options) { return Update(options, Use::kInsert); }

Exit Remove(const Options &options) { return Update(options, Use::kRemove); }

Exit Merge(const Options &options) { return JoinFiles(options, BitmapOr); }

Exit Intersect(const Options &options) { return JoinFiles(options, BitmapAnd); }

Exit Subtract(const Options &options) { return JoinFiles(options, BitmapAndNot); }

}  // namespace bloomkit::cli
