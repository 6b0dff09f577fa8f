// How many bytes a bare filter needs.
#pragma once

#include <cstddef>
#include <cstdint>

namespace bloomkit::core::bare {

// The fewest from which on every size holds the rate; 0 if none does.
size_t SizeFor(uint64_t keys, double rate);

}  // namespace bloomkit::core::bare
