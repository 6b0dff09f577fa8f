// Part of bloomkit.hpp: key types, keys of several fields, and what a C++ value is as a key.
#ifndef BLOOMKIT_KEYS_HPP
#define BLOOMKIT_KEYS_HPP

#include <array>
#include <cstddef>
#include <cstdint>
#include <initializer_list>
#include <span>
#include <string>
#include <string_view>
#include <type_traits>
#include <vector>

#include "owner.hpp"

namespace bloomkit {

// What a filter's keys are: see key_types.h.
enum class KeyType : std::uint32_t {
  untyped = BLOOM_KEYS_UNTYPED,
  text = BLOOM_KEYS_TEXT,
  casefold = BLOOM_KEYS_CASEFOLD,
  hex = BLOOM_KEYS_HEX,
  u64 = BLOOM_KEYS_U64,
  ipv4 = BLOOM_KEYS_IPV4,
};

// One key of several fields, as the command makes of columns and Python of a tuple.
[[nodiscard]] inline std::string join_fields(std::span<const std::string_view> fields) {
  std::vector<BloomSlice> slices;
  slices.reserve(fields.size());
  std::size_t size = 0;
  for (const std::string_view field : fields) {
    slices.push_back({field.data(), field.size()});
    size += 2 * field.size() + 1;  // the most that it can take
  }
  std::string key(size, '\0');
  detail::check(BloomJoinFields(slices.data(), slices.size(), key.data(), key.size(), &size));
  key.resize(size);
  return key;
}
[[nodiscard]] inline std::string join_fields(std::initializer_list<std::string_view> fields) {
  return join_fields(std::span(fields.begin(), fields.size()));
}

namespace detail {

// Sign-extends, except plain char, whose sign depends on the platform.
template <class Integer>
std::uint64_t widen(Integer value) {
  static_assert(std::is_integral_v<Integer> && sizeof(Integer) <= 8,
                "a key without hash functors must be a string, bytes or an integer of up to 64 "
                "bits, and a functor must return such an integer");
  using Portable = std::conditional_t<std::is_same_v<Integer, char>, unsigned char, Integer>;
  return static_cast<std::uint64_t>(static_cast<Portable>(value));
}

// The little-endian bytes of the words. One word alone is that key already.
inline std::uint64_t concatenate(std::uint64_t word) { return word; }
template <class... Words>
auto concatenate(Words... words) {
  std::array<std::uint8_t, 8 * sizeof...(words)> bytes{};
  std::size_t size = 0;
  for (const std::uint64_t word : {words...}) {
    for (int shift = 0; shift < 64; shift += 8) {
      bytes[size++] = static_cast<std::uint8_t>(word >> shift);
    }
  }
  return bytes;
}

template <class Values, class Convert>
auto map(const Values &values, Convert convert) {
  std::vector<decltype(convert(values[0]))> converted(values.size());
  for (std::size_t i = 0; i < values.size(); ++i) converted[i] = convert(values[i]);
  return converted;
}

// The C calls that do one job: for text, bytes, a uint64_t and an int64_t, and in a batch for
// bytes of a fixed width too.
template <class Text, class Bytes, class U64, class I64, class Fixed = std::nullptr_t>
struct Calls {
  Text text;
  Bytes bytes;
  U64 u64;
  I64 i64;
  Fixed fixed{};
};
template <class... Functions>
Calls(Functions...) -> Calls<Functions...>;

}  // namespace detail
}  // namespace bloomkit

#endif
