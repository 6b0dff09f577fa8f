// The blocked filter: a fixed size, in which a key sets eight bits of a cache line each round.
//
// It has one writer; or threads, which take locks; or processes, which use atomic instructions
// instead, since one that is killed would never unlock. Look-ups are the same for all three.
#pragma once

#include "kinds/blocked/block_locks.h"
#include "kinds/blocked/sized_filter.h"
#include "platform/file.h"

namespace bloomkit::core {

class BlockedFilter : public SizedFilter {
 public:
  static constexpr Traits kTraits{
      .name = "blocked",
      .options = kTakesKeysAndRate | kTakesMaxBytes | kTakesSeedAndHash | kTakesPreferSpeed,
      .abilities = kFill | kMerge | kIntersect | kEstimateUnion | kShrink | kQueueInserts,
      .concurrent = true};

  static BloomStatus Plan(const BloomFilterOptions &options, Blueprint &blueprint) {
    return SizedFilter::Plan({BlockLayout::kBits, 1.12}, options, blueprint);
  }
  static BloomStatus Summarize(const Blueprint &blueprint, BloomFilterPlan &plan) {
    return SizedFilter::Summarize(BlockLayout::kBits, blueprint, plan);
  }
  static bool IsSound(const Blueprint &blueprint) {
    return blueprint.HasUsualHashAndRate() && blueprint.tables.size() == 1 &&
           IsFirstTableSound(BlockLayout::kBits, blueprint);
  }

  BlockedFilter(const Blueprint &blueprint, const Settings &settings)
      : SizedFilter(blueprint, settings, BlockLayout::kBits) {}

  BloomStatus Init(const Blueprint &blueprint);
  BloomStatus Read(const Blueprint &blueprint, TableSource &source);
  BloomStatus CopyFrom(const BlockedFilter &other);
  // In place of those three: takes a live table, its tally, and the file that they are in, if any.
  void Share(const Blueprint &blueprint, Bits bits, uint8_t *tally, File file);
  // For a read-only view of a live table, which its writers may change.
  void MarkLive() { live_ = true; }

  bool shared() const { return table_.bits().shared(); }
  const File &file() const { return file_; }

  BloomStatus Write(TableSink &sink) const;
  void Survey(BloomFilterStats &stats) const;

  // CountQuietInsert is always false in a concurrent filter, so these unlocked paths have one
  // writer.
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

  BloomStatus InsertMany(const Keys &keys);
  BloomStatus InsertIsNewMany(const Keys &keys, uint8_t *is_new);

  void Fill();

  // A shared filter's bits are never cleared, so it refuses these. core::Clear refuses it too.
  BloomStatus Intersect(const BlockedFilter &other) {
    return shared() ? BLOOM_UNSUPPORTED : SizedFilter::Intersect(other);
  }
  BloomStatus Shrink(double new_rate) {
    return shared() ? BLOOM_UNSUPPORTED : SizedFilter::Shrink(new_rate);
  }

 private:
  bool has_locks() const { return locks_.data() != nullptr; }
  BlockLocks &locks() { return *reinterpret_cast<BlockLocks *>(locks_.data()); }
  BloomStatus MakeLocks();
  BloomStatus InsertAndCount(Digest digest);
  BloomStatus InsertIsNewAndCount(Digest digest, int &is_new);
  BloomStatus InsertBesideOthers(const Keys &keys, uint8_t *is_new_or_null);

  Storage locks_;  // empty unless it is concurrent and not shared
  File file_;
  bool live_ = false;
};

inline bool IsShared(const Filter &filter) {
  return filter.kind == Kind::kBlocked && As<BlockedFilter>(filter).shared();
}

}  // namespace bloomkit::core
