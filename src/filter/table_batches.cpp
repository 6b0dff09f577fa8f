// A table's batch calls: straight into the pipeline, or through the scheduler when they are large.
#include <algorithm>

#include "bitmap/scheduler.h"
#include "filter/table.h"

namespace bloomkit::core {
namespace {

// Below this size, threads gain more from a table each than from sharing one by regions.
constexpr uint64_t kCopiedTableBytes = 16 << 20;
constexpr size_t kMaxCopies = 8;

constexpr KeyHasher kNoHasher{};

}  // namespace

void Table::TestMany(Keys keys, uint8_t *results, uint32_t threads) const {
  if (keys.count >= kLargeBatch) return RunLarge(keys, results, threads);
  pipeline().Test(keys, results);
}

void Table::InsertMany(Keys keys, uint32_t threads) {
  if (keys.count < kLargeBatch) return pipeline().Run(loops_->insert, keys, nullptr);
  const size_t useful = UsefulThreads(keys.count, threads);
  if (layout_ == Layout::kAtomicBits) {
    return ShareKeys(keys.count, useful, [&](size_t /*thread*/, size_t first, size_t count) {
      pipeline().Run(loops_->insert, keys.Part(first, count), nullptr);
    });
  }
  if (bits_.size() / 8 >= kCopiedTableBytes) return RunLarge(keys, nullptr, threads);
  // A copy must be cleared and merged, which has to be small beside the inserts that it takes.
  const size_t copies = std::min({useful, kMaxCopies, keys.count / (8 * size_t{blocks_.count})});
  if (copies < 2 || InsertIntoCopies(keys, copies) != BLOOM_OK) RunLarge(keys, nullptr, 1);
}

void Table::InsertIsNewMany(Keys keys, uint8_t *is_new) {
  pipeline().Run(loops_->insert_is_new, keys, is_new);
}

void Table::RemoveMany(Keys keys, uint8_t *removed) {
  pipeline().Run(loops_->remove, keys, removed);
}

// The first thread has the table itself.
BloomStatus Table::InsertIntoCopies(Keys keys, size_t threads) {
  std::array<Bits, kMaxCopies> copies;
  for (size_t i = 1; i < threads; ++i) BLOOMKIT_TRY(copies[i].Resize(bits_.size()));
  ShareKeys(keys.count, threads, [&](size_t thread, size_t first, size_t count) {
    Pipeline own = pipeline();
    if (thread > 0) own.blocks.bytes = copies[thread].bytes();
    own.Run(loops_->insert, keys.Part(first, count), nullptr);
  });
  for (size_t i = 1; i < threads; ++i) bits_.Combine(union_op(), copies[i]);
  return BLOOM_OK;
}

// Inserts if `results` is null, and tests otherwise.
void Table::RunLarge(Keys keys, uint8_t *results, uint32_t threads) const {
  const auto run = [](const Pipeline &through, Keys some, uint8_t *answers) {
    answers == nullptr ? through.Run(through.loops.insert, some, nullptr)
                       : through.Test(some, answers);
  };
  const Pipeline whole = pipeline();
  // A probe's region is the top of its hash, which needs regions of whole blocks. Look-ups of
  // several rounds gain more by stopping at the first that fails.
  const bool sortable = blocks_.count % kMaxRegions == 0 && (results == nullptr || rounds() == 1);
  Schedule({.keys = keys.count,
            .table_bytes = bits_.size() / 8,
            .threads = threads,
            .results = results,
            .run =
                [&](size_t first, size_t count) {
                  run(whole, keys.Part(first, count),
                      results == nullptr ? nullptr : results + first);
                },
            .regions = sortable ? kMaxRegions : 0,
            .region_shift = 64 - kRegionBits,
            .probes_per_key = rounds(),
            .make_probes =
                [&](size_t first, size_t count, uint64_t *probes) {
                  std::array<uint64_t, LargeBatch::kProbesAtOnce> highs;
                  Digests last =
                      keys.batch.Hash(keys.hasher, keys.first + first, count, probes, highs.data());
                  if (last.lows != probes) std::copy_n(last.lows, count, probes);
                  for (uint32_t round = 1; round < rounds(); ++round, last.lows = probes) {
                    ActiveKernel().next_probes(last, count, probes += count);
                  }
                },
            .run_probes =
                [&](const uint64_t *probes, size_t count, uint8_t *answers) {
                  Pipeline one_round = whole;
                  one_round.blocks.rounds = 1;
                  run(one_round, {KeyBatch{Digests{probes, nullptr}, count}, kNoHasher}, answers);
                }});
}

}  // namespace bloomkit::core
