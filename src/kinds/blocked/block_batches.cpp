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

// Too large for the stack.
struct TwoPassScratch {
  static constexpr size_t kKeys = 2048;
  static constexpr size_t kWorthItFrom = 256;

  DigestArrays<kKeys> digests;
  std::array<uint16_t, kKeys> positions;
  std::array<uint8_t, kKeys> answers;
};

}  // namespace

BlockJob BlockTable::JobFor(size_t keys, uint8_t *results) const {
  return {
      .blocks = blocks_, .keys = keys, .lookahead = LookaheadFor(bits_.size()), .results = results};
}

const BatchLoops &BlockTable::LoopsOf(BlockOp op) const {
  const auto index = static_cast<size_t>(op);
  return atomic_ && Inserts(op) ? kAtomicInserts.batches[index] : loops_->batches[index];
}

void BlockTable::HashAndRun(BlockOp op, const BlockJob &job, const Keys &keys) const {
  const BatchLoops &loops = LoopsOf(op);
  const uint64_t *const integers = keys.plain_integers();
  if (integers != nullptr && rounds() <= loops.integer_rounds)
    return loops.of_integers(job, {integers, keys.hasher.seed, keys.remixed});
  DigestArrays<BlockJob::kKeysAtOnce> some;
  loops.of_digests(job, [&](size_t first, size_t count) { return keys.Hash(first, count, some); });
}

void BlockTable::TestMany(const Keys &keys, uint8_t *results, uint32_t threads) const {
  const auto test = [&](size_t first, size_t count) {
    [[maybe_unused]] const RacyReads racy;
    // A second pass costs about as much as two probes that stay in cache.
    const bool two_passes = rounds() > (LookaheadFor(bits_.size()) < kMemoryLookahead ? 2 : 1) &&
                            count >= TwoPassScratch::kWorthItFrom;
    Storage scratch;
    if (!two_passes || scratch.Resize(sizeof(TwoPassScratch)) != BLOOM_OK)
      return HashAndRun(BlockOp::kTest, JobFor(count, results + first), keys.Part(first, count));
    for (const size_t end = first + count; first < end; first += TwoPassScratch::kKeys) {
      const Keys some = keys.Part(first, std::min(TwoPassScratch::kKeys, end - first));
      TestInTwoPasses(some, results + first, scratch);
    }
  };
  SplitAmongThreads(keys.count, UsefulThreads(keys.count, threads), test);
}

// Most absent keys fail their first round, so only the keys that pass it get the others.
void BlockTable::TestInTwoPasses(const Keys &keys, uint8_t *results, Storage &scratch) const {
  auto &kept = *reinterpret_cast<TwoPassScratch *>(scratch.data());
  const auto test = LoopsOf(BlockOp::kTest).of_digests;
  BlockJob job = JobFor(keys.count, results);
  job.blocks.rounds = 1;
  Digests all{};
  test(job, [&](size_t first, size_t count) {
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

  job = JobFor(passed, kept.answers.data());
  job.blocks.rounds = rounds() - 1;
  DigestArrays<BlockJob::kKeysAtOnce> some;
  test(job, [&](size_t first, size_t count) {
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
  const size_t shares =
      bits_.size() < kSharedFromBits ? 1 : std::min(UsefulThreads(keys.count, threads), kMaxShares);
  shares > 1 ? InsertOnThreads(keys, shares) : Apply(BlockOp::kInsert, keys, nullptr);
}

void BlockTable::InsertOnThreads(const Keys &keys, size_t shares) {
  // Keys that are slow to hash are hashed only once, a chunk at a time.
  const size_t chunk = std::min(keys.count, kHashedAtOnce);
  const bool wide = keys.hasher.wide();
  Storage scratch;
  if (keys.plain_integers() != nullptr ||
      scratch.Resize(chunk * sizeof(uint64_t) * (wide ? 2 : 1)) != BLOOM_OK) {
    return InsertInShares(keys, shares);
  }
  auto *const lows = reinterpret_cast<uint64_t *>(scratch.data());
  uint64_t *const highs = wide ? lows + chunk : lows;
  for (size_t done = 0; done < keys.count; done += chunk) {
    const Keys some = keys.Part(done, std::min(chunk, keys.count - done));
    SplitAmongThreads(some.count, shares, [&](size_t first, size_t count) {
      some.Hash(first, count, lows + first, highs + first);
    });
    InsertInShares({Digests{lows, wide ? highs : nullptr}, keys.hasher, some.count}, shares);
  }
}

// Every thread goes through all the keys, but writes only its own cache lines. So they need no
// lock, and pass nothing between their caches.
void BlockTable::InsertInShares(const Keys &keys, size_t threads) {
  const auto lines = static_cast<size_t>(DivideUp(bits_.size() / 8, kCacheLine));
  SplitAmongThreads(lines, threads, [&](size_t first, size_t count) {
    alignas(kCacheLine) std::array<uint8_t, Share::kSpareBytes> spare{};
    BlockJob own = JobFor(keys.count, nullptr);
    own.lookahead = std::min(threads * own.lookahead, BlockJob::kMaxLookahead);
    own.share = {first * kCacheLine, count * kCacheLine, spare.data()};
    HashAndRun(BlockOp::kInsert, own, keys);
  });
}

}  // namespace bloomkit::core
