#include "kinds/growing/budget.h"

#include <cmath>
#include <numbers>

#include "hash/key_hasher.h"
#include "kinds/growing/fingerprint_table.h"

namespace bloomkit::core {
namespace {

// What one more key adds to the rate. Splits change nothing: each halves a slot's bucket, and takes
// one of its bits.
double RateOfKey(uint32_t buckets, uint32_t check_width) {
  // Full buckets get more keys and more look-ups alike, which costs 4%. The rest is a margin.
  constexpr double kUnevenness = 1.05;
  const uint32_t check_bits = check_width == 0 ? 0 : check_width - 1;
  return kUnevenness / buckets / (1 << kSlotBits) / static_cast<double>(uint64_t{1} << check_bits);
}

// What the fingerprints' rate rises by while their keys double, which is the same at any size.
double RateOfDoubling(uint32_t check_width) {
  constexpr uint32_t kAnySize = 1024;
  return std::numbers::ln2 * static_cast<double>(FingerprintTable::KeysFor(kAnySize)) *
         RateOfKey(kAnySize, check_width);
}

}  // namespace

// With 0.3 of the rate, three guesses merge within it, and one leaves most of it for growth. A key
// that is a false positive on arrival is not counted, so the share is cut a little to allow for
// those.
double GrowthBudget::GuessRate() const {
  const double share = 0.3 * rate_;
  return share * (1 - share) * (1 - share) * (1 - share);
}

// Enough for the smallest table to double 21 times, to a billion keys and more. A table with no
// checks reads one cache line fewer, so it goes without if the rate lasts for 12 doublings.
uint32_t GrowthBudget::CheckWidth() const {
  // Where a caller's 64 bits of hash will collide, most of the rate is left for that.
  const bool collides = !wide_hash_ && NeedsWideHash(kKeysToHashFor, rate_);
  const double rate_left = (rate_ - spent_) / (collides ? 8 : 1);
  if (rate_left <= 0) return 0;  // checks cannot bring it back
  if (12 * RateOfDoubling(0) <= rate_left) return 0;
  uint32_t width = 2;
  while (width < FingerprintTable::kMostCheckWidth && 21 * RateOfDoubling(width) > rate_left) {
    ++width;
  }
  return width;
}

bool GrowthBudget::NeedsWiderChecks(uint32_t width) const {
  const double rate_left = rate_ - spent_;
  return rate_left > 0 && rate_left < 2 * RateOfDoubling(width);
}

void GrowthBudget::Admit(uint64_t total, uint32_t buckets, uint32_t check_width) {
  const auto more = static_cast<double>(total - std::min(total, admitted()));
  admitted_ = total;
  SetSpent(spent_ + more * RateOfKey(buckets, check_width));
}

void GrowthBudget::SetSpent(double spent) {
  // To 24 bits, so that machines whose maths differs in the last place save the same bytes.
  spent_ = static_cast<float>(std::min(spent, 1.0));
  // With no room, `spent` was measured, and includes the collisions of hashes.
  const auto colliding = static_cast<double>(room() > 0 ? admitted() : 0);
  const bool is_gone = failed_ || spent_ + CollisionRate(colliding, wide_hash_) > rate_;
  status_ = is_gone ? BLOOM_OVERFULL : BLOOM_OK;
}

// SetSpent counts the collisions of hashes only while there is room for more keys. A set that they
// have made overfull just as its room ran out must still load as overfull, so its file includes
// them.
double GrowthBudget::SpentToStore() const {
  if (status() == BLOOM_OK || room() > 0 || spent_ > rate_) return spent_;
  return static_cast<float>(spent_ + CollisionRate(static_cast<double>(admitted()), wide_hash_));
}

void GrowthBudget::Restart(uint64_t keys, uint64_t admitted, double spent) {
  keys_ = keys;
  admitted_ = admitted;
  failed_ = false;
  SetSpent(spent);
}

void GrowthBudget::Fail() {
  failed_ = true;
  status_ = BLOOM_OVERFULL;
}

}  // namespace bloomkit::core
