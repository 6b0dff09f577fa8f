#include "kinds/blocked/blocked.h"

#include <algorithm>

#include "filter/turns.h"
#include "platform/threads.h"
#include "store/changing_table.h"

namespace bloomkit::core {

void BlockedFilter::Share(const Blueprint &blueprint, Bits bits, uint8_t *tally, File file) {
  concurrent = true;
  Adopt(std::move(bits), blueprint.tables[0].rounds, blueprint.tables[0].capacity);
  table_.UseAtomicInserts();
  watch_.ShareTally(tally);
  file_ = std::move(file);
}

BloomStatus BlockedFilter::Write(TableSink &sink) const {
  return concurrent || live_ ? PutChangingTable(table_.bits(), sink) : SizedFilter::Write(sink);
}

void BlockedFilter::Survey(BloomFilterStats &stats) const {
  SizedFilter::Survey(stats);
  if (shared()) stats.flags |= BLOOM_FLAG_SHARED;
}

// A batch locks the whole table, since it is quicker for threads to take turns than to pass the
// blocks between their caches.
BloomStatus BlockedFilter::InsertBesideOthers(const Keys &keys, uint8_t *is_new_or_null) {
  // Keys go in and are counted a part at a time. Parts are short, since other threads wait for each
  // and a killed process never counts its last. Only a long one is worth starting threads for.
  const size_t part = size_t{1} << (shared() ? 12 : threads > 1 ? 20 : 15);
  BloomStatus status = BLOOM_OK;
  size_t done = 0;
  const auto insert = [&](const Keys &some, size_t first) {
    const auto writing = TakeLock<FairLock::Writing>();
    if (is_new_or_null == nullptr) return table_.InsertMany(some, threads);
    table_.InsertIsNewMany(some, is_new_or_null + done + first);
  };
  do {
    const Keys some = keys.Part(done, std::min(part, keys.count - done));
    // A caller's hash may be slow, or take locks of its own, so it never runs under ours.
    hasher.is_callers() ? SplitIntoTurns(some, insert) : insert(some, 0);
    status = watch_.CountInserts(some);
    done += some.count;
  } while (done < keys.count);
  return status;
}

BloomStatus BlockedFilter::InsertMany(const Keys &keys) {
  if (!concurrent) return SizedFilter::InsertMany(keys);
  if (!shared()) return InsertBesideOthers(keys, nullptr);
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

// A shared filter's other writers may be counting, so its watch cannot start again.
void BlockedFilter::Fill() {
  if (!shared()) return SizedFilter::Fill();
  table_.bits().Fill();
  watch_.MeasureAfterMerge();
}

}  // namespace bloomkit::core
