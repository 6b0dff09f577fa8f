// The one list of kinds.
#pragma once

#include "kinds/blocked/blocked.h"
#include "kinds/classic/classic.h"
#include "kinds/concepts.h"
#include "kinds/counting/counting.h"
#include "kinds/cuckoo/cuckoo.h"
#include "kinds/growing/growing.h"
#include "kinds/parquet/parquet.h"
#include "kinds/static/static.h"
#include "kinds/window/window.h"

#ifdef __GNUC__
#pragma GCC diagnostic error "-Wswitch"  // a kind that is left out must not compile
#endif

namespace bloomkit::core {

template <FilterKind Class>
struct Tag {};

// Calls visit(Tag<the kind's class>). For a number that is no kind, returns an empty result.
template <class Visitor>
BLOOMKIT_INLINE constexpr auto ForKind(Kind kind, const Visitor &visit) {
  switch (kind) {
    case Kind::kBlocked: return visit(Tag<BlockedFilter>{});
    case Kind::kGrowing: return visit(Tag<GrowingFilter>{});
    case Kind::kCounting: return visit(Tag<CountingFilter>{});
    case Kind::kClassic: return visit(Tag<ClassicFilter>{});
    case Kind::kParquet: return visit(Tag<ParquetFilter>{});
    case Kind::kWindow: return visit(Tag<WindowFilter>{});
    case Kind::kStatic: return visit(Tag<StaticFilter>{});
    case Kind::kCuckoo: return visit(Tag<CuckooFilter>{});
  }
  return decltype(visit(Tag<BlockedFilter>{}))();
}

// Calls `visit` with the filter as its kind's class.
template <class Base, class Visitor>
BLOOMKIT_INLINE auto Visit(Base &filter, const Visitor &visit) {
  return ForKind(filter.kind, [&]<class Class>(Tag<Class>) { return visit(As<Class>(filter)); });
}

}  // namespace bloomkit::core
