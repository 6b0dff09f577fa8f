// A radix sort. Large runs are split by their top bits in place, since a second copy of the keys
// would double the builder's memory; runs that fit in cache go through a small buffer.
#include "kinds/static/sort.h"

#include <algorithm>
#include <array>
#include <atomic>
#include <bit>
#include <numeric>

#include "platform/bytes.h"
#include "platform/storage.h"
#include "platform/system.h"

namespace bloomkit::core::ribbon {
namespace {

constexpr size_t kFewKeys = 48;
constexpr size_t kCachedKeys = size_t{1} << 15;
constexpr unsigned kMaxSplitBits = 8;
constexpr unsigned kMaxCachedBits = 10;

// Some bits of a hash, after the first `skip`.
struct Digit {
  unsigned skip;
  unsigned bits;

  size_t values() const { return size_t{1} << bits; }
  size_t operator()(uint64_t hash) const {
    return static_cast<size_t>(hash << skip >> (64 - bits));
  }
};

Digit SplitDigit(size_t keys, unsigned shared_bits) {
  const auto bits = static_cast<unsigned>(std::bit_width(keys / (kCachedKeys / 4)));
  return {shared_bits, std::min(bits, kMaxSplitBits)};
}

// One thread's working memory.
template <class Key>
class alignas(kCacheLine) Sorter {
 public:
  using Keys = std::span<Key>;

  // Followed by its buffer, of which few keys need little.
  static size_t BytesFor(size_t keys) {
    const size_t buffer = std::min(keys, kCachedKeys) * sizeof(Key);
    return sizeof(Sorter) + static_cast<size_t>(RoundUp(buffer, kCacheLine));
  }

  // For keys whose hashes start with the same `shared_bits`.
  void Sort(Keys keys, unsigned shared_bits) {             // NOLINT(misc-no-recursion)
    if (std::is_sorted(keys.begin(), keys.end())) return;  // as the repeats of one key are
    if (keys.size() <= kFewKeys || shared_bits >= 64) return std::sort(keys.begin(), keys.end());
    if (keys.size() <= kCachedKeys) return SortCached(keys, shared_bits);
    const Digit digit = SplitDigit(keys.size(), shared_bits);
    Split(keys, digit);
    while (!keys.empty()) {
      const size_t value = digit(keys[0].hash);
      const auto end = std::partition_point(
          keys.begin(), keys.end(), [&](const auto &key) { return digit(key.hash) == value; });
      const auto count = static_cast<size_t>(end - keys.begin());
      Sort(keys.first(count), shared_bits + digit.bits);
      keys = keys.subspan(count);
    }
  }

  using Ends = std::array<size_t, size_t{1} << kMaxSplitBits>;

  // Groups the keys by the digit, and returns where each group ends. Every swap puts one key in its
  // place, and leaves the key that it displaced for the next pass, so the swaps can overlap. See
  // Skarupke, "I Wrote a Faster Sorting Algorithm", 2016.
  const Ends &Split(Keys keys, Digit digit) {
    std::fill_n(ends_.begin(), digit.values(), 0);
    for (const auto &key : keys) ++ends_[digit(key.hash)];
    for (size_t value = 0, total = 0; value < digit.values(); ++value) {
      heads_[value] = total;
      ends_[value] = total += ends_[value];
    }
    for (size_t left = keys.size(); left > 0;) {
      for (size_t value = 0; value < digit.values(); ++value) {
        const Keys unplaced = keys.subspan(heads_[value], ends_[value] - heads_[value]);
        left -= unplaced.size();
        for (auto &key : unplaced) {
          auto &place = keys[heads_[digit(key.hash)]++];
          PrefetchPast(&place, 2 * kCacheLine);
          std::swap(key, place);
        }
      }
    }
    return ends_;
  }

 private:
  // Two passes order the keys by enough bits that few of them tie.
  void SortCached(Keys keys, unsigned shared_bits) {
    const unsigned bits =
        std::min(static_cast<unsigned>(std::bit_width(keys.size()) + 6) / 2, kMaxCachedBits);
    const Digit both{shared_bits, 2 * bits};
    const size_t values = size_t{1} << bits;
    const auto minor = [=](const auto &key) { return both(key.hash) & (values - 1); };
    const auto major = [=](const auto &key) { return both(key.hash) >> bits; };

    std::fill_n(minors_.begin(), values, 0);
    std::fill_n(majors_.begin(), values, 0);
    for (const auto &key : keys) {
      ++minors_[minor(key)];
      ++majors_[major(key)];
    }
    std::exclusive_scan(minors_.data(), minors_.data() + values, minors_.data(), uint32_t{0});
    std::exclusive_scan(majors_.data(), majors_.data() + values, majors_.data(), uint32_t{0});
    const Keys buffer(reinterpret_cast<Key *>(this + 1), keys.size());
    for (const auto &key : keys) buffer[minors_[minor(key)]++] = key;
    for (const auto &key : buffer) keys[majors_[major(key)]++] = key;
    SortTies(keys, both);
  }

  static void SortTies(Keys keys, Digit digit) {
    for (auto at = keys.begin(); (at = std::is_sorted_until(at, keys.end())) != keys.end();) {
      const auto ties = [&, value = digit(at->hash)](const auto &key) {
        return digit(key.hash) == value;
      };
      const auto first = std::find_if_not(std::make_reverse_iterator(at), keys.rend(), ties).base();
      at = std::find_if_not(at, keys.end(), ties);
      std::sort(first, at);
    }
  }

  Ends heads_;
  Ends ends_;
  std::array<uint32_t, size_t{1} << kMaxCachedBits> minors_;
  std::array<uint32_t, size_t{1} << kMaxCachedBits> majors_;
};

}  // namespace

template <class Key>
BloomStatus SortDistinct(std::span<Key> &keys, size_t threads) {
  const size_t bytes = Sorter<Key>::BytesFor(keys.size());
  Storage scratch;
  BLOOMKIT_TRY(scratch.Resize(uint64_t{bytes} * threads));
  const auto sorter = [&](size_t thread) -> Sorter<Key> & {
    return *reinterpret_cast<Sorter<Key> *>(scratch.data() + thread * bytes);
  };
  if (threads == 1) {
    sorter(0).Sort(keys, 0);
  } else {
    const Digit digit{0, kMaxSplitBits};
    const auto ends = sorter(0).Split(keys, digit);
    std::atomic<size_t> next{0};
    RunInParallel(threads, [&](size_t thread) {
      for (size_t value = next++; value < digit.values(); value = next++) {
        const size_t begin = value == 0 ? 0 : ends[value - 1];
        sorter(thread).Sort(keys.subspan(begin, ends[value] - begin), digit.bits);
      }
    });
  }
  keys = keys.first(static_cast<size_t>(std::unique(keys.begin(), keys.end()) - keys.begin()));
  return BLOOM_OK;
}

template BloomStatus SortDistinct(std::span<NarrowKey> &, size_t);
template BloomStatus SortDistinct(std::span<WideKey> &, size_t);

}  // namespace bloomkit::core::ribbon
