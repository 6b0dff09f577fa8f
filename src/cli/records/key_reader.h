// The whole way from inputs to keys: unpack, decode, cut into records, pick the field, parse.
#pragma once

#include "input/input.h"
#include "records/bad_records.h"
#include "records/fields.h"
#include "records/key_parser.h"
#include "records/record_reader.h"
#include "system/progress.h"
#include "system/read_ahead.h"

namespace bloomkit::cli {

// A preview only counts or checks the keys. The reading after it sets the bad records aside.
enum class Purpose { kPreview, kKeysOnly, kPrintRecords };

class KeyReader {
 public:
  KeyReader(const Inputs &inputs, const RecordFormat &format, KeyRules rules, Purpose purpose);

  // Valid until the next call, and null at the end. It never waits while it has a whole record.
  RecordBatch *Next();

 private:
  bool Fill(RecordBatch &batch);
  bool StartNextFile();

  Inputs::const_iterator next_input_;
  Inputs::const_iterator end_;
  std::unique_ptr<Stream> stream_;
  RecordReader records_;
  std::unique_ptr<FieldPicker> fields_;
  const RecordFormat &format_;
  KeyRules rules_;
  uint64_t earlier_bytes_ = 0;  // of the inputs before this one

  Purpose purpose_;
  std::optional<BadRecords> bad_records_;
  Progress progress_;
  std::unique_ptr<RecordBatch> only_batch_;
  std::optional<ReadAhead<RecordBatch>> ahead_;  // used instead, for large regular files
};

}  // namespace bloomkit::cli
