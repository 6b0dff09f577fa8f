#include "hash/keys.h"

#include <algorithm>

#include "platform/visit.h"

namespace bloomkit::core {
namespace {

void PrefetchLater(const void *array, size_t bytes) {
  for (size_t at = 0; at < bytes; at += kCacheLine) PrefetchPast(array, at + kKeyBytesAhead);
}

// Some of a batch's keys, and where their digests go.
struct KeyRange {
  const KeyHasher &hasher;
  size_t first;
  size_t count;
  uint64_t *lows;
  uint64_t *highs;
};

template <class Form>
void HashOneByOne(Form keys, const KeyRange &range) {
  for (size_t i = 0; i < range.count; ++i) {
    const auto key = keys[range.first + i];
    if constexpr (requires { key.data; }) PrefetchPast(key.data, kKeyBytesAhead);
    const Digest digest = range.hasher(key);
    range.lows[i] = digest.low;
    if (range.hasher.wide()) range.highs[i] = digest.high;
  }
}

template <class Form>
void HashKeys(Form keys, const KeyRange &range) {
  HashOneByOne(keys, range);
}

template <class Offset>
void HashKeys(ArrowKeys<Offset> keys, const KeyRange &range) {
  const auto hash_packed = ActiveKernel().hash_packed;
  if (range.hasher.function != HashFunction::kXxh3 || hash_packed == nullptr) {
    return HashOneByOne(keys, range);
  }
  constexpr size_t kGroup = 64;
  std::array<uint64_t, kGroup + 1> widened;
  for (size_t first = range.first, end = first + range.count; first < end; first += kGroup) {
    PackedKeys group{static_cast<const uint8_t *>(keys.data), widened.data(),
                     std::min(kGroup, end - first), keys.offsets[0], keys.offsets[keys.count]};
    if constexpr (std::is_same_v<Offset, uint64_t>) {
      group.offsets = keys.offsets + first;
    } else {
      std::copy_n(keys.offsets + first, group.count + 1, widened.data());
    }
    PrefetchLater(keys.offsets + first, group.count * sizeof(Offset));
    uint64_t *const hashes = range.lows + (first - range.first);
    uint64_t rest =
        UINT64_MAX >> (kGroup - group.count) & ~hash_packed(group, range.hasher.seed, hashes);
    for (; rest != 0; rest &= rest - 1) {
      const auto i = static_cast<size_t>(std::countr_zero(rest));
      hashes[i] = range.hasher.Xxh3(keys[first + i]);
    }
  }
}

void HashKeys(IntegerKeys keys, const KeyRange &range) {
  const uint64_t *values = keys.values + range.first;
  PrefetchLater(values, range.count * sizeof *values);
  if (range.hasher.function != HashFunction::kXxh3) return HashOneByOne(keys, range);
  ActiveKernel().hash_integers(values, range.count, range.hasher.seed, range.lows);
}

template <class Form>
Digests DigestsOf(Form keys, const KeyRange &range) {
  HashKeys(keys, range);
  return {range.lows, range.hasher.wide() ? range.highs : nullptr};
}

Digests DigestsOf(Digests keys, const KeyRange &range) {
  PrefetchLater(keys.lows + range.first, range.count * sizeof *keys.lows);
  return {keys.lows + range.first, keys.highs == nullptr ? nullptr : keys.highs + range.first};
}

}  // namespace

Digests Keys::Hash(size_t offset, size_t some, uint64_t *lows, uint64_t *highs) const {
  const KeyRange range{hasher, first + offset, some, lows, highs};
  const Digests digests = VisitVariant(form, [&](auto keys) { return DigestsOf(keys, range); });
  if (!remixed) return digests;
  ActiveKernel().next_probes(digests, some, lows);
  return {lows, digests.highs};
}

Digest Keys::DigestOf(size_t offset) const {
  Digest digest{};
  return Hash(offset, 1, &digest.low, &digest.high)[0];
}

}  // namespace bloomkit::core
