#include "hash/key_batch.h"

#include <algorithm>

namespace bloomkit::core {
namespace {

void PrefetchLater(const void *array, size_t bytes) {
  for (size_t at = 0; at < bytes; at += kCacheLine) PrefetchPast(array, at + kKeyBytesAhead);
}

// A run of a batch's keys, and where their digests go.
struct Run {
  const KeyHasher &hasher;
  size_t total;  // of the batch
  size_t first;
  size_t count;
  uint64_t *lows;
  uint64_t *highs;
};

template <class Keys>
void HashOneByOne(Keys keys, const Run &run) {
  for (size_t i = 0; i < run.count; ++i) {
    const auto key = keys[run.first + i];
    if constexpr (requires { key.data; }) PrefetchPast(key.data, kKeyBytesAhead);
    const Digest digest = run.hasher(key);
    run.lows[i] = digest.low;
    if (run.hasher.wide()) run.highs[i] = digest.high;
  }
}

template <class Keys>
void HashKeys(Keys keys, const Run &run) {
  HashOneByOne(keys, run);
}

template <class Offset>
void HashKeys(ArrowKeys<Offset> keys, const Run &run) {
  const auto hash_packed = ActiveKernel().hash_packed;
  if (run.hasher.function != HashFunction::kXxh3 || hash_packed == nullptr) {
    return HashOneByOne(keys, run);
  }
  constexpr size_t kGroup = 64;
  std::array<uint64_t, kGroup + 1> widened;
  for (size_t first = run.first, end = first + run.count; first < end; first += kGroup) {
    PackedKeys group{static_cast<const uint8_t *>(keys.data), widened.data(),
                     std::min(kGroup, end - first), keys.offsets[0], keys.offsets[run.total]};
    if constexpr (std::is_same_v<Offset, uint64_t>) {
      group.offsets = keys.offsets + first;
    } else {
      std::copy_n(keys.offsets + first, group.count + 1, widened.data());
    }
    PrefetchLater(keys.offsets + first, group.count * sizeof(Offset));
    uint64_t *const hashes = run.lows + (first - run.first);
    uint64_t rest =
        UINT64_MAX >> (kGroup - group.count) & ~hash_packed(group, run.hasher.seed, hashes);
    for (; rest != 0; rest &= rest - 1) {
      const auto i = static_cast<size_t>(std::countr_zero(rest));
      hashes[i] = run.hasher.Xxh3(keys[first + i]);
    }
  }
}

void HashKeys(IntegerKeys keys, const Run &run) {
  const uint64_t *values = keys.values + run.first;
  PrefetchLater(values, run.count * sizeof *values);
  if (run.hasher.function != HashFunction::kXxh3) return HashOneByOne(keys, run);
  ActiveKernel().hash_integers(values, run.count, run.hasher.seed, run.lows);
}

template <class Keys>
Digests DigestsOf(Keys keys, const Run &run) {
  HashKeys(keys, run);
  return {run.lows, run.hasher.wide() ? run.highs : nullptr};
}

Digests DigestsOf(Digests keys, const Run &run) {
  PrefetchLater(keys.lows + run.first, run.count * sizeof *keys.lows);
  return {keys.lows + run.first, keys.highs == nullptr ? nullptr : keys.highs + run.first};
}

}  // namespace

Digests KeyBatch::Hash(const KeyHasher &hasher, size_t first, size_t some, uint64_t *lows,
                       uint64_t *highs) const {
  return std::visit(
      [&](auto keys) {
        return DigestsOf(keys, Run{hasher, count, first, some, lows, highs});
      },
      form);
}

}  // namespace bloomkit::core
