// Building a bare filter. Its bytes are frozen, so all of this is in integers, as docs/format.md
// has it. kernels/bare/layout.h explains the layout.
#pragma once

#include "kernels/bare/layout.h"

namespace bloomkit::core::bare {

// With the number of probes that gives the lowest rate. `size` is at least Layout::kFewestBytes.
Layout BestLayout(size_t size, uint64_t keys);

void Build(std::span<uint8_t> bytes, std::span<const uint64_t> hashes);

}  // namespace bloomkit::core::bare
