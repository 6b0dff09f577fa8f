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

#include "keys.hpp"
#include "owner.hpp"

namespace bloomkit {

// A Bloom filter. To the C API, and so to other languages, a key is:
// - a string (whatever converts to std::string_view): text;
// - whatever converts to std::span<const std::uint8_t>: bytes;
// - an integer: its value;
// - with functors: their results in order, eight little-endian bytes each.
// The filter's key type then acts on it, as key_types.h says.
//
// The library hashes those results again, so std::hash<int> and its like keep the rate. They need
// only tell keys apart: n keys add about n / 2^b to the rate, with b bits of results in all. A file
// does not record the functors, so open it with ones that give the same results; std::hash need
// not, from one build to the next.
template <class Key, class... Hashes>
class Filter : public detail::Owner<BloomFilter> {
  static constexpr bool kHashed = sizeof...(Hashes) > 0;
  static constexpr bool kLikeString = std::is_convertible_v<const Key &, std::string_view>;
  static constexpr bool kText = !kHashed && kLikeString;
  static constexpr bool kBytes =
      !kHashed && std::is_convertible_v<const Key &, std::span<const std::uint8_t>>;
  static constexpr bool kInteger = !kText && !kBytes && sizeof...(Hashes) <= 1;
  static constexpr bool kSigned = !kHashed && std::is_signed_v<Key> && !std::is_same_v<Key, char>;
  static constexpr bool kAsItIs =
      !kHashed && (std::is_same_v<Key, std::uint64_t> || std::is_same_v<Key, std::int64_t>);
  using KeyView =
      std::conditional_t<kText, std::string_view,
                         std::conditional_t<kBytes, std::span<const std::uint8_t>, const Key &>>;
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

