// A table's batch calls: straight into the pipeline, or shared among threads.
#include <algorithm>

#include "filter/table.h"
#include "platform/threads.h"

namespace bloomkit::core {
namespace {

// One core takes keys into a smaller table as fast as several can go through them all.
constexpr uint64_t kSharedFromBits = uint64_t{4} << 23;
constexpr size_t kMaxShares = 8;

constexpr size_t kHashedAtOnce = size_t{1} << 19;

constexpr KeyHasher kNoHasher{};

}  // namespace

void Table::TestMany(Keys keys, uint8_t *results, uint32_t threads) const {
  SplitAmongThreads(keys.count, UsefulThreads(keys.count, threads),
                    [&](size_t first, size_t count) {
                      pipeline().Test(keys.Part(first, count), results + first);
                    });
}

void Table::InsertMany(Keys keys, uint32_t threads) {
  const size_t useful = UsefulThreads(keys.count, threads);
  if (layout_ == Layout::kAtomicBits && useful > 1) {
    return SplitAmongThreads(keys.count, useful, [&](size_t first, size_t count) {
      pipeline().Run(loops_->insert, keys.Part(first, count), nullptr);
    });
  }
  if (useful == 1 || bits_.size() < kSharedFromBits)
    return pipeline().Run(loops_->insert, keys, nullptr);
  InsertOnThreads(keys, std::min(useful, kMaxShares));
}

// Every thread goes through all the keys, but writes only its own cache lines. So they need no
// lock, and pass nothing between their caches.
void Table::InsertInShares(Keys keys, size_t threads) {
  const auto lines = static_cast<size_t>(DivideUp(bits_.size() / 8, kCacheLine));
  SplitAmongThreads(lines, threads, [&](size_t first, size_t count) {
    alignas(kCacheLine) std::array<uint8_t, Share::kSpareBytes> spare{};
    Pipeline own = pipeline();
    own.lookahead = std::min(threads * own.lookahead, Stream::kMaxLookahead);
    own.share = {first * kCacheLine, count * kCacheLine, spare.data()};
    own.Run(loops_->insert, keys, nullptr);
  });
}

// Keys that are dear to hash are hashed only once, a chunk at a time.
void Table::InsertOnThreads(Keys keys, size_t threads) {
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
      for (size_t at = first, end = first + count; at < end; at += Stream::kKeysAtOnce) {
        keys.batch.Hash(keys.hasher, some.first + at, std::min(Stream::kKeysAtOnce, end - at),
                        lows + at, highs + at);
      }
    });
    const KeyBatch digests{Digests{lows, wide ? highs : nullptr}, some.count};
    InsertInShares({digests, kNoHasher}, threads);
  }
}

void Table::InsertIsNewMany(Keys keys, uint8_t *is_new) {
  pipeline().Run(loops_->insert_is_new, keys, is_new);
}

void Table::RemoveMany(Keys keys, uint8_t *removed) {
  pipeline().Run(loops_->remove, keys, removed);
}

}  // namespace bloomkit::core
