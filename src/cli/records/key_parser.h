// Checks the keys of a type that not all text has, and reads those that are integers.
#pragma once

#include "records/batch.h"

namespace bloomkit::cli {

inline bool IsNumeric(uint32_t type) { return type == BLOOM_KEYS_U64 || type == BLOOM_KEYS_IPV4; }
inline bool IsParsed(uint32_t type) { return type == BLOOM_KEYS_HEX || IsNumeric(type); }

struct KeyRules {
  uint32_t type = BLOOM_KEYS_TEXT;      // of the input's keys
  uint32_t set_type = BLOOM_KEYS_TEXT;  // what the set's label says, which may be nothing
  bool empty_is_key = true;             // else a record whose fields are empty has no key
  bool is_for_dedupe = false;
  uint64_t largest = UINT64_MAX;  // of an integer or an address
};

// Rejects text that is not of the type. Such a key may have spaces around it, so a line of spaces
// is blank, unless the keys are fields.
void ParseKeys(Batch &batch, const KeyRules &rules, bool keys_are_fields);

}  // namespace bloomkit::cli
