#include "filter/blueprint.h"

#include <algorithm>
#include <cmath>

namespace bloomkit::core {

double RoundRateUp(double rate) {
  return std::max<double>(BLOOM_MIN_RATE, std::nextafter(static_cast<float>(rate), 1.0F));
}

bool Blueprint::HasUsualHashAndRate() const {
  const bool xxh3 = hash == HashFunction::kXxh3 || wide_hash();
  return (hash == HashFunction::kCaller || (xxh3 && hash_check == 0)) && IsValidRate(rate);
}

void Blueprint::WidenHashFor(double keys) {
  if (hash == HashFunction::kXxh3 && NeedsWideHash(keys, rate)) hash = HashFunction::kXxh3Wide;
}

uint64_t Settings::HashCheck() const {
  if (hash == nullptr && string_hashes.empty()) return 0;
  return core::HashCheck({.caller_hash = hash, .caller_context = hash_context}, string_hashes);
}

bool Settings::HashesMatch(const Blueprint &blueprint) const {
  const bool strings = blueprint.hash == HashFunction::kStrings;
  return (hash != nullptr) == (blueprint.hash == HashFunction::kCaller) &&
         string_hashes.size() == (strings ? blueprint.tables[0].rounds : 0) &&
         HashCheck() == blueprint.hash_check;
}

}  // namespace bloomkit::core
