#include "integers.h"

#include <charconv>

#include "text.h"

namespace bloomkit::cli {
namespace {

// Returns false for a line of spaces.
bool ParseLine(const Batch &batch, std::string_view line, uint64_t most, uint64_t &value) {
  constexpr std::string_view kSpaces = " \t\r";
  const size_t first = line.find_first_not_of(kSpaces);
  if (first == line.npos) return false;
  const std::string_view digits = line.substr(first, line.find_last_not_of(kSpaces) + 1 - first);
  const auto [end, error] = std::from_chars(digits.data(), digits.data() + digits.size(), value);
  if (error == std::errc{} && end == digits.data() + digits.size() && value <= most) return true;
  throw batch.ErrorAt(line.data(),
                      Quoted(digits) + " is not an integer from 0 to " + std::to_string(most));
}

}  // namespace

uint64_t ParseIntegers(Batch &batch, uint64_t most, uint64_t *values) {
  uint64_t bound = 0;
  size_t kept = 0;
  for (size_t i = 0, count = batch.count; i < count; ++i) {
    uint64_t value = 0;
    if (!ParseLine(batch, batch.Key(i), most, value)) continue;
    bound = std::max(bound, value + 1);
    batch.keys[kept] = batch.keys[i];
    values[kept++] = value;
  }
  batch.count = kept;
  return bound;
}

}  // namespace bloomkit::cli
