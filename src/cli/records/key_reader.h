// The whole way from inputs to keys: unpack, decode, cut into records, pick the field, parse.
#pragma once

#include "input/input.h"
#include "records/key_parser.h"

namespace bloomkit::cli {

// A preview only counts or checks the keys. The reading after it sets the bad records aside.
enum class Purpose { kPreview, kKeysOnly, kPrintRecords };

struct EnoughKeys {};

// Gives each batch to `use`, on this thread, until the input ends or `use` throws EnoughKeys. It
// never waits while it has a whole record.
void ReadKeys(const Inputs &inputs, const RecordFormat &format, const KeyRules &rules,
              Purpose purpose, const std::function<void(RecordBatch &)> &use);

}  // namespace bloomkit::cli
