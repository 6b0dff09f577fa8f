#include "kinds/static/key_list.h"

#include <bitset>

#include "kernels/ribbon/equation.h"
#include "kinds/static/sizing.h"
#include "kinds/static/sort.h"
#include "platform/threads.h"

namespace bloomkit::core::ribbon {
namespace {

constexpr size_t kFirstCapacity = 64;
constexpr size_t kDropRepeatsFrom = 4096;

// Whether about a third of the keys or more are repeats, which is far cheaper to guess than to find
// by sorting. It counts the distinct hashes in a range that would hold kSample if none repeated.
bool HasManyRepeats(KeySpan keys) {
  constexpr uint64_t kSample = 1024;
  constexpr unsigned kSeenBits = 14;
  const uint64_t limit = UINT64_MAX / keys.count * kSample;
  std::bitset<size_t{1} << kSeenBits> seen;
  for (size_t i = 0; i < keys.count; ++i) {
    if (keys.hash(i) < limit) [[unlikely]] {
      seen[static_cast<size_t>(Mix(keys.hash(i), keys.high(i)) >> (64 - kSeenBits))] = true;
    }
  }
  return seen.count() < kSample * 2 / 3;
}

template <class Key>
BloomStatus SortAs(uint8_t *bytes, size_t &count, size_t threads) {
  std::span keys(reinterpret_cast<Key *>(bytes), count);
  BLOOMKIT_TRY(SortDistinct(keys, threads));
  count = keys.size();
  return BLOOM_OK;
}

}  // namespace

void KeySpan::Set(size_t i, Digest digest) const {
  uint64_t *const key = at(i);
  key[0] = Mix(digest.low, digest.high);
  if (wide) key[1] = digest.high;
}

void KeySpan::SetAll(Digests digests) const {
  const KeySpan keys = *this;  // a copy, which the stores are known to leave alone
  for (size_t i = 0; i < keys.count; ++i)
    keys.Set(i, {digests.lows[i], keys.wide ? digests.highs[i] : 0});
}

size_t KeyList::UsefulThreads() const { return core::UsefulThreads(count_ / 4, threads_); }

BloomStatus KeyList::SortDistinct() {
  return (wide_ ? SortAs<WideKey> : SortAs<NarrowKey>)(storage_.data(), count_, UsefulThreads());
}

BloomStatus KeyList::CopyFrom(const KeyList &other) {
  BLOOMKIT_TRY(SetCapacity(other.count_));
  std::copy_n(other.storage_.data(), other.bytes(), storage_.data());
  count_ = other.count_;
  return BLOOM_OK;
}

// Whether it drops repeats or grows, a third of the room is then free. So this runs seldom enough
// for the work to be constant for each key.
BloomStatus KeyList::Grow(uint64_t more) {
  if (more > kMaxKeys) return BLOOM_TOO_LARGE;
  if (count_ >= kDropRepeatsFrom && HasManyRepeats(span())) BLOOMKIT_TRY(SortDistinct());
  const uint64_t wanted = count_ + std::max<uint64_t>({count_ / 2, more, kFirstCapacity});
  return wanted <= capacity_ ? BLOOM_OK : SetCapacity(wanted);
}

BloomStatus KeyList::SetCapacity(uint64_t keys) {
  BLOOMKIT_TRY(storage_.Resize(keys * key_bytes()));
  capacity_ = static_cast<size_t>(keys);
  return BLOOM_OK;
}

}  // namespace bloomkit::core::ribbon
