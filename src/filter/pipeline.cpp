#include "filter/pipeline.h"

#include <algorithm>

namespace bloomkit::core {
namespace {

// A wave is prefetched one step after it is loaded, and worked two steps later: some 128 cache
// lines ahead, in bursts short enough for hashing to overlap them.
constexpr size_t kWavesInFlight = 3;
constexpr size_t kProbesInFlightWave = 64;

constexpr size_t kVectorKeys = 8;

struct Slot {
  Wave wave;
  size_t first;    // within the run
  uint32_t round;  // how many times it has been worked
};

// work(slot, ahead) works a wave, which may be empty. It returns true if it has prepared the wave
// for another turn, and false to have it refilled.
template <class Work>
BLOOMKIT_INLINE void Circulate(const Pipeline &pipeline, Keys keys, size_t rounds,
                               const Work &work) {
  const bool prefetches = pipeline.prefetches;
  const size_t probes = prefetches ? kProbesInFlightWave : Wave::kMaxProbes;
  const size_t width =
      rounds == 1 ? probes : std::max(kVectorKeys, probes / rounds / kVectorKeys * kVectorKeys);
  std::array<Slot, kWavesInFlight> slots;
  size_t next = 0;
  const auto refill = [&](Slot &slot) {
    slot.first = next;
    slot.round = 0;
    slot.wave.rounds = rounds;
    pipeline.Load(slot.wave, keys.Part(next, std::min(width, keys.count - next)));
    next += slot.wave.keys;
  };

  if (!prefetches) {
    while (next < keys.count) {
      refill(slots[0]);
      while (work(slots[0], nullptr)) {
      }
    }
    return;
  }

  for (Slot &slot : slots) slot.first = slot.round = 0, slot.wave.keys = slot.wave.rounds = 0;
  const Wave *ahead = nullptr;
  for (size_t turn = 0, idle = 0; idle < slots.size(); turn = (turn + 1) % slots.size()) {
    Slot &slot = slots[turn];
    const bool has_work = slot.wave.keys > 0 || ahead != nullptr;
    if (!has_work || !work(slot, ahead)) {
      slot.wave.keys = 0;
      if (next < keys.count) refill(slot);
    }
    ahead = slot.wave.keys > 0 ? &slot.wave : nullptr;
    idle = ahead == nullptr ? idle + 1 : 0;
  }
}

}  // namespace

void Pipeline::Load(Wave &wave, Keys keys) const {
  wave.keys = keys.count;
  if (blocks.rounds > 1 && !keys.hasher.wide()) {
    std::fill_n(wave.highs.data(), keys.count, 0);
  }
  keys.batch.Hash(keys.hasher, keys.first, keys.count, wave.hashes.data(), wave.highs.data());
  loops.locate(blocks, wave);
}

void Pipeline::Write(WaveLoop loop, Keys keys, uint8_t *results) const {
  Circulate(*this, keys, blocks.rounds, [&](const Slot &slot, const Wave *ahead) {
    loop(blocks.bytes, slot.wave, ahead, results == nullptr ? nullptr : results + slot.first);
    return false;
  });
}

void Pipeline::Test(Keys keys, uint8_t *results) const {
  Circulate(*this, keys, 1, [&](Slot &slot, const Wave *ahead) {
    uint8_t *const alive = results + slot.first;
    std::array<uint8_t, Wave::kMaxProbes> passed;
    loops.test(blocks.bytes, slot.wave, ahead, slot.round == 0 ? alive : passed.data());
    if (blocks.rounds == 1) return false;
    const uint8_t *const latest = slot.round == 0 ? alive : passed.data();
    uint8_t any = 0;
    for (size_t i = 0, count = slot.wave.keys; i < count; ++i) any |= alive[i] &= latest[i];
    if (++slot.round == blocks.rounds || any == 0) return false;
    loops.advance(blocks, slot.wave, alive);
    return true;
  });
}

}  // namespace bloomkit::core
