// Bitmaps in and out of Roaring's portable 32-bit format.
#pragma once

#include "input/input.h"
#include "sets/integer_set.h"

namespace bloomkit::cli {

// Adds the integers of every file. Each is held in memory whole.
void AddRoaringFiles(const Inputs &inputs, IntegerSet &set);

void PrintRoaring(const IntegerSet &set);

}  // namespace bloomkit::cli
