#include "hash/key_batch.h"

#include <algorithm>

namespace bloomkit::core {
namespace {

BloomStatus Present(bool present) { return present ? BLOOM_OK : BLOOM_NULL_ARGUMENT; }

BloomStatus CheckKeys(StringKeys keys, size_t count) {
  return Present(keys.strs != nullptr &&
                 std::find(keys.strs, keys.strs + count, nullptr) == keys.strs + count);
}

template <class Offset>
BloomStatus CheckKeys(ArrowKeys<Offset> keys, size_t count) {
  BLOOMKIT_TRY(Present(keys.offsets != nullptr));
  // No object has 2^63 bytes, so a sign bit marks a bad offset; and this vectorises on any CPU.
  uint64_t signs = keys.offsets[0];
  for (size_t i = 1; i <= count; ++i) {
    signs |= keys.offsets[i] | (uint64_t{keys.offsets[i]} - keys.offsets[i - 1]);
  }
  const uint64_t end = keys.offsets[count];
  if (signs >> 63 != 0 || end > PTRDIFF_MAX) return BLOOM_INVALID_OFFSETS;
  return Present(keys.data != nullptr || end == 0);
}

BloomStatus CheckKeys(SliceKeys keys, size_t count) {
  const auto missing = [](BloomSlice key) { return key.data == nullptr && key.size > 0; };
  return Present(keys.slices != nullptr && std::none_of(keys.slices, keys.slices + count, missing));
}

BloomStatus CheckKeys(IntegerKeys keys, size_t /*count*/) {
  return Present(keys.values != nullptr);
}
BloomStatus CheckKeys(DigestKeys keys, size_t /*count*/) {
  return Present(keys.digests != nullptr);
}
BloomStatus CheckKeys(HashedKeys /*keys*/, size_t /*count*/) { return BLOOM_OK; }

// Where a run of a batch's digests goes.
struct Run {
  const KeyHasher &hasher;
  size_t first;
  size_t count;
  uint64_t *lows;
  uint64_t *highs;

  void Put(size_t i, Digest digest) const {
    lows[i] = digest.low;
    if (hasher.function == HashFunction::kXxh3Wide) highs[i] = digest.high;
  }
};

template <class Keys>
void HashKeys(Keys keys, const Run &run) {
  if (run.hasher.function != HashFunction::kXxh3) {
    for (size_t i = 0; i < run.count; ++i) run.Put(i, run.hasher(keys[run.first + i]));
    return;
  }
  for (size_t i = 0; i < run.count; ++i) run.lows[i] = run.hasher.Xxh3(keys[run.first + i]);
}

// Random probes crowd the hardware's prefetches out, so the keys to come are asked for by hand.
void PrefetchLater(const uint64_t *values, size_t count) {
  constexpr uintptr_t kDistance = 4096;
  for (size_t i = 0; i < count; i += kCacheLine / sizeof(uint64_t)) {
    // NOLINTNEXTLINE(performance-no-int-to-ptr): it may point past the array
    Prefetch(reinterpret_cast<const void *>(reinterpret_cast<uintptr_t>(values + i) + kDistance));
  }
}

void HashKeys(IntegerKeys keys, const Run &run) {
  const uint64_t *values = keys.values + run.first;
  PrefetchLater(values, run.count);
  if (run.hasher.function == HashFunction::kXxh3) {
    return ActiveKernel().hash_integers(values, run.count, run.hasher.seed, run.lows);
  }
  for (size_t i = 0; i < run.count; ++i) run.Put(i, run.hasher(IntegerKey(values[i]).slice()));
}

void HashKeys(DigestKeys keys, const Run &run) {
  const BloomDigest *digests = keys.digests + run.first;
  for (size_t i = 0; i < run.count; ++i) run.Put(i, {digests[i].low, digests[i].high});
}

void HashKeys(HashedKeys keys, const Run &run) {
  PrefetchLater(keys.lows + run.first, run.count);
  std::copy_n(keys.lows + run.first, run.count, run.lows);
  if (keys.highs != nullptr) std::copy_n(keys.highs + run.first, run.count, run.highs);
}

}  // namespace

BloomStatus KeyBatch::Check() const {
  if (count == 0) return BLOOM_OK;
  return std::visit([&](auto keys) { return CheckKeys(keys, count); }, form);
}

void KeyBatch::Hash(const KeyHasher &hasher, size_t first, size_t some, uint64_t *lows,
                    uint64_t *highs) const {
  std::visit([&](auto keys) { HashKeys(keys, Run{hasher, first, some, lows, highs}); }, form);
}

}  // namespace bloomkit::core
