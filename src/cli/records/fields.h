// Narrows each key of a batch from the whole record to one field of it, or to several joined.
#pragma once

#include <memory>
#include <vector>

#include "records/csv_tokeniser.h"
#include "records/key_parser.h"
#include "records/record_format.h"

namespace bloomkit::cli {

class FieldPicker {
 public:
  FieldPicker() = default;
  FieldPicker(const FieldPicker &) = delete;
  FieldPicker &operator=(const FieldPicker &) = delete;
  virtual ~FieldPicker() = default;

  virtual void StartFile() {}
  void Pick(RecordBatch &batch, const KeyRules &rules);
  virtual void Finish(const KeyRules & /*rules*/) const {}

 protected:
  // Puts the key's fields in `fields_`. Returns false for a record that is blank or a header, and
  // after rejecting one.
  virtual bool FindFields(RecordBatch &batch, size_t i) = 0;

  // Never null, which marks a record with no key.
  static BloomSlice SliceOf(std::string_view text) {
    return {text.empty() ? "" : text.data(), text.size()};
  }

  std::vector<BloomSlice> fields_;

 private:
  std::string_view Join(Buffer &room) const;

  bool has_met_keyless_ = false;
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
