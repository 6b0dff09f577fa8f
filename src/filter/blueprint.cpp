#include "filter/blueprint.h"

#include <algorithm>

#include "bitmap/bits.h"
#include "filter/sizing.h"

namespace bloomkit::core {
namespace {

bool IsSoundTable(const Blueprint &blueprint, const TableShape &shape) {
  const Kind kind = blueprint.kind;
  if (shape.bits == 0 || shape.bits > kMaxBits || shape.rounds == 0) return false;
  if ((shape.capacity > 0) != (blueprint.rate > 0) || shape.capacity > shape.bits) return false;
  if (shape.keys > (kind == Kind::kGrowing ? shape.bits : 0)) return false;
  if (kind == Kind::kClassic) return shape.rounds <= BLOOM_MAX_STRING_HASHES;
  const uint32_t block_bits = GeometryOf(LayoutOf(kind)).bits();
  return shape.bits % block_bits == 0 && shape.bits / block_bits <= UINT32_MAX &&
         shape.rounds <= (kind == Kind::kParquet ? 1 : kMaxRounds);
}

}  // namespace

bool Blueprint::IsSound() const {
  const bool classic = kind == Kind::kClassic;
  const bool parquet = kind == Kind::kParquet;
  if (classic != (hash == HashFunction::kStrings)) return false;
  if (parquet != (hash == HashFunction::kXxh64)) return false;
  if ((classic || parquet) && seed != 0) return false;
  if (!classic && hash != HashFunction::kCaller && hash_check != 0) return false;
  if (rate == 0 ? !classic && !parquet : classic || !IsValidRate(rate)) return false;
  if (table_count == 0 || table_count > (kind == Kind::kGrowing ? kMaxTables : 1)) return false;
  return std::ranges::all_of(tables(), [&](const TableShape &s) { return IsSoundTable(*this, s); });
}

uint64_t Settings::HashCheck() const {
  if (hash == nullptr && string_hashes.empty()) return 0;
  return core::HashCheck({.caller_hash = hash, .caller_context = hash_context}, string_hashes);
}

BloomStatus Settings::Match(const Blueprint &blueprint) const {
  if (concurrent && blueprint.kind != Kind::kBlocked) return BLOOM_UNSUPPORTED;
  const size_t functions = blueprint.kind == Kind::kClassic ? blueprint.shapes[0].rounds : 0;
  const bool same = (hash != nullptr) == (blueprint.hash == HashFunction::kCaller) &&
                    string_hashes.size() == functions && HashCheck() == blueprint.hash_check;
  return same ? BLOOM_OK : BLOOM_HASH_MISMATCH;
}

}  // namespace bloomkit::core
