#include "sets/label.h"

#include <bloomkit/bloom.h>

#include <algorithm>

#include "system/error.h"
#include "system/text.h"

namespace bloomkit::cli {
namespace {

constexpr std::string_view kKeysWord = "keys=";

// The rest of the first word that has this start.
std::string_view ValueOf(std::string_view label, std::string_view start) {
  while (!label.empty()) {
    const std::string_view word = label.substr(0, label.find(' '));
    if (word.starts_with(start)) return word.substr(start.size());
    label.remove_prefix(std::min(word.size() + 1, label.size()));
  }
  return {};
}

}  // namespace

std::string LabelWithType(const std::string &label, uint32_t type) {
  return std::string(kKeysWord) + BloomKeyTypeName(type) + (label.empty() ? "" : " ") + label;
}

uint32_t KeyTypeNamed(std::string_view name) {
  for (uint32_t type = 0; BloomKeyTypeName(type) != nullptr; ++type) {
    if (BloomKeyTypeName(type) == name) return type;
  }
  return BLOOM_KEYS_UNTYPED;
}

uint32_t KeyTypeIn(std::string_view label, const std::string &file) {
  const std::string_view name = ValueOf(label, kKeysWord);
  const uint32_t type = KeyTypeNamed(name);
  if (BloomKeyTypeName(type) == name) return type;
  throw Error(file, "its keys are of the type " + Quoted(name) + ", which this release lacks");
}

std::optional<int64_t> ClockLeadIn(std::string_view label) {
  return ParseInteger<int64_t>(ValueOf(label, kClockWord));
}

}  // namespace bloomkit::cli
