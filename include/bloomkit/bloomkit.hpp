// bloomkit for C++20: two move-only owners of the C handles, whose failures throw. The rest of the
// C API takes their handle(), and its conventions (see bloom.h) hold here too.
#ifndef BLOOMKIT_BLOOMKIT_HPP
#define BLOOMKIT_BLOOMKIT_HPP

#include <algorithm>
#include <array>
#include <cerrno>
#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <initializer_list>
#include <span>
#include <stdexcept>
#include <string>
#include <string_view>
#include <system_error>
#include <tuple>
#include <type_traits>
#include <utility>
#include <vector>

#include "bloom.h"

#ifdef _WIN32  // declared here to spare you the macros of <windows.h>
extern "C" __declspec(dllimport) unsigned long __stdcall GetLastError(void);
#endif

namespace bloomkit {

// A call failed, and changed nothing.
class Error : public std::runtime_error {
 public:
  Error(BloomStatus status, const std::string &what) : runtime_error(what), status_(status) {}
  BloomStatus status() const noexcept { return status_; }

 private:
  BloomStatus status_;
};

// No Error: every key of the call was stored, but the filter has lost its promised rate.
class Overfull : public std::runtime_error {
 public:
  Overfull() : runtime_error(BloomStatusMessage(BLOOM_OVERFULL)) {}
};

namespace detail {

[[noreturn]] inline void throw_error(BloomStatus status, std::string_view subject) {
#ifdef _WIN32
  const int reason = static_cast<int>(GetLastError());
#else
  const int reason = errno;
#endif
  const std::string cause = status == BLOOM_IO_ERROR ? std::system_category().message(reason)
                                                     : BloomStatusMessage(status);
  throw Error(status, std::string(subject) + ": " + cause);
}

inline BloomStatus check(BloomStatus status, std::string_view subject = "bloomkit") {
  if (status != BLOOM_OK && status != BLOOM_OVERFULL) throw_error(status, subject);
  return status;
}

inline void check_room(std::size_t count, std::span<std::uint8_t> results) {
  if (results.size() < count) check(BLOOM_BUFFER_TOO_SMALL);
}

template <class Call, class Handle>
void on_file(Call call, Handle *handle, const std::filesystem::path &path) {
  const auto utf8 = path.u8string();
  const std::string name(utf8.begin(), utf8.end());
  check(call(handle, name.c_str()), name);
}

inline void destroy(Bitmap *bm) { BitmapDestroy(bm); }
inline void destroy(BloomFilter *bf) { BloomFilterDestroy(bf); }

// A move leaves the source empty: it tests false, and writes to it throw.
template <class Handle>
class Owner {
 public:
  Owner() = default;
  Owner(Owner &&other) noexcept : handle_(std::exchange(other.handle_, {})) {}
  Owner &operator=(Owner &&other) noexcept {
    Handle old = std::exchange(handle_, std::exchange(other.handle_, {}));
    destroy(&old);
    return *this;
  }
  ~Owner() { destroy(&handle_); }

  Handle *handle() noexcept { return &handle_; }
  const Handle *handle() const noexcept { return &handle_; }

 private:
  Handle handle_{};
};

// Sign-extends, except plain char, whose sign depends on the platform.
template <class Integer>
std::uint64_t widen(Integer value) {
  static_assert(std::is_integral_v<Integer> && sizeof(Integer) <= 8,
                "a key without hash functors must be a string or an integer of up to 64 bits, "
                "and a functor must return such an integer");
  using Portable = std::conditional_t<std::is_same_v<Integer, char>, unsigned char, Integer>;
  return static_cast<std::uint64_t>(static_cast<Portable>(value));
}

// The little-endian bytes of the words. One word alone is that key already.
inline std::uint64_t join(std::uint64_t word) { return word; }
template <class... Words>
auto join(Words... words) {
  std::array<std::uint8_t, 8 * sizeof...(words)> bytes{};
  std::size_t size = 0;
  for (const std::uint64_t word : {words...}) {
    for (int shift = 0; shift < 64; shift += 8) {
      bytes[size++] = static_cast<std::uint8_t>(word >> shift);
    }
  }
  return bytes;
}

}  // namespace detail

// An exact set of the integers below size(). Past that, set and reset throw and test is false.
class Bitset : public detail::Owner<Bitmap> {
 public:
  explicit Bitset(std::uint64_t size) { detail::check(BitmapInit(handle(), size)); }

