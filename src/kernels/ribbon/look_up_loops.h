// Looking keys up in a ribbon. Part of generic.h.
#pragma once

#include "kernels/isa/vectors.h"
#include "kernels/ribbon/equation.h"

namespace bloomkit::core::ribbon {
namespace {

// Where a key's two blocks are, in bytes, and how many of their columns count.
template <class Words>
struct Place {
  Words first_at;
  Words second_at;
  Words columns;
};

// Shape::ColumnsOf and OffsetOf, without a comparison: `past` is negative for a short block.
template <class Isa, class Words>
BLOOMKIT_INLINE Place<Words> PlaceOf(const Shape &shape, Words bucket) {
  const Words block = BlockOf(bucket);
  const Words past = block - shape.short_blocks;
  const Words is_short = past >> 63;
  const Words short_before = shape.short_blocks + (past & (0 - is_short));
  const Words columns = shape.columns - is_short;
  const Words at = 4 * (Isa::MultiplyHalves(block, Words{} + shape.columns) - short_before);
  return {at, at + 4 * columns, columns};
}

// 1 for a key that the layer leaves to the next, and otherwise 0.
template <class Words>
BLOOMKIT_INLINE Words IsBumped(Words position, Words levels) {
  return (RankLimitOf(position / kRanks, levels) - position % kRanks - 1) >> 63;
}

// A call's time goes by its chain of dependent instructions, so this is Group's arithmetic in the
// form that is shortest for one key.
template <class Isa>
BLOOMKIT_FLATTEN int Test(std::span<const Layer> layers, Digest digest) {
  uint64_t hash = digest.low;
  for (const Layer &layer : layers) {
    const Shape &shape = layer.shape;
    hash = Mix(hash, digest.high);
    const uint64_t bucket = MultiplyHigh(hash, shape.buckets);
    const uint64_t rank = hash * shape.buckets >> 56;
    if (rank >= kRankLimits[layer.levels[bucket / 4] >> bucket % 4 * 2 & 3]) [[unlikely]]
      continue;

    const Place place = PlaceOf<Scalar>(shape, bucket);
    const uint64_t coefficients = Mix(hash, digest.high);
    const auto parities = [&](size_t column) -> uint64_t {
      const uint8_t *const blocks = layer.blocks + 4 * column;
      return Isa::Parities(blocks + place.first_at, blocks + place.second_at, &coefficients);
    };
    uint64_t errors = FingerprintOf(hash, digest.high, shape.columns) ^ parities(0);
    for (size_t column = 8; column < shape.columns; column += 8)
      errors ^= parities(column) << column;
    return errors << (64 - place.columns) == 0 ? 1 : 0;
  }
  return 0;
}

// Up to 64 keys of a batch, which wait here while their blocks are prefetched. Each step is a short
// loop of its own: in one long loop the CPU cannot see far enough ahead to overlap the keys.
template <class Isa, bool kWide>
class Group {
 public:
  size_t size() const { return size_; }

  // Works out all that needs nothing from the table.
  BLOOMKIT_INLINE void Enter(const Shape &shape, Digests digests, size_t count) {
    size_ = count;
    if constexpr (kWide) std::copy_n(digests.highs, count, highs_.data());
    ForEachVector<Isa>(count, [&](auto isa, size_t i) {
      using Some = typename decltype(isa)::Words;
      Store(&hashes_[i], Mix(Load<Some>(digests.lows + i), High<Some>(i)));
    });
    // Spare lanes repeat the first key.
    for (size_t i = count; i % kLanes != 0; ++i) {
      hashes_[i] = hashes_[0];
      if constexpr (kWide) highs_[i] = highs_[0];
    }
    for (size_t i = 0; i < count; i += kLanes) {
      const Words position = PositionOf<Isa>(At(hashes_, i), shape.buckets);
      const Place place = PlaceOf<Isa>(shape, position / kRanks);
      Store(&positions_[i], position);
      Store(&first_at_[i], place.first_at);
      Store(&second_at_[i], place.second_at);
      Store(&columns_[i], place.columns);
    }
    for (size_t i = 0; i < count; i += kLanes) {
      const Words hash = At(hashes_, i);
      const auto high = High<Words>(i);
      Store(&coefficients_[i], Mix(hash, high));
      Store(&errors_[i], FingerprintOf(hash, high, shape.columns));
    }
  }

  // For the keys of one vector.
  BLOOMKIT_INLINE void PrefetchFor(const Layer &layer, size_t first) const {
    const size_t block_bytes = 4 * layer.shape.columns;
    BLOOMKIT_UNROLL
    for (size_t lane = 0; lane < kLanes; ++lane) {
      Prefetch(layer.blocks + first_at_[first + lane]);
      Prefetch(layer.blocks + second_at_[first + lane] + block_bytes - 1);
    }
    for (size_t at = kCacheLine; at < 2 * block_bytes; at += kCacheLine) {
      for (size_t i = first; i < first + kLanes; ++i) PrefetchPast(layer.blocks + first_at_[i], at);
    }
  }

  // Reads the table, and calls meanwhile(i) before each vector's first columns.
  template <class Meanwhile>
  BLOOMKIT_INLINE void Read(const Layer &layer, const Meanwhile &meanwhile) {
    const size_t count = size_;
    std::array<uint8_t, LookUps::kKeysAtOnce> sums;
    for (size_t column = 0; column < layer.shape.columns; column += 8) {
      const uint8_t *const blocks = layer.blocks + 4 * column;
      for (size_t i = 0; i < count; i += kLanes) {
        if (column == 0) meanwhile(i);
        if constexpr (kLanes > 1) {
          Isa::LaneParities(blocks, &first_at_[i], &second_at_[i], &coefficients_[i], &sums[i]);
        } else {
          sums[i] = Isa::Parities(blocks + first_at_[i], blocks + second_at_[i], &coefficients_[i]);
        }
      }
      for (size_t i = 0; i < count; i += kLanes) {
        Store(&errors_[i], At(errors_, i) ^ Isa::LoadBytes(&sums[i]) << column);
      }
    }
  }

