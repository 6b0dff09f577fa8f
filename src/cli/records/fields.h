// Narrows each key of a batch from the whole record to one field of it.
#pragma once

#include <memory>

#include "records/csv_tokeniser.h"
#include "records/record_format.h"

namespace bloomkit::cli {

class FieldPicker {
 public:
  FieldPicker() = default;
  FieldPicker(const FieldPicker &) = delete;
  FieldPicker &operator=(const FieldPicker &) = delete;
  virtual ~FieldPicker() = default;

  virtual void StartFile() {}

  // Drops blank records, and throws at one that lacks the field.
  virtual void Pick(Batch &batch) = 0;
};

// Null if the key is the whole record. Where records are printed, CSV files must agree in their
// columns, since they come out under one header.
std::unique_ptr<FieldPicker> MakeFieldPicker(const RecordFormat &format, CsvTokeniser &csv,
                                             bool prints_records);

// csv_fields.cpp and json_fields.cpp
std::unique_ptr<FieldPicker> MakeCsvPicker(const RecordFormat &format, CsvTokeniser &csv,
                                           bool prints_records);
std::unique_ptr<FieldPicker> MakeJsonPicker(const RecordFormat &format);

}  // namespace bloomkit::cli
