// One table of blocks, in any layout. A sized filter is one, and a growing filter several.
#pragma once

#include "bitmap/bits.h"
#include "filter/model.h"
#include "filter/pipeline.h"

namespace bloomkit::core {

// What reading a whole table tells.
struct Survey {
  uint64_t cells = 0;
  uint64_t used_cells = 0;
  uint64_t stuck_counters = 0;
  double keys = 0;
  double rate = 0;
};

class Table {
 public:
  Table() = default;
  Table(Layout layout, Bits bits, uint32_t rounds);

  Bits &bits() { return bits_; }
  const Bits &bits() const { return bits_; }
  const Blocks &blocks() const { return blocks_; }
  uint32_t rounds() const { return blocks_.rounds; }
  bool prefetches() const { return bits_.size() >= kPrefetchFromBits; }
  Design design(bool wide_hash) const { return {layout_, blocks_.count, rounds(), wide_hash}; }

  int Test(Digest digest) const { return one_key_.test(blocks_, digest); }
  int InsertIsNew(Digest digest) { return one_key_.insert_is_new(blocks_, digest); }
  BloomStatus Insert(Digest digest) { return one_key_.insert(blocks_, digest); }  // BLOOM_OK
  uint32_t LeastCounter(Digest digest) const { return loops_->least_counter(blocks_, digest); }

  void TestMany(Keys keys, uint8_t *results, uint32_t threads = 1) const;
  void InsertMany(Keys keys, uint32_t threads = 1);
  void InsertIsNewMany(Keys keys, uint8_t *is_new);
  void RemoveMany(Keys keys, uint8_t *removed);

  // The operations that give the table of both sets of keys, and of those they share.
  WordOp union_op() const { return counts() ? WordOp::kAddCounters : WordOp::kOr; }
  WordOp intersection_op() const { return counts() ? WordOp::kLeastCounters : WordOp::kAnd; }

  // The distinct keys in the union with a table of the same shape, or with itself.
  double EstimateKeysWith(const Bits &other) const;
  // From the first blocks alone, so at a fixed cost. Safe beside concurrent inserts.
  double SampleKeys() const;
  Survey TakeSurvey(bool wide_hash) const;

  // Merges runs of neighbouring blocks, to leave `blocks`, which divides their number.
  [[nodiscard]] BloomStatus Fold(uint64_t blocks);

 private:
  bool counts() const { return layout_ == Layout::kCounters; }
  WordOp used_op() const { return counts() ? WordOp::kUsedCounters : WordOp::kOr; }
  Pipeline pipeline() const { return {*loops_, blocks_, LookaheadFor(bits_.size())}; }
  double KeysFor(uint64_t used_cells, uint64_t blocks) const;
  void InsertOnThreads(Keys keys, size_t threads);
  void InsertInShares(Keys keys, size_t threads);

  Blocks blocks_{};
  OneKeyCalls one_key_{};
  const BlockLoops *loops_ = nullptr;
  Layout layout_ = Layout::kBits;
  Bits bits_;
};

}  // namespace bloomkit::core
