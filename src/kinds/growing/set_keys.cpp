// Inserts and look-ups.
#include <algorithm>
#include <numeric>

#include "kinds/growing/set.h"

namespace bloomkit::core {

void ForEachRun(const Keys &keys, uint8_t *answers,
                FunctionRef<void(Digests, size_t, uint8_t *)> visit) {
  DigestArrays<kRunKeys> arrays;
  for (size_t first = 0; first < keys.count; first += kRunKeys) {
    const size_t count = std::min(kRunKeys, keys.count - first);
    std::fill_n(answers + first, count, 0);
    visit(keys.Hash(first, count, arrays), count, answers + first);
  }
}

// ---- Look-ups ----

int GrowingSet::TestEachTable(Digest digest) const {
  return stages_.Test(digest) | (fingerprints_ == nullptr ? 0 : fingerprints_->Test(digest));
}

void GrowingSet::Prefetch(Digest digest) const {
  for (const Owned<Stage> &stage : stages_.all()) stage->table.Prefetch(stage->ProbeOf(digest));
  if (fingerprints_ != nullptr) fingerprints_->Prefetch(digest);
}

void GrowingSet::FindRun(Digests digests, size_t count, uint8_t *found) const {
  stages_.FindMany({digests, *hasher_, count}, found);
  if (fingerprints_ != nullptr) fingerprints_->FindMany(digests, count, found);
}

BloomStatus GrowingSet::TestMany(const Keys &keys, uint8_t *results) const {
  const auto find = [&](Digests run, size_t count, uint8_t *found) { FindRun(run, count, found); };
  has_only_guess() ? stages_.first().table.TestMany(keys.Remixed(), results)
                   : ForEachRun(keys, results, find);
  return BLOOM_OK;
}

// ---- Inserts ----

int GrowingSet::AddBeyondGuess(Digest digest) {
  if (stages_.size() > 0 && stages_.Test(digest) != 0) return 0;
  if (fingerprints_ == nullptr && !StartFingerprints()) {
    stages_.last().Overfill(digest);
    budget_.Fail();
    budget_.SetSpent(1);
    return 1;
  }
  if (budget_.room() == 0) {
    if (fingerprints_->Test(digest) != 0) return 0;  // a repeat must cause no growth
    AdmitMoreKeys();
  }
  const int is_new = fingerprints_->Add(digest);
  budget_.Count(static_cast<uint64_t>(is_new));
  return is_new;
}

void GrowingSet::AddToGuess(const Keys &keys, uint8_t *is_new) {
  stages_.first().table.InsertIsNewMany(keys.Remixed(), is_new);
  stages_.first().keys += std::accumulate(is_new, is_new + keys.count, uint32_t{0});
}

// The table grows at the same key as it would with single inserts, so both give the same file.
void GrowingSet::AddRun(Digests digests, size_t count, uint8_t *found) {
  if (room_in_guess() >= count) {
    AddToGuess({digests, *hasher_, count}, found);
    return Invert(found, count);
  }
  stages_.FindMany({digests, *hasher_, count}, found);
  if (fingerprints_ == nullptr) {  // the guess may fill up within this run
    for (size_t i = 0; i < count; ++i) {
      if (found[i] == 0) found[i] = Add(digests[i]) == 0 ? 1 : 0;
    }
    return;
  }
  for (size_t done = 0;; AdmitMoreKeys()) {
    uint64_t room = budget_.room();
    done += fingerprints_->AddMany(digests.From(done), count - done, found + done, room);
    budget_.Count(budget_.room() - room);
    if (done == count) return;
  }
}

BloomStatus GrowingSet::InsertIsNewMany(const Keys &keys, uint8_t *is_new) {
  // Keys that fit in the guess skip ForEachRun, since a blocked table hashes them as it goes.
  constexpr size_t kAnswersInCache = 1 << 14;
  size_t done = 0;
  while (done < keys.count) {
    const size_t count = std::min(kAnswersInCache, keys.count - done);
    if (count > room_in_guess()) break;
    AddToGuess(keys.Part(done, count), is_new + done);
    done += count;
  }
  ForEachRun(keys.Part(done, keys.count - done), is_new + done,
             [&](Digests digests, size_t count, uint8_t *answers) {
               AddRun(digests, count, answers);
               Invert(answers, count);
             });
  return status();
}

// Only new keys count towards growth, so the answers are needed even if the caller wants none.
BloomStatus GrowingSet::InsertMany(const Keys &keys) {
  std::array<uint8_t, 5 * kRunKeys> is_new;
  for (size_t first = 0; first < keys.count; first += is_new.size()) {
    InsertIsNewMany(keys.Part(first, std::min(is_new.size(), keys.count - first)), is_new.data());
  }
  return status();
}

}  // namespace bloomkit::core
