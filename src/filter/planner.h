// From a caller's options to a blueprint, and from a growing filter to its next stage.
#pragma once

#include "filter/blueprint.h"

namespace bloomkit::core {

[[nodiscard]] BloomStatus Plan(const BloomFilterOptions &options, const Settings &settings,
                               Blueprint &blueprint);

// What the blueprint's first table gives at its capacity. Not for a classic filter.
BloomFilterPlan Summarize(const Blueprint &blueprint);

// Stage number `index`, which follows one for `previous_capacity` keys.
[[nodiscard]] BloomStatus PlanNextStage(double rate, HashFunction hash, size_t index,
                                        uint64_t previous_capacity, TableShape &shape);

}  // namespace bloomkit::core
