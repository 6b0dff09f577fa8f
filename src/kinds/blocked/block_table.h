// One table of blocks, in any layout.
#pragma once

#include "hash/keys.h"
#include "kernels/hash/next_hash.h"
#include "kinds/blocked/model.h"
#include "platform/spin_lock.h"
#include "store/tables.h"

namespace bloomkit::core {

class BlockTable {
 public:
  // What reading the whole table tells.
  struct Survey {
    uint64_t cells = 0;
    uint64_t used_cells = 0;
    double keys = 0;
    double rate = 0;
  };

  BlockTable() = default;
  BlockTable(BlockLayout layout, Bits bits, uint32_t rounds);

  // Whether a stored table's size, rounds and capacity suit the layout.
  static bool IsSound(BlockLayout layout, const TableEntry &entry);

  Bits &bits() { return bits_; }
  const Bits &bits() const { return bits_; }
  const Blocks &blocks() const { return blocks_; }
  uint32_t rounds() const { return blocks_.rounds; }
  Geometry geometry() const { return GeometryOf(layout_); }
  Design design(bool wide_hash) const { return {layout_, blocks_.count, rounds(), wide_hash}; }
  bool SameShape(const BlockTable &other) const {
    return bits_.size() == other.bits_.size() && rounds() == other.rounds();
  }

  void set_high_counters(const HighCounters *step) { blocks_.high_counters = step; }
  // For a table of bits that other processes write too.
  void UseAtomicInserts() {
    one_key_ = {kAtomicInserts.one_key.insert, kAtomicInserts.one_key.insert_is_new, one_key_.test};
    atomic_ = true;
  }

  // The calls that only read are safe beside inserts into a table of bits: see blocked.h.
  int Test(Digest digest) const {
    [[maybe_unused]] const RacyReads racy;
    return one_key_.test(blocks_, digest);
  }
  // Asks for the blocks that Test would read.
  void Prefetch(Digest digest) const {
    if (layout_ == BlockLayout::kParquet) {
      return core::Prefetch(blocks_.bytes + ((digest.low >> 32) * blocks_.count >> 32) * 32);
    }
    for (uint32_t round = 0; round < rounds(); ++round) {
      core::Prefetch(blocks_.bytes + MultiplyHigh(digest.low, blocks_.count) * kCacheLine);
      digest.low = NextHash(digest.low, digest.high);
    }
  }
  int InsertIsNew(Digest digest) { return one_key_.insert_is_new(blocks_, digest); }
  BloomStatus Insert(Digest digest) { return one_key_.insert(blocks_, digest); }  // BLOOM_OK

  // On the calling thread. `results` gets a byte for each key, unless `op` is kInsert.
  void Apply(BlockOp op, const Keys &keys, uint8_t *results) {
    HashAndRun(op, JobFor(keys.count, results), keys);
  }
  void InsertIsNewMany(const Keys &keys, uint8_t *is_new) {
    Apply(BlockOp::kInsertIsNew, keys, is_new);
  }
  void RemoveMany(const Keys &keys, uint8_t *removed) { Apply(BlockOp::kRemove, keys, removed); }
  void TestMany(const Keys &keys, uint8_t *results, uint32_t threads = 1) const;
  void InsertMany(const Keys &keys, uint32_t threads);

  // One round alone, for those who lock each block.
  int InsertProbe(uint64_t hash) { return loops_->one_round.insert_is_new(blocks_, {hash, 0}); }

  // In `count` blocks from `first`, together and each.
  uint64_t UsedCells(uint64_t first, uint64_t count) const;
  void CountEachBlock(uint64_t first, std::span<uint16_t> used_cells) const {
    [[maybe_unused]] const RacyReads racy;
    loops_->count_each(blocks_.bytes + first * geometry().bytes(), used_cells);
  }
  // The distinct keys, if the whole table is as full as `used_cells` in that many `blocks`.
  double KeysFor(uint64_t used_cells, uint64_t blocks) const;
  // The distinct keys in the union with a table of the same shape, or with itself.
  double EstimateUnion(const BlockTable &other) const;
  Survey TakeSurvey(bool wide_hash) const;

  // Leaves `blocks` blocks, each made by add(new bytes, new block, old block) for all the old ones
  // whose keys could fall in it. That is exact if `blocks` divides their number.
  using AddBlock = FunctionRef<void(uint8_t *bytes, uint64_t to, uint64_t from)>;
  [[nodiscard]] BloomStatus Fold(uint64_t blocks, AddBlock add);
  [[nodiscard]] BloomStatus FoldBits(uint64_t blocks);
  // Adds the keys of another table of bits, of any size, and keeps only the rounds that both have.
  void Overlay(const BlockTable &other);

 private:
  WordOp used_op() const {
    return layout_ == BlockLayout::kCounters ? WordOp::kUsedCounters : WordOp::kOr;
  }

  BlockJob JobFor(size_t keys, uint8_t *results) const;
  const BatchLoops &LoopsOf(BlockOp op) const;
  void HashAndRun(BlockOp op, const BlockJob &job, const Keys &keys) const;
  void TestInTwoPasses(const Keys &keys, uint8_t *results, Storage &scratch) const;
  void InsertOnThreads(const Keys &keys, size_t shares);
  void InsertInShares(const Keys &keys, size_t threads);

  Blocks blocks_{};
  OneKeyCalls one_key_{};
  const BlockLoops *loops_ = nullptr;
  BlockLayout layout_ = BlockLayout::kBits;
  bool atomic_ = false;
  Bits bits_;
};

}  // namespace bloomkit::core
