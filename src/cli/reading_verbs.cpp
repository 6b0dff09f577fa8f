// The verbs that only print.
#include <algorithm>
#include <charconv>

#include "filter_set.h"
#include "integer_set.h"
#include "line_reader.h"
#include "output.h"
#include "text.h"
#include "verbs.h"

namespace bloomkit::cli {
namespace {

std::unique_ptr<KeySet> OpenToRead(const std::string &path, Access access) {
  Output::RequireApartFrom(StatusOf(path), path);
  return KeySet::Open(path, access);
}

BloomFilterPlan PlanOf(BloomFilterOptions wanted) {
  BloomFilterPlan plan{};
  plan.struct_size = sizeof plan;
  const BloomStatus status = BloomFilterGetPlan(&wanted, &plan);
  if (wanted.max_bytes == 0 || (status != BLOOM_RATE_UNREACHABLE && status != BLOOM_INVALID_SIZE)) {
    Check(status, "plan");
    return plan;
  }
  std::string cause = SizeText(wanted.max_bytes) + " is too little";
  wanted.max_bytes = 0;
  wanted.keys = std::max<uint64_t>(wanted.keys, 1);
  if (BloomFilterGetPlan(&wanted, &plan) == BLOOM_OK) {
    cause += "; a rate of " + NumberText(plan.rate, 2) + " takes " + SizeText(plan.byte_size);
  }
  throw Error("--memory", cause);
}

}  // namespace

Exit Query(const Options &options) {
  const auto set = OpenToRead(options.file, Access::kLoad);
  const Input input(options.input);
  Output::RequireApartFrom(input.status(), input.name());
  if (!options.count) Output::HideProgressIfLive(input.size());
  Output output;
  const uint8_t wanted = options.invert ? 0 : 1;
  uint64_t selected = 0;
  for (LineReader reader(input); Batch *const batch = reader.Next();) {
    set->Test(*batch);
    selected += static_cast<uint64_t>(
        std::count(batch->answers.data(), batch->answers.data() + batch->count, wanted));
    if (!options.count) output.WriteLines(*batch, wanted);
  }
  if (options.count) output.Write(std::to_string(selected) + '\n');
  return selected > 0 ? Exit::kSuccess : Exit::kNoLines;
}

Exit List(const Options &options) {
  const auto set = OpenToRead(options.file, Access::kLoad);
  const auto *const integers = dynamic_cast<const IntegerSet *>(set.get());
  if (integers == nullptr) {
    throw Error(options.file,
                "a filter does not keep its keys; only a file built with --ints does");
  }
  constexpr size_t kMaxLineBytes = 21;
  std::vector<uint64_t> values(Batch::kMaxKeys);
  std::string text(values.size() * kMaxLineBytes, '\0');
  const Output output;
  Progress progress(BitmapCapacity(&integers->bitmap()) / 8);
  for (uint64_t cursor = 0;;) {
    size_t count = 0;
    Check(BitmapDecode(&integers->bitmap(), &cursor, values.data(), values.size(), &count),
          options.file);
    if (count == 0) return Exit::kSuccess;
    char *end = text.data();
    for (size_t i = 0; i < count; ++i) {
      end = std::to_chars(end, end + kMaxLineBytes - 1, values[i]).ptr;
      *end++ = '\n';
    }
    output.Write({text.data(), end});
    progress.Show(cursor / 8);
  }
}

Exit Info(const Options &options) {
  Report report;
  report.AddText("file", options.file);
  OpenToRead(options.file, Access::kMap)->Describe(report);
  Output().Write(report.ToString(options.json));
  return Exit::kSuccess;
}

Exit Plan(const Options &options) {
  if (options.keys == 0 && options.memory == 0) throw Error("plan", "give --keys or --memory");
  BloomFilterOptions wanted = FilterOptions(
      options.counting ? BLOOM_KIND_COUNTING : BLOOM_KIND_BLOCKED, options.keys, options.rate);
  wanted.max_bytes = options.memory;
  const BloomFilterPlan plan = PlanOf(wanted);
  Report report;
  report.AddText("kind", KindName(wanted.kind));
  report.AddCount("keys", plan.keys);
  report.AddNumber("rate", plan.rate);
  report.AddSize("size", plan.byte_size);
  report.AddNumber("bits_per_key",
                   8 * static_cast<double>(plan.byte_size) / static_cast<double>(plan.keys));
  Output().Write(report.ToString(options.json));
  return Exit::kSuccess;
}

Exit Print(const Options &options) {
  Output().Write(options.text);
  return Exit::kSuccess;
}

}  // namespace bloomkit::cli