  static Bitset load(const std::filesystem::path &path) {
    Bitset loaded;
    detail::on_file(BitmapLoad, loaded.handle(), path);
    return loaded;
  }
  void save(const std::filesystem::path &path) const {
    detail::on_file(BitmapSave, handle(), path);
  }

  void set(std::uint64_t index) { detail::check(BitmapSet(handle(), index)); }
  void reset(std::uint64_t index) { detail::check(BitmapUnset(handle(), index)); }
  [[nodiscard]] bool test(std::uint64_t index) const { return BitmapTest(handle(), index) != 0; }
  [[nodiscard]] std::uint64_t count() const { return BitmapCount(handle()); }
  [[nodiscard]] std::uint64_t size() const { return BitmapCapacity(handle()); }

  void set(std::span<const std::uint64_t> indexes) {
    detail::check(BitmapSetMany(handle(), indexes.data(), indexes.size()));
  }
  void test(std::span<const std::uint64_t> indexes, std::span<std::uint8_t> results) const {
    detail::check_room(indexes.size(), results);
    detail::check(BitmapTestMany(handle(), indexes.data(), indexes.size(), results.data()));
  }

 private:
  Bitset() = default;
};

// A Bloom filter. To the C API, and so to other languages, a key is:
// - a string (whatever converts to std::string_view): its bytes;
// - an integer: its value as a uint64_t;
// - with functors: their results in order, eight little-endian bytes each.
//
// The library hashes those results again, so std::hash<int> and its like keep the rate. They need
// only tell keys apart: n keys add about n / 2^b to the rate, with b bits of results in all. A file
// does not record the functors, so open it with ones that give the same results; std::hash need
// not, from one build to the next.
template <class Key, class... Hashes>
class Filter : public detail::Owner<BloomFilter> {
  static constexpr bool kHashed = sizeof...(Hashes) > 0;
  static constexpr bool kString = !kHashed && std::is_convertible_v<const Key &, std::string_view>;
  static constexpr bool kBytes = kString || sizeof...(Hashes) > 1;
  using KeyView = std::conditional_t<kString, std::string_view, const Key &>;
  using Functors = std::tuple<Hashes...>;

 public:
  // Grows, and holds 1% however many keys come.
  explicit Filter(Functors hashes = {}) : Filter(Empty{}, std::move(hashes)) {
    detail::check(BloomFilterInit(handle()));
  }
  // A fixed size, for that many distinct keys: the fastest and smallest.
  Filter(std::uint64_t keys, double rate, Functors hashes = {})
      : Filter(Empty{}, std::move(hashes)) {
    detail::check(BloomFilterInitSized(handle(), keys, rate));
  }
  explicit Filter(const BloomFilterOptions &options, Functors hashes = {})
      : Filter(Empty{}, std::move(hashes)) {
    detail::check(BloomFilterInitWithOptions(handle(), &options));
  }

  static Filter load(const std::filesystem::path &path, Functors hashes = {}) {
    Filter loaded(Empty{}, std::move(hashes));
    detail::on_file(BloomFilterLoad, loaded.handle(), path);
    return loaded;
  }
  void save(const std::filesystem::path &path) const {
    detail::on_file(BloomFilterSave, handle(), path);
  }

  // Once there are too many keys for the rate, set and merge do all their work and then throw
  // Overfull. After this call they return BLOOM_OVERFULL, in place of BLOOM_OK, instead.
  void allow_overfull() noexcept { overfull_allowed_ = true; }

