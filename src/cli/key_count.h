// How many keys the inputs hold, so that a filter can be made at the right size.
#pragma once

#include "input.h"
#include "record_format.h"

namespace bloomkit::cli {

// Exact, repeats included. Reads the inputs, after making them repeatable.
uint64_t CountKeys(Inputs &inputs, const RecordFormat &format);

struct KeyGuess {
  uint64_t keys = 0;
  bool covers_all = false;  // else pipes or large packed files add an unknown number
};

// Quick. Exact for small inputs, and otherwise from samples, rounded up a little.
KeyGuess GuessKeys(const Inputs &inputs, const RecordFormat &format);

}  // namespace bloomkit::cli
