// Everything about a filter but its bits. A new filter, a copy and an opened file are all
// assembled from one of these.
#pragma once

#include <bloomkit/bloom_filter.h>

#include <array>
#include <span>

#include "filter/model.h"
#include "hash/key_hasher.h"

namespace bloomkit::core {

inline constexpr size_t kMaxTables = 32;

enum class Kind : uint8_t {
  kBlocked = BLOOM_KIND_BLOCKED,
  kGrowing = BLOOM_KIND_GROWING,
  kCounting = BLOOM_KIND_COUNTING,
  kClassic = BLOOM_KIND_CLASSIC,
  kParquet = BLOOM_KIND_PARQUET,
};

constexpr Layout LayoutOf(Kind kind) {
  if (kind == Kind::kCounting) return Layout::kCounters;
  return kind == Kind::kParquet ? Layout::kParquet : Layout::kBits;
}

struct TableShape {
  uint64_t bits = 0;
  uint64_t capacity = 0;  // 0 where no rate is promised
  uint64_t keys = 0;      // counted only by a growing filter
  uint32_t rounds = 0;    // for a classic filter, its number of functions
};

struct Blueprint {
  Kind kind = Kind::kBlocked;
  HashFunction hash = HashFunction::kXxh3;
  uint64_t seed = 0;
  uint64_t hash_check = 0;
  double rate = 0;
  size_t table_count = 1;
  std::array<TableShape, kMaxTables> shapes{};

  std::span<const TableShape> tables() const { return {shapes.data(), table_count}; }

  // Whether a filter can be made from it, wherever it came from.
  bool IsSound() const;
};

// How a filter is used in this process. A file holds none of it.
struct Settings {
  bool concurrent = false;
  uint32_t threads = 1;
  BloomKeyHash hash = nullptr;
  void *hash_context = nullptr;
  std::span<const BloomHash> string_hashes;

  uint64_t HashCheck() const;

  // Whether they suit a filter made to `blueprint`.
  [[nodiscard]] BloomStatus Match(const Blueprint &blueprint) const;
};

constexpr bool IsValidRate(double rate) { return rate >= BLOOM_MIN_RATE && rate < 1; }

}  // namespace bloomkit::core
