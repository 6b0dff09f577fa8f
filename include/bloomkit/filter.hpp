// Part of bloomkit.hpp: filters of every kind, for keys of any type.
#ifndef BLOOMKIT_FILTER_HPP
#define BLOOMKIT_FILTER_HPP

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <initializer_list>
#include <span>
#include <string>
#include <string_view>
#include <tuple>
#include <type_traits>
#include <utility>
#include <vector>

#include "owner.hpp"

namespace bloomkit {
namespace detail {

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
  // A fixed size, for that many distinct keys: the fastest.
  Filter(std::uint64_t keys, double rate, Functors hashes = {})
      : Filter(Empty{}, std::move(hashes)) {
    detail::check(BloomFilterInitSized(handle(), keys, rate));
  }
  explicit Filter(const BloomFilterOptions &options, Functors hashes = {})
      : Filter(Empty{}, std::move(hashes)) {
    detail::check(BloomFilterInitWithOptions(handle(), &options));
  }

  // The other kinds, which bloom_filter.h describes. A cuckoo filter can remove keys, a window
  // filter forgets them as you advance its time, and a static filter answers once it is frozen.
  static Filter make_cuckoo(std::uint64_t keys, double rate, Functors hashes = {}) {
    return make(std::move(hashes), BloomFilterInitCuckoo, keys, rate);
  }
  static Filter make_window(std::uint64_t window, double rate, Functors hashes = {}) {
    return make(std::move(hashes), BloomFilterInitWindow, window, rate);
  }
  static Filter make_static(double rate, Functors hashes = {}) {
    return make(std::move(hashes), BloomFilterInitStatic, rate);
  }
  void advance(std::uint64_t now) { detail::check(BloomFilterAdvance(handle(), now)); }
  void freeze() { detail::check(BloomFilterFreeze(handle())); }

  // A live file that other processes may change too: see shared.h. With no options, it must exist.
  static Filter open_shared(const std::filesystem::path &path,
                            const BloomFilterOptions *options = nullptr, Functors hashes = {}) {
    Filter opened(Empty{}, std::move(hashes));
    detail::on_file(BloomFilterOpenShared, opened.handle(), path, options);
    return opened;
  }
  void sync() const { detail::check(BloomFilterSync(handle())); }

  static Filter load(const std::filesystem::path &path, Functors hashes = {}) {
    Filter loaded(Empty{}, std::move(hashes));
    detail::on_file(BloomFilterLoad, loaded.handle(), path);
    return loaded;
  }
  void save(const std::filesystem::path &path) const {
    detail::on_file(BloomFilterSave, handle(), path);
  }

  // A short note of your own, which is saved with it: see file.h.
  void set_label(const std::string &label) {
    detail::set_label(BloomFilterSetLabel, handle(), label);
  }
  [[nodiscard]] std::string label() const { return BloomFilterGetLabel(handle()); }

  // Once there are too many keys for the rate, set, set_is_new and merge do all their work and then
  // throw Overfull. After this call they do not, and a status is BLOOM_OVERFULL in place of
  // BLOOM_OK.
  void allow_overfull() noexcept { overfull_allowed_ = true; }

  BloomStatus set(KeyView key) {
    return report(with_key(BloomFilterInsertU64, BloomFilterInsertBytes, handle(), key));
  }
  [[nodiscard]] bool test(KeyView key) const {
    return with_key(BloomFilterIsExistU64, BloomFilterIsExistBytes, handle(), key) != 0;
  }

  // Sets the key, and says whether it tested absent before.
  bool set_is_new(KeyView key) {
    int is_new = 0;
    report(
        with_key(BloomFilterInsertIsNewU64, BloomFilterInsertIsNewBytes, handle(), key, &is_new));
    return is_new != 0;
  }
  // Undoes one set, in a counting or cuckoo filter; false if the key tests absent. Remove only what
  // you have set: see keys.h.
  bool remove(KeyView key) {
    return detail::check(with_key(BloomFilterRemoveU64, BloomFilterRemoveBytes, handle(), key)) !=
           BLOOM_NOT_FOUND;
  }

  // Batches, several times faster. If a functor throws, earlier keys may have been done.
  BloomStatus set(std::span<const Key> keys) {
    return report(in_runs(
        pick(BloomFilterInsertManyU64, BloomFilterInsertManySlices, BloomFilterInsertManyFixed),
        handle(), keys));
  }
  // Without this, {"a", "b"} would be taken for the two ends of one string_view.
  BloomStatus set(std::initializer_list<Key> keys) { return set(std::span<const Key>(keys)); }

