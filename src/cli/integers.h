// Reads a batch's lines as unsigned decimal integers.
#pragma once

#include "batch.h"

namespace bloomkit::cli {

// Stores a value for each key, and drops the keys that are only spaces. Returns the largest value
// plus one, or 0 if there is none. Throws at a line that is no integer from 0 to `most`.
uint64_t ParseIntegers(Batch &batch, uint64_t most, uint64_t *values);

}  // namespace bloomkit::cli
