// A table's batch calls, which hand the keys to a kernel's loop on one thread or several.
#include <algorithm>

#include "kinds/blocked/block_table.h"
#include "platform/threads.h"

namespace bloomkit::core {
namespace {

// One core takes keys into a smaller table as fast as several can go through them all.
constexpr uint64_t kSharedFromBits = uint64_t{4} << 23;
constexpr size_t kMaxShares = 8;
constexpr size_t kHashedAtOnce = size_t{1} << 19;

constexpr size_t kMemoryLookahead = 128;

// Far enough to cover the wait for the level of cache that such a table lives in. More than that
// only pushes blocks out again before their turn.
size_t LookaheadFor(uint64_t table_bits) {
  if (table_bits < kPrefetchFromBits) return 0;
  const uint64_t mebibytes = table_bits >> 23;
  return mebibytes < 4 ? 32 : mebibytes < 16 ? 64 : kMemoryLookahead;
}

void Run(BatchLoop loop, const Batch &batch, const Keys &keys) {
  DigestArrays<Batch::kKeysAtOnce> some;
  loop(batch, [&](size_t first, size_t count) { return keys.Hash(first, count, some); });
}

// Too large for the stack.
struct TwoPassScratch {
  static constexpr size_t kKeys = 2048;
  static constexpr size_t kWorthItFrom = 256;

