// A static filter lists its keys' hashes until it is frozen, and is a ribbon from then on.
#pragma once

#include "filter/filter.h"
#include "kinds/static/key_list.h"
#include "kinds/static/ribbon.h"

namespace bloomkit::core {

class StaticFilter : public Filter {
 public:
  static constexpr Traits kTraits{
      .name = "static", .options = kTakesKeysAndRate | kTakesSeedAndHash, .abilities = kFreeze};

  // A planned blueprint has one entry, with only the expected keys and bits.
  static BloomStatus Plan(const BloomFilterOptions &options, Blueprint &blueprint);
  static BloomStatus Summarize(const Blueprint &blueprint, BloomFilterPlan &plan);
  static bool IsSound(const Blueprint &blueprint);

  StaticFilter(const Blueprint &blueprint, const Settings &settings);

  BloomStatus Init(const Blueprint &blueprint);
  BloomStatus Read(const Blueprint &blueprint, TableSource &source);
  BloomStatus CopyFrom(const StaticFilter &other);
  BloomStatus Describe(Directory &tables) const;
  BloomStatus Write(TableSink &sink) const;

  uint64_t ByteSize() const;
  void Survey(BloomFilterStats &stats) const;
  void Clear() { waiting_.Clear(); }
  BloomStatus Freeze();

  void Prefetch(Digest digest) const {
    if (frozen()) ribbon_.Prefetch(digest);
  }
  int Test(Digest digest) const { return frozen() ? ribbon_.Test(digest) : 1; }
  BloomStatus Insert(Digest digest);
  static BloomStatus InsertIsNew(Digest, int &) { return BLOOM_NOT_FROZEN; }
  BloomStatus TestMany(const Keys &keys, uint8_t *results) const;
  BloomStatus InsertMany(const Keys &keys);
  static BloomStatus InsertIsNewMany(const Keys &, uint8_t *) { return BLOOM_NOT_FROZEN; }

 private:
  bool frozen() const { return !writable; }
  void MarkFrozen();
  bool IsOverfull() const;

  ribbon::KeyList waiting_;
  ribbon::Ribbon ribbon_;
};

}  // namespace bloomkit::core
