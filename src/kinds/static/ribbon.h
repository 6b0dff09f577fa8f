// A finished ribbon: its layers, and looking keys up in them. kernels/ribbon/loops.h explains it.
#pragma once

#include "kernels/ribbon/loops.h"
#include "platform/owned.h"

namespace bloomkit::core::ribbon {

class Ribbon {
 public:
  // Each layer bumps about 4% of its keys, so a hundred billion need eight.
  static constexpr size_t kMaxLayers = 32;

  std::span<const Layer> layers() const { return {layers_.get(), count_}; }

  // Call it once, before any layer is added.
  [[nodiscard]] BloomStatus Reserve(size_t layers);
  // The table has shape.bytes(). Any bytes at all are safe to look keys up in.
  [[nodiscard]] BloomStatus AddLayer(const Shape &shape, uint64_t keys, Storage &&table);
  [[nodiscard]] BloomStatus CopyFrom(const Ribbon &other);

  void Prefetch(Digest digest) const;  // in the first layer, which decides 96% of look-ups
  int Test(Digest digest) const { return loops_->test(layers(), digest); }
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
  // These lie apart so that a view takes little memory: it has few layers, and owns no table.
  Owned<Layer> layers_;  // the first of an array
  Owned<std::array<Storage, kMaxLayers>> own_tables_;
};

}  // namespace bloomkit::core::ribbon
