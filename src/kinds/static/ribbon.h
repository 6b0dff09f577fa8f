// A finished ribbon: its layers, and looking keys up in them. kernels/ribbon/loops.h explains it.
#pragma once

#include "kernels/ribbon/loops.h"
#include "platform/storage.h"

namespace bloomkit::core::ribbon {

class Ribbon {
 public:
  // Each layer bumps about 4% of its keys, so a hundred billion need eight.
  static constexpr size_t kMaxLayers = 32;

  size_t layer_count() const { return count_; }
  const Shape &shape(size_t layer) const { return layers_[layer].shape; }
  std::span<const uint8_t> table(size_t layer) const {
    return {tables_[layer].data(), tables_[layer].size()};
  }
  uint64_t keys(size_t layer) const { return keys_[layer]; }  // those that it did not bump

  // The table has shape.bytes(). Any bytes at all are safe to look keys up in.
  void AddLayer(const Shape &shape, uint64_t keys, Storage table);
  [[nodiscard]] BloomStatus CopyFrom(const Ribbon &other);

  void Prefetch(Digest digest) const;  // in the first layer, which decides 96% of look-ups
  int Test(Digest digest) const { return loops_->test({layers_.data(), count_}, digest); }
  // As for LookUps, but any number of keys.
  void TestMany(size_t keys, bool wide, FunctionRef<Digests(size_t, size_t)> hash,
                uint8_t *results) const;

  uint64_t ByteSize() const;
  uint64_t KeyCount() const;
  double Fill() const;      // the share of bits that are set
  double PassRate() const;  // the chance that a random digest passes

 private:
  void TestBumped(Bumped &bumped, bool wide, uint8_t *results) const;

  const Loops *loops_ = &ActiveLoops<Loops>();
  size_t count_ = 0;
  std::array<Layer, kMaxLayers> layers_{};
  std::array<uint64_t, kMaxLayers> keys_{};
  std::array<Storage, kMaxLayers> tables_;
};

}  // namespace bloomkit::core::ribbon
