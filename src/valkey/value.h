// What a key holds, and how the server saves, copies, measures and frees it.
#pragma once

#include "filter.h"
#include "series.h"

namespace bloomkit::valkey {

// At least one of the two is there. The filter goes on answering until the upload replaces it.
struct Value {
  Filter filter;
  Upload upload;
};

inline server::Type *value_type = nullptr;

bool RegisterValueType(server::Context *context);

}  // namespace bloomkit::valkey
