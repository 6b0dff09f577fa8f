// Part of bloomkit.hpp: bare filters, over spans. bare.h describes them.
#ifndef BLOOMKIT_BARE_HPP
#define BLOOMKIT_BARE_HPP

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <span>
#include <string_view>

#include "owner.hpp"

namespace bloomkit::bare {

[[nodiscard]] inline std::uint64_t hash(std::string_view key) {
  return BloomBareHash(key.data(), key.size());
}
[[nodiscard]] inline std::uint64_t hash(std::span<const std::uint8_t> key) {
  return BloomBareHash(key.data(), key.size());
}

// Throws if there is no such filter.
[[nodiscard]] inline std::size_t size(std::uint64_t keys, double rate) {
  const std::size_t bytes = BloomBareSize(keys, rate);
  if (bytes == 0) detail::check(BloomBareSize(0, rate) == 0 ? BLOOM_INVALID_RATE : BLOOM_TOO_LARGE);
  return bytes;
}

inline void build(std::span<std::uint8_t> filter, std::span<const std::uint64_t> hashes) {
  detail::check(BloomBareBuild(filter.data(), filter.size(), hashes.data(), hashes.size()));
}

[[nodiscard]] inline bool test(std::span<const std::uint8_t> filter, std::uint64_t hash) {
  return BloomBareIsExist(filter.data(), filter.size(), hash) != 0;
}

inline void test_in_each(std::span<const std::span<const std::uint8_t>> filters, std::uint64_t hash,
                         std::span<std::uint8_t> results) {
  detail::check_room(filters.size(), results);
  std::array<BloomSlice, 256> run;
  for (std::size_t first = 0; first < filters.size(); first += run.size()) {
    const std::size_t count = (std::min)(run.size(), filters.size() - first);
    for (std::size_t i = 0; i < count; ++i)
      run[i] = {filters[first + i].data(), filters[first + i].size()};
    detail::check(BloomBareIsExistInEach(run.data(), count, hash, &results[first]));
  }
}

}  // namespace bloomkit::bare

#endif
