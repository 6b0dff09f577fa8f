#include "kinds/static/builder.h"

#include <atomic>

#include "kinds/static/segment.h"
#include "kinds/static/sizing.h"
#include "platform/system.h"

namespace bloomkit::core::ribbon {
namespace {

// Where a segment's keys are: all of them until it is solved, and then those that it bumped.
struct Extent {
  size_t first;
  size_t count;
};

void FindSegments(KeySpan keys, uint32_t buckets, std::span<Extent> segments) {
  size_t first = 0;
  for (size_t segment = 0; segment < segments.size(); ++segment) {
    size_t end = first;
    for (size_t step = std::bit_floor(keys.count - first); step > 0; step /= 2) {
      if (step <= keys.count - end &&
          MultiplyHigh(keys.hash(end + step - 1), buckets) >> kSegmentShift == segment) {
        end += step;
      }
    }
    segments[segment] = {first, end - first};
    first = end;
  }
}

BloomStatus SolveSegments(KeyList &keys, const Shape &shape, std::span<Extent> segments,
                          uint8_t *table) {
  const size_t threads = keys.UsefulThreads();
  const size_t bytes = SegmentSolver::BytesFor(shape);
  Storage scratch;
  BLOOMKIT_TRY(scratch.Resize(uint64_t{bytes} * threads));
  std::atomic<size_t> next{0};
  RunInParallel(threads, [&](size_t thread) {
    SegmentSolver solver(shape, table, scratch.data() + thread * bytes);
    for (size_t i = next++; i < segments.size(); i = next++) {
      segments[i].count = solver.Solve(i, keys.span().Part(segments[i].first, segments[i].count));
    }
  });
  return BLOOM_OK;
}

BloomStatus CollectBumped(KeySpan keys, std::span<const Extent> segments, KeyList &bumped) {
  size_t total = 0;
  for (const Extent &segment : segments) total += segment.count;
  if (total == 0) return BLOOM_OK;
  BLOOMKIT_TRY(bumped.MakeRoom(total));
  for (const auto [first, count] : segments) {
    const KeySpan added = bumped.Extend(count);
    for (size_t i = 0; i < count; ++i) added.Set(i, {keys.hash(first + i), keys.high(first + i)});
  }
  return bumped.SortDistinct();
}

// `keys` are sorted and distinct, and so will `bumped` be.
BloomStatus BuildLayer(KeyList &keys, const FingerprintBudget &budget, Ribbon &ribbon,
                       KeyList &bumped) {
  if (ribbon.layers().size() == Ribbon::kMaxLayers) return BLOOM_TOO_LARGE;
  Shape shape{};
  BLOOMKIT_TRY(budget.ShapeFor(keys.size(), ribbon.layers().empty(), shape));
  Storage table;
  BLOOMKIT_TRY(table.Resize(shape.bytes()));
  Storage extents;
  BLOOMKIT_TRY(extents.Resize(shape.segments() * sizeof(Extent)));
  const std::span segments(reinterpret_cast<Extent *>(extents.data()),
                           static_cast<size_t>(shape.segments()));

  FindSegments(keys.span(), shape.buckets, segments);
  BLOOMKIT_TRY(SolveSegments(keys, shape, segments, table.data()));
  BLOOMKIT_TRY(CollectBumped(keys.span(), segments, bumped));
  return ribbon.AddLayer(shape, keys.size() - bumped.size(), std::move(table));
}

}  // namespace

BloomStatus Build(KeyList &keys, double rate, Ribbon &ribbon) {
  BLOOMKIT_TRY(keys.SortDistinct());
  BLOOMKIT_TRY(ribbon.Reserve(Ribbon::kMaxLayers));
  const FingerprintBudget budget(rate, keys.size(), keys.span().wide);
  KeyList rest = keys.EmptyLikeThis();
  BLOOMKIT_TRY(BuildLayer(keys, budget, ribbon, rest));
  while (rest.size() > 0) {
    KeyList bumped = keys.EmptyLikeThis();
    BLOOMKIT_TRY(BuildLayer(rest, budget, ribbon, bumped));
    rest = std::move(bumped);
  }
  return BLOOM_OK;
}

}  // namespace bloomkit::core::ribbon
