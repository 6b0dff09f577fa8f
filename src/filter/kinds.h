// Making, describing and combining filters of any kind.
#pragma once

#include <type_traits>

#include "filter/classic_filter.h"
#include "filter/growing_filter.h"
#include "filter/sized_filter.h"

namespace bloomkit::core {

// The filter as its kind's class, const if it was.
template <class Derived, class Base>
BLOOMKIT_INLINE auto &As(Base &filter) {
  return static_cast<std::conditional_t<std::is_const_v<Base>, const Derived, Derived> &>(filter);
}

// Calls `visit` with the filter as its kind's class. VisitHashed is for one that is not classic,
// and VisitFixed for one that is not growing.
template <class Base, class Visitor>
BLOOMKIT_INLINE decltype(auto) VisitHashed(Base &filter, const Visitor &visit) {
  if (filter.kind == Kind::kGrowing) [[unlikely]]
    return visit(As<GrowingFilter>(filter));
  return visit(As<SizedFilter>(filter));
}

template <class Base, class Visitor>
BLOOMKIT_INLINE decltype(auto) VisitFixed(Base &filter, const Visitor &visit) {
  if (filter.kind == Kind::kClassic) return visit(As<ClassicFilter>(filter));
  return visit(As<SizedFilter>(filter));
}

template <class Base, class Visitor>
BLOOMKIT_INLINE decltype(auto) Visit(Base &filter, const Visitor &visit) {
  if (filter.kind == Kind::kGrowing) return visit(As<GrowingFilter>(filter));
  return VisitFixed(filter, visit);
}

using Tables = std::array<Bits, kMaxTables>;

// Takes over the tables. The blueprint is sound, and the settings match it.
[[nodiscard]] BloomStatus Assemble(const Blueprint &blueprint, const Settings &settings,
                                   Tables &tables, Filter *&filter);
[[nodiscard]] BloomStatus MakeEmpty(const Blueprint &blueprint, const Settings &settings,
                                    Filter *&filter);
[[nodiscard]] BloomStatus MakeCopy(const Filter &from, Filter *&filter);
void Destroy(Filter &filter);

Blueprint Describe(const Filter &filter);
const Bits &TableBits(const Filter &filter, size_t table);
uint64_t ByteSize(const Filter &filter);
BloomFilterStats Statistics(const Filter &filter);

// Whether the same key takes the same cells in both, so that their tables can be combined.
[[nodiscard]] BloomStatus CheckCombinable(const Filter &a, const Filter &b);

// For filters that can be combined.
double EstimateUnion(const Filter &a, const Filter &b);
double EstimateIntersection(const Filter &a, const Filter &b);

}  // namespace bloomkit::core
