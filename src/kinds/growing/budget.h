// How a growing set keeps its rate. Each blocked table adds to the false-positive rate, and so does
// each key in the fingerprints. The budget keeps a bound on the sum, which is the rate *spent*. It
// charges for a whole step of growth before the keys come, and those keys are then *admitted*. When
// little of the promised rate is left, the budget asks for wider checks (see
// kernels/fingerprints/buckets.h), which make each later key cost less.
#pragma once

#include <bloomkit/status.h>

#include <cstdint>

namespace bloomkit::core {

class GrowthBudget {
 public:
  // About what the largest table can hold. It settles which hash a rate needs.
  static constexpr double kKeysToHashFor = 0x1p36;

  GrowthBudget(double rate, bool wide_hash) : rate_(rate), wide_hash_(wide_hash) {}

  // The rate that a guess is planned for, and the highest that it may reach when full.
  double GuessRate() const;
  double MostGuessRate() const { return 0.31 * rate_; }
  // How many bits of check new keys should get, and whether `width` will soon be too few.
  uint32_t CheckWidth() const;
  bool NeedsWiderChecks(uint32_t width) const;

  // ---- Keys in the fingerprints ----
  uint64_t keys() const { return keys_; }
  uint64_t admitted() const { return admitted_; }
  uint64_t room() const { return keys_ < admitted_ ? admitted_ - keys_ : 0; }
  void Count(uint64_t added) { keys_ += added; }
  // Charges for the keys up to `total`, as if all went into a table of this shape.
  void Admit(uint64_t total, uint32_t buckets, uint32_t check_width);

  // ---- The rate ----
  double SpentToStore() const;
  BloomStatus status() const { return status_; }
  double rate() const { return rate_; }
  void SetRate(double rate) { rate_ = rate; }
  void SetSpent(double spent);
  void Restart(uint64_t keys, uint64_t admitted, double spent);  // this also undoes Fail
  // The filter could not grow, and is overfull from now on.
  void Fail();
  bool has_failed() const { return failed_; }

 private:
  uint64_t keys_ = 0;
  uint64_t admitted_ = 0;
  BloomStatus status_ = BLOOM_OK;
  double rate_;
  double spent_ = 0;
  bool wide_hash_;
  bool failed_ = false;
};

}  // namespace bloomkit::core
