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

  // Calls `visit` on parts that the kernel's vectors can take in one call.
  template <class Visit>
  void ForEachGroup(const Visit &visit) const {
    for (size_t at = 0; at < count; at += VectorHashes::kMostKeys) {
      visit(KeyRange{hasher, first + at, std::min(VectorHashes::kMostKeys, count - at), lows + at,
                     hasher.wide() ? highs + at : highs});
    }
  }
};

template <HashFunction kFunction, class Form>
BLOOMKIT_FLATTEN BLOOMKIT_NOINLINE void HashEachAs(Form keys, KeyRange range) {
  const KeyHasher hasher = range.hasher;  // a store of hashes could otherwise change its seed
  for (size_t i = 0; i < range.count; ++i) {
    const auto key = keys[range.first + i];
    if constexpr (requires { key.data; }) PrefetchPast(key.data, kKeyBytesAhead);
    const Digest digest = hasher.As<kFunction>(key);
    range.lows[i] = digest.low;
    if constexpr (kFunction == HashFunction::kXxh3Wide) range.highs[i] = digest.high;
  }
}

template <class Form>
void HashEach(Form keys, const KeyRange &range) {
  switch (range.hasher.function) {
    case HashFunction::kXxh3: return HashEachAs<HashFunction::kXxh3>(keys, range);
    case HashFunction::kXxh3Wide: return HashEachAs<HashFunction::kXxh3Wide>(keys, range);
    case HashFunction::kXxh64: return HashEachAs<HashFunction::kXxh64>(keys, range);
    case HashFunction::kCaller:
    case HashFunction::kStrings: return HashEachAs<HashFunction::kCaller>(keys, range);
  }
}

// Hashes the keys of a group that have no bit in `done`.
template <class Form>
void HashRest(Form keys, const KeyRange &group, uint64_t done) {
  for (uint64_t rest = ~done & UINT64_MAX >> (64 - group.count); rest != 0; rest &= rest - 1) {
    const auto i = static_cast<size_t>(std::countr_zero(rest));
    group.lows[i] = group.hasher.Xxh3(keys[group.first + i]);
  }
}

// Without a branch on the size, which on real text is mispredicted for every other key. A slice
// may end where readable memory does, so this copies four bytes at a time from inside it.
void CopyEnds(std::span<const BloomSlice> keys, ShortKeys &ends) {
  static constexpr std::array<uint8_t, ShortKeys::kFewestBytes> kStandIn{};
  for (size_t i = 0; i < keys.size(); ++i) {
    BloomSlice key = keys[i];
    PrefetchPast(key.data, kKeyBytesAhead);
    ends.sizes[i] = key.size;
    if (key.size < kStandIn.size()) [[unlikely]]
      key = {kStandIn.data(), kStandIn.size()};
    const auto *const first = static_cast<const uint8_t *>(key.data);
    const uint8_t *const last = first + key.size - 4;
    const size_t inward = (key.size - 1) / 2 & 4;  // 4 from 9 to 16 bytes, and 0 below
    std::memcpy(ends.firsts[i].data(), first, 4);
    std::memcpy(ends.firsts[i].data() + 4, first + inward, 4);
    std::memcpy(ends.lasts[i].data(), last - inward, 4);
    std::memcpy(ends.lasts[i].data() + 4, last, 4);
  }
}

void HashGroup(SliceKeys keys, const KeyRange &group) {
  const std::span slices(keys.slices + group.first, group.count);
  const auto of_short = ActiveKernel().hash_bytes.of_short;
  size_t bytes = 0;
  for (const BloomSlice key : slices) bytes += key.size;
  if (group.hasher.function != HashFunction::kXxh3 || of_short == nullptr ||
      bytes >= ShortKeys::kMostBytes * group.count) {
    return HashEach(keys, group);
  }
  ShortKeys ends;
  CopyEnds(slices, ends);
  HashRest(keys, group, of_short(ends, group.count, group.hasher.seed, group.lows));
}

void HashKeys(SliceKeys keys, const KeyRange &range) {
  range.ForEachGroup([&](const KeyRange &group) {
    PrefetchLater(keys.slices + group.first, group.count * sizeof(BloomSlice));
    HashGroup(keys, group);
  });
}

// A group is measured first, so that the hash's branches on a size need not wait for strlen.
void HashKeys(StringKeys keys, const KeyRange &range) {
  range.ForEachGroup([&](KeyRange group) {
    PrefetchLater(keys.strs + group.first, group.count * sizeof *keys.strs);
    std::array<BloomSlice, VectorHashes::kMostKeys> slices;
    for (size_t i = 0; i < group.count; ++i) slices[i] = keys[group.first + i];
    group.first = 0;
    HashGroup({slices.data()}, group);
  });
}

template <class Offset>
void HashKeys(ArrowKeys<Offset> keys, const KeyRange &range) {
  const VectorHashes &vectors = ActiveKernel().hash_bytes;
  range.ForEachGroup([&](const KeyRange &group) {
    const Offset *const offsets = keys.offsets + group.first;
    PrefetchLater(offsets, group.count * sizeof *offsets);
    if (group.hasher.function != HashFunction::kXxh3 ||
        offsets[group.count] - offsets[0] >= vectors.most_packed_bytes * group.count) {
      return HashEach(keys, group);
    }
    std::array<uint64_t, VectorHashes::kMostKeys + 1> widened;
    PackedKeys packed{static_cast<const uint8_t *>(keys.data), widened.data(), group.count,
                      keys.offsets[0], keys.offsets[keys.count]};
    if constexpr (std::is_same_v<Offset, uint64_t>) {
      packed.offsets = offsets;
    } else {
      std::copy_n(offsets, group.count + 1, widened.data());
    }
    HashRest(keys, group, vectors.of_packed(packed, group.hasher.seed, group.lows));
  });
}

void HashKeys(FixedKeys keys, const KeyRange &range) { HashEach(keys, range); }

void HashKeys(IntegerKeys keys, const KeyRange &range) {
  const uint64_t *values = keys.values + range.first;
  PrefetchLater(values, range.count * sizeof *values);
  if (range.hasher.function != HashFunction::kXxh3) return HashEach(keys, range);
  ActiveKernel().hash_integers(values, range.count, range.hasher.seed, range.lows);
}

void HashKeys(DigestKeys keys, const KeyRange &range) {
  for (size_t i = 0; i < range.count; ++i) {
    const Digest digest = range.hasher(keys[range.first + i]);
    range.lows[i] = digest.low;
    if (range.hasher.wide()) range.highs[i] = digest.high;
  }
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
