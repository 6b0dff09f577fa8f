// What the kinds with one table of blocks share: blocked, counting and Parquet's.
#pragma once

#include "filter/filter.h"
#include "kinds/blocked/fill_watch.h"
#include "kinds/blocked/sizing.h"

namespace bloomkit::core {

class SizedFilter : public Filter {
 public:
  BloomStatus Init(const Blueprint &blueprint);
  BloomStatus Read(const Blueprint &blueprint, TableSource &source);
  BloomStatus CopyFrom(const SizedFilter &other);
  BloomStatus Describe(Directory &tables) const;
  BloomStatus Write(TableSink &sink) const { return sink.Put(table_.bits()); }

  uint64_t ByteSize() const { return Bits::BytesFor(table_.bits().size()); }
  void Survey(BloomFilterStats &stats) const;
  void Clear();
  void Fill();

  int Test(Digest digest) const { return table_.Test(digest); }
  void Prefetch(Digest digest) const { table_.Prefetch(digest); }
  uint64_t SafeInserts() const { return watch_.quiet_inserts(); }

  // For routines that have the probe inlined. If CountQuietInsert gives true, the caller sets the
  // key's cells and the status is BLOOM_OK. It is always false in a concurrent filter.
  const Blocks &blocks() const { return table_.blocks(); }
  bool CountQuietInsert() { return watch_.CountQuietInsert(); }

  BloomStatus Insert(Digest digest) {
    if (watch_.CountQuietInsert()) [[likely]]
      return table_.Insert(digest);
    return InsertAndCount(digest);
  }

  BloomStatus InsertIsNew(Digest digest, int &is_new) {
    if (!watch_.CountQuietInsert()) [[unlikely]]
      return InsertIsNewAndCount(digest, is_new);
    is_new = table_.InsertIsNew(digest);
    return BLOOM_OK;
  }

  BloomStatus TestMany(const Keys &keys, uint8_t *results) const;
  BloomStatus InsertMany(const Keys &keys);
  BloomStatus InsertIsNewMany(const Keys &keys, uint8_t *is_new);

  bool Matches(const SizedFilter &other) const { return table_.SameShape(other.table_); }
  double EstimateUnion(const SizedFilter &other) const {
    return table_.EstimateUnion(other.table_);
  }

  // These three are for bits. Counters have their own.
  BloomStatus Merge(const SizedFilter &other);
  BloomStatus Intersect(const SizedFilter &other);
  BloomStatus Shrink(double new_rate);

 protected:
  SizedFilter(const Blueprint &blueprint, const Settings &settings, BlockLayout layout)
      : Filter(blueprint, settings), layout_(layout) {}

  static BloomStatus Plan(const Sizing &sizing, const BloomFilterOptions &options,
                          Blueprint &blueprint);
  static BloomStatus Summarize(BlockLayout layout, const Blueprint &blueprint,
                               BloomFilterPlan &plan);
  static bool IsFirstTableSound(BlockLayout layout, const Blueprint &blueprint);

  void Adopt(Bits bits, uint32_t rounds, uint64_t capacity);
  BloomStatus ShrinkBy(double new_rate, FunctionRef<BloomStatus(uint64_t blocks)> fold);

  BlockTable table_;
  FillWatch watch_{*this, table_};

 private:
  BloomStatus InsertAndCount(Digest digest);
  BloomStatus InsertIsNewAndCount(Digest digest, int &is_new);
  int InsertUnderLock(Digest digest);

  BlockLayout layout_;
};

}  // namespace bloomkit::core
