// A filter of stages, each larger and stricter than the last. Only the newest takes keys, and only
// those that no stage has, so that repeats cause no growth.
#pragma once

#include "filter/filter.h"

namespace bloomkit::core {

class GrowingFilter : public Filter {
 public:
  GrowingFilter(const Blueprint &blueprint, const Settings &settings, std::span<Bits> tables);

  size_t table_count() const { return stage_count_; }
  TableShape Shape(size_t table) const;
  const Bits &TableBits(size_t table) const { return stages_[table].table.bits(); }
  Survey TakeSurvey(size_t table) const { return stages_[table].table.TakeSurvey(hasher.wide()); }
  bool IsOverfull() const { return status_ == BLOOM_OVERFULL; }

  int Test(Digest digest) const { return IsInFirst(stage_count_, digest); }
  BloomStatus Insert(Digest digest);
  BloomStatus InsertIsNew(Digest digest, int &is_new);

  void TestMany(const KeyBatch &batch, uint8_t *results) const;
  BloomStatus InsertMany(const KeyBatch &batch, uint8_t *is_new);

  void Clear();
  void Fill();

 private:
  struct Stage {
    Table table;
    uint64_t capacity = 0;
    uint64_t keys = 0;

    uint64_t room() const { return capacity - std::min(capacity, keys); }
  };
  class Chunk;

  Stage &newest() { return stages_[stage_count_ - 1]; }
  int IsInFirst(size_t stages, Digest digest) const {
    return test_any_({blocks_.data(), stages}, digest);
  }
  void AddStage(Bits bits, const TableShape &shape);
  void InsertChunk(Chunk &chunk, uint8_t *is_new);
  void CountNewKeys(uint64_t keys);
  BloomStatus Grow();

  size_t stage_count_ = 0;
  BloomStatus status_ = BLOOM_OK;
  decltype(BlockLoops::test_any) test_any_ = LoopsFor(Layout::kBits).test_any;
  std::array<Blocks, kMaxTables> blocks_{};  // the stages', side by side for test_any_
  std::array<Stage, kMaxTables> stages_;
};

}  // namespace bloomkit::core
