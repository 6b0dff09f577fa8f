// A growing set's blocked tables, which are called stages. The first may be the guess: the table
// that is made for the caller's guess of the count. Others come from merges and from release 1.0's
// files, and take no more keys.
#pragma once

#include <bloomkit/bloom_filter.h>

#include "kernels/fingerprints/buckets.h"
#include "kinds/blocked/block_table.h"
#include "platform/owned.h"

namespace bloomkit::core {

struct Stage {
  BlockTable table;
  uint64_t capacity = 0;  // the keys that it was made for; 0 if it came from a merge
  uint64_t keys = 0;
  bool remixed = true;  // whether digests go through Remix; release 1.0's did not

  static bool IsSound(const TableEntry &entry);
  TableEntry Describe() const;
  [[nodiscard]] BloomStatus CopyTo(Owned<Stage> &copy) const;

  Digest ProbeOf(Digest digest) const {
    return {remixed ? Remix(digest).low : digest.low, digest.high};
  }
  uint64_t room() const { return capacity - std::min(capacity, keys); }
  void Overfill(Digest digest);  // takes a key that no other table has memory for

  double RateWith(uint64_t some_keys, bool wide_hash) const;  // a bound
  // Lowers the capacity, though not under its keys, if the rate there would be over `most`. Returns
  // the rate at the capacity.
  double LimitRateTo(double most, bool wide_hash);
  // If it is at most half full, becomes the smallest table that holds its keys at `rate`.
  void Shrink(double rate, bool wide_hash);
  void Clear();
};

class Stages {
 public:
  static constexpr size_t kMostInAFile = BLOOM_MAX_MERGED_TABLES + 2;  // see docs/format.md

  size_t size() const { return size_; }
  std::span<const Owned<Stage>> all() const { return {stages_.data(), size()}; }
  Stage &first() const { return *stages_[0]; }
  Stage &last() const { return *stages_[size() - 1]; }
  uint64_t byte_size() const;

  // With no source, the table is empty.
  [[nodiscard]] BloomStatus Open(const TableEntry &entry, TableSource *source);
  [[nodiscard]] BloomStatus CopyFrom(const Stages &other);
  void Truncate(size_t kept);

  int Test(Digest digest) const;
  // Sets `found` for the keys of a run that are present, and leaves it for the others.
  void FindMany(const Keys &keys, uint8_t *found) const;

  // Adds the other's keys. A failure changes nothing. See merging.cpp.
  [[nodiscard]] BloomStatus Merge(const Stages &other);

 private:
  void Append(Owned<Stage> stage) { stages_[size_++] = std::move(stage); }
  void Erase(size_t index);
  void OverlayCheapestPair();

  size_t size_ = 0;
  std::array<Owned<Stage>, kMostInAFile + 1> stages_;  // a merge adds one before it overlays two
};

}  // namespace bloomkit::core
