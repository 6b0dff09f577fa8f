// ranks.h.
#include "bitmap/ranks.h"

#include "api/handles.h"

using namespace bloomkit::core;

struct BitmapRanksImpl : Ranks {};

namespace {

bool Answers(const BitmapRanks *ranks) {
  return ranks != nullptr && ranks->impl != nullptr && ranks->impl->has_bitmap();
}

BloomStatus CheckBatch(const BitmapRanks *ranks, const uint64_t *queries, size_t count,
                       const uint64_t *results) {
  BLOOMKIT_TRY(RequireArray(queries, count));
  BLOOMKIT_TRY(RequireArray(results, count));
  if (ranks == nullptr || ranks->impl == nullptr) return BLOOM_NULL_ARGUMENT;
  return ranks->impl->has_bitmap() ? BLOOM_OK : BLOOM_INCOMPATIBLE;
}

}  // namespace

BloomStatus BitmapRanksInit(BitmapRanks *ranks, const Bitmap *bm) {
  BLOOMKIT_TRY(Require(ranks));
  ranks->impl = nullptr;
  const BloomStatus status = With(bm, [&](const Bits &bits) -> BloomStatus {
    if (bm->impl->live) return BLOOM_UNSUPPORTED;
    ranks->impl = New<BitmapRanksImpl>();
    return ranks->impl == nullptr ? BLOOM_NO_MEMORY : ranks->impl->Build(bits);
  });
  if (status != BLOOM_OK && ranks->impl != nullptr) Delete(std::exchange(ranks->impl, nullptr));
  return status;
}

void BitmapRanksDestroy(BitmapRanks *ranks) {
  if (ranks != nullptr && ranks->impl != nullptr) Delete(std::exchange(ranks->impl, nullptr));
}

uint64_t BitmapRanksByteSize(const BitmapRanks *ranks) {
  return ranks == nullptr || ranks->impl == nullptr ? 0 : ranks->impl->byte_size();
}

uint64_t BitmapRank(const BitmapRanks *ranks, uint64_t index) {
  return Answers(ranks) ? ranks->impl->Rank(index) : 0;
}

uint64_t BitmapSelect(const BitmapRanks *ranks, uint64_t rank) {
  return Answers(ranks) ? ranks->impl->Select(rank) : BITMAP_NONE;
}

BloomStatus BitmapRankMany(const BitmapRanks *ranks, const uint64_t *indexes, size_t count,
                           uint64_t *results) {
  BLOOMKIT_TRY(CheckBatch(ranks, indexes, count, results));
  ranks->impl->RankMany({indexes, count}, results);
  return BLOOM_OK;
}

BloomStatus BitmapSelectMany(const BitmapRanks *ranks, const uint64_t *numbers, size_t count,
                             uint64_t *results) {
  BLOOMKIT_TRY(CheckBatch(ranks, numbers, count, results));
  ranks->impl->SelectMany({numbers, count}, results);
  return BLOOM_OK;
}