  void test(std::span<const Key> keys, std::span<std::uint8_t> results) const {
    detail::check_room(keys.size(), results);
    in_runs(
        pick(BloomFilterIsExistManyU64, BloomFilterIsExistManySlices, BloomFilterIsExistManyFixed),
        handle(), keys, results.data());
  }
  BloomStatus set_is_new(std::span<const Key> keys, std::span<std::uint8_t> is_new) {
    detail::check_room(keys.size(), is_new);
    return report(in_runs(pick(BloomFilterInsertIsNewManyU64, BloomFilterInsertIsNewManySlices,
                               BloomFilterInsertIsNewManyFixed),
                          handle(), keys, is_new.data()));
  }
  void remove(std::span<const Key> keys, std::span<std::uint8_t> removed) {
    detail::check_room(keys.size(), removed);
    in_runs(pick(BloomFilterRemoveManyU64, BloomFilterRemoveManySlices, BloomFilterRemoveManyFixed),
            handle(), keys, removed.data());
  }

  // Adds the keys of a filter that was made with the same arguments and functors.
  BloomStatus merge(const Filter &from) {
    return report(BloomFilterMerge(handle(), from.handle()));
  }

 private:
  struct Empty {};

  Filter(Empty /*tag*/, Functors hashes) : hashes_(std::move(hashes)) {}

  template <class Init, class... Arguments>
  static Filter make(Functors hashes, Init init, Arguments... arguments) {
    Filter made(Empty{}, std::move(hashes));
    detail::check(init(made.handle(), arguments...));
    return made;
  }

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

  template <class ForIntegers, class ForSlices, class ForFixed>
  static auto pick(ForIntegers for_integers, ForSlices for_slices, ForFixed for_fixed) {
    return std::get < kString ? 1
           : kBytes           ? 2
                              : 0 > (std::tuple(for_integers, for_slices, for_fixed));
  }

  template <class ForInteger, class ForBytes, class Handle, class... Outputs>
  auto with_key(ForInteger for_integer, ForBytes for_bytes, Handle *bf, KeyView key,
                Outputs... outputs) const {
    const auto encoded = encode(key);
    if constexpr (kBytes) {
      return for_bytes(bf, encoded.data(), encoded.size(), outputs...);
    } else {
      return for_integer(bf, encoded, outputs...);
    }
  }

  // A key as a batch takes it: as encode() gives it, except that a string is a slice.
  auto encode_element(const Key &key) const {
    if constexpr (kString) {
      const std::string_view bytes = key;
      return BloomSlice{bytes.data(), bytes.size()};
    } else {
      return encode(key);
    }
  }

  // Makes a batch call that pick() chose, at least once, and returns the highest status.
  template <class Call, class Handle, class... Results>
  BloomStatus in_runs(Call call, Handle *bf, std::span<const Key> keys, Results... results) const {
    if constexpr (!kHashed &&
                  (std::is_same_v<Key, std::uint64_t> || std::is_same_v<Key, std::int64_t>)) {
      return detail::check(
          call(bf, reinterpret_cast<const std::uint64_t *>(keys.data()), keys.size(), results...));
    } else {
      constexpr std::size_t kLongestRun = 4096;  // bounds the memory, and keeps it in cache
      std::vector<decltype(encode_element(keys[0]))> run((std::min)(kLongestRun, keys.size()));
      BloomStatus highest = BLOOM_OK;
      std::size_t first = 0;
      do {
        const std::size_t count = (std::min)(run.size(), keys.size() - first);
        for (std::size_t i = 0; i < count; ++i) run[i] = encode_element(keys[first + i]);
        BloomStatus status = BLOOM_OK;
        if constexpr (kBytes && !kString) {
          status = call(bf, run.data(), sizeof run[0], count, (results + first)...);
        } else {
          status = call(bf, run.data(), count, (results + first)...);
        }
        highest = (std::max)(highest, detail::check(status));
        first += count;
      } while (first < keys.size());
      return highest;
    }
  }

  mutable Functors hashes_;  // a functor's operator() need not be const
  bool overfull_allowed_ = false;
};

}  // namespace bloomkit

#endif
