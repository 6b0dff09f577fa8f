// Not built yet: planning refuses it.
#pragma once

#include "filter/filter.h"

namespace bloomkit::core {

class CuckooFilter : public Filter {
 public:
  static constexpr Traits kTraits{.name = "cuckoo",
                                  .options = kTakesKeysAndRate | kTakesSeedAndHash};

  static BloomStatus Plan(const BloomFilterOptions &, Blueprint &) { return BLOOM_UNSUPPORTED; }
  static BloomStatus Summarize(const Blueprint &, BloomFilterPlan &) { return BLOOM_UNSUPPORTED; }
  static bool IsSound(const Blueprint &) { return false; }

  using Filter::Filter;

  BloomStatus Init(const Blueprint &) { return BLOOM_UNSUPPORTED; }
  BloomStatus Read(const Blueprint &, TableSource &) { return BLOOM_UNSUPPORTED; }
  BloomStatus CopyFrom(const CuckooFilter &) { return BLOOM_UNSUPPORTED; }
  BloomStatus Describe(Directory &) const { return BLOOM_UNSUPPORTED; }
  BloomStatus Write(TableSink &) const { return BLOOM_UNSUPPORTED; }

  uint64_t ByteSize() const { return 0; }
  void Survey(BloomFilterStats &) const {}
  void Clear() {}
  void Fill() {}

  int Test(Digest) const { return 1; }
  BloomStatus Insert(Digest) { return BLOOM_UNSUPPORTED; }
  BloomStatus InsertIsNew(Digest, int &) { return BLOOM_UNSUPPORTED; }
  BloomStatus TestMany(const Keys &, uint8_t *) const { return BLOOM_UNSUPPORTED; }
  BloomStatus InsertMany(const Keys &) { return BLOOM_UNSUPPORTED; }
  BloomStatus InsertIsNewMany(const Keys &, uint8_t *) { return BLOOM_UNSUPPORTED; }
};

}  // namespace bloomkit::core
