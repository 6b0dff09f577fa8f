// Everything about a filter but its tables' contents. Planning makes a blueprint from options, and
// a file starts with one.
#pragma once

#include <bloomkit/bloom_filter.h>

#include <span>

#include "hash/key_hasher.h"
#include "store/directory.h"

namespace bloomkit::core {

enum class Kind : uint8_t {
  kBlocked = BLOOM_KIND_BLOCKED,
  kGrowing = BLOOM_KIND_GROWING,
  kCounting = BLOOM_KIND_COUNTING,
  kClassic = BLOOM_KIND_CLASSIC,
  kParquet = BLOOM_KIND_PARQUET,
  kWindow = BLOOM_KIND_WINDOW,
  kStatic = BLOOM_KIND_STATIC,
  kCuckoo = BLOOM_KIND_CUCKOO,
};

constexpr bool IsValidRate(double rate) { return rate >= BLOOM_MIN_RATE && rate < 1; }

// To 24 bits, so that machines whose maths differs in the last place save the same bytes.
double RoundRateUp(double rate);

struct Blueprint {
  Kind kind = Kind::kBlocked;
  HashFunction hash = HashFunction::kXxh3;
  uint64_t seed = 0;
  uint64_t hash_check = 0;
  double rate = 0;  // 0 where none is promised
  Directory tables;

  bool wide_hash() const { return hash == HashFunction::kXxh3Wide; }

  // Whether the hash is XXH3 or the caller's, and a rate is promised, as most kinds require.
  bool HasUsualHashAndRate() const;

  // Takes XXH3's 128 bits if collisions among 64 would be more than a trifle of the rate.
  void WidenHashFor(double keys);
};

// How a filter is used in this process. A file holds none of it.
struct Settings {
  bool concurrent = false;
  uint32_t threads = 1;
  BloomKeyHash hash = nullptr;
  void *hash_context = nullptr;
  std::span<const BloomHash> string_hashes;

  uint64_t HashCheck() const;

  // Whether its functions are those that a filter made to `blueprint` was built with.
  bool HashesMatch(const Blueprint &blueprint) const;
};

}  // namespace bloomkit::core
