/* The reference reader: static filters. */
#ifndef TESTS_FILES_REFERENCE_LAYERS_H
#define TESTS_FILES_REFERENCE_LAYERS_H

#include "files/reference/fields.h"

typedef struct Layer {
  uint64_t columns, buckets, short_blocks, blocks;
  const uint8_t *bytes;
} Layer;

static inline Layer LayerOf(const Table *t) {
  const uint64_t buckets = t->details[0];
  return (Layer){t->rounds, buckets, t->details[1], buckets + DivideUp(buckets, 512), t->bytes};
}

static inline uint64_t BlockStart(Layer layer, uint64_t block) {
  return 4 * (block * layer.columns - (block < layer.short_blocks ? block : layer.short_blocks));
}

static inline bool IsLayer(const Table *t) {
  const Layer layer = LayerOf(t);
  const uint64_t bytes = BlockStart(layer, layer.blocks) + DivideUp(layer.buckets, 4) + 32;
  return t->layout == kMain && t->capacity == 0 && NoDetailsFrom(t, 2) &&
         InRange(layer.columns, 1, 64) && InRange(layer.buckets, 1, 4000000000) &&
         layer.short_blocks <= (layer.columns == 1 ? 0 : layer.blocks) &&
         t->keys <= 64 * layer.buckets && t->bits == 512 * DivideUp(bytes, 64);
}

static inline bool IsStatic(const Directory *d) {
  for (size_t i = 0; i < d->count; ++i) {
    if (!IsLayer(&d->tables[i])) return false;
  }
  return d->count <= 32;
}

static inline uint64_t Stir(uint64_t x, Digest digest) {
  const uint64_t y = x + digest.high + GOLDEN_RATIO;
  return y ^ y >> 32;
}

static inline uint64_t Parity(uint64_t word) {
  for (unsigned shift = 32; shift > 0; shift /= 2) word ^= word >> shift;
  return word & 1;
}

static inline bool BlockHas(Layer layer, uint64_t block, uint64_t h, Digest digest) {
  const uint64_t c = Stir(h, digest) * GOLDEN_RATIO;
  const uint64_t f = (Stir(h, digest) + digest.high) * 0xd6e8feb86659fd93 >> (64 - layer.columns);
  const uint8_t *words = layer.bytes + BlockStart(layer, block);
  const uint8_t *next_words = layer.bytes + BlockStart(layer, block + 1);
  for (uint64_t j = 0; j < layer.columns - (block < layer.short_blocks); ++j) {
    const uint64_t w = Little(words + 4 * j, 4) | Little(next_words + 4 * j, 4) << 32;
    if (Parity(w & c) != (f >> j & 1)) return false;
  }
  return true;
}

static inline bool LayersHave(const Directory *d, Digest digest) {
  static const uint64_t kBumpedFrom[4] = {256, 208, 160, 0};
  uint64_t h = digest.low;
  for (size_t i = 0; i < d->count; ++i) {
    const Layer layer = LayerOf(&d->tables[i]);
    h = Stir(h, digest) * GOLDEN_RATIO;
    const uint64_t bucket = MultiplyHigh(h, layer.buckets);
    const uint64_t rank = h * layer.buckets >> 56;
    const uint64_t level = Bits(layer.bytes + BlockStart(layer, layer.blocks), 2 * bucket, 2);
    if (rank < kBumpedFrom[level]) return BlockHas(layer, bucket + bucket / 512, h, digest);
  }
  return false;
}

#endif
