#include "bitmap/batches.h"

#include <algorithm>
#include <optional>

#include "kernels/bitmap/loops.h"

namespace bloomkit::core {
namespace {

constexpr size_t kPrefetchDistance = 128;

// In a smaller bitmap the CPU overlaps the loads well enough by itself.
constexpr uint64_t kPrefetchBatchesFromBits = uint64_t{1} << 24;

const IndexLoops<uint32_t> &LoopsFor(std::span<const uint32_t> /*indexes*/) {
  return ActiveLoops<BitmapLoops>().narrow;
}
const IndexLoops<uint64_t> &LoopsFor(std::span<const uint64_t> /*indexes*/) {
  return ActiveLoops<BitmapLoops>().wide;
}

// Whether neighbours are near each other all along, as in a sorted batch. The hardware's own
// prefetching then does better: up to eight times for look-ups, and a quarter for writes.
template <class Index>
bool IsClustered(std::span<const Index> indexes) {
  constexpr size_t kSamples = 16;
  constexpr uint64_t kNear = 4 * kCacheLine * 8;
  const size_t stride = indexes.size() / kSamples;
  for (size_t i = 0; stride > 1 && i < kSamples; ++i) {
    const auto [low, high] = std::minmax(indexes[i * stride], indexes[i * stride + 1]);
    if (high - low > kNear) return false;
  }
  return stride > 1;
}

template <class Index>
bool NeedsPrefetching(const Bits &bits, std::span<const Index> indexes) {
  return bits.size() >= kPrefetchBatchesFromBits && !IsClustered(indexes);
}

// The marks of the one group of pages that all the indexes lie in, if there is one.
template <class Index>
std::optional<uint64_t> CommonMarks(const Bits &bits, std::span<const Index> indexes) {
  constexpr uint64_t kGroupBits = PageMap::kGroupPages * kPageBits;
  Index differences = 0;
  for (const Index index : indexes) differences |= index ^ indexes[0];
  if (differences >= kGroupBits || indexes[0] / kGroupBits >= bits.size() / kGroupBits) return {};
  return bits.pages().Group(static_cast<size_t>(indexes[0] / kGroupBits));
}

// Calls step(i) for each index, with its byte already on the way to the cache. So are the indexes
// to come and their `results`, if any, which random accesses keep the hardware from fetching.
template <class Index, class Step>
BLOOMKIT_INLINE void Sweep(const Bits &bits, std::span<const Index> indexes, const uint8_t *results,
                           const Step &step) {
  constexpr size_t kRun = kCacheLine / sizeof(Index);
  const size_t count = indexes.size();
  size_t done = 0;
  if (NeedsPrefetching(bits, indexes)) {
    const auto prefetch = [indexes, bytes = bits.bytes()](size_t i) {
      PrefetchPast(bytes, static_cast<uintptr_t>(indexes[i] / 8));
    };
    const size_t lead = std::min(kPrefetchDistance, count);
    for (size_t i = 0; i < lead; ++i) prefetch(i);
    for (; done + lead + kRun <= count; done += kRun) {
      PrefetchPast(&indexes[done], kKeyBytesAhead);
      if (results != nullptr) PrefetchPast(results + done, kKeyBytesAhead / sizeof(Index));
      BLOOMKIT_UNROLL
      for (size_t i = 0; i < kRun; ++i) {
        prefetch(done + i + lead);
        step(done + i);
      }
    }
  }
  BLOOMKIT_UNROLL
  for (size_t i = done; i < count; ++i) step(i);
}

}  // namespace

template <class Index>
BloomStatus SetMany(Bits &bits, std::span<const Index> indexes, uint8_t *was_set) {
  const IndexLoops<Index> &loops = LoopsFor(indexes);
  if (!loops.all_below(indexes, std::min(bits.size(), bits.pages().solid_bits()))) {
    if (!loops.all_below(indexes, bits.size())) return BLOOM_OUT_OF_RANGE;
    for (const Index index : indexes) bits.WillWrite(index);
  }
  if (bits.shared()) {
    constexpr size_t kAhead = 32;
    for (size_t i = 0; i < indexes.size(); ++i) {
      if (i + kAhead < indexes.size()) Prefetch(bits.bytes() + indexes[i + kAhead] / 8);
      const bool before = bits.Change(WordOp::kOr, indexes[i]);
      if (was_set != nullptr) was_set[i] = before ? 1 : 0;
    }
    return BLOOM_OK;
  }
  if (was_set == nullptr && !NeedsPrefetching(bits, indexes)) {
    loops.set(bits.bytes(), indexes);
    return BLOOM_OK;
  }
  if (was_set == nullptr) {
    Sweep(bits, indexes, nullptr, [indexes, bytes = bits.bytes()](size_t i) {
      bytes[indexes[i] / 8] |= Bits::ByteMask(indexes[i]);
    });
    return BLOOM_OK;
  }
  Sweep(bits, indexes, was_set, [=, bytes = bits.bytes()](size_t i) {
    const uint64_t index = indexes[i];
    const uint8_t before = bytes[index / 8];
    bytes[index / 8] = before | Bits::ByteMask(index);
    was_set[i] = before >> index % 8 & 1;
  });
  return BLOOM_OK;
}

template <class Index>
void TestMany(const Bits &bits, std::span<const Index> indexes, uint8_t *results) {
  // Below this, a bit's whole word can be read, and its page is in use.
  const uint64_t plain = std::min(bits.size() / 64 * 64, bits.pages().solid_bits());
  const auto test = [=, &bits, bytes = bits.bytes()](size_t i) {
    const uint64_t index = indexes[i];
    if (index < plain) [[likely]] {
      results[i] = bytes[index / 8] >> index % 8 & 1;
    } else {
      results[i] = index < bits.size() && bits.Test(index) ? 1 : 0;
    }
  };
  if (NeedsPrefetching(bits, indexes)) return Sweep(bits, indexes, results, test);

  constexpr size_t kPiece = 256;  // checked, and then tested while it is in cache
  const IndexLoops<Index> &loops = LoopsFor(indexes);
  for (size_t done = 0; done < indexes.size(); done += kPiece) {
    const auto piece = indexes.subspan(done, std::min(kPiece, indexes.size() - done));
    const auto marks = loops.all_below(piece, plain) ? UINT64_MAX : CommonMarks(bits, piece);
    if (marks == UINT64_MAX) {
      loops.test(bits.bytes(), piece, results + done);
    } else if (marks == 0U) {
      std::fill_n(results + done, piece.size(), 0);
    } else {
      for (size_t i = done; i < done + piece.size(); ++i) test(i);
    }
  }
}

template BloomStatus SetMany(Bits &, std::span<const uint32_t>, uint8_t *);
template BloomStatus SetMany(Bits &, std::span<const uint64_t>, uint8_t *);
template void TestMany(const Bits &, std::span<const uint32_t>, uint8_t *);
template void TestMany(const Bits &, std::span<const uint64_t>, uint8_t *);

}  // namespace bloomkit::core
