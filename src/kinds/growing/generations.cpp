// For one writer. generations_locked.cpp has what several need.
#include "kinds/growing/generations.h"

#include <algorithm>

#include "platform/threads.h"

namespace bloomkit::core {

BloomStatus Generations::MakeSets(FunctionRef<BloomStatus(size_t, GrowingSet &)> fill) {
  if (concurrent) BLOOMKIT_TRY(MakeOwned(locks_));
  newest_ = count_ - 1;
  for (size_t i = 0; i < count_; ++i) {
    BLOOMKIT_TRY(MakeOwned(sets_[i], promise()));
    BLOOMKIT_TRY(fill(i, *sets_[i]));
    if (concurrent) BLOOMKIT_TRY(sets_[i]->Pin());
  }
  NoteOlderStatus();
  return BLOOM_OK;
}

BloomStatus Generations::CopySets(const Generations &other) {
  return MakeSets([&](size_t number, GrowingSet &set) {
    return set.CopyFrom(*other.sets_[other.IndexOf(number)]);
  });
}

void Generations::NoteOlderStatus() {
  bool overfull = false;
  for (size_t number = 0; number + 1 < count_; ++number) {
    overfull = overfull || sets_[IndexOf(number)]->status() != BLOOM_OK;
  }
  older_overfull_ = overfull;
}

void Generations::DescribeSets(Directory &tables) const {
  for (size_t number = 0; number < count_; ++number) sets_[IndexOf(number)]->Describe(tables);
}

BloomStatus Generations::Write(TableSink &sink) const {
  for (size_t number = 0; number < count_; ++number)
    BLOOMKIT_TRY(sets_[IndexOf(number)]->Write(sink));
  return BLOOM_OK;
}

uint64_t Generations::ByteSize() const {
  uint64_t bytes = 0;
  for (size_t i = 0; i < count_; ++i) bytes += sets_[i]->byte_size();
  return bytes;
}

void Generations::Survey(BloomFilterStats &stats) const {
  const Pause pause(*this);
  uint64_t cells = 0;
  uint64_t used_cells = 0;
  stats.stages = 0;
  for (size_t i = 0; i < count_; ++i) sets_[i]->AddToStatistics(stats, cells, used_cells);
  stats.fill = static_cast<double>(used_cells) / static_cast<double>(cells);
}

int Generations::Test(Digest digest) const {
  int found = 0;
  for (size_t i = 0; i < count_; ++i) found |= sets_[i]->Test(digest);
  return found;
}

BloomStatus Generations::Insert(Digest digest) {
  if (concurrent) return InsertLocked(digest, nullptr);
  newest().Add(digest);
  return status();
}

BloomStatus Generations::InsertIsNew(Digest digest, int &is_new) {
  if (concurrent) return InsertLocked(digest, &is_new);
  is_new = newest().Add(digest) & (1 - TestOlder(digest));
  return status();
}

int Generations::TestOlder(Digest digest) const {
  int found = 0;
  for (size_t i = 0; i < count_; ++i) {
    if (i != newest_) found |= sets_[i]->Test(digest);
  }
  return found;
}

void Generations::FindInOlder(const Keys &run, Digests digests, uint8_t *found) const {
  for (size_t i = 0; i < count_; ++i) {
    if (i != newest_) sets_[i]->FindMany(run, digests, found);
  }
}

BloomStatus Generations::TestMany(const Keys &keys, uint8_t *results) const {
  if (const BlockTable *const table = count_ == 1 ? newest().only_table() : nullptr) {
    table->TestMany(keys.Remixed(), results, threads);
    return BLOOM_OK;
  }
  SplitAmongThreads(keys.count, UsefulThreads(keys.count, threads),
                    [&](size_t first, size_t count) {
                      DigestArrays<kRunKeys> arrays;
                      for (const size_t end = first + count; first < end; first += kRunKeys) {
                        const Keys run = keys.Part(first, std::min(kRunKeys, end - first));
                        const Digests digests = run.Hash(0, run.count, arrays);
                        std::fill_n(results + first, run.count, 0);
                        for (size_t i = 0; i < count_; ++i)
                          sets_[i]->FindMany(run, digests, results + first);
                      }
                    });
  return BLOOM_OK;
}

// Not inlined, so that its arrays and those of the other ways to insert never share the stack.
BLOOMKIT_NOINLINE void Generations::InsertRun(const Keys &run, uint8_t *found, bool asks_older) {
  DigestArrays<kRunKeys> arrays;
  const Digests digests = run.Hash(0, run.count, arrays);
  std::fill_n(found, run.count, 0);
  newest().AddMany(run, digests, found);
  if (asks_older) FindInOlder(run, digests, found);
}

// Writes an answer for each key. It counts the older sets only with `asks_older`.
BloomStatus Generations::InsertAll(const Keys &keys, uint8_t *is_new, bool asks_older) {
  if (!concurrent && !asks_older && newest().AddAllToGuess(keys, is_new)) return status();
  for (size_t first = 0; first < keys.count; first += kRunKeys) {
    const Keys run = keys.Part(first, std::min(kRunKeys, keys.count - first));
    concurrent ? InsertRunLocked(run, is_new + first, asks_older)
               : InsertRun(run, is_new + first, asks_older);
    for (uint8_t &found : std::span(is_new + first, run.count)) found ^= 1;
  }
  return status();
}

BloomStatus Generations::InsertIsNewMany(const Keys &keys, uint8_t *is_new) {
  constexpr size_t kStaysInCache = 1 << 14;
  for (size_t first = 0; first < keys.count; first += kStaysInCache) {
    InsertAll(keys.Part(first, std::min(kStaysInCache, keys.count - first)), is_new + first,
              count_ > 1);
  }
  return status();
}

BloomStatus Generations::InsertMany(const Keys &keys) {
  std::array<uint8_t, 5 * kRunKeys> unused;
  for (size_t first = 0; first < keys.count; first += unused.size()) {
    InsertAll(keys.Part(first, std::min(unused.size(), keys.count - first)), unused.data(), false);
  }
  return status();
}

}  // namespace bloomkit::core