  explicit Filter(KeyType type) requires(!kHashed) : Filter(with_type(Filter(), type)) {}
  Filter(std::uint64_t keys, double rate, KeyType type) requires(!kHashed)
      : Filter(with_type(Filter(keys, rate), type)) {}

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
  static Filter make_cuckoo(std::uint64_t keys, double rate, KeyType type) requires(!kHashed) {
    return with_type(make_cuckoo(keys, rate), type);
  }
  static Filter make_window(std::uint64_t window, double rate, KeyType type) requires(!kHashed) {
    return with_type(make_window(window, rate), type);
  }
  static Filter make_static(double rate, KeyType type) requires(!kHashed) {
    return with_type(make_static(rate), type);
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
  [[nodiscard]] KeyType key_type() const { return KeyType{BloomFilterGetKeyType(handle())}; }

  // Once there are too many keys for the rate, set, set_is_new and merge do all their work and then
  // throw Overfull. After this call they do not, and a status is BLOOM_OVERFULL in place of
  // BLOOM_OK.
  void allow_overfull() noexcept { overfull_allowed_ = true; }

  BloomStatus set(KeyView key) {
    return report(with_key(detail::Calls{BloomFilterInsertText, BloomFilterInsertBytes,
                                         BloomFilterInsertU64, BloomFilterInsertI64},
                           handle(), key));
  }
  [[nodiscard]] bool test(KeyView key) const {
    return with_key(detail::Calls{BloomFilterIsExistText, BloomFilterIsExistBytes,
                                  BloomFilterIsExistU64, BloomFilterIsExistI64},
                    handle(), key) != 0;
  }
  // Starts to fetch what test or set_is_new will read. Call it about 16 keys before them.
  void prefetch(KeyView key) const {
    with_key(detail::Calls{BloomFilterPrefetchText, BloomFilterPrefetchBytes,
                           BloomFilterPrefetchU64, BloomFilterPrefetchI64},
             handle(), key);
  }

  // Sets the key, and says whether it tested absent before.
  bool set_is_new(KeyView key) {
    int is_new = 0;
    report(with_key(detail::Calls{BloomFilterInsertIsNewText, BloomFilterInsertIsNewBytes,
                                  BloomFilterInsertIsNewU64, BloomFilterInsertIsNewI64},
                    handle(), key, &is_new));
    return is_new != 0;
  }
  // Undoes one set, in a counting or cuckoo filter; false if the key tests absent. Remove only what
  // you have set: see keys.h.
  bool remove(KeyView key) {
    const detail::Calls calls{BloomFilterRemoveText, BloomFilterRemoveBytes, BloomFilterRemoveU64,
                              BloomFilterRemoveI64};
    return detail::check(with_key(calls, handle(), key)) != BLOOM_NOT_FOUND;
  }

  // results[i] is filters[i].test(key). It is faster than that loop, as cache misses overlap.
  static void test_in_each(std::span<const Filter> filters, KeyView key,
                           std::span<std::uint8_t> results) {
    detail::check_room(filters.size(), results);
    // Functors with state may make another key for each filter.
    if constexpr (!(std::is_empty_v<Hashes> && ...)) {
      for (std::size_t i = 0; i < filters.size(); ++i) results[i] = filters[i].test(key) ? 1 : 0;
      return;
    }
    std::array<BloomFilter, 256> run;
    for (std::size_t first = 0; first < filters.size(); first += run.size()) {
      const std::size_t count = (std::min)(run.size(), filters.size() - first);
      for (std::size_t i = 0; i < count; ++i) run[i] = *filters[first + i].handle();
      const auto ask = [&](auto call) {
        return [&, call](const BloomFilter *handles, auto... encoded) {
          return call(handles, count, encoded..., &results[first]);
        };
      };
      const detail::Calls calls{ask(BloomFilterIsExistInEachText),
                                ask(BloomFilterIsExistInEachBytes),
                                ask(BloomFilterIsExistInEachU64), ask(BloomFilterIsExistInEachI64)};
      detail::check(filters[first].with_key(calls, run.data(), key));
    }
  }

  // Batches, several times faster. If a functor throws, earlier keys may have been done.
  BloomStatus set(std::span<const Key> keys) {
    return report(in_runs(detail::Calls{BloomFilterInsertManyTexts, BloomFilterInsertManySlices,
                                        BloomFilterInsertManyU64, BloomFilterInsertManyI64,
                                        BloomFilterInsertManyFixed},
                          handle(), keys));
  }
  void test(std::span<const Key> keys, std::span<std::uint8_t> results) const {
    detail::check_room(keys.size(), results);
    in_runs(detail::Calls{BloomFilterIsExistManyTexts, BloomFilterIsExistManySlices,
                          BloomFilterIsExistManyU64, BloomFilterIsExistManyI64,
                          BloomFilterIsExistManyFixed},
            handle(), keys, results.data());
  }
  BloomStatus set_is_new(std::span<const Key> keys, std::span<std::uint8_t> is_new) {
    detail::check_room(keys.size(), is_new);
    return report(
        in_runs(detail::Calls{BloomFilterInsertIsNewManyTexts, BloomFilterInsertIsNewManySlices,
                              BloomFilterInsertIsNewManyU64, BloomFilterInsertIsNewManyI64,
                              BloomFilterInsertIsNewManyFixed},
                handle(), keys, is_new.data()));
  }
  void remove(std::span<const Key> keys, std::span<std::uint8_t> removed) {
    detail::check_room(keys.size(), removed);
    in_runs(detail::Calls{BloomFilterRemoveManyTexts, BloomFilterRemoveManySlices,
                          BloomFilterRemoveManyU64, BloomFilterRemoveManyI64,
                          BloomFilterRemoveManyFixed},
            handle(), keys, removed.data());
  }

  // Without these, {"a", "b"} would be taken for the two ends of one string. To ask about several
  // keys, pass a span and room for the answers.
  BloomStatus set(std::initializer_list<Key> keys) { return set(std::span<const Key>(keys)); }
  template <std::size_t kCount>
  requires(kLikeString &&kCount > 1) void test(const char *const (&)[kCount]) const = delete;
  template <std::size_t kCount>
  requires(kLikeString &&kCount > 1) void prefetch(const char *const (&)[kCount]) const = delete;
  template <std::size_t kCount>
  requires(kLikeString &&kCount > 1) void set_is_new(const char *const (&)[kCount]) = delete;
  template <std::size_t kCount>
  requires(kLikeString &&kCount > 1) void remove(const char *const (&)[kCount]) = delete;
  template <std::size_t kCount>
  requires(kLikeString &&kCount > 1) static void test_in_each(std::span<const Filter>,
                                                              const char *const (&)[kCount],
                                                              std::span<std::uint8_t>) = delete;

  // Adds the keys of a filter that was made with the same arguments, key type and functors.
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

  static Filter with_type(Filter empty, KeyType type) {
    const char *const name = BloomKeyTypeName(static_cast<std::uint32_t>(type));
    if (name == nullptr) detail::throw_error(BLOOM_INVALID_OPTIONS, "bloomkit");
    if (type != KeyType::untyped) empty.set_label(std::string("keys=") + name);
    return empty;
  }

  BloomStatus report(BloomStatus status) const {
    if (detail::check(status) == BLOOM_OVERFULL && !overfull_allowed_) throw Overfull();
    return status;
  }

  // The key as the library takes it: an int64_t, a uint64_t, or else a container of bytes.
  auto encode(KeyView key) const {
    if constexpr (kText || kBytes) {
      return key;
    } else if constexpr (!kHashed) {
      return static_cast<std::conditional_t<kSigned, std::int64_t, std::uint64_t>>(
          detail::widen(key));
    } else {
      return std::apply(
          [&](auto &...hash) { return detail::concatenate(detail::widen(hash(key))...); }, hashes_);
    }
  }

  template <class Calls>
  static auto for_integers(Calls calls) {
    if constexpr (kSigned) {
      return calls.i64;
    } else {
      return calls.u64;
    }
  }

  template <class Calls, class Handle, class... Outputs>
  auto with_key(Calls calls, Handle *bf, KeyView key, Outputs... outputs) const {
    const auto encoded = encode(key);
    if constexpr (kInteger) {
      return for_integers(calls)(bf, encoded, outputs...);
    } else if constexpr (kText) {
      return calls.text(bf, encoded.data(), encoded.size(), outputs...);
    } else {
      return calls.bytes(bf, encoded.data(), encoded.size(), outputs...);
    }
  }

  // Makes the batch call at least once, and returns the highest status.
  template <class Calls, class Handle, class... Results>
  BloomStatus in_runs(Calls calls, Handle *bf, std::span<const Key> keys,
                      Results... results) const {
    // Runs bound the memory, and keep it in cache. But where text is parsed, a bad one must be
    // found before any key is stored; and 64-bit integers need no copy.
    const bool whole = kText ? key_type() >= KeyType::hex : kAsItIs;
    const std::size_t longest = whole ? keys.size() : 4096;
    BloomStatus highest = BLOOM_OK;
    std::size_t first = 0;
    do {
      const auto run = keys.subspan(first, (std::min)(longest, keys.size() - first));
      highest = (std::max)(highest, detail::check(with_run(calls, bf, run, (results + first)...)));
      first += run.size();
    } while (first < keys.size());
    return highest;
  }

  template <class Calls, class Handle, class... Results>
  BloomStatus with_run(Calls calls, Handle *bf, std::span<const Key> keys,
                       Results... results) const {
    if constexpr (kText || kBytes) {
      const auto slices = detail::map(keys, [](KeyView key) {
        return BloomSlice{key.data(), key.size()};
      });
      return (kText ? calls.text : calls.bytes)(bf, slices.data(), keys.size(), results...);
    } else if constexpr (kAsItIs) {
      return for_integers(calls)(bf, keys.data(), keys.size(), results...);
    } else {
      const auto encoded = detail::map(keys, [&](const Key &key) { return encode(key); });
      if constexpr (kInteger) {
        return for_integers(calls)(bf, encoded.data(), keys.size(), results...);
      } else {
        return calls.fixed(bf, encoded.data(), sizeof encoded[0], keys.size(), results...);
      }
    }
  }

  mutable Functors hashes_;  // a functor's operator() need not be const
  bool overfull_allowed_ = false;
};

}  // namespace bloomkit

#endif
