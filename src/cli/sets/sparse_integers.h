// Holds the integers of `dedupe --ints` in a hash table while they are few for their range, since
// in the bitmap each would take a page of memory. They move to the bitmap once the table is no
// longer much smaller. That is ten times as fast on 20,000 integers from the whole range.
#pragma once

#include <vector>

#include "sets/key_set.h"

namespace bloomkit::cli {

class SparseIntegers {
 public:
  explicit SparseIntegers(KeySet &bitmap) : bitmap_(bitmap) {}

  // As KeySet's, for integers of 32 bits.
  void TestAndInsert(RecordBatch &batch);

 private:
  size_t HomeOf(uint64_t number) const;
  bool TestAndPut(uint32_t number);
  void MakeRoom(const RecordBatch &batch);
  void MoveToBitmap();

  KeySet &bitmap_;
  bool is_dense_ = false;
  std::vector<uint32_t> slots_;  // at most half are taken, and the rest are 0
  bool has_zero_ = false;
  size_t count_ = 0;
  uint64_t largest_ = 0;
  uint64_t seed_ = RandomSeed();
};

}  // namespace bloomkit::cli
