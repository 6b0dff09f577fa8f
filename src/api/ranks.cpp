// ranks.h.
#include "bitmap/ranks.h"

#include "api/handles.h"
#include "platform/owned.h"

using namespace bloomkit::core;

struct BitmapRanksImpl : Ranks {
  explicit BitmapRanksImpl(BitmapImpl &of) : Ranks(of.bits, of.revisions), bitmap(of) {
    ++bitmap.holders;
  }
  ~BitmapRanksImpl() { bitmap.Leave(); }

  BitmapImpl &bitmap;
};

namespace {

bool IsEmpty(const BitmapRanks *ranks) { return ranks == nullptr || ranks->impl == nullptr; }

BloomStatus StartBatch(const BitmapRanks *ranks, const uint64_t *queries, size_t count,
                       const uint64_t *results) {
  BLOOMKIT_TRY(RequireArray(queries, count));
  BLOOMKIT_TRY(RequireArray(results, count));
  if (IsEmpty(ranks)) return BLOOM_NULL_ARGUMENT;
  return ranks->impl->bitmap.destroyed ? BLOOM_INCOMPATIBLE : ranks->impl->Refresh();
}

}  // namespace

BloomStatus BitmapRanksInit(BitmapRanks *ranks, const Bitmap *bm) {
  BLOOMKIT_TRY(Require(ranks));
  ranks->impl = nullptr;
  BLOOMKIT_TRY(Require(Unwrap(bm)));
  if (bm->impl->live) return BLOOM_UNSUPPORTED;
  Owned<BitmapRanksImpl> made;
  BLOOMKIT_TRY(MakeOwned(made, *bm->impl));
  BLOOMKIT_TRY(made->Refresh());
  ranks->impl = made.release();
  return BLOOM_OK;
}

void BitmapRanksDestroy(BitmapRanks *ranks) {
  if (!IsEmpty(ranks)) Delete(std::exchange(ranks->impl, nullptr));
}

uint64_t BitmapRanksByteSize(const BitmapRanks *ranks) {
  return IsEmpty(ranks) ? 0 : ranks->impl->ByteSize();
}

uint64_t BitmapRank(const BitmapRanks *ranks, uint64_t index) {
  return IsEmpty(ranks) ? 0 : ranks->impl->Rank(index);
}

uint64_t BitmapSelect(const BitmapRanks *ranks, uint64_t rank) {
  return IsEmpty(ranks) ? BITMAP_NONE : ranks->impl->Select(rank);
}

BloomStatus BitmapRankMany(const BitmapRanks *ranks, const uint64_t *indexes, size_t count,
                           uint64_t *results) {
  BLOOMKIT_TRY(StartBatch(ranks, indexes, count, results));
  ranks->impl->RankMany({indexes, count}, results);
  return BLOOM_OK;
}

BloomStatus BitmapSelectMany(const BitmapRanks *ranks, const uint64_t *numbers, size_t count,
                             uint64_t *results) {
  BLOOMKIT_TRY(StartBatch(ranks, numbers, count, results));
  ranks->impl->SelectMany({numbers, count}, results);
  return BLOOM_OK;
}
