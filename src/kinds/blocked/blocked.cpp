#include "kinds/blocked/blocked.h"

#include <algorithm>

#include "bitmap/atomic_writes.h"
#include "platform/threads.h"
#include "store/changing_table.h"

namespace bloomkit::core {

BloomStatus BlockedFilter::AdmitThreads() {
  if (!concurrent) return BLOOM_OK;
  BLOOMKIT_TRY(for_threads_.Resize(sizeof(ForThreads)));
  new (for_threads_.data()) ForThreads{};
  RestartTally();
  return BLOOM_OK;
}

void BlockedFilter::RestartTally() {
  if (!concurrent) return;
  for_threads().tally.fill(0);
  tally_.Start(for_threads().tally.data());
}

BloomStatus BlockedFilter::Init(const Blueprint &blueprint) {
  BLOOMKIT_TRY(SizedFilter::Init(blueprint));
  return AdmitThreads();
}

BloomStatus BlockedFilter::Read(const Blueprint &blueprint, TableSource &source) {
  BLOOMKIT_TRY(SizedFilter::Read(blueprint, source));
  return AdmitThreads();
}

BloomStatus BlockedFilter::CopyFrom(const BlockedFilter &other) {
  BLOOMKIT_TRY(SizedFilter::CopyFrom(other));
  return AdmitThreads();
}

void BlockedFilter::Share(const Blueprint &blueprint, Bits bits, uint8_t *tally, File file) {
  concurrent = true;
  Adopt(std::move(bits), blueprint.tables[0].precision, blueprint.tables[0].capacity);
  tally_.Start(tally);
  file_ = std::move(file);
}

BloomStatus BlockedFilter::Write(TableSink &sink) const {
  return concurrent || live_ ? PutChangingTable(table_.bits(), sink) : SizedFilter::Write(sink);
}

void BlockedFilter::Survey(BloomFilterStats &stats) const {
  SizedFilter::Survey(stats);
  if (shared()) stats.flags |= BLOOM_FLAG_SHARED;
}

BloomStatus BlockedFilter::InsertSlowly(Digest digest, int *is_new) {
  int fresh = 0;
  if (!concurrent) {
    fresh = table_.InsertIsNew(digest);
  } else if (shared()) {
    fresh = table_.InsertAtomically(digest);
  } else if (is_new == nullptr) {
    for_threads().locks.Insert(table_, digest);
  } else {
    fresh = for_threads().locks.InsertIsNew(table_, digest);
  }
  if (is_new != nullptr) *is_new = fresh;
  return concurrent ? tally_.CountInsert(digest.low) : CountInsert(digest);
}

BloomStatus BlockedFilter::InsertBesideOthers(const Keys &keys, uint8_t *is_new) {
  // Keys are counted a run at a time. A process may be killed before it counts, so its are short.
  const size_t run = shared() ? size_t{1} << 12 : size_t{1} << 20;
  BloomStatus status = BLOOM_OK;
  size_t done = 0;
  do {
    const Keys some = keys.Part(done, std::min(run, keys.count - done));
    uint8_t *const answers = is_new == nullptr ? nullptr : is_new + done;
    if (shared()) {
      table_.InsertManyAtomically(some, answers);
    } else {
      for_threads().locks.InsertMany(table_, some, answers);
    }
    status = tally_.CountInserts(some.count, [&](size_t key) { return some.DigestOf(key).low; });
    done += some.count;
  } while (done < keys.count);
  return status;
}

BloomStatus BlockedFilter::InsertMany(const Keys &keys) {
  if (!concurrent) return SizedFilter::InsertMany(keys);
  std::atomic<BloomStatus> status = BLOOM_OK;
  SplitAmongThreads(keys.count, UsefulThreads(keys.count, threads),
                    [&](size_t first, size_t count) {
                      if (InsertBesideOthers(keys.Part(first, count), nullptr) != BLOOM_OK)
                        status = BLOOM_OVERFULL;
                    });
  return status;
}

BloomStatus BlockedFilter::InsertIsNewMany(const Keys &keys, uint8_t *is_new) {
  return concurrent ? InsertBesideOthers(keys, is_new) : SizedFilter::InsertIsNewMany(keys, is_new);
}

void BlockedFilter::Fill() {
  if (shared()) {
    AssignRangeAtomically(table_.bits(), 0, table_.bits().size(), true);
    tally_.MeasureAfterMerge();
  } else {
    SizedFilter::Fill();
    RestartTally();
  }
}

BloomStatus BlockedFilter::Merge(const BlockedFilter &other) {
  if (!concurrent) return SizedFilter::Merge(other);
  if (shared()) {
    CombineAtomically(table_.bits(), WordOp::kOr, other.table_.bits());
  } else {
    table_.bits().Combine(WordOp::kOr, other.table_.bits());
  }
  return tally_.MeasureAfterMerge();
}

void BlockedFilter::Clear() {
  if (shared()) return;
  SizedFilter::Clear();
  RestartTally();
}

BloomStatus BlockedFilter::Intersect(const BlockedFilter &other) {
  if (shared()) return BLOOM_UNSUPPORTED;
  BLOOMKIT_TRY(SizedFilter::Intersect(other));
  RestartTally();
  return BLOOM_OK;
}

BloomStatus BlockedFilter::Shrink(double new_rate) {
  if (shared()) return BLOOM_UNSUPPORTED;
  BLOOMKIT_TRY(SizedFilter::Shrink(new_rate));
  RestartTally();
  return BLOOM_OK;
}

}  // namespace bloomkit::core