  // Each of these has a bit for each key.
  BLOOMKIT_INLINE uint64_t Failures() const {
    return Collect([&](size_t i) { return At(errors_, i) << (64 - At(columns_, i)); });
  }
  BLOOMKIT_INLINE uint64_t Bumps(const Layer &layer) const {
    std::array<uint8_t, LookUps::kKeysAtOnce> levels;
    for (size_t first = 0; first < size_; first += kLanes) {
      BLOOMKIT_UNROLL
      for (size_t lane = 0; lane < kLanes; ++lane)
        levels[first + lane] = layer.levels[positions_[first + lane] / kRanks / 4];
    }
    return Collect(
        [&](size_t i) { return IsBumped(At(positions_, i), Isa::LoadBytes(&levels[i])); });
  }

  BLOOMKIT_INLINE void PassOn(uint64_t keys, size_t first, Bumped &bumped) const {
    size_t next = bumped.count;
    for (; keys != 0; keys &= keys - 1, ++next) {
      const auto i = static_cast<size_t>(std::countr_zero(keys));
      bumped.lows[next] = hashes_[i];
      if constexpr (kWide) bumped.highs[next] = highs_[i];
      bumped.indexes[next] = static_cast<uint16_t>(first + i);
    }
    bumped.count = next;
  }

 private:
  using Words = typename Isa::Words;
  using Array = std::array<uint64_t, LookUps::kKeysAtOnce>;
  static constexpr size_t kLanes = kWordsIn<Words>;

  static BLOOMKIT_INLINE Words At(const Array &array, size_t i) { return Load<Words>(&array[i]); }

  template <class Some>
  BLOOMKIT_INLINE Some High(size_t i) const {
    return kWide ? Load<Some>(&highs_[i]) : Some{};
  }

  // The keys for which it is not 0. The group is not empty.
  template <class Lanes>
  BLOOMKIT_INLINE uint64_t Collect(const Lanes &lanes) const {
    uint64_t bits = 0;
    for (size_t i = 0; i < size_; i += kLanes) bits |= uint64_t{Isa::NonZeroLanes(lanes(i))} << i;
    return bits & UINT64_MAX >> (64 - size_);
  }

  alignas(kCacheLine) Array hashes_;
  Array highs_;
  Array positions_;
  Array first_at_;
  Array second_at_;
  Array columns_;
  Array coefficients_;
  Array errors_;  // the fingerprint, and then how the table's answer differs from it
  size_t size_ = 0;
};

// A byte, 0 or 1, for each of the first `count` bits.
BLOOMKIT_INLINE void SpreadBits(uint64_t bits, size_t count, uint8_t *bytes) {
  constexpr uint64_t kOnes = 0x0101010101010101;
  for (; count >= 8; count -= 8, bits >>= 8, bytes += 8) {
    const uint64_t own_bits = (bits & 0xff) * kOnes & 0x8040201008040201;
    StoreLittle(bytes, (own_bits + 0x7f * kOnes) >> 7 & kOnes);
  }
  for (size_t i = 0; i < count; ++i) bytes[i] = bits >> i & 1;
}

// Each round takes in one group, and answers the group before it while prefetching for the new one.
template <class Isa, bool kWide>
BLOOMKIT_FLATTEN size_t TestGroups(const Layer layer, const LookUps &batch, Bumped &bumped) {
  constexpr size_t kLanes = kWordsIn<typename Isa::Words>;
  // With eight lanes, the loads themselves overlap enough to hide the outer caches.
  constexpr uint64_t kPrefetchFromBytes = kLanes == 8 ? 4 << 20 : 256 << 10;
  const bool prefetches = layer.shape.levels_offset() >= kPrefetchFromBytes;
  std::array<Group<Isa, kWide>, 2> groups;
  auto *waiting = groups.data();
  auto *entering = waiting + 1;
  size_t done = 0;
  bumped.count = 0;
  do {
    const size_t next = done + waiting->size();
    size_t count = std::min(LookUps::kKeysAtOnce, batch.keys - next);
    if (bumped.count + waiting->size() + count > Bumped::kCapacity) count = 0;
    entering->Enter(layer.shape, count > 0 ? batch.hash(next, count) : Digests{}, count);

    const auto prefetch = [&, end = prefetches ? count : 0](size_t i) {
      if (i < end) entering->PrefetchFor(layer, i);
    };
    if (waiting->size() == 0) {
      for (size_t i = 0; i < count; i += kLanes) prefetch(i);
    } else {
      const uint64_t bumps = waiting->Bumps(layer);
      waiting->Read(layer, prefetch);
      SpreadBits(~(waiting->Failures() | bumps), waiting->size(), batch.results + done);
      waiting->PassOn(bumps, done, bumped);
    }
    done = next;
    std::swap(waiting, entering);
  } while (waiting->size() > 0);
  return done;
}

template <class Isa>
size_t TestMany(const Layer &layer, const LookUps &batch, Bumped &bumped) {
  return (batch.wide ? TestGroups<Isa, true> : TestGroups<Isa, false>)(layer, batch, bumped);
}

}  // namespace
}  // namespace bloomkit::core::ribbon
