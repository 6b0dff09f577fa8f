// Solving one segment of a layer.
#pragma once

#include "kernels/ribbon/loops.h"
#include "kinds/static/key_list.h"

namespace bloomkit::core::ribbon {

// Each thread has one, with BytesFor(shape) of `scratch` to itself.
class SegmentSolver {
 public:
  static size_t BytesFor(const Shape &shape);

  SegmentSolver(const Shape &shape, uint8_t *table, uint8_t *scratch);

  // Writes the segment's blocks and levels, given its keys in order. Moves those that it bumps to
  // the front, and returns their number.
  size_t Solve(size_t segment, KeySpan keys);

 private:
  struct Bucket {
    size_t kept_end;  // its keys up to here stay in this layer
    size_t end;
    uint64_t carried;  // the rows that its block got from the one before
    unsigned level;
  };

  static size_t MostBlocks(const Shape &shape);

  size_t begin(size_t i) const { return i == 0 ? 0 : buckets_[i - 1].end; }
  // Block i's matrix. A matrix of zeros comes first, so that block 0 has one before it too.
  uint64_t *matrix(size_t i) const { return matrices_ + (i + 1) * matrix_words_; }

  void FindBuckets();
  void Reset(size_t i);
  void RaiseLevel(size_t i);
  bool Eliminate(size_t i);
  void WriteBlocks();
  size_t WriteLevels();

  const Loops &loops_ = ActiveLoops<Loops>();
  Shape shape_;
  uint8_t *table_;
  size_t matrix_words_;
  uint64_t *matrices_;
  Bucket *buckets_;
  Rows rows_{};

  // The segment at hand.
  KeySpan keys_{};
  uint64_t first_bucket_ = 0;
  size_t bucket_count_ = 0;
};

}  // namespace bloomkit::core::ribbon
