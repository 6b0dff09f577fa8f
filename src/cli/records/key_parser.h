// Checks that the keys' text suits their type, and reads those that are integers.
#pragma once

#include "records/record_batch.h"
#include "records/record_format.h"

namespace bloomkit::cli {

inline bool IsNumeric(uint32_t type) { return type == BLOOM_KEYS_U64 || type == BLOOM_KEYS_IPV4; }
inline bool IsParsed(uint32_t type) { return type == BLOOM_KEYS_HEX || IsNumeric(type); }

// What becomes of a record whose key fields are all empty.
enum class EmptyKey {
  kText,       // the empty text is its key, which goes to the set
  kAbsent,     // it has no key, and tests absent
  kAlwaysNew,  // likewise, by dedupe's default
  kNewOnce,    // it has no key that the set could hold, but only a run's first such record is new
};

struct KeyRules {
  uint32_t type = BLOOM_KEYS_TEXT;      // of the input's keys
  uint32_t set_type = BLOOM_KEYS_TEXT;  // what the set's label says, which may be nothing
  EmptyKey empty = EmptyKey::kText;
  uint64_t largest = UINT64_MAX;  // of an integer or an address
};

// Rejects text that is not of the type. Hex and numbers may have spaces around them, so a line of
// spaces is blank, unless the keys are fields.
void ParseKeys(RecordBatch &batch, const KeyRules &rules, const RecordFormat &format);

}  // namespace bloomkit::cli
