#pragma once

#include <variant>

#include "platform/compiler.h"

namespace bloomkit::core {

// std::visit for a variant that always has a value. libc++'s own needs the C++ runtime, to report
// one that has none.
template <size_t kIndex = 0, class Variant, class Visitor>
BLOOMKIT_INLINE auto VisitVariant(const Variant &variant, const Visitor &visit) {
  const auto *const value = std::get_if<kIndex>(&variant);
  if (value != nullptr) return visit(*value);
  if constexpr (kIndex + 1 < std::variant_size_v<Variant>) {
    return VisitVariant<kIndex + 1>(variant, visit);
  } else {
    return decltype(visit(*value)){};
  }
}

}  // namespace bloomkit::core