  BloomStatus set(KeyView key) {
    return report(with_key(BloomFilterInsertU64, BloomFilterInsertBytes, handle(), key));
  }
  [[nodiscard]] bool test(KeyView key) const {
    return with_key(BloomFilterIsExistU64, BloomFilterIsExistBytes, handle(), key) != 0;
  }

  // Batches, several times faster. If a functor throws, earlier keys may have been stored.
  BloomStatus set(std::span<const Key> keys) {
    BloomStatus status = BLOOM_OK;
    const auto insert = pick(BloomFilterInsertManyU64, BloomFilterInsertManySlices);
    in_runs(keys, [&](const auto *run, std::size_t count, std::size_t /*first*/) {
      status = (std::max)(status, detail::check(insert(handle(), run, count)));
    });
    return report(status);
  }
  // Without this, {"a", "b"} would be taken for the two ends of one string_view.
  BloomStatus set(std::initializer_list<Key> keys) { return set(std::span<const Key>(keys)); }

  void test(std::span<const Key> keys, std::span<std::uint8_t> results) const {
    detail::check_room(keys.size(), results);
    const auto look_up = pick(BloomFilterIsExistManyU64, BloomFilterIsExistManySlices);
    in_runs(keys, [&](const auto *run, std::size_t count, std::size_t first) {
      detail::check(look_up(handle(), run, count, results.data() + first));
    });
  }

  // Adds the keys of a filter that was made with the same size and functors.
  BloomStatus merge(const Filter &from) {
    return report(BloomFilterMerge(handle(), from.handle()));
  }

 private:
  struct Empty {};

  Filter(Empty /*tag*/, Functors hashes) : hashes_(std::move(hashes)) {}

  BloomStatus report(BloomStatus status) const {
    if (detail::check(status) == BLOOM_OVERFULL && !overfull_allowed_) throw Overfull();
    return status;
  }

  // The key as the library takes it: a uint64_t, or else a container of bytes.
  auto encode(KeyView key) const {
    if constexpr (kString) {
      return key;
    } else if constexpr (!kHashed) {
      return detail::widen(key);
    } else {
      return std::apply([&](auto &...hash) { return detail::join(detail::widen(hash(key))...); },
                        hashes_);
    }
  }

  template <class ForIntegers, class ForBytes>
  static auto pick(ForIntegers for_integers, ForBytes for_bytes) {
    return std::get<kBytes>(std::pair(for_integers, for_bytes));
  }

  template <class ForInteger, class ForBytes, class Handle>
  auto with_key(ForInteger for_integer, ForBytes for_bytes, Handle *bf, KeyView key) const {
    const auto encoded = encode(key);
    if constexpr (kBytes) {
      return for_bytes(bf, encoded.data(), encoded.size());
    } else {
      return for_integer(bf, encoded);
    }
  }

  // Calls call(integers or slices, their count, the position of the first), at least once.
  template <class Call>
  void in_runs(std::span<const Key> keys, Call call) const {
    if constexpr (!kHashed &&
                  (std::is_same_v<Key, std::uint64_t> || std::is_same_v<Key, std::int64_t>)) {
      call(reinterpret_cast<const std::uint64_t *>(keys.data()), keys.size(), 0);
    } else {
      constexpr std::size_t kLongestRun = 4096;  // bounds the memory, and keeps it in cache
      std::vector<decltype(encode(keys[0]))> encoded((std::min)(kLongestRun, keys.size()));
      std::vector<BloomSlice> slices(kBytes ? encoded.size() : 0);
      std::size_t first = 0;
      do {
        const std::size_t count = (std::min)(encoded.size(), keys.size() - first);
        for (std::size_t i = 0; i < count; ++i) {
          encoded[i] = encode(keys[first + i]);
          if constexpr (kBytes) slices[i] = {encoded[i].data(), encoded[i].size()};
        }
        call(pick(encoded.data(), slices.data()), count, first);
        first += count;
      } while (first < keys.size());
    }
  }

  mutable Functors hashes_;  // a functor's operator() need not be const
  bool overfull_allowed_ = false;
};

}  // namespace bloomkit

#endif
