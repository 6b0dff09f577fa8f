#include "kinds/static/segment.h"

#include "kernels/ribbon/equation.h"

namespace bloomkit::core::ribbon {
namespace {

// Of this many random rows over 64 slots, three times in four none depends on the others.
constexpr size_t kMostRows = 62;

}  // namespace

size_t SegmentSolver::MostBlocks(const Shape &shape) {
  return std::min<size_t>(shape.buckets, kSegmentBuckets) + 1;
}

size_t SegmentSolver::BytesFor(const Shape &shape) {
  const size_t each = MatrixWords(shape.columns) * sizeof(uint64_t) + sizeof(Bucket);
  return static_cast<size_t>(RoundUp((MostBlocks(shape) + 1) * each, kCacheLine));
}

SegmentSolver::SegmentSolver(const Shape &shape, uint8_t *table, uint8_t *scratch)
    : shape_(shape),
      table_(table),
      matrix_words_(MatrixWords(shape.columns)),
      matrices_(reinterpret_cast<uint64_t *>(scratch)),
      buckets_(reinterpret_cast<Bucket *>(matrix(MostBlocks(shape)))) {}

// Rows that contradict each other show only in the block after their own. Their bucket then bumps
// more keys and tries again, which must end, since at the top level it has no rows.
size_t SegmentSolver::Solve(size_t segment, KeySpan keys) {
  keys_ = keys;
  first_bucket_ = uint64_t{segment} * kSegmentBuckets;
  bucket_count_ =
      static_cast<size_t>(std::min<uint64_t>(kSegmentBuckets, shape_.buckets - first_bucket_));
  FindBuckets();
  for (size_t i = 0; i <= bucket_count_;) {
    if (Eliminate(i)) {
      ++i;
    } else {
      RaiseLevel(--i);
    }
  }
  WriteBlocks();
  return WriteLevels();
}

// The segment's last block gets an empty bucket.
void SegmentSolver::FindBuckets() {
  size_t end = 0;
  for (size_t i = 0; i <= bucket_count_; ++i) {
    while (end < keys_.count && MultiplyHigh(keys_.hash(end), shape_.buckets) == first_bucket_ + i)
      ++end;
    buckets_[i].end = end;
  }
  buckets_[0].carried = 0;
  Reset(0);
}

// An empty bucket gets the level that bumps every look-up, so an empty filter has no false
// positives.
void SegmentSolver::Reset(size_t i) {
  buckets_[i].kept_end = buckets_[i].end;
  buckets_[i].level = begin(i) == buckets_[i].end ? kRankLimits.size() - 1 : 0;
}

void SegmentSolver::RaiseLevel(size_t i) {
  Bucket &bucket = buckets_[i];
  const uint64_t limit = kRankLimits[++bucket.level];
  while (bucket.kept_end > begin(i) &&
         PositionOf<Scalar>(keys_.hash(bucket.kept_end - 1), shape_.buckets) % kRanks >= limit) {
    --bucket.kept_end;
  }
}

// False if the rows carried into block `i` contradict each other.
bool SegmentSolver::Eliminate(size_t i) {
  const Bucket &bucket = buckets_[i];
  const size_t room = kMostRows - static_cast<size_t>(std::popcount(bucket.carried));
  while (bucket.kept_end - begin(i) > room) RaiseLevel(i);

  const KeySpan kept = keys_.Part(begin(i), bucket.kept_end - begin(i));
  const uint32_t columns = shape_.columns;
  uint64_t free_rows = ~bucket.carried;
  for (size_t key = 0; key < kept.count; ++key, free_rows &= free_rows - 1) {
    const auto row = static_cast<size_t>(std::countr_zero(free_rows));
    const uint64_t hash = kept.hash(key);
    const uint64_t high = kept.high(key);
    rows_.coefficients[row] = Mix(hash, high);
    rows_.fingerprints[row] = FingerprintOf(hash, high, columns);
  }
  rows_.carried = bucket.carried;
  rows_.fresh = ~bucket.carried ^ free_rows;
  uint64_t *const own = matrix(i);
  const uint64_t pivots = loops_.eliminate(rows_, own - matrix_words_, columns, own);

  // A carried row that got no slot now has no coefficients, so its fingerprint must be 0 too.
  if (const uint64_t emptied = rows_.carried & ~pivots; emptied != 0) {
    for (size_t column = 0; column < columns; ++column) {
      if ((own[kFingerprintsAt + column] & emptied) != 0) return false;
    }
  }
  if (i < bucket_count_) {
    buckets_[i + 1].carried = rows_.fresh & ~pivots;
    Reset(i + 1);
  }
  return true;
}

void SegmentSolver::WriteBlocks() {
  std::array<uint64_t, kMaxColumns> solution{};
  for (size_t i = bucket_count_ + 1; i-- > 0;) {
    loops_.substitute(matrix(i), shape_.columns, solution.data());
    const uint64_t block = BlockOf(first_bucket_) + i;
    uint8_t *const words = table_ + shape_.OffsetOf(block);
    for (size_t column = 0, end = shape_.ColumnsOf(block); column < end; ++column) {
      StoreLittle(words + 4 * column, static_cast<uint32_t>(solution[column]));
    }
  }
}

// Keys are swapped and not overwritten, so that a build that fails later has lost none.
size_t SegmentSolver::WriteLevels() {
  uint8_t *const levels = table_ + shape_.levels_offset() + first_bucket_ / 4;
  size_t bumped = 0;
  for (size_t i = 0; i < bucket_count_; ++i) {
    const Bucket &bucket = buckets_[i];
    levels[i / 4] |= static_cast<uint8_t>(bucket.level << (i % 4 * 2));
    for (size_t key = bucket.kept_end; key < bucket.end; ++key, ++bumped) {
      for (size_t word = 0; word < keys_.width(); ++word) {
        std::swap(keys_.at(key)[word], keys_.at(bumped)[word]);
      }
    }
  }
  return bumped;
}

}  // namespace bloomkit::core::ribbon
