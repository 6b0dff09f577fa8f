// Batches of keys that the filter's key type converts. They are hashed here, so the kinds see only
// digests, and know nothing of types.
#pragma once

#include "filter/filter.h"

namespace bloomkit::core {

BloomStatus TestConverted(const Filter &filter, const Keys &keys, uint8_t *results);
BloomStatus InsertConverted(Filter &filter, const Keys &keys);
BloomStatus InsertConvertedIsNew(Filter &filter, const Keys &keys, uint8_t *is_new);
BloomStatus RemoveConverted(Filter &filter, const Keys &keys, uint8_t *removed);

}  // namespace bloomkit::core
