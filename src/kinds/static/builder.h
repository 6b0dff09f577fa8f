// Building a ribbon, a layer at a time.
#pragma once

#include "kinds/static/key_list.h"
#include "kinds/static/ribbon.h"

namespace bloomkit::core::ribbon {

// Adds to an empty ribbon the layers that hold the keys. The list keeps the same set of keys,
// whatever happens.
[[nodiscard]] BloomStatus Build(KeyList &keys, double rate, Ribbon &ribbon);

}  // namespace bloomkit::core::ribbon
