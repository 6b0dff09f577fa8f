// Feeds a batch to a kernel's loops. Every kind of blocked filter and every key form shares it.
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

  // The keys, if they are integers that a kernel's loop can hash as it goes.
  const uint64_t *plain_integers() const {
    const auto *const integers = std::get_if<IntegerKeys>(&batch.form);
    const bool plain = integers != nullptr && hasher.function == HashFunction::kXxh3;
    return plain ? integers->values + first : nullptr;
  }

  Keys Part(size_t offset, size_t some) const { return {batch, hasher, first + offset, some}; }
};

struct Pipeline {
  const BlockLoops &loops;
  Blocks blocks;
  size_t lookahead;  // as in Stream
  Share share{};

  // Runs `loop` on the keys in order. `results` is null for a loop that has none.
  void Run(StreamLoop loop, Keys keys, uint8_t *results) const;

  void Test(Keys keys, uint8_t *results) const;

 private:
  void TestInTwoPasses(Keys keys, uint8_t *results) const;
};

// Far enough to cover the wait for the level of cache that such a table lives in. More than that
// only pushes blocks out again before their turn.
size_t LookaheadFor(uint64_t table_bits);

}  // namespace bloomkit::core
