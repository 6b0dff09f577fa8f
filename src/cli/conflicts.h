// The options that make no sense together.
#pragma once

#include <string>

#include "verbs.h"

namespace bloomkit::cli {

// Says what is wrong, or nothing.
std::string FindConflict(const Options &options);

}  // namespace bloomkit::cli