  DigestArrays<kKeys> digests;
  std::array<uint16_t, kKeys> positions;
  std::array<uint8_t, kKeys> answers;
};

}  // namespace

Batch BlockTable::BatchFor(const Keys &keys, uint8_t *results) const {
  return {.blocks = blocks_,
          .keys = keys.count,
          .lookahead = LookaheadFor(bits_.size()),
          .results = results,
          .integers = keys.plain_integers(),
          .seed = keys.hasher.seed,
          .remixes = keys.remixed};
}

void BlockTable::TestMany(const Keys &keys, uint8_t *results, uint32_t threads) const {
  SplitAmongThreads(keys.count, UsefulThreads(keys.count, threads),
                    [&](size_t first, size_t count) {
                      TestOnThisThread(keys.Part(first, count), results + first);
                    });
}

void BlockTable::TestOnThisThread(const Keys &keys, uint8_t *results) const {
  [[maybe_unused]] const RacyReads racy;
  const Batch batch = BatchFor(keys, results);
  // A second pass costs about as much as two probes that stay in cache.
  const bool pays = rounds() > (batch.lookahead < kMemoryLookahead ? 2 : 1) &&
                    keys.count >= TwoPassScratch::kWorthItFrom;
  Storage scratch;
  if (!pays || scratch.Resize(sizeof(TwoPassScratch)) != BLOOM_OK) {
    return Run(loops_->test, batch, keys);
  }
  for (size_t first = 0; first < keys.count; first += TwoPassScratch::kKeys) {
    const size_t count = std::min(TwoPassScratch::kKeys, keys.count - first);
    TestInTwoPasses(keys.Part(first, count), results + first, scratch);
  }
}

// Most absent keys fail their first round, so only the keys that pass it get the others.
void BlockTable::TestInTwoPasses(const Keys &keys, uint8_t *results, Storage &scratch) const {
  auto &kept = *reinterpret_cast<TwoPassScratch *>(scratch.data());
  Batch batch = BatchFor(keys, results);
  batch.integers = nullptr;  // their digests are needed again
  batch.blocks.rounds = 1;
  Digests all{};
  loops_->test(batch, [&](size_t first, size_t count) {
    const Digests some =
        keys.Hash(first, count, &kept.digests.lows[first], &kept.digests.highs[first]);
    if (first == 0) all = some;
    return some;
  });

  size_t passed = 0;
  BLOOMKIT_UNROLL
  for (size_t i = 0; i < keys.count; ++i) {
    kept.positions[passed] = static_cast<uint16_t>(i);
    passed += results[i];
  }

  batch.blocks.rounds = rounds() - 1;
  batch.keys = passed;
  batch.results = kept.answers.data();
  DigestArrays<Batch::kKeysAtOnce> some;
  loops_->test(batch, [&](size_t first, size_t count) {
    const Digests next{some.lows.data(), all.highs == nullptr ? nullptr : some.highs.data()};
    for (size_t i = 0; i < count; ++i) {
      some.lows[i] = all.lows[kept.positions[first + i]];
      if (all.highs != nullptr) some.highs[i] = all.highs[kept.positions[first + i]];
    }
    ActiveKernel().next_probes(next, count, some.lows.data());
    return next;
  });
  for (size_t i = 0; i < passed; ++i) results[kept.positions[i]] = kept.answers[i];
}

void BlockTable::InsertMany(const Keys &keys, uint32_t threads) {
  const size_t useful = UsefulThreads(keys.count, threads);
  if (useful == 1 || bits_.size() < kSharedFromBits) {
    return Run(loops_->insert, BatchFor(keys, nullptr), keys);
  }
  InsertOnThreads(keys, std::min(useful, kMaxShares));
}

// Every thread goes through all the keys, but writes only its own cache lines. So they need no
// lock, and pass nothing between their caches.
void BlockTable::InsertInShares(const Keys &keys, size_t threads) {
  const auto lines = static_cast<size_t>(DivideUp(bits_.size() / 8, kCacheLine));
  SplitAmongThreads(lines, threads, [&](size_t first, size_t count) {
    alignas(kCacheLine) std::array<uint8_t, Share::kSpareBytes> spare{};
    Batch own = BatchFor(keys, nullptr);
    own.lookahead = std::min(threads * own.lookahead, Batch::kMaxLookahead);
    own.share = {first * kCacheLine, count * kCacheLine, spare.data()};
    Run(loops_->insert, own, keys);
  });
}

// Keys that are slow to hash are hashed only once, a chunk at a time.
void BlockTable::InsertOnThreads(const Keys &keys, size_t threads) {
  const size_t chunk = std::min(keys.count, kHashedAtOnce);
  const bool wide = keys.hasher.wide();
  Storage scratch;
  if (keys.plain_integers() != nullptr ||
      scratch.Resize(chunk * sizeof(uint64_t) * (wide ? 2 : 1)) != BLOOM_OK) {
    return InsertInShares(keys, threads);
  }
  auto *const lows = reinterpret_cast<uint64_t *>(scratch.data());
  uint64_t *const highs = wide ? lows + chunk : lows;
  for (size_t done = 0; done < keys.count; done += chunk) {
    const Keys some = keys.Part(done, std::min(chunk, keys.count - done));
    SplitAmongThreads(some.count, threads, [&](size_t first, size_t count) {
      some.Hash(first, count, lows + first, highs + first);
    });
    InsertInShares({Digests{lows, wide ? highs : nullptr}, keys.hasher, some.count}, threads);
  }
}

void BlockTable::InsertIsNewMany(const Keys &keys, uint8_t *is_new) {
  Run(loops_->insert_is_new, BatchFor(keys, is_new), keys);
}

void BlockTable::InsertProbes(std::span<const uint64_t> hashes, uint8_t *is_new) {
  const Batch batch{.blocks = {blocks_.bytes, blocks_.count, 1},
                    .keys = hashes.size(),
                    .lookahead = LookaheadFor(bits_.size()),
                    .results = is_new,
                    .integers = nullptr,
                    .seed = 0,
                    .remixes = false};
  const BatchLoop loop = is_new == nullptr ? loops_->insert : loops_->insert_is_new;
  loop(batch, [&](size_t first, size_t /*count*/) { return Digests{&hashes[first], nullptr}; });
}

void BlockTable::InsertManyAtomically(const Keys &keys, uint8_t *is_new) {
  const BatchLoop loop = is_new == nullptr ? kAtomicInserts.insert : kAtomicInserts.insert_is_new;
  Run(loop, BatchFor(keys, is_new), keys);
}

void BlockTable::RemoveMany(const Keys &keys, uint8_t *removed) {
  Run(loops_->remove, BatchFor(keys, removed), keys);
}

}  // namespace bloomkit::core
