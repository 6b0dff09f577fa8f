#include "key_count.h"

#include "key_reader.h"

namespace bloomkit::cli {
namespace {

// Nothing if there is more than `most_bytes` of text.
std::optional<uint64_t> CountWithin(const Inputs &inputs, const RecordFormat &format,
                                    uint64_t most_bytes) {
  uint64_t keys = 0;
  uint64_t bytes = 0;
  for (KeyReader reader(inputs, format, {}); const Batch *const batch = reader.Next();) {
    keys += batch->count;
    bytes += batch->text.size();
    if (bytes > most_bytes) return {};
  }
  return keys;
}

}  // namespace

uint64_t CountKeys(Inputs &inputs, const RecordFormat &format) {
  for (Input &input : inputs) input.MakeRepeatable();
  return CountWithin(inputs, format, UINT64_MAX).value_or(0);
}

KeyGuess GuessKeys(const Inputs &inputs, const RecordFormat &format) {
  constexpr uint64_t kSmallBytes = uint64_t{1} << 20;
  constexpr double kMargin = 1.005;
  if (AreRepeatable(inputs) && TotalSize(inputs) <= kSmallBytes) {
    if (const auto keys = CountWithin(inputs, format, kSmallBytes)) return {*keys, true};
  }
  double keys = 0;
  bool covers_all = true;
  for (const Input &input : inputs) {
    const std::optional<double> records = input.EstimateRecords(format.terminator());
    keys += records.value_or(0);
    covers_all = covers_all && records.has_value();
  }
  return {static_cast<uint64_t>(kMargin * keys), covers_all};
}

}  // namespace bloomkit::cli
