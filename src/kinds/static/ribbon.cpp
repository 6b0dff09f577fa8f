#include "kinds/static/ribbon.h"

#include <cmath>

#include "kernels/ribbon/equation.h"

namespace bloomkit::core::ribbon {

BloomStatus Ribbon::Reserve(size_t layers) {
  layers_.reset(static_cast<Layer *>(Allocate(layers * sizeof(Layer))));
  return layers_ == nullptr ? BLOOM_NO_MEMORY : BLOOM_OK;
}

BloomStatus Ribbon::AddLayer(const Shape &shape, uint64_t keys, Storage &&table) {
  layers_.get()[count_] = {shape, table.data(), table.data() + shape.levels_offset(), keys};
  if (table.owned()) {
    if (own_tables_ == nullptr) BLOOMKIT_TRY(MakeOwned(own_tables_));
    (*own_tables_)[count_] = std::move(table);
  }
  ++count_;
  return BLOOM_OK;
}

BloomStatus Ribbon::CopyFrom(const Ribbon &other) {
  BLOOMKIT_TRY(Reserve(other.count_));
  for (const Layer &layer : other.layers()) {
    Storage copy;
    BLOOMKIT_TRY(copy.Resize(layer.shape.bytes()));
    std::copy_n(layer.blocks, copy.size(), copy.data());
    BLOOMKIT_TRY(AddLayer(layer.shape, layer.keys, std::move(copy)));
  }
  return BLOOM_OK;
}

void Ribbon::Prefetch(Digest digest) const {
  const auto &[shape, blocks, levels, keys] = layers()[0];
  const uint64_t bucket = MultiplyHigh(Mix(digest.low, digest.high), shape.buckets);
  core::Prefetch(levels + bucket / 4);
  const uint64_t end = shape.OffsetOf(BlockOf(bucket) + 2);
  for (uint64_t at = shape.OffsetOf(BlockOf(bucket)); at < end; at += kCacheLine) {
    core::Prefetch(blocks + at);
  }
  core::Prefetch(blocks + end - 1);
}

// Bumped keys are put aside until there are enough to keep the next layer's prefetches busy.
void Ribbon::TestMany(size_t keys, bool wide, FunctionRef<Digests(size_t, size_t)> hash,
                      uint8_t *results) const {
  Bumped bumped;
  for (size_t done = 0; done < keys;) {
    const auto hash_rest = [&](size_t first, size_t count) { return hash(done + first, count); };
    const size_t taken = loops_->test_many(
        layers()[0], {std::min(keys - done, LookUps::kMaxKeys), wide, hash_rest, results + done},
        bumped);
    TestBumped(bumped, wide, results + done);
    done += taken;
  }
}

void Ribbon::TestBumped(Bumped &bumped, bool wide, uint8_t *results) const {
  std::array<uint16_t, Bumped::kCapacity> origins;
  std::array<uint8_t, Bumped::kCapacity> answers;
  std::copy_n(bumped.indexes.begin(), bumped.count, origins.begin());
  const auto digests = [&](size_t first, size_t) {
    return Digests{&bumped.lows[first], &bumped.highs[first]};
  };
  for (size_t layer = 1; layer < count_ && bumped.count > 0; ++layer) {
    const size_t tested =
        loops_->test_many(layers()[layer], {bumped.count, wide, digests, answers.data()}, bumped);
    for (size_t i = 0; i < tested; ++i) results[origins[i]] = answers[i];
    for (size_t i = 0; i < bumped.count; ++i) origins[i] = origins[bumped.indexes[i]];
  }
}

uint64_t Ribbon::ByteSize() const {
  uint64_t bytes = 0;
  for (const Layer &layer : layers()) bytes += layer.shape.bytes();
  return bytes;
}

uint64_t Ribbon::KeyCount() const {
  uint64_t keys = 0;
  for (const Layer &layer : layers()) keys += layer.keys;
  return keys;
}

double Ribbon::Fill() const {
  uint64_t set = 0;
  for (const Layer &layer : layers()) {
    const std::span bytes = layer.table();
    set += ActiveKernel().count(WordOp::kFirst, bytes.data(), bytes.data(), bytes.size() / 8);
  }
  return static_cast<double>(set) / static_cast<double>(8 * ByteSize());
}

double Ribbon::PassRate() const {
  double rate = 0;
  double reaching = 1;  // the share of look-ups that get as far as the layer
  for (const Layer &layer : layers()) {
    const Shape &shape = layer.shape;
    uint64_t kept = 0;
    uint64_t kept_in_short = 0;
    for (uint64_t bucket = 0; bucket < shape.buckets; ++bucket) {
      const auto ranks = RankLimitOf<uint64_t>(bucket, layer.levels[bucket / 4]);
      kept += ranks;
      kept_in_short += BlockOf(bucket) < shape.short_blocks ? ranks : 0;
    }
    const double positions = static_cast<double>(shape.buckets) * kRanks;
    rate += std::ldexp(reaching * static_cast<double>(kept + kept_in_short) / positions,
                       -static_cast<int>(shape.columns));
    reaching *= 1 - static_cast<double>(kept) / positions;
  }
  return rate;
}

}  // namespace bloomkit::core::ribbon
