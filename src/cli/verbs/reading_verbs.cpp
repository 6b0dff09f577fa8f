// The verbs that only print.
#include <algorithm>
#include <charconv>

#include "records/key_reader.h"
#include "records/output.h"
#include "sets/integer_set.h"
#include "system/progress.h"
#include "system/text.h"
#include "verbs/target.h"

namespace bloomkit::cli {
namespace {

std::unique_ptr<KeySet> OpenToRead(const Options &options) {
  RequireApart(kStandardOutput, StatusOf(options.file), options.file);
  return KeySet::Open(options.file, options.key_type);
}

constexpr size_t kMaxLineBytes = 21;

char *SpellInteger(uint64_t value, char *to) {
  // Dividing is quicker in 32 bits, which saves 40% of the time of `list`.
  if (value <= UINT32_MAX)
    return std::to_chars(to, to + kMaxLineBytes - 1, static_cast<uint32_t>(value)).ptr;
  return std::to_chars(to, to + kMaxLineBytes - 1, value).ptr;
}

char *SpellAddress(uint64_t address, char *to) {
  for (int shift = 24; shift >= 0; shift -= 8) {
    to = SpellInteger(address >> shift & 0xFF, to);
    if (shift > 0) *to++ = '.';
  }
  return to;
}

}  // namespace

Exit Query(const Options &options) {
  const auto set = OpenToRead(options);
  const Inputs inputs = InputsOf(options, kStandardOutput);
  const bool prints = !options.count && !options.quiet;
  if (prints) PrepareToPrint(inputs);
  Buffer room;
  const uint8_t wanted = options.invert ? 0 : 1;
  uint64_t selected = 0;
  const Purpose purpose = prints ? Purpose::kPrintRecords : Purpose::kKeysOnly;
  ReadKeys(inputs, options.format, set->RulesFor(Use::kTest), purpose, [&](RecordBatch &batch) {
    set->Test(batch);
    batch.RestoreKeyless();
    selected += static_cast<uint64_t>(
        std::count(batch.answers.data(), batch.answers.data() + batch.count, wanted));
    if (prints) PrintRecords(batch, wanted, room);
    if (options.quiet && selected > 0) throw EnoughKeys();
  });
  if (options.count && !options.quiet) Print(std::to_string(selected) + '\n');
  return selected > 0 ? Exit::kSuccess : Exit::kNoLines;
}

Exit List(const Options &options) {
  const auto set = OpenToRead(options);
  const Bitmap &bitmap = set->AsBitmap("a filter does not keep its keys").bitmap();
  if (options.roaring) {
    RequireReplaceable(kStandardOutput);
    std::string bytes(static_cast<size_t>(BitmapRoaringSize(&bitmap)), '\0');
    if (bytes.empty()) throw Error(options.file, "--roaring holds no integer over 4294967295");
    Check(BitmapToRoaring(&bitmap, bytes.data(), bytes.size()), options.file);
    Print(bytes);
    return Exit::kSuccess;
  }
  const bool as_addresses = set->RulesFor(Use::kTest).type == BLOOM_KEYS_IPV4;
  if (as_addresses && BitmapNextSet(&bitmap, uint64_t{1} << 32) != BITMAP_NONE) {
    throw Error(options.file, "it has integers that are too large for IPv4 addresses");
  }
  std::vector<uint64_t> values(RecordBatch::kMaxKeys);
  std::string text(values.size() * kMaxLineBytes, '\0');
  Progress progress(BitmapCapacity(&bitmap) / 8);
  for (uint64_t cursor = 0;;) {
    size_t count = 0;
    Check(BitmapDecode(&bitmap, &cursor, values.data(), values.size(), &count), options.file);
    if (count == 0) return Exit::kSuccess;
    char *end = text.data();
    for (size_t i = 0; i < count; ++i) {
      end = as_addresses ? SpellAddress(values[i], end) : SpellInteger(values[i], end);
      *end++ = '\n';
    }
    Print({text.data(), end});
    progress.Show(cursor / 8);
  }
}

Exit Info(const Options &options) {
  Report report;
  report.AddText("file", options.file);
  OpenToRead(options)->Describe(report);
  if (IsLiveFile(options.file)) report.AddTrue("live");
  Print(report.ToString(options.json));
  return Exit::kSuccess;
}

}  // namespace bloomkit::cli
