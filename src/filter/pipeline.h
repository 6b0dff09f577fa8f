// The batch pipeline: hashes keys a wave at a time, and keeps enough waves in flight that each
// block is in cache when its turn comes. Every kind of blocked filter and every kernel shares it.
#pragma once

#include "hash/key_batch.h"
#include "kernels/kernel.h"

namespace bloomkit::core {

// A run of a batch's keys, with the hash to take of them.
struct Keys {
  const KeyBatch &batch;
  const KeyHasher &hasher;
  size_t first = 0;
  size_t count = batch.count;

  Keys Part(size_t offset, size_t some) const { return {batch, hasher, first + offset, some}; }
};

struct Pipeline {
  const BlockLoops &loops;
  Blocks blocks;
  bool prefetches;  // false for a table that stays in the nearest caches

  // Runs `loop` on the keys in order. `results` is null for a loop that has none.
  void Write(WaveLoop loop, Keys keys, uint8_t *results) const;

  // Goes round by round, since most absent keys fail the first.
  void Test(Keys keys, uint8_t *results) const;

  // Fills `wave`, whose `rounds` are set, with all the keys; they must fit.
  void Load(Wave &wave, Keys keys) const;
};

}  // namespace bloomkit::core
